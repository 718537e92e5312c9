import type { FindingDraft } from '../../findings/finding.ts';
import { streamCause } from '../../findings/stream-identity.ts';
import type { Level } from '../../findings/levels.ts';
import { identifiedAsPlain } from '../../lakeflow/compare-typed.ts';
import { compareTasks } from '../../lakeflow/jobs/compare.ts';
import { taskId } from '../../lakeflow/jobs/difference.ts';
import type { StreamDifference } from '../../lakeflow/jobs/difference.ts';
import { destinationsOf } from '../../lakeflow/jobs/model.ts';
import type { Jobs } from '../../lakeflow/jobs/model.ts';
import { withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { code, series } from '../../prose.ts';
import type { Facts } from '../facts.ts';
import { retentionOf } from '../source/origins.ts';
import type { Retention } from '../source/origins.ts';
import { tableGraphOf } from '../source/table-graph.ts';
import { consequencesOf } from './consequences.ts';
import { withDownstream } from './downstream.ts';
import { HARMLESS, named, restartOf } from './restart.ts';
import type { Restart } from './restart.ts';
import { switchedCheckpoints } from './switched-tasks.ts';
import { deletedCheckpoints, relocation } from './volumes.ts';

const NEXT_RESTART = 'A job that is running breaks only at its next restart.';

/** What the change does to the streams that jobs run. */
export function judgeJobStreams(facts: Facts): FindingDraft[] {
  const { jobs, plan } = facts;
  if (!jobs) return [];
  const [retention, relocated] = [retentionOf(facts.policy), relocation(facts)];
  // The plan's own rules say that a deleted job stops.
  const deleted = new Set(
    plan.entries.filter(({ action }) => action === 'delete').map(({ resource }) => resource),
  );
  const tableGraph = tableGraphOf(facts.pipelines, facts);
  const drafts = jobs.baselines.flatMap((baseline, index) => {
    const merged = differencesOf(jobs, index, 'merged', relocated);
    const earlier = new Set(merged.map((difference) => draftOf(difference, retention).cause));
    return [
      ...differencesOf(jobs, index, 'head', relocated),
      ...switchedCheckpoints(facts, baseline, jobs.head),
      ...deletedCheckpoints(facts, baseline, jobs.head),
    ]
      .filter(({ task }) => !deleted.has(task.resource))
      .map((difference) => withDownstream(draftOf(difference, retention), difference, tableGraph))
      .map((draft) => (earlier.has(draft.cause) ? { ...draft, earlier: true } : draft));
  });
  return [...drafts, ...withoutBaseline(jobs)];
}

/** From one baseline to a side. What is known of outside tables gives no break another code. */
function differencesOf(
  jobs: Jobs,
  baseline: number,
  side: 'head' | 'merged',
  relocated: (path: string) => string,
): StreamDifference[] {
  const compare = ({ baselines, [side]: tasks }: Jobs): StreamDifference[] =>
    tasks ? compareTasks(baselines[baseline] ?? [], tasks, relocated) : [];
  const streamOf = ({ task, before }: StreamDifference): string => before?.checkpoint ?? taskId(task);
  return jobs.plain ? identifiedAsPlain(compare(jobs), compare(jobs.plain), streamOf) : compare(jobs);
}

function levelOf({ outcome }: StreamDifference, restart: Restart | undefined): Level {
  if (outcome === 'forward') return 'note';
  const isHarmless = outcome === 'replay' && restart !== undefined && HARMLESS.includes(restart.effect);
  return outcome === 'doubtful' || isHarmless ? 'warning' : 'destructive';
}

function draftOf(difference: StreamDifference, retention: Retention): FindingDraft {
  const { kind, task, before, after, at, detail, behind = [] } = difference;
  const restart = before && restartOf(before, after ?? before, retention);
  const { happens, ...consequences } = consequencesOf(difference, restart);
  const level = levelOf(difference, restart);
  const stream = kind === 'checkpoint-shared' ? after : (before ?? after);
  const destinations = stream ? destinationsOf(stream) : [];
  const into = destinations.length > 0 ? ` into ${named(destinations, '')}` : '';
  const subject = stream ? `The stream${into} in task ${code(task.key)}` : `Task ${code(task.key)}`;
  const further =
    behind.length > 0
      ? ` Also, ${series(
          behind.map((each) => withoutFingerprints(each.detail)),
          3,
        )}.`
      : '';
  const isLater =
    level === 'destructive' &&
    !['checkpoint-deleted', 'source-unverified'].includes(kind) &&
    stream?.sink.kind !== 'managed';
  const place = at ?? after ?? before;
  return {
    rule: kind,
    level,
    resource: task.resource,
    dataset: destinations.map(withoutFingerprints)[0],
    file: place?.file,
    line: place?.line,
    message: `${subject} ${happens}: ${detail}.${further}${isLater ? ` ${NEXT_RESTART}` : ''}`,
    ...consequences,
    cause: streamCause(difference, restart?.effect),
  };
}

/** A task with streams, whose deployed code was not found, has nothing to be compared with. */
function withoutBaseline({ head, baselines: [deployed = [], ...others], unreadable }: Jobs): FindingDraft[] {
  const known = new Set(
    [deployed, ...others]
      .flat()
      .filter(({ source }) => source.missing.length === 0)
      .map(taskId),
  );
  const missing = new Map(deployed.map((task) => [taskId(task), task.source.missing[0]]));
  return head.flatMap((task) => {
    const [name, { streams }] = [missing.get(taskId(task)), task.graph];
    if (name === undefined || known.has(taskId(task)) || streams.length === 0) return [];
    const reason = unreadable?.replace(/\.$/, '') ?? `${code(name)} is not among the deployed files`;
    return {
      rule: 'source-unverified',
      level: unreadable === undefined ? 'warning' : 'destructive',
      resource: task.resource,
      field: task.field,
      message: `The streams of task ${code(task.key)} cannot be compared with what is deployed: ${reason}.`,
      loss: 'Unknown: any of them may fail, or lose its place, at its next restart.',
      fix: 'Compare its checkpoints, sources, state and sinks with the deployed code by hand.',
      cause: ['undeployed', ...streams.map(({ checkpoint }) => checkpoint)].join(' '),
    };
  });
}
