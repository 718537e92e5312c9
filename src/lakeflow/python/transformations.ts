import { alias, call, casedAlias, duration } from '../query/expression.ts';
import { withCase } from '../query/letter-case.ts';
import { joinType, type Relation } from '../query/relation.ts';
import { nameOf } from '../query/scope.ts';
import { itemsOf, update } from './collections.ts';
import { columnOf, columnsOf, expressionOf, typeOf } from './columns.ts';
import { sqlExpression } from './embedded-sql.ts';
import { relationOf } from './frames.ts';
import type { Machine } from './machine.ts';
import { textOf } from './text.ts';
import { argument, type Arguments, dict, is, pairsOf, type Value, valuesOf } from './values.ts';

const SAME_ROWS =
  /^(?:cache|persist|hint|repartition\w*|coalesce|localCheckpoint|checkpoint|observe|withMetadata)$/;
const ROW_BY_ROW = /^(?:fillna|dropna|replace|orderBy|sort|sortWithinPartitions|sample)$/;

/** `fillna` of named columns, which changes what feeds any key among them. */
function filled(machine: Machine, input: Relation, args: Arguments): Relation | undefined {
  const [value = null, subset] = [argument(args, 0, 'value'), argument(args, 1, 'subset')];
  const names = subset === undefined ? [] : columnsOf(machine, [subset]);
  const fills = is(value, 'dict')
    ? pairsOf(value).map(([key, fill]) => [columnOf(machine, key), fill] as const)
    : names.map((name) => [name, value] as const);
  const items = fills.map(([name, fill]) =>
    alias(call('fillna', [name, expressionOf(machine, fill)]), nameOf(name)),
  );
  return items.length > 0 ? { kind: 'extend', input, items, at: machine.at } : undefined;
}

/** `replace` in named columns, which does the same. */
function replaced(machine: Machine, input: Relation, args: Arguments): Relation | undefined {
  const subset = argument(args, 2, 'subset');
  if (subset === undefined) return undefined;
  const values = [argument(args, 0, 'to_replace'), argument(args, 1, 'value')].flatMap((value) =>
    value === undefined ? [] : expressionOf(machine, value),
  );
  const items = columnsOf(machine, [subset]).map((name) =>
    alias(call('replace_values', [name, ...values]), nameOf(name)),
  );
  return { kind: 'extend', input, items, at: machine.at };
}

export function projection(
  machine: Machine,
  input: Relation,
  name: string,
  args: Arguments,
): Relation | undefined {
  const { at } = machine;
  const text = (index: number, keyword: string): string =>
    textOf(machine, argument(args, index, keyword) ?? null);
  const renamed = (rows: Relation, from: string, to: string): Relation =>
    withCase({ kind: 'rename', input: rows, from: from.toLowerCase(), to: to.toLowerCase(), at }, to);
  const pairs = (): [string, Value][] =>
    pairsOf(update(machine, dict(), argument(args, 0, 'colsMap') ?? null)).map(([key, value]) => [
      textOf(machine, key),
      value,
    ]);
  switch (name) {
    case 'select':
      return { kind: 'project', input, items: columnsOf(machine, args.positional), at };
    case 'selectExpr': {
      const sources = args.positional.flatMap((value) => (is(value, 'list') ? value.items : [value]));
      return { kind: 'project', input, items: sources.map((source) => sqlExpression(machine, source)), at };
    }
    case 'withColumn':
      return {
        kind: 'extend',
        input,
        items: [casedAlias(expressionOf(machine, argument(args, 1, 'col') ?? null), text(0, 'colName'))],
        at,
      };
    case 'withColumns':
      return {
        kind: 'extend',
        input,
        items: pairs().map(([key, value]) => casedAlias(columnOf(machine, value), key)),
        at,
      };
    case 'withColumnRenamed':
      return renamed(input, text(0, 'existing'), text(1, 'new'));
    case 'withColumnsRenamed':
      return pairs().reduce((rows, [from, to]) => renamed(rows, from, textOf(machine, to)), input);
    case 'fillna':
      return filled(machine, input, args);
    case 'replace':
      return replaced(machine, input, args);
    case 'drop':
      return { kind: 'drop', input, columns: columnsOf(machine, args.positional), at };
    case 'alias':
      return { kind: 'alias', input, name: text(0, 'alias').toLowerCase(), columns: [] };
    case 'toDF':
      return { kind: 'alias', input, columns: columnsOf(machine, args.positional).map(nameOf) };
    default:
      return undefined;
  }
}

function joined(machine: Machine, left: Relation, args: Arguments): Relation {
  const on = argument(args, 1, 'on');
  const parts = on === undefined ? [] : is(on, 'list') ? itemsOf(machine, on) : [on];
  const conditions = parts
    .filter((part) => typeof part !== 'string')
    .map((part) => expressionOf(machine, part));
  return {
    kind: 'join',
    left,
    right: relationOf(machine, argument(args, 0, 'other') ?? null),
    type: joinType(textOf(machine, argument(args, 2, 'how') ?? 'inner')),
    on: conditions.length > 0 ? conditions.reduce((all, each) => call('and', [all, each])) : undefined,
    using: parts.filter((part) => typeof part === 'string').map((part) => part.toLowerCase()),
    at: machine.at,
  };
}

export function rowOperation(
  machine: Machine,
  input: Relation,
  name: string,
  args: Arguments,
): Relation | undefined {
  const { at } = machine;
  const first = argument(args, 0, 'condition', 'other', 'subset', 'eventTime', 'func') ?? null;
  switch (name) {
    case 'filter':
    case 'where':
      return {
        kind: 'filter',
        input,
        condition: typeof first === 'string' ? sqlExpression(machine, first) : expressionOf(machine, first),
        at,
      };
    case 'withWatermark': {
      const delay = duration(textOf(machine, argument(args, 1, 'delayThreshold') ?? null));
      return { kind: 'watermark', input, time: columnOf(machine, first), delay, at };
    }
    case 'distinct':
    case 'dropDuplicates':
    case 'drop_duplicates':
    case 'dropDuplicatesWithinWatermark': {
      const keys = first === null ? undefined : columnsOf(machine, [first, ...args.positional.slice(1)]);
      return {
        kind: 'distinct',
        input,
        operator: name.endsWith('Watermark') ? 'deduplication within a watermark' : 'deduplication',
        keys,
        at,
      };
    }
    case 'limit':
      return { kind: 'distinct', input, operator: 'limit', keys: [], at };
    case 'join':
    case 'crossJoin':
      return joined(machine, input, args);
    case 'union':
    case 'unionAll':
    case 'unionByName': {
      const byName = name === 'unionByName';
      const earlier = input.kind === 'union' && input.byName === byName ? input.inputs : [input];
      machine.step(earlier.length);
      return { kind: 'union', inputs: [...earlier, relationOf(machine, first)], byName };
    }
    case 'mapInPandas':
    case 'mapInArrow':
      return {
        kind: 'map',
        input,
        code: machine.holeOf(first),
        schema: typeOf(machine, argument(args, 1, 'schema') ?? null),
        at,
      };
    default:
      if (SAME_ROWS.test(name)) return input;
      return ROW_BY_ROW.test(name)
        ? {
            kind: 'step',
            input,
            label: name,
            args: valuesOf(args).map((value) => expressionOf(machine, value)),
          }
        : undefined;
  }
}
