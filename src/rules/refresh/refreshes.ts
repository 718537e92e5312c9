import type { BundleConfig } from '../../bundle/config.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, objectAt, textAt } from '../../json.ts';
import { asksForFullRefresh } from '../../lakeflow/effects/shell.ts';
import { isWithin } from '../../plan/field-path.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code } from '../../prose.ts';
import {
  deployedConfig,
  liveState,
  proposedConfig,
  proposedState,
  resourceEntries,
} from '../entries/state.ts';
import type { Facts } from '../facts.ts';
import { withRefreshedTables } from '../source/refreshed-by-job.ts';
import { describeRefreshes, jobGraph, mayRun } from './job-graph.ts';
import type { JobGraph, ReachedRefresh, Refresh } from './job-graph.ts';
import { daysAYear, EVERY_DAY, schedulesOf } from './schedules.ts';
import { impliedBy } from './task-conditions.ts';

type Graphs = Record<'before' | 'after', JobGraph>;

export const FULL_REFRESH_LOSS =
  'Every row that the sources no longer hold: each run empties the tables that allow a full refresh, and reads their sources again.';
const REMOVE = 'Take the refresh out of the bundle.';

/** Refreshes that the bundle's jobs and scripts ask for. */
export function judgeRefreshes(facts: Facts): FindingDraft[] {
  const graphs = { before: jobGraph(facts, liveState), after: jobGraph(facts, proposedState) };
  return [
    ...resourceEntries(facts, 'jobs').flatMap((job) => judgeJob(facts, job, graphs)),
    ...judgeScripts(facts),
  ];
}

/** A finding that `refreshes` will now happen. `how` is the sentence's start, up to what is refreshed. */
export function refreshTriggered(
  resource: string,
  how: string,
  refreshes: Refresh[],
  field?: string,
): FindingDraft {
  const resetsOnly = refreshes.every(({ kind }) => kind === 'checkpoint reset');
  return {
    rule: 'refresh-triggered',
    resource,
    field,
    message: `${code(resource)} ${how} ${describeRefreshes(refreshes)}.`,
    loss: resetsOnly
      ? "The streams' positions: they start again, and leave duplicates or a gap."
      : FULL_REFRESH_LOSS,
    fix: `${REMOVE} ${runOnce(refreshes)}`,
    cause: canonical([how, keysOf(refreshes)]),
  };
}

/** The gate's own operations reach only the pipelines of this bundle. */
function runOnce(refreshes: Refresh[]): string {
  const resetsOnly = refreshes.every(({ kind }) => kind === 'checkpoint reset');
  const operation = code(`operation: ${resetsOnly ? 'reset-checkpoints' : 'refresh'}`);
  const areInBundle = refreshes.length > 0 && refreshes.every(({ pipeline }) => pipeline !== undefined);
  return `If a table needs one, run it once for that table, ${areInBundle ? `with the gate's ${operation} or ` : ''}by hand.`;
}

function judgeJob(facts: Facts, job: PlanEntry, graphs: Graphs): FindingDraft[] {
  const { refreshes } = graphs.after.workOf(job);
  if (refreshes.length === 0) return [];
  const running = refreshes.filter(mayRun);
  const schedules = schedulesOf(proposedState(facts, job));
  const [was, days] = [daysAYear(liveState(facts, job)), daysAYear(proposedState(facts, job))];
  const moved = schedules.find((field) => job.changes.some(({ path }) => isWithin(path, field)));
  const field = job.action === 'create' ? fieldOf(running) : (moved ?? schedules[0]);
  const whole = (draft: FindingDraft, those: ReachedRefresh[]): FindingDraft =>
    withRefreshedTables(facts, withLimits(draft, those, days), those);
  const scheduled = (how: string): FindingDraft[] => [
    whole(
      {
        ...refreshTriggered(job.resource, how, running, field),
        fix: `Take the refresh out of the job, or do not schedule it${was > 0 ? ' more often' : ''}. ${runOnce(running)}`,
      },
      running,
    ),
  ];
  if (running.length > 0 && was === 0 && days > 0) return scheduled('now starts by itself, and runs');
  const ranBefore = graphs.before.workOf(job).refreshes.some(mayRun);
  if (running.length > 0 && ranBefore && days > was) return scheduled('now starts on more days, and runs');

  const gained = gainedBy(job, graphs).filter((refresh) => !isCalledJobsOwn(job, refresh, graphs));
  const started = gained.filter(mayRun);
  if (started.length > 0) return [whole(nowRuns(job, started, graphs.before.workOf(job).refreshes), started)];
  const onRequest = gained.filter(isOwn);
  if (onRequest.length > 0) return [runsOnRequest(job, onRequest)];

  if (moved !== undefined && running.length > 0) return [rescheduled(job, running, moved)];
  const own = refreshes.filter(isOwn);
  return own.length > 0 ? [kept(job, own)] : [];
}

/** A refresh that is accepted as a rare one must not become a nightly one under the same code. */
function withLimits(draft: FindingDraft, refreshes: ReachedRefresh[], days: number): FindingDraft {
  const isRare = days > 0 && days < EVERY_DAY;
  if (!isRare && refreshes.every(({ when }) => when.length === 0)) return draft;
  const conditions = refreshes.map((refresh) => canonical([keysOf([refresh]), refresh.when])).sort();
  return { ...draft, cause: canonical([draft.cause, conditions, days]), widerCause: draft.cause };
}

function isOwn({ through }: ReachedRefresh): boolean {
  return through === undefined;
}

function fieldOf(refreshes: ReachedRefresh[]): string | undefined {
  return refreshes.find(isOwn)?.field;
}

/** What a job's tasks refresh that they did not before, or not under these conditions. */
function gainedBy(job: PlanEntry, { before, after }: Graphs): ReachedRefresh[] {
  const placeOf = ({ task, origin }: ReachedRefresh): string => task + origin;
  const whatOf = (refresh: ReachedRefresh): string => placeOf(refresh) + keysOf([refresh]).join();
  const proposed = after.workOf(job).refreshes;
  const staying = new Set(proposed.map(whatOf));
  const standing = before.workOf(job).refreshes;
  // A refresh that leaves its task may turn up in another, as when the task is renamed.
  const leaving = new Set(standing.filter((was) => !staying.has(whatOf(was))));
  return proposed.flatMap((refresh) => {
    const covering = standing.filter(
      (was) => (leaving.has(was) || placeOf(was) === placeOf(refresh)) && impliedBy(was.when, refresh.when),
    );
    return beyond(refresh, covering);
  });
}

/** A job that was called already answers for what it newly refreshes. */
function isCalledJobsOwn(job: PlanEntry, { through, origin }: ReachedRefresh, graphs: Graphs): boolean {
  return (
    through !== undefined &&
    graphs.before.workOf(job).starts.includes(through) &&
    gainedBy(through, graphs).some((theirs) => theirs.origin === origin && mayRun(theirs))
  );
}

function nowRuns(job: PlanEntry, gained: ReachedRefresh[], standing: Refresh[]): FindingDraft {
  const plain = refreshTriggered(job.resource, 'now runs', gained, fieldOf(gained));
  const repeated = gained.filter(
    (refresh) => keysOf(beyond(refresh, standing)).join() !== keysOf([refresh]).join(),
  );
  if (repeated.length === 0) return plain;
  return {
    ...plain,
    message: `${plain.message} Before this change, it did so only in another task or under another condition.`,
    fix: `Keep the tasks, their conditions and the parameters as they were. ${runOnce(gained)}`,
    cause: canonical([plain.cause, repeated.map(({ task, when }) => canonical([task, when])).sort()]),
  };
}

function runsOnRequest(job: PlanEntry, refreshes: ReachedRefresh[]): FindingDraft {
  return {
    ...refreshTriggered(
      job.resource,
      'now has, behind a condition that is off by default,',
      refreshes,
      fieldOf(refreshes),
    ),
    level: 'warning',
    message: `${code(job.resource)} can now run ${describeRefreshes(refreshes)}, behind a condition that is off by default.`,
    loss: 'Nothing by itself. A run that turns the condition on is not reviewed, and loses what the sources no longer hold.',
    fix: 'Check who may run this job, and that nothing outside the bundle starts it with other parameters.',
  };
}

function rescheduled(job: PlanEntry, running: ReachedRefresh[], field: string): FindingDraft {
  return {
    ...kept(job, running),
    level: 'warning',
    field,
    message: `${code(job.resource)} still runs ${describeRefreshes(running)}, at other times than before.`,
  };
}

function kept(job: PlanEntry, refreshes: ReachedRefresh[]): FindingDraft {
  const what = describeRefreshes(refreshes);
  return {
    rule: 'refresh-kept',
    resource: job.resource,
    field: fieldOf(refreshes),
    message: refreshes.every(mayRun)
      ? `${code(job.resource)} still runs ${what}, as it did before.`
      : `${code(job.resource)} can still run ${what}, if its parameters ask for that.`,
    cause: canonical(keysOf(refreshes)),
  };
}

/** The part of a refresh that none of the standing ones covers. */
function beyond<Kind extends Refresh>(refresh: Kind, standing: Refresh[]): Kind[] {
  const alike = standing.filter(({ kind, of }) => kind === refresh.kind && of === refresh.of);
  if (alike.some(({ selection }) => selection.length === 0)) return [];
  if (refresh.selection.length === 0) return [refresh];
  const covered = new Set(alike.flatMap(({ selection }) => selection));
  const selection = refresh.selection.filter((name) => !covered.has(name));
  return selection.length > 0 ? [{ ...refresh, selection }] : [];
}

function keysOf(refreshes: Refresh[]): string[] {
  const keys = refreshes.map(({ kind, of, selection }) => canonical([kind, of, selection.toSorted()]));
  return [...new Set(keys)].sort();
}

function judgeScripts(facts: Facts): FindingDraft[] {
  const deployed = refreshCommands(deployedConfig(facts));
  // Like is compared with like: the CLI fills in values that the deployed YAML leaves open.
  const declared = refreshCommands(facts.head?.config);
  return [...refreshCommands(proposedConfig(facts))].map(([field, commands]) => {
    const standing = deployed.get(field) ?? [];
    const isKept = (declared.get(field) ?? commands).every((command) => standing.includes(command));
    const draft = { field, cause: canonical([field, commands]) };
    return isKept
      ? {
          ...draft,
          rule: 'refresh-kept',
          message: `The script ${code(field)} still runs a full refresh, as it did before.`,
        }
      : {
          ...draft,
          rule: 'refresh-triggered',
          message: `The script ${code(field)} now runs a full refresh.`,
          loss: FULL_REFRESH_LOSS,
          fix: `${REMOVE} ${runOnce([])}`,
        };
  });
}

/** The lines that ask for a full refresh, by the path of their script. */
function refreshCommands(config: BundleConfig | undefined): ReadonlyMap<string, string[]> {
  const hooks = objectAt(config?.raw, 'experimental', 'scripts');
  const named = objectAt(config?.raw, 'scripts');
  const scripts = [
    ...Object.keys(hooks).map((name) => [`experimental.scripts.${name}`, textAt(hooks, name)] as const),
    ...Object.keys(named).map((name) => [`scripts.${name}`, textAt(named, name, 'content')] as const),
  ];
  return new Map(
    scripts.flatMap(([path, text = '']) => {
      const lines = text
        .replace(/\\\r?\n/g, ' ')
        .split('\n')
        .map((line) => line.trim());
      const commands = lines.filter((line) => !line.startsWith('#') && asksForFullRefresh(line));
      return commands.length > 0 ? [[path, commands]] : [];
    }),
  );
}
