import { codesOf } from '../findings/finding.ts';
import type { ConsentPolicy } from '../policy/model.ts';
import { acceptedCodes } from './command.ts';
import type { Comment, Discussion, Person, PullReview, Risk } from './model.ts';

/** An attempt to accept or approve. With a `flaw`, a clause that says why, it does not count. */
export interface Attempt {
  login: string;
  flaw?: string;
}

export interface Acceptance extends Attempt {
  codes: string[];
  /** Why it does not cover the pull request's commits, as a clause. Its codes are accepted all the same. */
  outdated?: string;
}

const MENTION = /\/bundle-gate\s+accept/i;
const VERDICTS = ['APPROVED', 'CHANGES_REQUESTED', 'DISMISSED'];

export function acceptancesOn(pull: Discussion, policy: ConsentPolicy): Acceptance[] {
  const inComments = pull.comments
    .filter(({ body }) => MENTION.test(body))
    .map((comment) => judgeComment(comment, pull, policy));
  const inReviews = pull.reviews
    .filter(({ body }) => MENTION.test(body))
    .map(({ by, body }) => ({
      login: by.login,
      codes: acceptedCodes(body),
      flaw: "it is in a review's text, where edits cannot be seen. Post it as a comment instead",
    }));
  return [...inComments, ...inReviews];
}

function judgeComment(comment: Comment, pull: Discussion, policy: ConsentPolicy): Acceptance {
  const { by, body, writtenAt } = comment;
  const acceptance = { login: by.login, codes: acceptedCodes(body) };
  if (acceptance.codes.length === 0) {
    return {
      ...acceptance,
      flaw: 'the command and its codes must start a line, outside quotations and code',
    };
  }
  if (!pull.author && !policy.authorMayAccept) {
    return { ...acceptance, flaw: "the pull request's author is unknown" };
  }
  const flaw = flawOfComment(comment, pull, policy.authorMayAccept);
  return { ...acceptance, flaw, outdated: flawOfTime(writtenAt, pull) };
}

export function flawOfComment(
  { by, edited }: Comment,
  pull: Discussion,
  authorCounts: boolean,
): string | undefined {
  return flawOfPerson(by, pull, authorCounts) ?? (edited ? 'the comment was edited' : undefined);
}

function flawOfTime(writtenAt: number, pull: Discussion): string | undefined {
  const { head, mergedAt, pushes } = pull;
  if (writtenAt > mergedAt) return undefined;
  if (pushes.length === 0) return "GitHub does not show when the pull request's last commit was pushed";
  // Times are whole seconds, so a push in the comment's own second may have come before it or after.
  const before = pushes.find(({ at }) => at < writtenAt);
  const possible = [before, ...pushes.filter(({ at }) => at === writtenAt)];
  return possible.every((push) => push?.commit === head)
    ? flawOfBase(writtenAt, pull)
    : "the pull request's last commit was pushed after it";
}

function flawOfBase(writtenAt: number, { baseChanges }: Discussion): string | undefined {
  return baseChanges.every((at) => at < writtenAt)
    ? undefined
    : "the pull request's base branch was changed after it";
}

/** Who first accepted each code or digest in a way that counts. */
export function acceptorsOf(pulls: Discussion[], policy: ConsentPolicy): Map<string, string> {
  const valid = pulls.flatMap((pull) => acceptancesOn(pull, policy)).filter(({ flaw }) => !flaw);
  return new Map(valid.flatMap(({ codes, login }) => codes.map((code) => [code, login] as const)).reverse());
}

export function acceptorOf(risk: Risk, acceptors: ReadonlyMap<string, string>): string | undefined {
  return codesOf(risk)
    .map((code) => acceptors.get(code))
    .find(Boolean);
}

export function approvalsOn(pull: Discussion): Attempt[] {
  const verdicts = pull.reviews.filter(({ state }) => VERDICTS.includes(state));
  const last = new Map(verdicts.map((review) => [review.by.login, review]));
  const standing = verdicts.filter((review) => last.get(review.by.login) === review);
  return standing.flatMap((review, index) => {
    const { by } = review;
    if (verdicts.every((other) => other.by.login !== by.login || other.state === 'CHANGES_REQUESTED'))
      return [];
    const flaw = flawOfPerson(by, pull, false) ?? flawOfReview(review, standing.slice(index), pull);
    return { login: by.login, flaw };
  });
}

function flawOfReview(review: PullReview, since: PullReview[], pull: Discussion): string | undefined {
  if (review.state === 'DISMISSED') return 'it was dismissed';
  if (since.some(({ state, by }) => state === 'CHANGES_REQUESTED' && pull.writers.includes(by.login))) {
    return 'changes were requested after it';
  }
  return pull.head && review.commit === pull.head
    ? flawOfBase(review.writtenAt, pull)
    : "it is for an older commit than the pull request's last";
}

function flawOfPerson({ login, bot }: Person, pull: Discussion, authorCounts: boolean): string | undefined {
  if (bot) return 'it comes from a bot';
  if (!authorCounts && login.toLowerCase() === pull.author.toLowerCase()) {
    return "it comes from the pull request's author";
  }
  return pull.writers.includes(login) ? undefined : 'it comes from someone without write permission';
}
