import { within } from '../limits.ts';
import { nameParts } from '../names.ts';
import type { DataType } from '../types/data-type.ts';
import { withCase } from './letter-case.ts';
import type { Relation } from './relation.ts';

/** A column expression from Python or SQL. Names are lower-cased, and operators are calls. */
export type Expression =
  | { kind: 'column'; path: string[]; of?: Relation }
  /** `inferred` is its type where that depends on how it is written, as for SQL's `1.50`. */
  | { kind: 'literal'; value: string; type?: string; inferred?: DataType }
  | Call
  | { kind: 'star'; path: string[]; except: string[]; of?: Relation }
  | { kind: 'alias'; operand: Expression; name: string }
  | { kind: 'subquery'; query: Relation }
  /** `inferred` is what it is known to stand for all the same: a Python lambda or date, or `*` for `df.columns`. */
  | { kind: 'unknown'; hole: string; inferred?: Expression };

export interface Call {
  kind: 'call';
  name: string;
  args: Expression[];
  /** The result's type where the call itself states it: a cast, a UDF, `from_json`. */
  type?: string;
  size: number;
  depth: number;
}

const SYNONYMS = new Map(
  Object.entries({
    '==': '=',
    '!=': '<>',
    '||': 'concat',
    mean: 'avg',
    if: 'case',
    iff: 'case',
    nvl: 'coalesce',
    ifnull: 'coalesce',
    ucase: 'upper',
    lcase: 'lower',
    substr: 'substring',
    now: 'current_timestamp',
    first_value: 'first',
    last_value: 'last',
    array_agg: 'collect_list',
    std: 'stddev',
    stddev_samp: 'stddev',
    var_samp: 'variance',
    approx_percentile: 'percentile_approx',
    approxcountdistinct: 'approx_count_distinct',
    countdistinct: 'count_distinct',
    sumdistinct: 'sum_distinct',
    create_map: 'map',
    dayofmonth: 'day',
    ceiling: 'ceil',
    pow: 'power',
    regexp: 'rlike',
  }),
);

const AGGREGATE =
  /^(?:(?:try_)?(?:sum|avg)|count|count_if|min|max|min_by|max_by|first|last|any_value|any|some|every|bool_(?:and|or)|bit_(?:and|or|xor)|collect_(?:list|set)|approx_(?:count_distinct|top_k)|percentile(?:_\w+)?|median|mode|stddev(?:_pop)?|variance|var_pop|corr|covar_\w+|regr_\w+|skewness|kurtosis|product|listagg|\w+_agg|\w+_distinct|filtered)$/;

const SECONDS = new Map(
  Object.entries({ week: 604_800, day: 86_400, hour: 3600, minute: 60, second: 1, millisecond: 0.001 }),
);

export function column(name: string, of?: Relation): Expression {
  const path = nameParts(name);
  return path.at(-1) === '*'
    ? { kind: 'star', path: path.slice(0, -1), except: [], of }
    : withCase({ kind: 'column', path, of }, name);
}

export const STAR = column('*');

/** What is inferred of an item in a list of columns that only stands for the list's being filtered. */
export const NO_COLUMNS: Expression = call('no columns', []);

export function literal(value: string, type?: string, inferred?: DataType): Expression {
  return { kind: 'literal', value, type, inferred };
}

export function numeral(written: string, inferred?: DataType): Expression {
  if (!/^-?\d+$/.test(written)) return literal(String(Number(written)), 'double', inferred);
  return literal(written, Math.abs(Number(written)) < 2 ** 31 ? 'int' : 'bigint', inferred);
}

export function alias(operand: Expression, name: string): Expression {
  return { kind: 'alias', operand: unaliased(operand), name: name.toLowerCase() };
}

/** An alias whose name is in the letter case that the code gives it. */
export function casedAlias(operand: Expression, name: string): Expression {
  return withCase(alias(operand, name), name);
}

export function unaliased(expression: Expression): Expression {
  return expression.kind === 'alias' ? expression.operand : expression;
}

export function call(written: string, operands: Expression[], type?: string): Expression {
  const name = SYNONYMS.get(written) ?? written;
  const args = usualArguments(name, operands);
  const calls = args.map(unaliased).filter((arg) => arg.kind === 'call');
  const size = calls.reduce((total, arg) => total + arg.size, args.length + 1);
  const depth = calls.reduce((most, arg) => Math.max(most, arg.depth), 0) + 1;
  within('expressionNodes', size, 'parts in an expression');
  within('expressionDepth', depth, 'levels in an expression');
  return { kind: 'call', name, args, type, size, depth };
}

/** One spelling for calls that Spark plans alike. */
function usualArguments(name: string, args: Expression[]): Expression[] {
  const [first] = args;
  if (name === 'count' && (!first || first.kind === 'star' || first.kind === 'literal')) return [STAR];
  if (name !== 'window' && name !== 'session_window') return args;
  const spans = args.map((arg) => (arg.kind === 'literal' ? literal(duration(arg.value), 'string') : arg));
  const [, length, slide] = spans.map((span) => (span.kind === 'literal' ? span.value : undefined));
  return spans.length === 3 && length !== undefined && length === slide ? spans.slice(0, 2) : spans;
}

export function cast(operand: Expression, type: string): Expression {
  return call('cast', [operand], type);
}

export function between(operand: Expression, low: Expression, high: Expression): Expression {
  return call('and', [call('>=', [operand, low]), call('<=', [operand, high])]);
}

export function field(operand: Expression, name: string): Expression {
  return call('field', [operand, literal(name.toLowerCase(), 'string')]);
}

/** A length of time in its largest whole unit, so that `60 minutes` is `1 hour`. */
export function duration(written: string): string {
  const text = written.toLowerCase().replace('interval', '').trim();

  const words = text.split(/\s+/);
  let total = 0;
  for (let index = 0; index < words.length; index += 2) {
    total += Number(words[index]) * (SECONDS.get(words[index + 1]?.replace(/s$/, '') ?? '') ?? NaN);
  }
  const [unit, size] = [...SECONDS].find(([, seconds]) => Number.isInteger(total / seconds)) ?? [];
  return size ? `${total / size} ${unit ?? ''}${total === size ? '' : 's'}` : text;
}

export function isAggregate(name: string): boolean {
  return name !== 'array_distinct' && AGGREGATE.test(name);
}

export function hasAggregate(expression: Expression): boolean {
  const inner = unaliased(expression);
  if (inner.kind !== 'call' || inner.name === 'over') return false;
  return isAggregate(inner.name) || inner.args.some(hasAggregate);
}

export function mentions(expression: Expression, name: string): boolean {
  const inner = unaliased(expression);
  if (inner.kind === 'column') return inner.path.includes(name);
  return inner.kind === 'call' && inner.args.some((arg) => mentions(arg, name));
}

export function conjuncts(condition: Expression): Expression[] {
  return condition.kind === 'call' && condition.name === 'and'
    ? condition.args.flatMap(conjuncts)
    : [condition];
}
