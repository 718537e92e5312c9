import { code } from '../../prose.ts';
import { type Change, lacking } from '../differences/change.ts';
import { DOUBTFUL } from '../differences/column-types.ts';
import { outputChanges } from '../differences/columns.ts';
import { stepChanges } from '../differences/flows.ts';
import { fromTo, shown } from '../differences/wording.ts';
import type { Dataset } from '../model.ts';
import type { Output } from '../query/shape.ts';
import { retypingOf } from '../types/change.ts';
import type { Inferred } from '../types/inferred.ts';
import { hasHole } from '../unknowns.ts';
import { grouped, type Started, type StreamChange } from './difference.ts';
import type { JobStream, Task, Write } from './model.ts';

const isWhole = (type: string): boolean => /^(?:(?:tiny|small|big)?int|decimal\(\d+,0\))$/.test(type);

const OPENED_LIST: Change = {
  ...DOUBTFUL,
  aspect: 'column-list',
  was: 'listed',
  now: '*',
  detail: `it no longer lists its columns, and a new one fails without ${code('mergeSchema')}`,
};

/** Tells each write of the columns that `tasks` add to its table, as a migration may be a task of its own. */
export function withAlteredTables(streams: Started[], tasks: Task[]): Started[] {
  const altering = tasks.flatMap(({ graph }) => graph.effects?.filter(({ columns }) => columns) ?? []);
  const byTable = grouped(altering, ({ name }) => name);
  const altered = (write: Write): Write => ({
    ...write,
    addedColumns: byTable.get(write.name)?.flatMap(({ columns = [] }) => columns),
  });
  return streams.map((stream) => ({ ...stream, writes: stream.writes.map(altered) }));
}

/** How the rows differ that a stream writes to the tables it wrote to before. */
export function writeChanges(before: JobStream, after: JobStream): StreamChange[] {
  const unmatched = [...before.writes];
  return after.writes.flatMap((write) => {
    const index = unmatched.findIndex(({ name }) => name === write.name);
    const [old] = index < 0 ? [] : unmatched.splice(index, 1);
    if (!old) return [];
    const isCast = after.sink.kind === 'delta';
    return [
      ...transactionChanges(old, write),
      ...versionChanges(old, write),
      ...partitionChanges(old, write),
      ...columnChanges(old, write, isCast),
      ...(after.sink.kind === 'code' ? batchFilterChanges([before, old], [after, write]) : []),
    ];
  });
}

function transactionChanges(
  { txnAppId: was = '' }: Write,
  { txnAppId: now = '', name }: Write,
): StreamChange[] {
  if (was === now || was === '') return [];
  const detail = `its ${code('txnAppId')} for ${shown(name)} changes ${fromTo(was, now)}`;
  return [
    { kind: 'stream-sink-changed', outcome: 'doubtful', aspect: 'txn-app-id', of: name, was, now, detail },
  ];
}

function versionChanges(before: Write, { fixedVersion: now, txnAppId, name }: Write): StreamChange[] {
  if (now === undefined || before.fixedVersion !== undefined || !txnAppId || hasHole(txnAppId)) return [];
  const detail = `its ${code('txnVersion')} for ${shown(name)} is now ${code(now)} in every batch`;
  return [
    { kind: 'stream-sink-changed', outcome: 'silent', aspect: 'txn-version', of: name, was: '', now, detail },
  ];
}

/** A write that names no partition columns takes the table's. */
function partitionChanges(before: Write, after: Write): StreamChange[] {
  const [was = '', now = ''] = [before, after].map(({ table }) => table?.layout.partitions.join(', '));
  if (was === now || now === '') return [];
  const detail = `its partition columns change ${fromTo(was, now)}`;
  return [
    { kind: 'partitioning-changed', outcome: 'refresh', aspect: 'partition-columns', was, now, detail },
  ];
}

/** A filter that a `foreachBatch` function loses. Those of the stream's own query are told with that query. */
function batchFilterChanges(...sides: [JobStream, Write][]): StreamChange[] {
  const [old, current] = sides.map(([{ flow }, { table }]) => {
    const shape = table?.flows[0]?.shape;
    return shape && { ...shape, steps: lacking(shape.steps, flow.shape.steps) };
  });
  const moved = sides[1]?.[0].flow.shape.steps ?? [];
  if (!old || !current || current.blind.length > old.blind.length) return [];
  return stepChanges({ ...old, steps: lacking(old.steps, moved) }, current).filter(
    ({ keepsMore }) => keepsMore,
  );
}

const outputOf = (table: Dataset | undefined): Output | undefined => table?.flows[0]?.shape.output;

function columnChanges(before: Write, after: Write, isCast: boolean): StreamChange[] {
  const [old, current] = [outputOf(before.table), outputOf(after.table)];
  if (!old || !current || !after.table) return [];
  const changes = outputChanges(old, current, after.table, false).map((change) => {
    if (change.aspect === 'added-columns') return added(change, after, old);
    if (change.aspect === 'column-name')
      return { ...change, outcome: after.mergesSchema ? 'silent' : change.outcome };
    return isCast ? cast(change, old, current) : change;
  });
  return !old.rest && current.rest && !after.mergesSchema ? [...changes, OPENED_LIST] : changes;
}

function added(change: Change, { mergesSchema, addedColumns }: Write, { stored }: Output): Change {
  const exists = change.now
    .split(', ')
    .every((name) => stored?.has(name) === true || addedColumns?.includes(name));
  if (mergesSchema || exists) return change;
  return {
    ...change,
    kind: 'column-changed',
    outcome: 'refresh',
    detail: `${change.detail}, without ${code('mergeSchema')}`,
  };
}

function typeOf(name: string, { columns, passedOn }: Output): Inferred | undefined {
  return columns.get(name)?.inferred ?? passedOn.get(name);
}

/** Delta's streaming sink keeps the table's type and casts to it, which loses what a wider type has gained. */
function cast(change: Change, old: Output, current: Output): Change {
  const [was, now] = [old, current].map((output) => typeOf(change.of ?? '', output));
  const retyping = was && now && retypingOf(was, now);
  const losesFraction =
    retyping?.change === 'widened' && isWhole(retyping.was.text) && !isWhole(retyping.now.text);
  const isLossy = change.kind === 'column-changed' || (change.kind === 'column-doubtful' && losesFraction);
  return isLossy ? { ...change, kind: 'column-changed', outcome: 'silent' } : change;
}
