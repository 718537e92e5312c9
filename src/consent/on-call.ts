import { code } from '../prose.ts';
import { acceptorsOf, flawOfComment } from './acceptance.ts';
import { acceptCommand, acceptedCodes, REASON, reasonFor } from './command.ts';
import type { Consent, ConsentRequest, Discussion, Evidence, OwnAcceptance } from './model.ts';

type Refusal = Extract<Consent, { granted: false }>;

/** The last resort, once nobody else has agreed: someone on call accepts the whole plan, and says why. */
export function decideOnCall(request: ConsentRequest, { pulls }: Evidence, refusal: Refusal): Consent {
  const { digest, verdict, consent } = request;
  const onCall = consent.onCall ?? [];
  const pull = pulls?.latest;
  if (verdict === 'blocked' || onCall.length === 0 || !pull) return refusal;

  const attempts = pull.comments
    .filter(({ by, body }) => onCall.includes(by.login.toLowerCase()) && acceptedCodes(body).includes(digest))
    .filter((comment) => flawOfComment(comment, pull, true) === undefined)
    .map(({ by, body }) => ({ by: by.login, reason: reasonFor(digest, body) }));
  const valid = attempts.find(({ reason }) => reason !== '');
  if (valid) return { granted: true, approvers: [valid.by], onCall: { ...valid, digest, pull: pull.number } };
  return {
    granted: false,
    reasons: [
      ...refusal.reasons,
      ...new Set(attempts.map(({ by }) => `${code(by)} is on call, but gave no reason after the digest.`)),
    ],
    advice: `${refusal.advice} If it cannot wait, someone whom the policy names as on call can accept it alone on #${pull.number}: ${code(`${acceptCommand([digest])} ${REASON}`)}.`,
  };
}

/** Whether someone else has since accepted the same digest. The author counts, if someone else was on call. */
export function isSeconded({ by, digest }: OwnAcceptance, pull: Discussion): boolean {
  const comments = pull.comments.filter((comment) => comment.by.login.toLowerCase() !== by.toLowerCase());
  return acceptorsOf([{ ...pull, comments }], { acceptEachFinding: false, authorMayAccept: true }).has(
    digest,
  );
}

export function awaitsSecond({ by, reason, digest, pull }: OwnAcceptance): string {
  return `${code(by)} gave the reason ${code(reason)} and accepted a plan alone, on call. A second person should read what was done, and then comment on #${pull}: ${code(acceptCommand([digest]))}.`;
}
