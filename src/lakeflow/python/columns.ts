import { within } from '../limits.ts';
import {
  casedAlias,
  between,
  call,
  cast,
  column,
  type Expression,
  field,
  literal,
  numeral,
} from '../query/expression.ts';
import { fieldsOf, simpleType, structType } from '../query/types.ts';
import { functionCall } from '../sql/expressions.ts';
import { typeFromText } from '../sql/types.ts';
import { DATE, DAYS_TO_SECONDS, TIMESTAMP } from '../types/data-type.ts';
import { sqlNumberType } from '../types/literals.ts';
import { hasHole } from '../unknowns.ts';
import { callValue } from './calls.ts';
import { itemsOf } from './collections.ts';
import { sqlExpression } from './embedded-sql.ts';
import type { Machine } from './machine.ts';
import { textOf } from './text.ts';
import {
  argument,
  type Arguments,
  type Compound,
  is,
  isKnownText,
  list,
  native,
  type Value,
} from './values.ts';

type SparkType = Extract<Compound, { kind: 'type' }>;

/** A string argument names a column, except in these functions, where only those at these places do. */
const COLUMN_PLACES: [functions: RegExp, isColumn: (index: number) => boolean][] = [
  [/^(?:lit|when|typedlit|schema_of_\w+|raise_error)$/, () => false],
  [/^(?:concat_ws|date_trunc|format_string|locate)$/, (index) => index > 0],
  [
    /^(?:(?:session_)?window|date_format|to_(?:date|timestamp|json|utc_timestamp)|from_\w+|unix_timestamp|trunc|next_day|split|regexp_(?:extract|replace)|translate|substring_index|[lr]pad|instr|get_json_object|json_tuple|array_(?:contains|join|remove|position)|element_at|(?:try_)?variant_get|decode|encode|lag|lead)$/,
    (index) => index === 0,
  ],
];

/** The order of the parameters that people name. In any other function, `col` comes first. */
const PARAMETERS = new Map([
  ['window', ['timeColumn', 'windowDuration', 'slideDuration', 'startTime']],
  ['session_window', ['timeColumn', 'gapDuration']],
  ['date_trunc', ['format', 'timestamp']],
  ['when', ['condition', 'value']],
  ['from_json', ['col', 'schema', 'options']],
]);

const STANDARD_TYPES = new Map([
  ['datetime.date', DATE],
  ['datetime.date.today', DATE],
  ['datetime.datetime', TIMESTAMP],
  ['datetime.datetime.now', TIMESTAMP],
  ['datetime.datetime.utcnow', TIMESTAMP],
  ['datetime.timedelta', DAYS_TO_SECONDS],
]);

const TAKES_LAMBDA = /^(?:transform(?:_keys|_values)?|(?:map_)?zip_with|aggregate|reduce)$/;

export function columnValue(expression: Expression): Value {
  return { kind: 'column', expression };
}

/** A value as an operand, where a string is a literal. */
export function expressionOf(machine: Machine, value: Value): Expression {
  if (value === null) return literal('null', 'void');
  if (typeof value === 'string') return literal(value, 'string');
  if (typeof value === 'number') return numeral(String(value));
  if (typeof value === 'boolean') return literal(String(value), 'boolean');
  if (value.kind === 'column') return value.expression;
  if (value.kind === 'float') return literal(String(value.value), 'double');
  if (value.kind === 'type') return literal(value.type, 'string');
  if (value.kind === 'list')
    return call(
      'array',
      itemsOf(machine, value).map((item) => expressionOf(machine, item)),
    );
  return value.kind === 'dict'
    ? literal(textOf(machine, value))
    : {
        kind: 'unknown',
        hole: machine.holeOf(value),
        inferred: is(value, 'unknown') ? value.inferred : undefined,
      };
}

/** What PySpark makes of a value from Python's own library, which is not worked out but has a known type. */
export function standardLiteral(path: string, { positional: [first] }: Arguments): Expression | undefined {
  const digits = typeof first === 'string' || typeof first === 'number' ? String(first) : '';
  if (path === 'decimal.Decimal' && /^-?\d+(?:\.\d+)?$/.test(digits))
    return literal(digits, undefined, sqlNumberType(`${digits}bd`));
  const type = STANDARD_TYPES.get(path);
  return type && literal('', undefined, type);
}

/** A value where a string names a column. */
export function columnOf(machine: Machine, value: Value): Expression {
  return typeof value === 'string' ? column(value) : expressionOf(machine, value);
}

/** Columns given one by one or as a list. */
export function columnsOf(machine: Machine, values: Value[]): Expression[] {
  return values
    .flatMap((value) => (is(value, 'list') ? itemsOf(machine, value) : [value]))
    .map((value) => columnOf(machine, value));
}

export function typeOf(machine: Machine, value: Value): string {
  if (is(value, 'type')) {
    within('typeCharacters', value.type.length, 'characters in a type');
    return value.type;
  }
  return typeof value === 'string' ? typeFromText(value) : machine.holeOf(value);
}

export function columnItem(machine: Machine, owner: Expression, key: Value): Value {
  return columnValue(
    typeof key === 'string' ? field(owner, key) : call('item', [owner, expressionOf(machine, key)]),
  );
}

export function columnMethod(machine: Machine, owner: Expression, name: string, args: Arguments): Value {
  const values = [...args.positional, ...args.named.values()];
  const [first = null] = values;
  const operands = (): Expression[] => values.map((value) => expressionOf(machine, value));
  switch (name) {
    case 'alias':
    case 'name':
      return columnValue(
        casedAlias(owner, args.positional.map((value) => textOf(machine, value)).join(', ')),
      );
    case 'cast':
    case 'astype':
    case 'try_cast':
      return columnValue(cast(owner, typeOf(machine, first)));
    case 'getField':
    case 'getItem':
      return columnItem(machine, owner, first);
    case 'between':
      return columnValue(
        between(owner, expressionOf(machine, first), expressionOf(machine, values[1] ?? null)),
      );
    case 'isin':
      return columnValue(
        call('in', [
          owner,
          ...(is(first, 'list') ? first.items : values).map((value) => expressionOf(machine, value)),
        ]),
      );
    case 'when':
    case 'otherwise':
      return columnValue(call('case', [...(owner.kind === 'call' ? owner.args : [owner]), ...operands()]));
    default:
      return columnValue(call(name === 'eqNullSafe' ? '<=>' : name.toLowerCase(), [owner, ...operands()]));
  }
}

/** A UDF is a call whose name is a hole, so that its body counts wherever its result is kept. */
function udf(machine: Machine, args: Arguments): Value {
  const isCode = (value: Value | undefined): boolean =>
    !is(value, 'type') && typeof value !== 'string' && value !== undefined;
  const body = argument(args, 0, 'f');
  const returns = (isCode(body) ? undefined : body) ?? argument(args, 1, 'returnType') ?? 'string';
  const wrap = (code: Value): Value =>
    native('udf', [code, returns], (inputs) => {
      const { hole } = machine.unknown('it depends on the body of a UDF', 'udf', [null, code]);
      return columnValue(
        call(
          hole,
          columnsOf(machine, [...inputs.positional, ...inputs.named.values()]),
          typeOf(machine, returns),
        ),
      );
    });
  return isCode(body)
    ? wrap(body ?? null)
    : native('udf', [returns], ({ positional: [code = null] }) => wrap(code));
}

/** PySpark calls the function once, with a column for each parameter, and so does this to learn the result's type. */
function lambdaOf(machine: Machine, code: Value): Expression {
  const hole = machine.holeOf(code);
  const parameters = [1, 2, 3].map((place) => column(`parameter_${machine.depth}_${place}`));
  const body = callValue(machine, code, { positional: parameters.map(columnValue), named: new Map() });
  const inferred = is(body, 'column')
    ? call('lambda', [call('struct', parameters), body.expression])
    : undefined;
  return { kind: 'unknown', hole, inferred };
}

function inOrder(name: string, { positional, named }: Arguments): Value[] {
  const rest = new Map(named);
  const values = [...positional];
  for (const parameter of (PARAMETERS.get(name) ?? ['col']).slice(positional.length)) {
    const given = rest.get(parameter);
    // A window with a start and no slide tumbles.
    const value = given ?? (parameter === 'slideDuration' && rest.get('startTime') ? values[1] : undefined);
    if (value !== undefined) values.push(value);
    rest.delete(parameter);
  }
  return [...values, ...rest.values()];
}

export function sparkFunction(machine: Machine, name: string, args: Arguments): Value | undefined {
  const values = inOrder(name, args);
  const [first = null] = values;
  if (name === 'broadcast') return first;
  if (name === 'udf' || name === 'pandas_udf') return udf(machine, args);
  // After `import *`, any name that is not bound looks like one of Spark's functions.
  if (values.some((value) => is(value, 'frame') || (is(value, 'external') && value.path === 'spark')))
    return undefined;
  if (name === 'col' || name === 'column') return columnValue(column(textOf(machine, first)));
  if (name === 'lit') return columnValue(expressionOf(machine, first));
  if (name === 'expr') return columnValue(sqlExpression(machine, first));
  const isColumn = COLUMN_PLACES.find(([functions]) => functions.test(name))?.[1] ?? (() => true);
  const listed = values.length === 1 && is(first, 'list') ? first.items : values;
  const operands = listed.map((value, index) =>
    is(value, 'function') && TAKES_LAMBDA.test(name)
      ? lambdaOf(machine, value)
      : (isColumn(index) ? columnOf : expressionOf)(machine, value),
  );
  return columnValue(functionCall(name === 'when' ? 'case' : name.toLowerCase(), operands));
}

function structOf(machine: Machine, fields: Value[]): SparkType {
  const known = fields.flatMap((each): [string, string][] =>
    is(each, 'type') && each.name !== undefined ? [[each.name, typeOf(machine, each)]] : [],
  );
  return {
    kind: 'type',
    type: known.length === fields.length ? structType(known) : machine.holeOf(list(fields)),
  };
}

export function sparkType(machine: Machine, name: string, args: Arguments): Value | undefined {
  const type = (index: number, keyword: string): string =>
    typeOf(machine, argument(args, index, keyword) ?? null);
  if (name === 'StructType')
    return structOf(machine, itemsOf(machine, argument(args, 0, 'fields') ?? list([])));
  if (name === 'StructField')
    return {
      kind: 'type',
      name: textOf(machine, argument(args, 0, 'name') ?? null),
      type: type(1, 'dataType'),
    };
  if (name === 'ArrayType') return { kind: 'type', type: `array<${type(0, 'elementType')}>` };
  if (name === 'MapType') return { kind: 'type', type: `map<${type(0, 'keyType')},${type(1, 'valueType')}>` };
  if (!name.endsWith('Type')) return undefined;
  const sizes = [argument(args, 0, 'precision') ?? 10, argument(args, 1, 'scale') ?? 0].map((size) =>
    textOf(machine, size),
  );
  return { kind: 'type', type: simpleType(name.slice(0, -'Type'.length), sizes) };
}

export function typeProperty({ type, name: fieldName }: SparkType, name: string): Value | undefined {
  if (name === 'name') return fieldName;
  if (name === 'dataType') return { kind: 'type', type };
  const fields = fieldsOf(type);
  if (name === 'names') return fields && list([...fields.keys()]);
  return name === 'fields'
    ? fields && list([...fields].map(([each, inner]) => ({ kind: 'type', name: each, type: inner })))
    : undefined;
}

export function typeMethod(
  machine: Machine,
  owner: SparkType,
  name: string,
  args: Arguments,
): Value | undefined {
  if (name === 'fieldNames') return typeProperty(owner, 'names');
  if (name === 'simpleString' || name === 'toDDL') return hasHole(owner.type) ? undefined : owner.type;
  const fields = typeProperty(owner, 'fields');
  if (name !== 'add' || !is(fields, 'list')) return undefined;
  machine.step(fields.items.length);
  const given = argument(args, 0, 'field') ?? null;
  const added: Value = isKnownText(given)
    ? { kind: 'type', name: given, type: typeOf(machine, argument(args, 1, 'data_type') ?? null) }
    : given;
  return Object.assign(owner, structOf(machine, [...fields.items, added]));
}
