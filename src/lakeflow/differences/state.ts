import { series } from '../../prose.ts';
import type { State, Stored } from '../query/shape.ts';
import { EMPTY_SPAN, sameSpan } from '../query/span.ts';
import { plainText } from '../query/term.ts';
import { retypingOf } from '../types/change.ts';
import { isKnown } from '../types/data-type.ts';
import { sameType } from '../types/inferred.ts';
import { type Change, lacking, unlessUnknown } from './change.ts';
import { withDroppedRows } from './dropped-rows.ts';
import { fromTo, shown } from './wording.ts';

type Part = 'keys' | 'aggregates' | 'join-columns';

const KEYS: Record<string, string> = { aggregation: 'grouping keys', 'stream-stream join': 'join keys' };

const VERBS: Record<string, string> = {
  aggregation: 'groups by',
  deduplication: 'deduplicates by',
  'stream-stream': 'joins on',
};

const SETTINGS = {
  joinType: ['join-type', 'type'],
  condition: ['join-condition', 'condition'],
  stateSchema: ['state-schema', 'state schema'],
  timeout: ['state-timeout', 'timeout type'],
  logic: ['state-code', 'code'],
} as const;

const texts = (values: Stored[]): string[] => values.map(({ text }) => text);
const typed = (values: Stored[]): string =>
  values.map(({ text, inferred: { ansi } }) => (isKnown(ansi) ? `${text} ${ansi.text}` : text)).join(', ');
const covered = (values: Stored[]): string => values.flatMap(({ inferred }) => inferred.covers ?? []).join();
const sides = (values: Stored[]): string => values.map(({ side }) => side).join();
const article = (name: string): string => `${/^[aeiou]/.test(name) ? 'an' : 'a'} ${name}`;

/** For a finding's code, which holds no inferred type. */
function identityOf(values: Stored[], others: Stored[]): string {
  const [own, other] = [values, others].map((each) =>
    each.map(({ text, type }) => (type ? `${text} ${type}` : text)).join(', '),
  );
  if (own !== other || sides(values) !== sides(others)) return own ?? '';
  const hidden = (each: Stored[]): string =>
    [covered(each), ...each.flatMap(({ inferred }) => inferred.stated ?? [])].join();
  return hidden(values) === hidden(others) ? (own ?? '') : `${own} of ${hidden(values)}`;
}

function retyped({ inferred: old }: Stored, value: Stored | undefined): boolean {
  if (!value || sameType(old, value.inferred)) return false;
  return retypingOf(old, value.inferred).change !== 'unknown';
}

function same(old: Stored, value: Stored | undefined): boolean {
  const moved = old.leaves.some(({ side }, index) => {
    const other = value?.leaves[index]?.side ?? side;
    return side !== other && side !== '?' && other !== '?';
  });
  if (!value || moved || retyped(old, value) || old.inferred.covers !== value.inferred.covers) return false;
  return old.text === value.text || plainText(old) === plainText(value);
}

/** Keys that stand for all columns are the same while each new column is left out of them. */
function sameColumns(before: Stored[], after: Stored[]): boolean {
  const [old = [], current = []] = [before, after].map((keys) =>
    keys.filter(({ inferred }) => inferred.span !== EMPTY_SPAN),
  );
  const isKept = (key: Stored, other: Stored | undefined): boolean => {
    const [was, now] = [key.inferred.span, other?.inferred.span];
    return was && now ? key.written === other?.written && sameSpan(was, now) : same(key, other);
  };
  return old.length === current.length && old.every((key, index) => isKept(key, current[index]));
}

function holesBetween(before: Stored[], after: Stored[]): string[] {
  const [old, current] = [before.flatMap(({ holes }) => holes), after.flatMap(({ holes }) => holes)];
  return before.length === after.length ? [...lacking(current, old), ...lacking(old, current)] : [];
}

/** `*(a, b)` stands for all columns, of which `a` and `b` are known to be added upstream. */
const ADDED_UPSTREAM = /(?<=^|[,(.]|, )\*\(([^()]*)\)/g;

function coverChange(was: string, now: string): string {
  const [old = [], current = []] = [was, now].map((text) =>
    [...text.matchAll(ADDED_UPSTREAM)].flatMap(([, names = '']) => names.split(', ')),
  );
  const [gained, lost] = [lacking(current, old), lacking(old, current)];
  const clauses = [
    ...(gained.length > 0 ? [`gain ${series(gained.map(shown))}`] : []),
    ...(lost.length > 0 ? [`lose ${series(lost.map(shown))}`] : []),
  ];
  return clauses.length > 0
    ? `include every column, and so ${clauses.join(' and ')}`
    : `change ${fromTo(was || '*', now || '*')}`;
}

function listChange(before: Stored[], after: Stored[]): string {
  const [old, current] = [texts(before), texts(after)];
  const [removed, added] = [[...new Set(lacking(old, current))], [...new Set(lacking(current, old))]];
  if (old.toSorted().join() === current.toSorted().join() && sides(before) !== sides(after))
    return 'come from another side of a join';
  if (old.join() === current.join()) {
    if (covered(before) !== covered(after)) return coverChange(covered(before), covered(after));
    return typed(before) === typed(after)
      ? 'come from another side of a join'
      : `change type ${fromTo(typed(before), typed(after))}`;
  }
  const bare = (list: string[]): string => list.join().replace(ADDED_UPSTREAM, '*');
  if (bare(old) === bare(current)) return coverChange(old.join(', '), current.join(', '));
  if (removed.length === 0 && added.length > 0) return `gain ${series(added.map(shown))}`;
  if (added.length === 0 && removed.length > 0) return `lose ${series(removed.map(shown))}`;
  if (added.length === 0)
    return `change${old.length === current.length ? ' order' : ''} ${fromTo(old.join(', '), current.join(', '))}`;
  return `change ${fromTo(removed.join(', '), added.join(', '))}`;
}

/** By the names that the step itself uses, where those tell the two sides apart. */
function asWritten(before: Stored[], after: Stored[]): [Stored[], Stored[]] {
  const [old = [], current = []] = [before, after].map((values) =>
    values.map((value) => ({ ...value, text: value.written })),
  );
  const isNamed = [...old, ...current].every(({ text, side }) => text !== '' && text !== '*' && !side);
  return isNamed && texts(old).join() !== texts(current).join() ? [old, current] : [before, after];
}

function describe({ name }: State, part: Part, before: Stored[], after: Stored[]): string {
  const [old, current] = [texts(before), texts(after)];
  const [removed, added] = [[...new Set(lacking(old, current))], [...new Set(lacking(current, old))]];
  const verb = VERBS[name.split(' ')[0] ?? ''] ?? 'keeps its state by';
  if (part === 'keys' && removed.length === 0 && added.length > 0)
    return `it ${verb} ${added.length === 1 ? 'one more key' : `${added.length} more keys`}, ${series(added.map(shown))}`;
  if (part === 'keys' && added.length === 0 && removed.length > 0)
    return `it no longer ${verb} ${series(removed.map(shown))}`;
  return `its ${nounFor(name, part)} ${listChange(before, after)}`;
}

function nounFor(operator: string, part: Part): string {
  if (part !== 'keys') return part === 'aggregates' ? 'aggregates' : 'buffered join columns';
  return KEYS[operator] ?? (operator.startsWith('deduplication') ? 'deduplication keys' : 'state keys');
}

function mayFit(old: Stored, value: Stored): boolean {
  if (old.written === '*' || old.inferred.covers) return same(old, value);
  return isKnown(old.inferred.ansi) === isKnown(value.inferred.ansi) && !retyped(old, value);
}

/** Spark matches state by position and type, so other values of the same types are taken up without an error. */
function storedChange(state: State, part: Part, before: Stored[], after: Stored[]): Change | undefined {
  const everywhere = (test: (old: Stored, value: Stored | undefined) => boolean): boolean =>
    before.length === after.length && before.every((old, index) => test(old, after[index]));
  if (everywhere(same) || sameColumns(before, after)) return undefined;
  const change = {
    aspect: part,
    of: state.name,
    was: identityOf(before, after),
    now: identityOf(after, before),
    at: state.at,
  };
  const noun = nounFor(state.name, part);
  const holes = holesBetween(before, after);
  const fedOtherwise = everywhere(
    (old, value) =>
      !['', '*'].includes(old.written) &&
      old.written === value?.written &&
      !retyped(old, value) &&
      old.inferred.covers === value.inferred.covers,
  );
  if (fedOtherwise) {
    const fed = {
      ...change,
      kind: 'stream-state-input-changed',
      detail: `the inputs of its ${noun} ${listChange(before, after)}`,
    } as const;
    return part === 'keys'
      ? unlessUnknown({ ...fed, outcome: 'silent' }, `its ${noun}`, holes)
      : { ...fed, outcome: 'doubtful' };
  }
  const fits =
    part !== 'join-columns' && everywhere((old, value) => value !== undefined && mayFit(old, value));
  return unlessUnknown(
    {
      ...change,
      kind: 'stream-state-changed',
      outcome: fits ? 'silent' : 'refresh',
      detail: describe(state, part, ...asWritten(before, after)),
    },
    `its ${noun}`,
    holes,
  );
}

/** A join buffers the columns that later steps use. One written without its table could be on either side. */
function bufferChange(before: State, after: State): Change | undefined {
  const names = (state: State): string => [...new Set(texts(state.values))].sort().join();
  const values = [...before.values, ...after.values];
  if (values.some(({ ambiguous }) => ambiguous) && names(before) === names(after)) return undefined;
  const bySide = (state: State): Stored[] =>
    ['left', 'right'].flatMap((side) =>
      state.values
        .filter((value) => value.side === side)
        .map((value) => ({ ...value, written: value.written === '*' ? '*' : `${side} ${value.written}` })),
    );
  const [old, current] = [bySide(before), bySide(after)];
  const change = storedChange(after, 'join-columns', old, current);
  const [was = [], now = []] = [old, current].map((each) => each.map(({ written }) => written));
  const moved = [old, current].flatMap((each) => each.filter((_, index) => was[index] !== now[index]));
  const reordered = moved.length > 0 && was.toSorted().join() === now.toSorted().join();
  // Columns that no select lists are in their source's order, which is not in the repository.
  if (!change || !reordered || !moved.some(({ unlisted }) => unlisted)) return change;
  return {
    ...change,
    kind: 'stream-state-input-changed',
    outcome: 'doubtful',
    detail: 'its buffered join columns may change order',
  };
}

function settingChange(
  before: State,
  after: State,
  key: 'joinType' | 'stateSchema' | 'timeout' | 'logic',
): Change | undefined {
  const [was = '', now = ''] = [before[key], after[key]];
  if (was === now) return undefined;
  const [aspect, what] = SETTINGS[key === 'logic' && after.joinType ? 'condition' : key];
  const subject = `the ${what} of its ${after.name}`;
  const change = {
    aspect,
    of: after.name,
    was,
    now,
    detail: `${subject} changes ${fromTo(was, now)}`,
    at: after.at,
  };
  if (key !== 'logic')
    return unlessUnknown({ ...change, kind: 'stream-state-changed', outcome: 'refresh' }, subject);
  const doubtful: Change = { ...change, kind: 'stream-state-input-changed', outcome: 'doubtful' };
  if (after.joinType) return now.includes(was) ? doubtful : withDroppedRows(doubtful, 'the old condition');
  // Only the code itself knows what `transformWithState` stores.
  return after.stateSchema === undefined
    ? unlessUnknown(doubtful, subject)
    : { ...doubtful, detail: `${subject} changes` };
}

/** Only the sources' types say which columns a `fillna` with no subset reaches. */
function rewriteChange(
  { rewrites: was = '' }: State,
  { rewrites: now = '', name, at }: State,
): Change | undefined {
  if (was === now) return undefined;
  const what = was && now ? `change ${fromTo(was, now)}` : `${now ? 'gain' : 'lose'} ${shown(now || was)}`;
  const detail = `the steps before its ${name} ${what}, which may change the values that it stores`;
  return {
    kind: 'stream-state-input-changed',
    outcome: 'doubtful',
    aspect: 'rewritten-values',
    was,
    now,
    detail,
    at,
  };
}

function operatorChange(before: State, after: State): Change | undefined {
  const keys = storedChange(after, 'keys', before.keys, after.keys);
  const worst = gravest([
    keys,
    settingChange(before, after, 'joinType'),
    settingChange(before, after, 'stateSchema'),
    after.joinType
      ? bufferChange(before, after)
      : storedChange(after, 'aggregates', before.values, after.values),
    settingChange(before, after, 'timeout'),
    settingChange(before, after, 'logic'),
    rewriteChange(before, after),
  ]);
  // Other keys are the cause of what else changes with them.
  return keys?.outcome === 'silent' && worst ? { ...keys, outcome: worst.outcome } : worst;
}

function gravest(changes: (Change | undefined)[]): Change | undefined {
  const order = ['refresh', 'silent', 'unverified', 'doubtful'];
  return order.map((outcome) => changes.find((change) => change?.outcome === outcome)).find(Boolean);
}

/** The gravest change to a flow's state. Later operators mostly change because an earlier one did. */
export function stateChange(before: State[], after: State[]): Change | undefined {
  const [old, current] = [before.map(({ name }) => name), after.map(({ name }) => name)];
  if (old.join() === current.join()) {
    return gravest(after.map((state, index) => operatorChange(before[index] ?? state, state)));
  }
  const [was, now] = [old.join(', '), current.join(', ')];
  const [removed, added] = [lacking(old, current), lacking(current, old)];
  let detail = `its state changes from ${series(old.map(article))} to ${series(current.map(article))}`;
  if (added.length > 0 && removed.length === 0) detail = `it gains ${series(added.map(article))}`;
  if (removed.length > 0 && added.length === 0) detail = `it loses its ${series(removed)}`;
  const at = after.find(({ name }, index) => name !== old[index])?.at;
  return { kind: 'stream-state-changed', outcome: 'refresh', aspect: 'stateful-steps', was, now, detail, at };
}

/** Each step with its counterpart: the one of the same name that has as many of that name before it. */
function counterparts(before: State[], after: State[]): [State, State][] {
  const unmatched = [...before];
  return after.flatMap((state): [State, State][] => {
    const index = unmatched.findIndex(({ name }) => name === state.name);
    return index < 0 ? [] : unmatched.splice(index, 1).map((old) => [old, state]);
  });
}

/** The changes to a flow's state that each take an edit of their own, leaving out those that follow from another. */
export function stateEdits(before: State[], after: State[]): Change[] {
  const steps = stateChange(before, after);
  const edits = steps?.aspect === 'stateful-steps' ? [steps] : [];
  const add = (change: Change | undefined, isEdit = true): void => {
    if (change && isEdit && change.outcome !== 'doubtful') edits.push(change);
  };
  const differ = (field: 'written' | 'text', ...sides: Stored[][]): boolean =>
    new Set(sides.map((values) => values.map((value) => value[field]).join())).size > 1;
  const isEdit = (old: Stored[], values: Stored[]): boolean =>
    differ('text', old, values) && (edits.length === 0 || differ('written', old, values));
  for (const [old, state] of counterparts(before, after)) {
    add(storedChange(state, 'keys', old.keys, state.keys), isEdit(old.keys, state.keys));
    add(settingChange(old, state, 'joinType'));
    add(settingChange(old, state, 'stateSchema'));
    if (state.joinType)
      add(bufferChange(old, state), edits.length === 0 && differ('text', old.values, state.values));
    else add(storedChange(state, 'aggregates', old.values, state.values), isEdit(old.values, state.values));
    add(settingChange(old, state, 'timeout'));
    add(settingChange(old, state, 'logic'));
  }
  return edits;
}
