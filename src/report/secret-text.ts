// Each pattern starts at a fixed prefix or at the start of a word, so that the time taken is linear in the text.
import { isReference, isSecretName } from '../secret-names.ts';

/** Gives the text that takes a secret's place. */
export type Mask = (secret: string) => string;

const SHORTEST_SHAPE = 15;
const SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^]*?(?:-----END [A-Z ]{1,50}-----|$)/,
    /(?:dapi|dose|dkea)[\da-f]{32,}(?:-\d+)?/, // Databricks
    /(?:gh[pousr]_|github_pat_|glpat-)[\w-]{20,}/, // GitHub, GitLab
    /(?:AKIA|ASIA)[A-Z\d]{16}/, // AWS
    /(?:xox[abeprs]|xapp)-[\w-]{10,}/, // Slack
    /hooks\.slack\.com\/[\w/-]{20,}|webhook\.office\.com\/[\w/@-]{20,}/,
    /AIza[\w-]{35}/, // Google
    /\b(?:sk-(?:ant|proj)-[\w-]{20,}|(?:sk-|hf_|[rs]k_live_)[A-Za-z\d]{24,})/, // model providers, Stripe
    /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/, // JWT
    /(?<![\w+/])[A-Za-z\d+/]{86}==/, // Azure storage key
    /\b[\w~.]{3}\dQ~[\w~.-]{31,34}/, // Entra client secret
  ]
    .map((shape) => shape.source)
    .join('|'),
  'g',
);

/** The first group is what gives the secret away, and stays. */
const ANNOUNCED = [
  /(:\/\/[^\s:/]*:)([^\s/`"]+)(?=@)/g,
  // A password can hold a slash. After a host's port, a slash starts the path.
  /(:\/\/(?![\w-]+\.[\w.-]+:\d+\/|localhost:)[^\s:/]*:)((?:(?!:\/\/)[^\s`"@]){1,256})(?=@[\w[$.-])/g,
  /(https?:\/\/)([\w-]{20,})(?=@)/g,
  /(jdbc:oracle:\w{1,8}:\w+\/)([^\s@/]+)(?=@)/g,
  /((?:^|[?&;\s])(?:sig|X-Amz-Signature)=)([\w%+/=]{8,})/gi,
  /(\b(?:Bearer|Basic|Authorization: \w{1,12}) )(?![a-z]+\b)([\w+/=.~-]{8,})/g,
  /(\bcurl\b[^\n]{0,200}? (?:-u|--user) ?["']?[^\s:]{1,100}:)([^\s"'`]+)/g,
];

/** A name and what leads to its value: `name=`, `"name": `, `--name `, `name '`, `option("name", `. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]+)(\\?["']?\]?[ \t]{0,8}(?:=>?|:)[ \t]{0,8}|\\?["'],[ \t]{0,8}(?=\\?["'])|[ \t]{1,8})/g;
const QUOTED = /\\"(.*?)(?:\\"|$)|"((?:[^"\\\n]|\\.)*)|'((?:[^'\\\n]|\\.)*)|\{(?![{"\s])([^}\n]*)/my;
const BARE = /\{\{[^{}]*\}\}|[^\s;"`]+/y;
/** A workflow's permission, and the codes with which Databricks refuses an OIDC token. */
const NO_SECRET = /^(?:id-token: (?:write|read|none)|token: TOKEN_(?:[A-Z]+_)?INVALID)[.,]?$/;
const IN_QUERY = /[^\s&"'`]+/y;
const IN_CONNECTION_STRING = /[^;"`\n]+/y;

/** `assignments` is `name = value` and its kin, and `bare` those whose value has no quotes. */
export function maskText(text: string, mask: Mask, { assignments = true, bare = true } = {}): string {
  const keepingReferences: Mask = (value) => (isReference(value) ? value : mask(value));
  let masked = text.length < SHORTEST_SHAPE ? text : text.replace(SHAPES, mask);
  // Most values are one word or a path, in which nothing can announce a secret.
  if (!/[:=\s,]/.test(masked)) return masked;
  for (const pattern of ANNOUNCED) {
    masked = masked.replace(pattern, (_, lead: string, value: string) => lead + keepingReferences(value));
  }
  return assignments ? maskAssignments(masked, keepingReferences, bare) : masked;
}

function maskAssignments(text: string, mask: Mask, bare: boolean): string {
  let masked = '';
  let done = 0;
  for (let match = matchAt(ASSIGNMENT, text, 0); match; match = ASSIGNMENT.exec(text)) {
    if (match.index < done || !isSecretName(match[1] ?? '')) continue;
    const value = assignedValue(text, match);
    if (!value || (!bare && value.start === match.index + match[0].length)) continue;
    masked += text.slice(done, value.start) + mask(value.text);
    done = value.start + value.text.length;
  }
  return masked + text.slice(done);
}

function assignedValue(text: string, match: RegExpExecArray): { start: number; text: string } | undefined {
  const [lead, name = '', joint = ''] = match;
  const start = match.index + lead.length;
  const before = text.slice(Math.max(0, match.index - 10), match.index);
  const isFlag = name.startsWith('-');
  if (joint.includes(',') && !isFlag && !/(?:option|set|config)\(\\?["']$/.test(before)) return undefined;

  // In `grep ' token:' file` the quote closes the text that the name is in, and opens no value.
  const quote = text[start] ?? '';
  if (
    /^["'](?:\s|$)/.test(text.slice(start, start + 2)) &&
    before.trimEnd().endsWith(quote) &&
    !joint.includes(quote)
  )
    return undefined;

  const quoted = matchAt(QUOTED, text, start);
  if (quoted) {
    const inner = quoted[1] ?? quoted[2] ?? quoted[3] ?? quoted[4] ?? '';
    return { start: start + (quoted[1] === undefined ? 1 : 2), text: inner };
  }
  if (joint.trim() === '' && (!isFlag || text[start] === '-')) return undefined;
  const bare = matchAt(barePattern(before), text, start)?.[0];
  if (bare === undefined || /^(?:[{[]$|\[hidden\]|(?:Bearer|Basic|Token)$)/.test(bare)) return undefined;
  if (NO_SECRET.test(lead + bare)) return undefined;
  // "Invalid token: sign in again" is a sentence, where "token: abc" is a setting.
  const after = text.slice(start + bare.length, start + bare.length + 2);
  const inSentence = joint.includes(': ') && /^[A-Za-z]+,?$/.test(bare) && /^ [^\s#]/.test(after);
  return inSentence ? undefined : { start, text: bare };
}

function barePattern(before: string): RegExp {
  if (/[?&]$/.test(before)) return IN_QUERY;
  return before.endsWith(';') ? IN_CONNECTION_STRING : BARE;
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
