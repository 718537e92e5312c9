import { code } from '../../prose.ts';
import { lacking } from '../differences/change.ts';
import { relaxedExpectations } from '../differences/dropped-rows.ts';
import { flowChanges } from '../differences/flows.ts';
import { tableChanges } from '../differences/tables.ts';
import { fromTo } from '../differences/wording.ts';
import type { Flow, StreamSource } from '../model.ts';
import { qualifies } from '../names.ts';
import { FIXED_BY_CHECKPOINT, STREAM_SETTINGS } from './checkpoints.ts';
import { sourcesOf, type StreamChange } from './difference.ts';
import type { JobStream } from './model.ts';
import { aggregates, outputModeChanges, requalified, sinkChanges } from './sinks.ts';
import { writeChanges } from './writes.ts';

/** How a stream differs from the one that left its checkpoint. */
export function resumedChanges(before: JobStream, after: JobStream): StreamChange[] {
  if (after.sink.kind === 'managed')
    return [
      ...tableChanges(before.table, after.table, () => true),
      ...relaxedExpectations(before.table.expectations, after.table.expectations),
    ];
  const query = queryChanges(before, after).map((change) => withLostWatermark(change, after));
  const isBroken = query.some(({ outcome }) => outcome !== 'forward' && outcome !== 'doubtful');
  return [
    ...query,
    ...sinkChanges(before, after),
    // Other state or other sources bring other columns with them.
    ...(isBroken ? [] : [...outputModeChanges(before, after), ...writeChanges(before, after)]),
    ...ignoredSettings(before, after),
  ];
}

/** Spark refuses to append an aggregation's rows without a watermark. */
function withLostWatermark(change: StreamChange, after: JobStream): StreamChange {
  const fails =
    change.aspect === 'watermark' && change.now === '' && after.outputMode === 'append' && aggregates(after);
  return fails ? { ...change, outcome: 'refresh' } : change;
}

/** The conditions around a job's stream are judged apart from its query. */
const unguarded = (flow: Flow): Flow => ({ ...flow, guards: [] });

function queryChanges(before: JobStream, after: JobStream): StreamChange[] {
  const compare = (flow: Flow): StreamChange[] =>
    flowChanges(unguarded(flow), unguarded(after.flow), { ...after.table, kind: 'sink' });
  const changes = compare(before.flow);
  const source = changes.find(({ kind, aspect }) => kind === 'stream-source-changed' && aspect === 'source');
  const excuse = source && excuseFor(source, before, after);
  if (!source || !excuse) return changes;
  const rest = compare({
    ...before.flow,
    shape: { ...before.flow.shape, sources: after.flow.shape.sources },
  });
  return [{ ...source, ...excuse, behind: undefined }, ...rest];
}

/** Why other sources need not break the checkpoint. */
function excuseFor(
  { detail }: StreamChange,
  before: JobStream,
  after: JobStream,
): Pick<StreamChange, 'kind' | 'outcome' | 'detail'> | undefined {
  const doubtful = { kind: 'stream-connection-changed', outcome: 'doubtful' } as const;
  const [old, current] = [before.flow.sources, after.flow.sources];
  const isSame = ({ kind, name }: StreamSource, index: number): boolean =>
    kind === 'table' &&
    current[index]?.kind === kind &&
    (name === current[index].name || qualifies(name, current[index].name));
  if (old.length === current.length && old.every(isSame))
    return {
      ...doubtful,
      detail: requalified(
        'its source',
        old.map(({ name }) => name),
        current.map(({ name }) => name),
      ),
    };
  if (!evolves(after) || lacking(sourcesOf(before), sourcesOf(after)).length > 0) return undefined;
  return evolves(before)
    ? { kind: 'stream-logic-changed', outcome: 'forward', detail }
    : { ...doubtful, detail: `${detail}, and its checkpoint was made without source evolution` };
}

/** With source evolution, a checkpoint knows its sources by name, so they can be added and reordered. */
function evolves({ settings }: JobStream): boolean {
  return settings[STREAM_SETTINGS.sourceEvolution]?.toLowerCase() === 'true';
}

function ignoredSettings(before: JobStream, after: JobStream): StreamChange[] {
  if (after.flow.shape.state.length === 0) return [];
  return FIXED_BY_CHECKPOINT.flatMap((key) => {
    const [was = '', now = ''] = [before.settings[key], after.settings[key]];
    if (was === now) return [];
    const detail = `${code(key)} changes ${fromTo(was, now)}, and the checkpoint keeps the value of its first start`;
    return {
      kind: 'stream-logic-changed',
      outcome: 'forward',
      aspect: 'fixed-setting',
      of: key,
      was,
      now,
      detail,
    };
  });
}
