import { series } from '../../prose.ts';
import { conditionIn, excludeEachOther } from '../guards.ts';
import type { Dataset, Flow } from '../model.ts';
import type { Shape } from '../query/shape.ts';
import { withoutFingerprints } from '../unknowns.ts';
import { breaksBehind, streamBreaks, withBehind } from './behind.ts';
import { keyInputChanges, sequenceChanges, withoutCaptured } from './capture-values.ts';
import { type Change, changedHoles, lacking, unlessUnknown } from './change.ts';
import { outputChanges } from './columns.ts';
import { losesDroppingJoin, losesFilter, withDroppedRows } from './dropped-rows.ts';
import { identity, readingChanges, sourceBreaks } from './sources.ts';
import { stateChange } from './state.ts';
import { fromTo, shown } from './wording.ts';

const UNVERIFIED = { kind: 'source-unverified', outcome: 'unverified' } as const;

const FLOW_KINDS: Record<Flow['kind'], string> = {
  append: 'an append flow',
  once: 'a flow that runs once',
  'auto-cdc': 'AUTO CDC',
  'snapshot-cdc': 'AUTO CDC from snapshots',
  update: 'an update flow',
  replace: 'a replace flow',
  batch: 'a batch query',
};

const CAPTURE_SETTINGS = {
  'cdc-keys': ['its AUTO CDC keys', 'change'],
  'cdc-rules': ['its AUTO CDC rules', 'change'],
  'scd-type': ['its SCD type', 'changes'],
  'tracked-columns': ['its tracked columns', 'change'],
} as const;

export function guardChange(before: string[], after: string[]): Change | undefined {
  // What was declared under an unknown condition and now always is can only have been gained.
  if (before.join() === after.join() || after.length === 0) return undefined;
  const [was = '', now = ''] = [before, after].map((guards) => guards.map(conditionIn).join());
  // What both sides of a condition declare does not depend on which is which.
  if (was === now && excludeEachOther(after, after)) return undefined;
  const detail = 'the condition or loop that declares it changed';
  return { ...UNVERIFIED, aspect: 'condition', was, now, detail, holes: changedHoles(was, now) };
}

function changedCode(before: Shape, after: Shape): Change | undefined {
  const [was = '', now = ''] = [before, after].map(({ blind }) =>
    [...new Set(blind.map(({ hole }) => hole))].join(),
  );
  if (was === now) return undefined;
  return {
    ...UNVERIFIED,
    aspect: 'unresolved-code',
    was,
    now,
    detail: 'its query changed in code that cannot be followed',
    holes: changedHoles(was, now),
  };
}

/** A step that is not understood may keep any column that it is given in its state. */
function changedFeed(before: Shape, after: Shape): Change | undefined {
  const index = after.blind.findIndex(({ fed }, each) => fed !== (before.blind[each]?.fed ?? fed));
  const [old, step] = [before.blind[index], after.blind[index]];
  if (!old || !step) return undefined;
  const detail = 'other columns go into a step that cannot be followed';
  return {
    ...UNVERIFIED,
    aspect: 'unresolved-input',
    was: old.fed,
    now: step.fed,
    detail,
    holes: [step.hole],
  };
}

function kindChange(before: Flow, after: Flow): Change | undefined {
  const [was, now] = [before.kind, after.kind];
  if (was === now) return undefined;
  const change = {
    aspect: 'flow-kind' as const,
    was,
    now,
    detail: `its flow changes from ${FLOW_KINDS[was]} to ${FLOW_KINDS[now]}`,
  };
  if (before.capture ?? after.capture) return { ...change, kind: 'auto-cdc-changed', outcome: 'refresh' };
  return { ...change, kind: 'stream-connection-changed', outcome: 'doubtful' };
}

function captureChanges(old: Flow, current: Flow): Change[] {
  const [before, after] = [old.capture, current.capture];
  if (!before || !after) return [];
  const changed = (
    aspect: keyof typeof CAPTURE_SETTINGS,
    was: string,
    now: string,
    outcome: Change['outcome'],
  ): Change[] => {
    if (was === now) return [];
    const [subject, verb] = CAPTURE_SETTINGS[aspect];
    const detail = `${subject} ${verb} ${fromTo(was, now)}`;
    const change: Change = {
      kind: outcome === 'forward' ? 'stream-logic-changed' : 'auto-cdc-changed',
      outcome,
      aspect,
      was,
      now,
      detail,
    };
    return [outcome === 'refresh' ? unlessUnknown(change, subject) : change];
  };
  const keys = changed(
    'cdc-keys',
    before.keys.toSorted().join(', '),
    after.keys.toSorted().join(', '),
    'refresh',
  );
  return [
    ...(keys.length > 0 ? keys : keyInputChanges(old, current)),
    ...changed('scd-type', before.scdType, after.scdType, 'refresh'),
    ...sequenceChanges(before.sequence, after.sequence),
    ...(before.scdType === after.scdType
      ? changed('tracked-columns', before.tracked, after.tracked, 'doubtful')
      : []),
    ...changed('cdc-rules', before.rules, after.rules, 'forward'),
  ];
}

function listChange(
  before: string[],
  after: string[],
): Pick<Change, 'was' | 'now'> & { lost: string[]; gained: string[] } {
  const [lost, gained] = [lacking(before, after), lacking(after, before)];
  return { lost, gained, was: lost.join('; '), now: gained.join('; ') };
}

function staticJoinChanges(before: Shape, after: Shape, streams: boolean): Change[] {
  const { was, now } = listChange(
    before.staticJoins.map(({ text }) => text),
    after.staticJoins.map(({ text }) => text),
  );
  if (was === now) return [];
  let detail = `its stream-static join changes ${fromTo(was, now)}`;
  if (!was || !now) detail = `it ${now ? 'gains' : 'loses'} the stream-static ${shown(now || was)}`;
  const at = after.staticJoins.find(({ text }) => now.includes(text))?.at;
  const change: Change = {
    kind: 'static-join-changed',
    outcome: 'doubtful',
    aspect: 'static-joins',
    was,
    now,
    detail,
    at,
  };
  return [streams && losesDroppingJoin(before, after) ? withDroppedRows(change, 'the old join') : change];
}

/** A watermark decides when state is evicted, and whether an aggregation appends its rows or rewrites them. */
function watermarkChanges(before: Shape, after: Shape): Change[] {
  const [was, now] = [before.watermarks.join(', '), after.watermarks.join(', ')];
  if (was === now || after.state.length === 0) return [];
  let detail = `the watermark column of its state changes ${fromTo(was, now)}`;
  if (!was || !now) detail = `its state ${now ? 'gains a' : 'loses its'} watermark on ${shown(now || was)}`;
  return [{ kind: 'stream-state-input-changed', outcome: 'doubtful', aspect: 'watermark', was, now, detail }];
}

/** `streams` is false for a flow that reads its whole source at each update. */
export function stepChanges(before: Shape, after: Shape, streams = true): Change[] {
  const { was, now, lost, gained } = listChange(before.steps, after.steps);
  if (was === now) return [];
  const steps = (list: string[]): string =>
    series(
      list.map((step) =>
        withoutFingerprints(step).replace(
          /^(the \w+ )?(.*)$/s,
          (_, kind: string | undefined, rest: string) => (kind ?? '') + shown(rest),
        ),
      ),
      3,
    );
  const clauses = [gained.length > 0 && `gains ${steps(gained)}`, lost.length > 0 && `loses ${steps(lost)}`];
  const [old, current] = [was, now].map((step) => /^the (\w+) (.*)$/s.exec(step));
  const replaced = lost.length === 1 && gained.length === 1 && old?.[1] === current?.[1] && old?.[1];
  const detail = replaced
    ? `its ${replaced} changes ${fromTo(old[2] ?? '', current?.[2] ?? '')}`
    : `it ${clauses.filter(Boolean).join(', and ')}`;
  const change: Change = {
    kind: 'stream-logic-changed',
    outcome: 'forward',
    aspect: 'steps',
    was,
    now,
    detail,
  };
  return [streams && losesFilter(before, after) ? withDroppedRows(change, 'the old filter') : change];
}

function checkpointBreak(before: Shape, after: Shape): Change | undefined {
  const [source] = sourceBreaks(before.sources, after.sources);
  // Where a step stops or starts being understood, the lists of sources cannot be compared.
  if (source?.outcome === 'refresh' && before.blind.length === after.blind.length) return source;
  return changedCode(before, after) ?? source;
}

/** Each snapshot is compared with the table, so there are no offsets to break. But rows that it lacks are deleted. */
function snapshotChanges(before: Shape, after: Shape): Change[] {
  const change = checkpointBreak(before, after);
  return change ? [{ ...change, kind: 'stream-connection-changed', outcome: 'doubtful' }] : [];
}

function startsStreaming(before: Shape, after: Shape): boolean {
  const read = after.sources.map(({ name }) => name);
  return (
    before.sources.length === 0 &&
    before.blind.length === 0 &&
    read.length > 0 &&
    lacking(read, before.batchSources).length === 0
  );
}

/** A streaming table's flow cannot run on a batch query, so there should be no checkpoint to break. */
function firstStream({ sources }: Shape): Change {
  const detail = `it now streams from ${series(sources.map(({ name }) => shown(name)))}, which it read as a batch`;
  return {
    kind: 'stream-connection-changed',
    outcome: 'doubtful',
    aspect: 'source',
    was: '',
    now: sources.map(identity).join(', '),
    detail,
  };
}

function unverifiedBehind(first: Change, before: Flow, after: Flow): Change[] {
  // An unknown source is itself code that cannot be followed, and comes and goes with it.
  const isSource = [before, after].some(({ sources }) => sources.some(({ kind }) => kind === 'unknown'));
  const changes = [
    isSource ? undefined : changedCode(before.shape, after.shape),
    guardChange(before.guards, after.guards),
  ];
  return changes.flatMap((change) => (change && change.aspect !== first.aspect ? [change] : []));
}

/** How one flow differs. One refresh answers every break of its checkpoint, so the first one carries the others. */
export function flowChanges(before: Flow, after: Flow, table: Dataset): Change[] {
  const [old, shape] = [before.shape, after.shape];
  const kind = kindChange(before, after);
  if (kind?.outcome === 'refresh') return [withBehind(kind, streamBreaks(old, shape))];
  // A flow that has run once does not run again.
  if (before.kind === 'once' && after.kind === 'once') return [];
  const streams = after.kind !== 'snapshot-cdc';
  if (streams && before.kind === after.kind && startsStreaming(old, shape)) return [firstStream(shape)];
  const state = stateChange(old.state, shape.state);
  const capture = captureChanges(before, after);
  const brokenState = state?.outcome === 'doubtful' ? undefined : state;
  const broken =
    (streams ? (checkpointBreak(old, shape) ?? brokenState ?? changedFeed(old, shape)) : undefined) ??
    guardChange(before.guards, after.guards);
  if (broken) {
    const behind = [
      ...(streams ? breaksBehind(broken, before, after, table) : []),
      ...unverifiedBehind(broken, before, after),
      // Other keys of the state feed the AUTO CDC keys otherwise too.
      ...capture.filter(({ outcome }) => outcome === 'silent' && !brokenState),
    ];
    return [withBehind(broken, behind), ...capture.filter(({ outcome }) => outcome === 'refresh')];
  }
  const inherits =
    [...old.sources, ...shape.sources].some((source) => source.kind === 'dataset') ||
    shape.batchSources.length > 0;
  const columns = table.kind === 'sink' ? [] : outputChanges(old.output, shape.output, table, inherits);
  const watermarks = watermarkChanges(old, shape);
  return [
    ...[kind ?? [], state ?? []].flat(),
    ...(streams ? readingChanges(old.sources, shape.sources) : snapshotChanges(old, shape)),
    ...capture,
    ...watermarks,
    ...staticJoinChanges(old, shape, streams),
    ...withoutCaptured(columns, capture, after).filter(({ outcome }) => !state || outcome !== 'forward'),
    // A warning about the state stands for the steps around it, but says nothing of dropped rows.
    ...stepChanges(old, shape, streams).filter(
      ({ keepsMore }) => keepsMore ?? (!state && watermarks.length === 0),
    ),
  ];
}
