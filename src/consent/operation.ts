import { code, series } from '../prose.ts';
import { acceptancesOn } from './acceptance.ts';
import type { Acceptance } from './acceptance.ts';
import { acceptCommand, listedCodes } from './command.ts';
import type { Consent, ConsentRequest, Discussion, Evidence } from './model.ts';
import { environmentReason, reviewsOfEnvironment, RUN_THIS_PLAN, unreadPulls } from './refusal.ts';

/** Codes and pull requests' approvals outlive a plan. An operation that erases needs consent to this very one. */
export function decideOperation(request: ConsentRequest, evidence: Evidence): Consent {
  const { digest, consent, findings } = request;
  const approved = reviewsOfEnvironment(request, evidence).filter(
    ({ state, by }) => state === 'approved' && !by.bot,
  );
  const listed = new Set(approved.flatMap(({ comment }) => listedCodes(comment)));
  const namesEach = findings.every(({ level, code }) => level !== 'destructive' || listed.has(code));
  if (approved.length > 0 && (!consent.acceptEachFinding || namesEach || listed.has(digest)))
    return { granted: true, approvers: [...new Set(approved.map(({ by }) => by.login))] };

  const acceptance = discussionsIn(evidence)
    .flatMap((pull) => acceptancesFor(request, pull))
    .find(({ flaw, codes }) => !flaw && codes.includes(digest));
  if (acceptance) return { granted: true, approvers: [acceptance.login] };
  return {
    granted: false,
    reasons: [
      approved.length > 0
        ? `Environment ${code(request.environment)} was approved, but the policy also asks that the approval's comment accept the plan's digest.`
        : environmentReason(request, evidence),
      ...unreadPulls(evidence),
      ...attemptReasons(request, evidence),
    ],
    advice: adviceFor(request, evidence),
  };
}

function discussionsIn({ pulls }: Evidence): Discussion[] {
  return [...new Set([...(pulls?.merged ?? []), ...(pulls?.latest ? [pulls.latest] : [])])];
}

/** The pull request is only a place to write. The plan's author is whoever started the run. */
function acceptancesFor({ consent, startedBy }: ConsentRequest, pull: Discussion): Acceptance[] {
  return acceptancesOn(pull, consent).map((acceptance) =>
    !consent.authorMayAccept && acceptance.login.toLowerCase() === startedBy?.toLowerCase()
      ? { ...acceptance, flaw: 'it comes from the person who started this run' }
      : acceptance,
  );
}

function attemptReasons(request: ConsentRequest, evidence: Evidence): string[] {
  const own = new Set([request.digest, ...request.findings.map((finding) => finding.code)]);
  const reasons = discussionsIn(evidence).flatMap((pull) =>
    acceptancesFor(request, pull)
      .filter(({ codes }) => codes.some((each) => own.has(each)))
      .map(
        ({ login, flaw = "it names a finding's code, and this operation needs the plan's digest" }) =>
          `The acceptance by ${code(login)} on #${pull.number} does not count: ${flaw}.`,
      ),
  );
  return [...new Set(reasons)];
}

function adviceFor({ digest, consent, environment, startedBy }: ConsentRequest, { pulls }: Evidence): string {
  const command = code(acceptCommand([digest]));
  const comment = consent.acceptEachFinding ? ` with the comment ${command}` : '';
  const byEnvironment = `a required reviewer approve environment ${code(environment)}${comment}`;
  if (!pulls) return `Have ${byEnvironment}.`;
  if (!pulls.latest)
    return `Have ${byEnvironment}. If it has no required reviewers, merge any pull request and run the whole workflow again, so that a colleague can accept the plan there.`;
  const authors = [...new Set([pulls.latest.author, startedBy ?? []].flat())];
  const other = consent.authorMayAccept ? '' : ` other than ${series(authors.map(code))}`;
  return `Someone with write permission${other} can accept the plan with a new comment on pull request #${pulls.latest.number}: ${command}. ${RUN_THIS_PLAN} Or have ${byEnvironment}.`;
}
