import { code, series } from '../../prose.ts';
import { changedHoles, lacking } from '../differences/change.ts';
import { fromTo, shown } from '../differences/wording.ts';
import { qualifies } from '../names.ts';
import type { StreamChange } from './difference.ts';
import { destinationsOf, type JobStream } from './model.ts';

const isStored = ({ sink }: JobStream): boolean => sink.kind === 'delta' || sink.kind === 'files';
export const aggregates = ({ flow }: JobStream): boolean =>
  flow.shape.state.some(({ name }) => name === 'aggregation');

function sinkPhrase(stream: JobStream): string {
  const names = destinationsOf(stream).map(shown);
  return names.length > 0 ? `${series(names, 3)} (${stream.sink.format})` : code(stream.sink.format);
}

/** A job's default catalog and schema are the workspace's, which the bundle does not say. */
export function requalified(subject: string, was: string[], now: string[]): string {
  return `${subject} changes ${fromTo(was.join(', '), now.join(', '))}, which is another table unless the workspace's default catalog and schema make the two names the same`;
}

/** The checkpoint stays, so a new destination gets none of the rows that the old one did. */
export function sinkChanges(before: JobStream, after: JobStream): StreamChange[] {
  const [old, current] = [destinationsOf(before), destinationsOf(after)];
  const [was = '', now = ''] = [before, after].map((each) =>
    [each.sink.format, ...destinationsOf(each).toSorted()].join(' '),
  );
  if (was === now) return [];
  const change = { kind: 'stream-sink-changed', aspect: 'destination', was, now } as const;
  const [lost, gained] = [lacking(old, current), lacking(current, old)];
  if (
    lost.length > 0 &&
    lost.length === gained.length &&
    lost.every((name, index) => qualifies(name, gained[index] ?? ''))
  )
    return [{ ...change, outcome: 'doubtful', detail: requalified('its sink', lost, gained) }];
  const holes = changedHoles(was, now);
  if (holes.length > 0 && lost.length > 0 && gained.length > 0)
    return [
      {
        ...change,
        kind: 'source-unverified',
        outcome: 'unverified',
        detail: 'its sink may have changed',
        holes,
      },
    ];
  const isSameKind = before.sink.format === after.sink.format;
  const detail =
    isSameKind && gained.length === 0
      ? `it no longer writes to ${series(lost.map(shown), 3)}`
      : isSameKind && lost.length === 0
        ? `it also writes to ${series(gained.map(shown), 3)}`
        : `its sink changes from ${sinkPhrase(before)} to ${sinkPhrase(after)}`;
  // A bus keeps no history to lack, and complete mode writes all of the state each time.
  const lacksHistory = after.sink.kind !== 'bus' && after.outputMode !== 'complete' && gained.length > 0;
  const isOtherFormat = isStored(before) && isStored(after) && !isSameKind && gained.length === 0;
  const isReplaced = lost.length > 0 || isStored(after);
  return [
    {
      ...change,
      outcome: isOtherFormat ? 'refresh' : lacksHistory && isReplaced ? 'silent' : 'doubtful',
      detail,
    },
  ];
}

/** What the new mode does, as the end of a clause. */
function modeEffect(before: JobStream, after: JobStream): [StreamChange['outcome'], string] | undefined {
  const mode = after.outputMode;
  if (mode === 'complete' && !aggregates(after) && after.flow.shape.blind.length === 0)
    return ['refresh', 'which needs an aggregation'];
  if (isStored(after) && (mode === 'update' || (mode === 'complete' && after.sink.kind === 'files')))
    return ['refresh', 'which its sink does not take'];
  // Without an aggregation or custom state, `append` and `update` give the same rows.
  if (
    mode !== 'complete' &&
    !aggregates(after) &&
    after.flow.shape.state.every(({ name }) => name.startsWith('dedup'))
  )
    return undefined;
  if (!isStored(after)) return ['doubtful', 'so its sink is given other rows'];
  if (mode === 'complete') return ['silent', 'which replaces the table with the windows that are still open'];
  return before.outputMode === 'complete'
    ? ['silent', 'which appends windows that the table already has']
    : undefined;
}

export function outputModeChanges(before: JobStream, after: JobStream): StreamChange[] {
  const [was, now] = [before.outputMode, after.outputMode];
  if (was === now || [before, after].some(({ sink }) => sink.kind === 'unknown')) return [];
  const change = { aspect: 'output-mode', was, now } as const;
  const holes = changedHoles(was, now);
  if (holes.length > 0)
    return [
      {
        ...change,
        kind: 'source-unverified',
        outcome: 'unverified',
        detail: 'its output mode may have changed',
        holes,
      },
    ];
  const [outcome, effect] = modeEffect(before, after) ?? [];
  if (!outcome) return [];
  return [
    {
      ...change,
      kind: 'output-mode-changed',
      outcome,
      detail: `its output mode changes ${fromTo(was, now)}, ${effect ?? ''}`,
    },
  ];
}
