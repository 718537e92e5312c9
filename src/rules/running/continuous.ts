import picomatch from 'picomatch';
import type { FindingDraft } from '../../findings/finding.ts';
import { textAt } from '../../json.ts';
import { isAtRest, isContinuous } from '../../plan/continuous.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code, series } from '../../prose.ts';
import { isUpdated, liveState, resourceEntries } from '../entries/state.ts';
import type { Facts } from '../facts.ts';

/** What a deploy does to whatever never stops running. */
export function judgeContinuous(facts: Facts): FindingDraft[] {
  const entries = resourceEntries(facts).filter(({ action }) => action !== 'create');
  const running = entries.filter((entry) => runsContinuously(facts, entry));
  const restartedClusters = entries.filter((entry) => restartsCluster(facts, entry)).map(clusterRestarted);
  if (running.length === 0 || !deploysAnything(facts)) return restartedClusters;

  const setting = activeRunsSetting(facts);
  const staying = running.filter((entry) => entry.action === 'skip' || isUpdated(entry));
  if (setting === 'restart') return [...restartedClusters, ...staying.map(restartedByGate)];
  const isIgnored = picomatch(facts.policy.ignoreActiveRuns);
  const inTheWay = setting === 'allow' ? [] : running.filter(({ resource }) => !isIgnored(resource));
  const changed = withChangedCode(facts);
  return [
    ...(inTheWay.length > 0 ? [refusal(inTheWay)] : []),
    ...restartedClusters,
    ...staying.flatMap((entry) => {
      if (entry.type === 'pipelines' && isUpdated(entry)) return restartedByService(entry);
      return isUpdated(entry) || changed.has(entry.resource) ? oldCodeRuns(entry) : [];
    }),
  ];
}

/** Without a live state, a continuous pipeline is taken to be running. */
function runsContinuously(facts: Facts, entry: PlanEntry): boolean {
  if (entry.type !== 'jobs' && entry.type !== 'pipelines') return false;
  if (entry.gone === true || entry.stateOnly) return false;
  const live = liveState(facts, entry);
  return isContinuous(live) && !isAtRest(textAt(live, 'state') ?? 'RUNNING');
}

/** A change of size alone is a `resize`, which leaves the cluster running. */
function restartsCluster(facts: Facts, entry: PlanEntry): boolean {
  if (entry.type !== 'clusters' || entry.action !== 'update') return false;
  const isEdit =
    entry.changes.length === 0 || entry.changes.some(({ path }) => !path.startsWith('lifecycle'));
  return isEdit && !textAt(liveState(facts, entry), 'state')?.startsWith('TERMINAT');
}

function deploysAnything(facts: Facts): boolean {
  const { plan, files = [], changedFiles = [] } = facts;
  const differs = files.length + changedFiles.length + withChangedCode(facts).size > 0;
  return differs || plan.entries.some(({ action }) => action !== 'skip');
}

/** The input belongs to the `apply` job, which a review sees only in the repository's workflows. */
function activeRunsSetting({ workflows }: Facts): string | undefined {
  const settings = [...(workflows?.values() ?? [])].flatMap((text) =>
    [...text.matchAll(/^\s*active-runs:\s*["']?(\w*)/gm)].map(([, value]) => value?.toLowerCase()),
  );
  return new Set(settings).size === 1 ? settings[0] : undefined;
}

function withChangedCode({ pipelines, jobs }: Facts): Set<string | undefined> {
  const deployed = new Map(jobs?.baselines[0]?.flatMap(({ graph }) => [...(graph.texts ?? [])]));
  const tasks = (jobs?.head ?? []).filter(({ graph }) =>
    [...(graph.texts ?? [])].some(([file, text]) => deployed.get(file) !== text),
  );
  const owners = pipelines.filter(
    ({ sourceChanged, baselines }) =>
      sourceChanged === true || baselines.some(({ differences }) => differences.length > 0),
  );
  return new Set([...tasks, ...owners].map(({ resource }) => resource));
}

function refusal(entries: PlanEntry[]): FindingDraft {
  const names = entries.map(({ resource }) => resource);
  return {
    rule: 'always-running',
    message: `${series(names.map(code), 3)} ${names.length > 1 ? 'run' : 'runs'} continuously, so the ${code('apply')} step will refuse to deploy: it waits for active runs to end, and a continuous run never does.`,
    fix: `Give the ${code('apply')} step ${code('active-runs: restart')}, if it does not have it. It then stops what runs continuously, deploys, and starts it again.`,
    cause: 'always running',
  };
}

function restart({ resource }: PlanEntry, message: string, loss: string): FindingDraft {
  return { rule: 'deploy-restarts', resource, message, loss, cause: 'restart' };
}

const PAUSE = 'No rows. Its streams pause until it has started again.';

function restartedByGate(entry: PlanEntry): FindingDraft {
  const message = `${code(entry.resource)} is stopped for the deploy and started again, since the workflow has ${code('active-runs: restart')}.`;
  return restart(entry, message, PAUSE);
}

function restartedByService(entry: PlanEntry): FindingDraft {
  const message = `Databricks restarts ${code(entry.resource)} when the deploy changes its settings, so new code starts at once.`;
  return restart(entry, message, PAUSE);
}

function clusterRestarted(entry: PlanEntry): FindingDraft {
  const message = `The deploy edits ${code(entry.resource)}, which restarts the cluster if it is running.`;
  return restart(entry, message, 'Whatever is running on it at that moment.');
}

function oldCodeRuns({ resource }: PlanEntry): FindingDraft {
  return {
    rule: 'old-code-running',
    resource,
    message: `${code(resource)} runs continuously, and the deploy does not restart it. It goes on as it was until its next restart.`,
    fix: `To have the change take effect with the deploy, give the ${code('apply')} step ${code('active-runs: restart')}.`,
    cause: 'old code',
  };
}
