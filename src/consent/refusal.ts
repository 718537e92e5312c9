import type { Commit } from '../commit.ts';
import { codesOf } from '../findings/finding.ts';
import { code, series, shortCommit } from '../prose.ts';
import { type Attempt, acceptancesOn, approvalsOn } from './acceptance.ts';
import { acceptCommand } from './command.ts';
import type {
  Consent,
  ConsentRequest,
  Discussion,
  EnvironmentReview,
  Evidence,
  PullEvidence,
  Risk,
} from './model.ts';

/** What stands between the evidence and consent. */
interface Shortfall {
  environmentApproved: boolean;
  unaccepted: Risk[];
  /** Set where the commits are not covered. It is empty if they could not be checked one by one. */
  uncovered?: PullEvidence['commits'];
}

const MOST_OF_A_KIND = 25;

export const RUN_THIS_PLAN =
  'Then run only this job again: the comment names this very plan, and planning again would make another.';

const GAPS = {
  'deployed-unknown':
    'The deployed commit could not be found, so the commits since then cannot be checked for approval. Someone has to accept the whole plan instead, by its digest.',
  'too-many':
    'Too many commits have touched the bundle since the deployed one to check each for approval. Someone has to accept the whole plan instead, by its digest.',
};

export function reviewsOfEnvironment(request: ConsentRequest, evidence: Evidence): EnvironmentReview[] {
  const name = request.environment.toLowerCase();
  return evidence.environmentReviews.filter(({ environments }) =>
    environments.some((each) => each.toLowerCase() === name),
  );
}

export function refuseBlocked({ findings }: ConsentRequest): Consent {
  const blocked = findings.filter(({ level }) => level === 'blocked');
  return {
    granted: false,
    reasons: [
      'The plan is blocked, so it cannot be deployed, even with approval.',
      ...capped(blocked.map(({ message }) => message)),
    ],
    advice: 'Fix the cause of each blocked finding, and plan again.',
  };
}

export function refuse(request: ConsentRequest, evidence: Evidence, shortfall: Shortfall): Consent {
  const { pulls } = evidence;
  const reasons = [
    shortfall.environmentApproved
      ? `Environment ${code(request.environment)} was approved, but the policy also asks that each destructive finding be accepted by its code.`
      : environmentReason(request, evidence),
    ...unreadPulls(evidence),
    ...capped(shortfall.unaccepted.map(unacceptedReason)),
    ...(shortfall.uncovered && pulls?.gap ? [GAPS[pulls.gap]] : []),
    ...capped(shortfall.uncovered?.map(uncoveredReason) ?? []),
    ...capped(pulls ? attemptReasons(request, pulls, shortfall) : []),
  ];
  return { granted: false, reasons, advice: adviceFor(request, evidence, shortfall) };
}

export function unreadPulls({ pullsFailure, unmerged }: Evidence): string[] {
  return [
    ...(pullsFailure ? [`The pull requests could not be read. ${pullsFailure}`] : []),
    ...(unmerged
      ? ['This run is for a pull request that is not merged, so its approvals and comments do not count yet.']
      : []),
  ];
}

function capped(reasons: string[]): string[] {
  const more = reasons.length - MOST_OF_A_KIND;
  return more > 0 ? [...reasons.slice(0, MOST_OF_A_KIND), `And ${more} more of that kind.`] : reasons;
}

export function environmentReason(request: ConsentRequest, evidence: Evidence): string {
  const name = code(request.environment);
  if (evidence.environmentFailure) {
    return `The reviews of environment ${name} could not be read. ${evidence.environmentFailure}`;
  }
  const reviews = reviewsOfEnvironment(request, evidence);
  const rejection = reviews.find(({ state }) => state === 'rejected');
  if (rejection) return `${code(rejection.by.login)} rejected the deployment to environment ${name}.`;
  if (reviews.some(({ state }) => state === 'approved')) {
    return `Only a bot approved the deployment to environment ${name}, and a person has to approve it.`;
  }
  const approved = evidence.environmentReviews.filter(({ state }) => state === 'approved');
  const others = [...new Set(approved.flatMap(({ environments }) => environments))].map(code);
  const elsewhere = others.length > 0 ? ` This run was approved only for ${series(others)}.` : '';
  const spelling = "the job's `environment:` and the action's `environment` input";
  switch (evidence.protection) {
    case 'missing':
      return `There is no environment ${name}: check the spelling of ${spelling}.${elsewhere}`;
    case 'none':
      return `Environment ${name} is not protected: it has no required reviewers, so nobody was asked to approve. GitHub creates an unprotected environment for a misspelt name, so check ${spelling}.${elsewhere}`;
    default:
      return `Nobody approved environment ${name} on this run: check that ${spelling} both name it.${elsewhere}`;
  }
}

function unacceptedReason(risk: Risk): string {
  return `Finding ${code(risk.code)} (${code(risk.rule)}) is not accepted: ${risk.message}`;
}

export function nameOfCommit({ sha, subject }: Commit): string {
  return `Commit ${code(shortCommit(sha))}${subject && ` (${code(subject)})`}`;
}

function uncoveredReason({ commit, pull }: PullEvidence['commits'][number]): string {
  const name = nameOfCommit(commit);
  return pull
    ? `${name} is from pull request #${pull.number}, which nobody with write permission approved or accepted in the form in which it was merged.`
    : `${name} is unreviewed: it belongs to no pull request merged into this branch.`;
}

/** Tells those who believe that they gave consent why it does not count. */
function attemptReasons(request: ConsentRequest, pulls: PullEvidence, shortfall: Shortfall): string[] {
  const say = (kind: string, pull: Discussion, { login, flaw }: Attempt): string[] =>
    flaw ? [`The ${kind} by ${code(login)} on #${pull.number} does not count: ${flaw}.`] : [];
  const approvals = (shortfall.uncovered ?? []).flatMap(({ pull }) =>
    pull ? approvalsOn(pull).flatMap((approval) => say('approval', pull, approval)) : [],
  );
  const outrun = (shortfall.uncovered ?? []).flatMap(({ pull }) =>
    pull ? outdatedReasons(request, pull) : [],
  );
  const current = new Set([request.digest, ...request.findings.flatMap(codesOf)]);
  const stale =
    'it names nothing in this plan. The finding may have changed since, or the comment may be for another target';
  const acceptances = [...pulls.merged, ...(pulls.latest ? [pulls.latest] : [])].flatMap((pull) =>
    acceptancesOn(pull, request.consent).flatMap(({ login, codes, flaw }) =>
      say('acceptance', pull, {
        login,
        flaw: flaw ?? (codes.some((each) => current.has(each)) ? undefined : stale),
      }),
    ),
  );
  return [...new Set([...approvals, ...outrun, ...acceptances])];
}

function outdatedReasons({ consent }: ConsentRequest, pull: Discussion): string[] {
  return acceptancesOn(pull, consent).flatMap(({ login, flaw, outdated }) =>
    outdated && !flaw
      ? [
          `The acceptance by ${code(login)} on #${pull.number} does not count as approval of that pull request's commits: ${outdated}.`,
        ]
      : [],
  );
}

function adviceFor(request: ConsentRequest, evidence: Evidence, shortfall: Shortfall): string {
  const { pulls, pullsFailure, unmerged } = evidence;
  const latest = pulls?.latest;
  const codes = [...new Set(shortfall.unaccepted.map((risk) => risk.code))];
  const byEnvironment =
    request.consent.acceptEachFinding && codes.length > 0
      ? `a required reviewer approve environment ${code(request.environment)} with the comment ${code(acceptCommand(codes))}`
      : `a required reviewer approve environment ${code(request.environment)}`;
  if (pullsFailure) return `Run this job again once the pull requests can be read, or have ${byEnvironment}.`;
  if (unmerged) return `Deploy from the branch after the merge, or have ${byEnvironment}.`;
  if (!latest) {
    return `No merged pull request was found to accept this plan on. Merge one and accept the next plan there, or have ${byEnvironment}.`;
  }
  const needsDigest = shortfall.uncovered !== undefined && !coveredByAccepting(latest, codes, shortfall);
  const hasDigest = needsDigest || !pulls.merged.includes(latest);
  const command = acceptCommand(hasDigest ? [...codes, request.digest] : codes);
  const who = `Someone with write permission${request.consent.authorMayAccept ? '' : ` other than ${code(latest.author)}`}`;
  const what = codes.length > 1 ? `${codes.length} findings` : codes.length > 0 ? 'finding' : 'plan';
  return `${who} can accept the ${what} with a new comment on pull request #${latest.number}: ${code(command)}. ${hasDigest ? RUN_THIS_PLAN : 'Then run only this job again.'} Or have ${byEnvironment}.`;
}

/** Accepting a finding also covers the commits of the pull request that it is accepted on. */
function coveredByAccepting(latest: Discussion, codes: string[], { uncovered = [] }: Shortfall): boolean {
  return codes.length > 0 && uncovered.length > 0 && uncovered.every(({ pull }) => pull === latest);
}
