import { code } from '../../prose.ts';
import { localName } from '../names.ts';
import { alias, call, column, type Expression, STAR } from '../query/expression.ts';
import { type Relation } from '../query/relation.ts';
import { Resolver } from '../query/resolve.ts';
import { digest, hasHole } from '../unknowns.ts';
import { callValue } from './calls.ts';
import { columnOf, columnsOf, columnValue, typeOf } from './columns.ts';
import { allColumnsBut } from './column-lists.ts';
import type { Machine } from './machine.ts';
import { textOf } from './text.ts';
import { projection, rowOperation } from './transformations.ts';
import {
  argument,
  type Arguments,
  type Compound,
  dict,
  external,
  is,
  list,
  native,
  pairsOf,
  type Value,
  valuesOf,
} from './values.ts';

const FRAME_METHODS =
  /^(?:select|selectExpr|filter|where|with(?:Columns?(?:Renamed)?|Watermark)|drop|group[bB]y|drop_?[dD]uplicates\w*|distinct|join|union\w*|transform)$/;

export function frame(relation: Relation): Value {
  return { kind: 'frame', relation };
}

export function isFrameMethod(name: string): boolean {
  return FRAME_METHODS.test(name);
}

export function relationOf(machine: Machine, value: Value): Relation {
  if (is(value, 'frame')) return value.relation;
  const { step, inputs = [] } = is(value, 'unknown') ? value : {};
  return { kind: 'opaque', hole: step ?? machine.holeOf(value), inputs, at: machine.at };
}

export function frameItem(machine: Machine, input: Relation, key: Value): Value {
  if (is(key, 'column') || is(key, 'list'))
    return (
      frameMethod(machine, input, is(key, 'list') ? 'select' : 'filter', {
        positional: [key],
        named: new Map(),
      }) ?? null
    );
  return columnValue(column(textOf(machine, key), input));
}

/** `df.columns` and `df.schema`. Where they are not known, they depend on the sources and not on any filter. */
function columnList(machine: Machine, input: Relation, name: string): Value {
  const { columns, rests, history } = new Resolver({
    view: () => undefined,
    columns: () => undefined,
  }).resolve(input);
  machine.step(columns.length + 50);
  const names = columns.map(
    (each) =>
      each.cased ?? machine.spellings.get(each.name) ?? machine.process.spellings.get(each.name) ?? each.name,
  );
  if (name === 'columns' && rests.length === 0 && !names.some(hasHole)) return list(names);
  const tables = [...history.sources, ...history.batchSources].map((source) => source.name);
  const types = name === 'columns' ? [] : columns.map(({ term }) => term.type ?? '');
  const unknown = machine.unknown(
    "it depends on a source's columns, which are not in the repository",
    digest(
      name,
      ...tables,
      ...types,
      ...rests.flatMap(({ except }) => except),
      ...(name === 'columns' ? [] : names),
    ),
    [],
  );
  const all = { ...unknown, inferred: allColumnsBut(rests.flatMap(({ except }) => except)) };
  return name === 'columns' ? list([{ ...all, many: true }, ...names]) : all;
}

export function frameProperty(machine: Machine, input: Relation, name: string): Value | undefined {
  if (['columns', 'schema', 'dtypes'].includes(name)) return columnList(machine, input, name);
  if (name === 'sparkSession') return external('spark');
  if (name === 'na') {
    const method = (inner: string): [string, Value] => [
      inner,
      native(
        inner,
        [frame(input)],
        (args) => frameMethod(machine, input, inner === 'replace' ? inner : `${inner}na`, args) ?? null,
      ),
    ];
    return { kind: 'object', attributes: dict(['fill', 'drop', 'replace'].map(method)).entries };
  }
  return /^(?:isStreaming|rdd|write|writeStream|stat)$/.test(name)
    ? machine.unknown(`${code(name)} is not followed`, name, [frame(input)])
    : undefined;
}

export function frameMethod(
  machine: Machine,
  input: Relation,
  name: string,
  args: Arguments,
): Value | undefined {
  const [first = null, ...others] = args.positional;
  if (name === 'transform')
    return callValue(machine, first, { ...args, positional: [frame(input), ...others] });
  if (name === 'groupBy' || name === 'groupby')
    return { kind: 'grouped', input, keys: columnsOf(machine, args.positional), at: machine.at };
  if (name === 'agg')
    return groupedMethod(machine, { kind: 'grouped', input, keys: [], at: machine.at }, name, args);
  if (/^create(?:OrReplace)?TempView$/.test(name)) {
    machine.declared.temporaryViews.set(localName(textOf(machine, first)), input);
    return null;
  }
  const relation = projection(machine, input, name, args) ?? rowOperation(machine, input, name, args);
  return relation && frame(relation);
}

export function groupedMethod(
  machine: Machine,
  { input, keys, at }: Extract<Compound, { kind: 'grouped' }>,
  name: string,
  args: Arguments,
): Value {
  const aggregated = (items: Expression[]): Value =>
    frame({ kind: 'aggregate', input, keys, items: [...keys, ...items], at });
  const [first = null] = args.positional;
  if (name === 'count') return aggregated([alias(call('count', [STAR]), 'count')]);
  if (/^(?:sum|min|max|avg|mean)$/.test(name))
    return aggregated(columnsOf(machine, args.positional).map((each) => call(name, [each])));
  if (name === 'agg') {
    if (!is(first, 'dict')) return aggregated(columnsOf(machine, args.positional));
    return aggregated(
      pairsOf(first).map(([key, value]) =>
        call(textOf(machine, value).toLowerCase(), [columnOf(machine, key)]),
      ),
    );
  }
  if (!/^(?:applyIn|transformWithState)/.test(name)) {
    const grouping = list(keys.map(columnValue));
    return machine.unknown(`the method ${code(name)} is not followed`, name, [
      frame(input),
      grouping,
      ...valuesOf(args),
    ]);
  }
  const stored = name === 'applyInPandasWithState' ? argument(args, 2, 'stateStructType') : undefined;
  return frame({
    kind: 'map',
    input,
    code: machine.unknown('its state is kept by custom code', name, [
      null,
      argument(args, 0, 'func', 'statefulProcessor') ?? null,
    ]).hole,
    schema: typeOf(machine, argument(args, 1, 'schema', 'outputStructType') ?? null),
    state: {
      operator: `${name} step`,
      keys,
      schema: stored === undefined ? undefined : typeOf(machine, stored),
      timeout: stored === undefined ? undefined : timeoutOf(machine, argument(args, 4, 'timeoutConf')),
    },
    at,
  });
}

/** Each member of `GroupStateTimeout` is its own name as text. */
function timeoutOf(machine: Machine, given: Value = 'NoTimeout'): string | undefined {
  const name = is(given, 'external') ? given.path.split('.').at(-1) : textOf(machine, given);
  return name === 'NoTimeout' ? undefined : name;
}
