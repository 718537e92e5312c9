// `df.columns` of a source that is not in the repository, and what code makes of that list.
import { call, type Expression, NO_COLUMNS } from '../query/expression.ts';
import { is, isKnownText, partsOf, type Unknown, type Value } from './values.ts';

type Star = Extract<Expression, { kind: 'star' }>;

/** These give the same names in another form, or all but some. */
const RESHAPING = /^(?:builtins\.(?:sorted|reversed)|-|difference|item|\.?(?:names?|fields|fieldNames))$/;
const SUBTRACTING = /^(?:-|difference)$/;

/** A test of a name from the list, which either passes the columns of its `*` or passes all the others. */
const [PASSES, PASSES_OTHERS] = ['passes', 'passes others'];
const TESTS = new Map<string, [kind: string, pattern: (text: string) => string]>([
  ['!=', [PASSES, (text) => text]],
  ['not in', [PASSES, (text) => text]],
  ['==', [PASSES_OTHERS, (text) => text]],
  ['in', [PASSES_OTHERS, (text) => text]],
  ['startswith', [PASSES_OTHERS, (text) => `${text}*`]],
  ['endswith', [PASSES_OTHERS, (text) => `*${text}`]],
]);

const inferredOf = (value: Value | undefined): Expression | undefined =>
  is(value, 'unknown') ? value.inferred : undefined;
const starIn = (values: Value[]): Star | undefined =>
  values.map(inferredOf).find((inferred) => inferred?.kind === 'star');

/** The names keep their letter case, as Python compares them with it. */
export function allColumnsBut(names: string[]): Star {
  return { kind: 'star', path: [], except: names };
}

/** The `*` that a value still stands for, or tests for, when it is worked out from `df.columns` or `df.schema`. */
export function allColumnsIn(operation: string, [first = null, ...others]: Value[]): Expression | undefined {
  const inner = inferredOf(first);
  if (operation === 'not' && inner?.kind === 'call' && inner.name === PASSES_OTHERS)
    return call(PASSES, inner.args);
  const [kind, pattern] = TESTS.get(operation.replace(/^\./, '')) ?? [];
  if (!kind && !RESHAPING.test(operation)) return undefined;
  const given = others.flatMap(partsOf);
  const names = given.filter(isKnownText);
  if (kind && pattern) {
    const isPlain = inner?.kind === 'star' && given.every((each) => isKnownText(each) || is(each, 'list'));
    return isPlain ? call(kind, [allColumnsBut(names.map(pattern))]) : undefined;
  }
  const star = starIn([...partsOf(first), ...given]);
  return star && SUBTRACTING.test(operation) && !starIn(given)
    ? allColumnsBut([...star.except, ...names])
    : star;
}

/** A comprehension's items. `more` stands for its `doubts`: the unknown items that it ran over, and the tests of them. */
export function filteredItems(items: Value[], doubts: Value[], more: Unknown): Value[] {
  const passed = doubts
    .map(inferredOf)
    .map((test) => (test?.kind === 'call' && test.name === PASSES ? test.args[0] : test));
  const stars = passed.filter((each) => each?.kind === 'star');
  if (stars.length < doubts.length || !starIn(items)) return [...items, more];
  const inferred = allColumnsBut(stars.flatMap(({ except }) => except));
  return [
    ...items.map((item) => (is(item, 'unknown') && starIn([item]) ? { ...item, inferred } : item)),
    { ...more, inferred: NO_COLUMNS },
  ];
}
