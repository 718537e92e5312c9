const SECRET_WORDS = new RegExp(
  [
    String.raw`(?:password|passwd|passphrase|passcode|pwd|dbpass|secret|(?:api|access|account|auth|private|secret)key)\d* `,
    String.raw`(?<! (?:max|min|num|per|page|idempotency|eos|bos|pad) )(?<![a-z])[a-z]{0,16}token\d* `,
    String.raw` (?:pw|pat|sas|secrets|passwords|creds|credentials|authorization|plaintext) `,
    String.raw`(?<! (?:storage|service)) credential `,
    String.raw` (?:api|access|account|app|auth|client|encryption|license|master|private|routing|shared|signing|ssh|storage|subscription) keys? `,
    String.raw` (?:admin|anthropic|aws|azure|consumer|datadog|functions?|hmac|jwt|keystore|openai|sendgrid|service|stripe) key $`,
    String.raw` (?:pass|auth|bearer|dsn|webhook|conn(?:ection)? str(?:ing)?|user info) $`,
  ].join('|'),
);

/** A name that ends so says something about a secret, or where it is kept. */
const ABOUT_A_SECRET =
  / (?:scopes?|names?|ids?|arn|ref|path|file|dir|location|url|uri|endpoint|host|type|provider|class|method|mechanism|mode|enabled|count|limit|length|size|ttl|expiry|lifetime|timeout|interval|seconds|minutes|hours|days|ms|version|column|col|field|table|schema|catalog|topic|user|username) $/;
const SECRET_ADDRESS = / (?:webhook|sas) ur[li] $/;

const REFERENCE =
  /^(?:|true|false|null|none|\*+|\[(?:hidden|redacted)\]|\{\{[^{}]*\}\}|\$\{[^{}]*\}|<[\w -]+>|(?:dbutils\.secrets\.|spark\.conf\.get\(|secret\().*)$/i;

const verdicts = new Map<string, boolean>();

/** Whether a field, a variable, an option or a flag of this name holds a secret. */
export function isSecretName(name: string): boolean {
  let verdict = verdicts.get(name);
  if (verdict === undefined) {
    const spaced = name.replace(/([a-z\d])(?=[A-Z])/g, '$1 ').replace(/[^A-Za-z\d]+/g, ' ');
    const words = ` ${spaced.trim().toLowerCase()} `;
    verdict = SECRET_ADDRESS.test(words) || (SECRET_WORDS.test(words) && !ABOUT_A_SECRET.test(words));
    verdicts.set(name, verdict);
  }
  return verdict;
}

/** Whether a value only points to a secret, or stands in for one. */
export function isReference(value: string): boolean {
  return REFERENCE.test(value.trim());
}
