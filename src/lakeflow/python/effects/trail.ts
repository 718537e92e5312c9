import type { Target } from '../../effects/model.ts';
import type { Relation } from '../../query/relation.ts';
import { Cells, is, type Value } from '../values.ts';

/** What a cloud storage client, or something that it gave, stands for. */
export interface CloudPlace {
  scheme: 's3' | 'abfss' | 'gs';
  account?: string;
  /** Or Azure's container. */
  bucket?: string;
  key?: string;
  /** `key` is a prefix, and this is all of the files that have it or some that the code picks. */
  listed?: 'all' | 'some';
}

/**
 * How a value that is not followed came about. It is kept beside the value, so that noting what code does to stored
 * data changes no fingerprint.
 */
export interface Trail {
  /** The last names that led to it, calls and attributes alike, as in `WorkspaceClient.tables.delete`. */
  names: string[];
  /** What a writer was told. It changes in place, as PySpark's does, and so its whole chain shares it. */
  writer?: Cells;
  /** The table of a `DeltaTable`, `writeTo` or `mergeInto`. */
  table?: Target;
  /** The DataFrame that it started from. */
  rows?: Relation;
  cloud?: CloudPlace;
}

/** No API that matters is told by more. */
const NAMES_KEPT = 4;

const trails = new WeakMap<object, Trail>();

export function trailOf(value: Value): Trail {
  if (is(value, 'frame')) return trails.get(value) ?? { names: [], rows: value.relation };
  if (is(value, 'external')) return value.path.split('.').reduce(extended, { names: [] });
  return (typeof value === 'object' && value ? trails.get(value) : undefined) ?? { names: [] };
}

export function extended(trail: Trail, name: string): Trail {
  const names = [...trail.names.slice(1 - NAMES_KEPT), name];
  if (name === 'write' || name === 'writeTo')
    return { names, writer: new Cells(), rows: names.length === 1 ? trail.rows : undefined };
  return name === 'toDF' || name === 'history' || name === 'detail' ? { names } : { ...trail, names };
}

export function leaveTrail(value: Value, trail: Trail): void {
  // `alias` on a Delta table is taken for a column's, and `filter` on a bucket's files for a DataFrame's.
  if (is(value, 'unknown') || (trail.table && is(value, 'column')) || (trail.cloud && is(value, 'frame')))
    trails.set(value, trail);
}

/** Notes that `value` is taken out of `owner`, where that lists files in cloud storage. */
export function asListed(value: Value, owner: Value): Value {
  const { cloud } = trailOf(owner);
  if (cloud?.listed) leaveTrail(value, { names: [], cloud: { ...cloud, listed: 'some' } });
  return value;
}

/** Notes that `value` is the attribute `name` of `owner`. */
export function withTrail(value: Value, owner: Value, name: string): Value {
  leaveTrail(value, extended(trailOf(owner), name));
  return value;
}

/** The values that this one may be, where it is one of several. */
export function alternatives(value: Value): Value[] {
  const all = new Set([value]);
  for (const each of all) if (is(each, 'unknown')) each.either?.values.forEach((inner) => all.add(inner));
  return [...all].filter((each) => !is(each, 'unknown') || !each.either);
}
