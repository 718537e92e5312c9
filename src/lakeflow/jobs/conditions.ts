import { conditionIn, excludeEachOther } from '../guards.ts';
import type { Started, StreamChange } from './difference.ts';
import { destinationsOf, type JobStream } from './model.ts';

/** The conditions of every start on its checkpoint, in one spelling. */
function conditionsOf({ task, checkpoint }: Started): string {
  const starts = task.graph.streams.filter((each) => each.checkpoint === checkpoint);
  return [...new Set(starts.map(({ flow }) => flow.guards.toSorted().join()))].sort().join(' ');
}

/** The streams that its task starts in its place, on the other side of a condition. */
function alternativesOf({ task, checkpoint, flow }: Started): JobStream[] {
  return task.graph.streams.filter(
    (other) => other.checkpoint !== checkpoint && excludeEachOther(flow.guards, other.flow.guards),
  );
}

/** A stream that does not start loses nothing, so its conditions count only where another may start instead. */
export function conditionChanges(before: Started, after: Started): StreamChange[] {
  if (before.flow.guards.join() === after.flow.guards.join()) return [];
  const [was, now] = [conditionsOf(before), conditionsOf(after)];
  if (was === now) return [];
  const isSwapped = excludeEachOther(before.flow.guards, after.flow.guards);
  const takesOver = (other: JobStream): boolean =>
    isSwapped || destinationsOf(other).some((name) => destinationsOf(after).includes(name));
  if (!alternativesOf(after).some(takesOver)) return [];
  return [
    {
      kind: 'source-unverified',
      outcome: 'unverified',
      aspect: 'condition',
      was,
      now,
      detail: 'the condition that chooses between it and a stream with another checkpoint changes',
      holes: after.flow.guards.map(conditionIn),
    },
  ];
}
