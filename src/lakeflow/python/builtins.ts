import { code } from '../../prose.ts';
import { within } from '../limits.ts';

import { isSubclass, knownAttribute, setAttribute } from './attributes.ts';
import { callMethod, callValue } from './calls.ts';
import { itemsOf, iterator, nextOf, sorted, update } from './collections.ts';
import { sparkFunction, sparkType, standardLiteral } from './columns.ts';
import { noticeCall } from './effects/notice.ts';
import { importNamed } from './imports.ts';
import { noticeHandedOn } from './jobs/stream-writer.ts';
import { taskCall } from './jobs/task-calls.ts';
import type { Machine } from './machine.ts';
import { fileMethod } from './paths.ts';
import { pipelineCall } from './pipelines.ts';
import { newReader, sessionCall } from './session.ts';
import { allSettings } from './settings.ts';
import { standardCall } from './standard-library.ts';
import { represent, textOf } from './text.ts';
import {
  argument,
  type Arguments,
  dict,
  external,
  is,
  isKnownText,
  isPartial,
  isVague,
  list,
  type Module,
  positional,
  truth,
  type Value,
  valuesOf,
} from './values.ts';

const FUNCTIONS = 'pyspark.sql.functions';
const BUILTINS = new Set(
  '__import__ abs all any bool bytes callable classmethod dict dir display enumerate eval exec exit filter float format frozenset getattr globals hasattr hash id int isinstance iter len list locals map max min next object open ord pow print property range repr reversed round set setattr slice sorted staticmethod str sum tuple type vars zip'.split(
    ' ',
  ),
);
const SHADOWED_BY_SPARK = /^(?:abs|filter|hash|max|min|pow|round|slice|sum)$/;
const PLAIN_PACKAGES =
  /^(?:builtins|spark|dbutils|dlt|pyspark|delta|databricks|mlflow|pandas|numpy|requests|boto3|yaml|pydantic|setuptools|pytest|unittest|matplotlib|__future__|abc|argparse|ast|base64|calendar|collections|configparser|contextlib|copy|csv|dataclasses|datetime|decimal|dotenv|enum|fnmatch|codecs|jinja2|toml|tomli|functools|glob|hashlib|importlib|inspect|io|itertools|json|logging|math|operator|os|pathlib|pprint|random|re|shutil|string|subprocess|sys|textwrap|time|tomllib|traceback|types|typing|urllib|uuid|warnings|gzip|tarfile|zipfile)(?:\.|$)/;

/** Whether a name comes from a package that might declare datasets. */
export function isForeign(path: string): boolean {
  return !PLAIN_PACKAGES.test(path) || path.startsWith('databricks.labs');
}

/** One spelling for each API. */
export function canonical(path: string): Value {
  return external(
    path
      .replace(/^(?:pyspark|databricks)\.pipelines\b/, 'dlt')
      .replace(/^databricks\.sdk\.runtime\./, '')
      .replace(
        /^pyspark\.sql\.(?:connect\.)?(?:dataframe\.|session\.|column\.|window\.(?=Window))?/,
        'pyspark.sql.',
      ),
  );
}

/** A name that the module does not bind. */
export function globalName(name: string, { stars }: Module): Value {
  if (name === 'spark' || name === 'dbutils' || name === 'dlt') return external(name);
  if (name === 'sqlContext') return external('spark');
  const sparkFunctions = stars.includes(FUNCTIONS);
  if (
    (BUILTINS.has(name) && !(sparkFunctions && SHADOWED_BY_SPARK.test(name))) ||
    /(?:Error|Exception)$/.test(name)
  )
    return external(`builtins.${name}`);
  if (/^(?:[A-Z]\w*Type|StructField)$/.test(name)) return external(`pyspark.sql.types.${name}`);
  if (
    stars.includes('dlt') &&
    /^(?:table|view|read|read_stream|append_flow|apply_changes|(?:create|expect)\w*|\w+_view)$/.test(name) &&
    name !== 'create_map'
  )
    return external(`dlt.${name}`);
  if (name === 'udf' || (sparkFunctions && /^[a-z]/.test(name))) return external(`${FUNCTIONS}.${name}`);
  return external(name === 'Window' ? 'pyspark.sql.Window' : name);
}

export function externalAttribute(machine: Machine, path: string, name: string): Value {
  if (path === 'spark' && (name === 'read' || name === 'readStream')) return newReader(name === 'readStream');
  if (path === 'spark.conf' && name === 'getAll') return allSettings(machine);
  if (path === 'sys' && name === 'path') return machine.process.searchPath;
  return path === 'os' && name === 'sep' ? '/' : canonical(`${path}.${name}`);
}

export function callExternal(machine: Machine, path: string, args: Arguments): Value {
  const inTask = taskCall(machine, path, args);
  if (inTask !== undefined) return inTask;
  const dot = path.lastIndexOf('.');
  const [home, name] = [path.slice(0, Math.max(dot, 0)), path.slice(dot + 1)];
  const [first = null, ...others] = args.positional;
  let result: Value | undefined;
  if (home === 'builtins') result = builtin(machine, name, args);
  else if (home === 'dlt') result = pipelineCall(machine, name, args);
  else if (home === FUNCTIONS) result = sparkFunction(machine, name, args);
  else if (home === 'pyspark.sql.types') result = sparkType(machine, name, args);
  else if (/^(?:pyspark\.sql\.(?:DataFrame|Column)|builtins\.str)$/.test(home))
    result = callMethod(machine, first, name, { ...args, positional: others });
  else if (/^(?:spark|dbutils)\.|SparkSession|DatabricksSession/.test(path))
    result = sessionCall(machine, path, args);
  else result = standardCall(machine, path, args);
  if (result !== undefined) return result;
  const foreign = isForeign(path) || (home === 'dlt' && /^create|flow|table/.test(name));
  const reason = `${code(path.replace('builtins.', ''))} is ${isForeign(path) ? 'not in the repository' : 'not followed'}`;
  const called = machine.unknownCall(reason, path, null, args);
  const unknown = { ...called, foreign, inferred: standardLiteral(path, args) ?? called.inferred };
  machine.lent.call(path, args, unknown);
  noticeCall(machine, external(home), name, args, unknown);
  noticeHandedOn(machine, unknown);
  if (/^builtins\.(?:exec|eval)$/.test(path)) return { ...unknown, foreign: true };
  if (foreign && valuesOf(args).some((value) => is(value, 'external') && value.path === 'dlt'))
    machine.declared.gap(machine.at, `${reason}, and may declare datasets`, unknown.hole);
  return unknown;
}

function range(bounds: Value[]): Value | undefined {
  if (!bounds.every((bound) => typeof bound === 'number')) return undefined;
  const [start = 0, end = 0, stride = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  const length = Math.max(0, Math.ceil((end - start) / (stride || 1)));
  within('items', length, 'items in a list');
  return list(Array.from({ length }, (_, index) => start + index * stride));
}

function isInstance(value: Value, type: Value): boolean | undefined {
  if (is(type, 'list')) {
    const results = type.items.map((each) => isInstance(value, each));
    return results.includes(true) || (results.includes(undefined) ? undefined : false);
  }
  if (is(value, 'unknown') || is(value, 'external')) return undefined;
  const nested = is(type, 'external') ? /\.(Struct|Array|Map)Type$/.exec(type.path)?.[1] : undefined;
  if (nested && is(value, 'type') && !value.type.startsWith('$'))
    return value.name === undefined && value.type.startsWith(`${nested.toLowerCase()}<`);
  if (is(type, 'class')) return is(value, 'object') && value.of !== undefined && isSubclass(value.of, type);
  const names: Record<string, string> = {
    string: 'str',
    number: 'int',
    boolean: 'bool',
    frame: 'DataFrame',
    column: 'Column',
    path: 'Path',
  };
  const kind = is(value, 'list')
    ? value.type
    : value !== null && typeof value === 'object'
      ? value.kind
      : typeof value;
  return is(type, 'external') && kind !== 'type' ? type.path.endsWith(`.${names[kind] ?? kind}`) : undefined;
}

function builtin(machine: Machine, name: string, args: Arguments): Value | undefined {
  const [first = null, second = null, third] = args.positional;
  switch (name) {
    case 'print':
      return args.named.has('file')
        ? callMethod(machine, args.named.get('file') ?? null, 'write', positional(...args.positional))
        : null;
    case 'display':
      return null;
    case 'str':
      return textOf(machine, args.positional.length > 0 ? first : '');
    case 'repr':
      return represent(machine, first);
    case 'int':
      return typeof first === 'number' || (isKnownText(first) && /^-?\d+$/.test(first.trim()))
        ? Number(first)
        : undefined;
    case 'bool':
      return truth(first);
    case 'dict':
      return [...args.positional, dict(args.named)].reduce(
        (result: ReturnType<typeof dict>, source) => update(machine, result, source),
        dict(),
      );
    case 'range':
      return range(args.positional);
    case 'isinstance':
      return isInstance(first, second);
    case 'type':
      return is(first, 'object') ? first.of : undefined;
    case 'callable':
      return isVague(first) ? undefined : is(first, 'function') || is(first, 'native');
    case 'getattr':
    case 'hasattr': {
      if (!isKnownText(second) || is(first, 'unknown')) return undefined;
      const found = knownAttribute(machine, first, second);
      return name === 'hasattr' ? found !== undefined : found === undefined ? third : found;
    }
    case 'setattr':
      setAttribute(machine, first, textOf(machine, second), third ?? null);
      return null;
    case 'staticmethod':
    case 'classmethod':
    case 'property':
      return is(first, 'function') ? { ...first, binding: name } : undefined;
    case 'open':
      return machine.lent.open(args);
    case '__import__':
      return importNamed(machine, first, argument(args, 3, 'fromlist') === undefined);
    default:
      return iterating(machine, name, args);
  }
}

function iterating(machine: Machine, name: string, args: Arguments): Value | undefined {
  const [first = null, second = null] = args.positional;
  if (name === 'iter') return iterator(itemsOf(machine, first));
  if (name === 'next' && is(first, 'file')) return fileMethod(first, 'readline');
  if (['list', 'tuple', 'set', 'frozenset'].includes(name)) {
    return list(
      first === null ? [] : itemsOf(machine, first),
      name === 'tuple' ? name : name.endsWith('set') ? 'set' : 'list',
    );
  }
  const subject = name === 'map' || name === 'filter' ? second : first;
  if (
    isVague(subject) ||
    ((is(subject, 'list') || is(subject, 'dict')) && isPartial(subject)) ||
    is(subject, 'column')
  )
    return undefined;
  const items = (): Value[] => itemsOf(machine, subject);
  const apply = (item: Value): Value => (first === null ? item : callValue(machine, first, positional(item)));
  switch (name) {
    case 'len':
      return is(first, 'list') || is(first, 'dict') || typeof first === 'string' ? items().length : undefined;
    case 'enumerate': {
      const start = argument(args, 1, 'start') ?? 0;
      return typeof start === 'number'
        ? list(items().map((item, index) => list([start + index, item], 'tuple')))
        : undefined;
    }
    case 'zip': {
      if (args.positional.some(isVague)) return undefined;
      const lists = args.positional.map((each) => itemsOf(machine, each));
      const length = Math.min(...lists.map((each) => each.length));
      return list(
        items()
          .slice(0, length)
          .map((_, index) =>
            list(
              lists.map((each) => each[index] ?? null),
              'tuple',
            ),
          ),
      );
    }
    case 'sorted': {
      const ordered = sorted(machine, items(), args);
      return ordered && list(ordered);
    }
    case 'reversed':
      return list(items().reverse());
    case 'next':
      return nextOf(machine, first) ?? second;
    case 'map':
      return args.positional.length === 2 ? list(items().map(apply)) : undefined;
    case 'filter':
    case 'any':
    case 'all': {
      const tests = items().map((item) => truth(name === 'filter' ? apply(item) : item));
      if (tests.includes(undefined)) return undefined;
      return name === 'filter'
        ? list(items().filter((_, index) => tests[index]))
        : name === 'any'
          ? tests.includes(true)
          : !tests.includes(false);
    }
    default:
      return undefined;
  }
}
