import { RULES } from '../findings/catalogue.ts';
import type { Finding, FindingDraft } from '../findings/finding.ts';
import { findingCode } from '../findings/identity.ts';
import { atLeast, LEVELS } from '../findings/levels.ts';
import { erases, wordsFor } from '../operation-kind.ts';
import { ownerOf } from '../plan/field-path.ts';
import { resourceProtection, tableProtection } from '../policy/protected-tables.ts';
import { code as quoted, series } from '../prose.ts';
import type { Check } from '../rules/check.ts';
import type { Facts } from '../rules/facts.ts';
import { accountOf } from '../rules/source/open-inputs.ts';
import { withReach } from '../rules/source/reach.ts';
import type { Place } from '../tree.ts';
import { listChanges } from './changes.ts';
import { isFromGit, withoutWorkspace } from './codes.ts';
import { mergedEarlier } from './earlier.ts';
import { inventory } from './inventory.ts';
import { jobInventory } from './job-inventory.ts';
import { levelsUnder } from './levels.ts';
import type { Review, Verdict } from './model.ts';
import { withoutPlannerIdentity } from './planner-identity.ts';

export function judgeBy(checks: readonly Check[], gathered: Facts): Review {
  const facts = withoutPlannerIdentity(gathered);
  const { operation } = facts;
  const due = checks.filter(({ operations = ['deploy'] }) => operations.includes(operation ?? 'deploy'));
  const findings = findingsFrom(
    facts,
    draftsFrom(facts, due).map((draft) => withReach(facts, draft)),
  );
  const changes = wordsFor(operation).unit === undefined ? listChanges(facts, findings) : [];
  const changed = new Set(changes.map(({ resource }) => ownerOf(resource)));
  return {
    operation,
    bundle: facts.bundle,
    target: facts.target,
    verdict: verdictOf(findings, erases(operation) ? 'destructive' : 'safe'),
    changes,
    findings,
    unchanged: facts.plan.entries.filter(({ part, resource }) => !part && !changed.has(resource)).length,
    files: facts.files,
    coverage: accountOf(facts).coverage,
    lacksFiles: facts.changedFiles === undefined,
    baseline: facts.baseline?.label,
    fromGit: facts.fromGit,
    inventory: [
      ...inventory(facts.pipelines, facts.policy),
      ...jobInventory(facts.jobs?.head ?? [], facts.policy),
    ],
  };
}

function draftsFrom(facts: Facts, checks: readonly Check[]): FindingDraft[] {
  const isEarlier = mergedEarlier(facts);
  const moved = new Set(facts.moves?.map(({ to }) => to));
  const dated = (draft: FindingDraft): FindingDraft => {
    const { rule, resource, dataset, file } = draft;
    const isInSource = dataset !== undefined && file !== undefined;
    const isInYaml = resource !== undefined && !isInSource && !RULES[rule].standing && !RULES[rule].readiness;
    return isInYaml && !moved.has(resource) && isEarlier(ownerOf(resource))
      ? { ...draft, earlier: true }
      : draft;
  };
  return checks.flatMap(({ run, onSource }) =>
    onSource || erases(facts.operation) ? run(facts) : run(facts).map(dated),
  );
}

function findingsFrom(facts: Facts, drafts: FindingDraft[]): Finding[] {
  const levelOf = levelsUnder(facts);
  const asGitKnows = withoutWorkspace(facts);
  const byCode = new Map<string, Finding>();
  for (const draft of drafts) {
    const { cause, widerCause, ...told } = draft;
    const reviewCode = findingCode(facts, asGitKnows({ ...draft, cause }));
    const code = isFromGit(facts) ? reviewCode : findingCode(facts, draft);
    const level = levelOf(draft);
    const twin = byCode.get(code);
    if (twin && atLeast(twin.level, level)) continue;
    const finding: Finding = { ...told, ...placeOf(facts, draft), level, code };
    if (level === 'blocked') Object.assign(finding, protectionIn(draft, facts));
    if (reviewCode !== code) finding.reviewCode = reviewCode;
    if (widerCause !== undefined) finding.widerCode = findingCode(facts, { ...draft, cause: widerCause });
    if (RULES[draft.rule].readiness) finding.readiness = true;
    byCode.set(code, finding);
  }
  return [...byCode.values()].sort(
    (one, other) => rankOf(other) - rankOf(one) || lossRankOf(other) - lossRankOf(one),
  );
}

/** Says why a finding cannot be approved. A protected table may be far downstream of the one that the message is about. */
function protectionIn(draft: FindingDraft, facts: Facts): Partial<Finding> {
  const { policy } = facts;
  const { resource, tables = [] } = draft;
  const isWhy =
    policy.protected.length > 0 &&
    levelsUnder({ ...facts, policy: { ...policy, protected: [] } })(draft) !== 'blocked';
  const names = [
    ...(isWhy && resource && resourceProtection(policy)(resource) ? [resource] : []),
    ...new Set(tables.filter(tableProtection(policy))),
  ];
  // A refresh or a reset that is refused names its own obstacle.
  if (names.length === 0 || (erases(facts.operation) && draft.level === 'blocked')) return {};
  const lift = `To go ahead, first deploy a change that only takes the entry out of the policy's ${quoted('protected')} list.`;
  return {
    message: `${draft.message} The policy protects ${series(names.map(quoted), 3)}.`,
    ...(isWhy && { fix: [draft.fix ?? [], lift].flat().join(' ') }),
  };
}

/** By level; within one, this change's own findings lead, then earlier merges', then readiness. */
function rankOf({ level, earlier, readiness }: Finding): number {
  return LEVELS.indexOf(level) * 3 + (readiness ? 0 : earlier ? 1 : 2);
}

/** Rows that cannot come back lead, and what only has to be computed again comes last. */
function lossRankOf({ stake }: Finding): number {
  return stake === 'rows' ? 2 : stake === 'compute' ? 0 : 1;
}

function placeOf(
  { head, base, deployment }: Facts,
  { file, resource, field }: FindingDraft,
): Place | undefined {
  if (file !== undefined) return undefined;
  if (resource === undefined) return field === undefined ? undefined : head?.locate(field);
  // What the change removes is found where it was last declared.
  const declaring = [head, base, deployment?.declared].find((yaml) =>
    yaml?.config.resources.has(ownerOf(resource)),
  );
  return declaring?.locate(field ? `resources.${resource}.${field}` : `resources.${resource}`);
}

function verdictOf([worst]: Finding[], least: Verdict): Verdict {
  return worst?.level === 'blocked' || worst?.level === 'destructive' ? worst.level : least;
}
