import { type Operation, pathTarget, tableTarget, type Target } from '../../effects/model.ts';
import { embeddedOperations } from '../embedded-sql.ts';
import type { Machine } from '../machine.ts';
import { textOf } from '../text.ts';
import { argument, type Arguments, is, type Value } from '../values.ts';
import { apiOperations, operationsOn, pathOperations } from './apis.ts';
import { cloudCall } from './cloud.ts';
import { extended, leaveTrail, type Trail, trailOf } from './trail.ts';
import { pandasOperations, tableOperations, writerOperations } from './writers.ts';

/** `spark.sql` on a session that is not known, the SDK's statements, and the cursor of Databricks' SQL connector. */
const RUNS_SQL = /(?:^|\.)(?:sql|execute_statement|sql\.connect\.cursor\.execute)$/;

/** The table that this call picks for the calls that follow it. */
function pickedTable(machine: Machine, path: string, args: Arguments): Target | undefined {
  const text = (index: number, ...names: string[]): string =>
    textOf(machine, argument(args, index, ...names) ?? '');
  if (/\bDeltaTable\.(?:forPath|isDeltaTable)$/.test(path)) return pathTarget(text(1, 'path', 'identifier'));
  if (path.endsWith('DeltaTable.forName'))
    return tableTarget(text(1, 'tableOrViewName'), machine.declared.namespace);
  const isPicked = /\b(?:writeTo|mergeInto|DeltaTable\.\w+\.tableName)$/.test(path);
  return isPicked ? tableTarget(text(0, 'table', 'identifier'), machine.declared.namespace) : undefined;
}

function operationsOf(machine: Machine, trail: Trail, args: Arguments, result: Value): Operation[] {
  const { names, writer, table, rows } = trail;
  const [path, name = ''] = [names.join('.'), names.at(-1)];
  if (table && name === 'isDeltaTable') return [{ action: 'check', ...table }];
  if (table && name === 'tableName')
    return [{ action: /replace$/i.test(names.at(-2) ?? '') ? 'replace' : 'create', ...table }];
  if (table) return tableOperations(machine, table, names, args);
  if (writer) return writerOperations(machine, writer, name, args).map((write) => ({ ...write, rows }));
  if (!is(result, 'unknown')) return [];
  if (names[0] === 'tempfile') return operationsOn(machine, 'create', 'file', result);
  if (name === 'to_table' || name === 'to_delta') return pandasOperations(machine, name, args);
  if (RUNS_SQL.test(path))
    return embeddedOperations(machine, argument(args, 0, 'statement', 'sqlQuery') ?? '');
  return apiOperations(machine, path, args);
}

/** Notes what the call `name` on `owner`, which gave `result`, does to stored data. */
export function noticeCall(
  machine: Machine,
  owner: Value,
  name: string,
  args: Arguments,
  result: Value,
): void {
  if (is(owner, 'path') || (name === 'unlink' && is(owner, 'unknown') && !owner.either)) {
    machine.record(pathOperations(machine, owner, name, args));
    return;
  }
  const before = trailOf(owner);
  // Each of the values that an unknown is one of has had the call already.
  if (is(owner, 'unknown') ? owner.either : !before.table && !before.cloud && !is(result, 'unknown')) return;
  const trail = extended(before, name);
  trail.table = pickedTable(machine, trail.names.join('.'), args) ?? trail.table;
  const cloud = cloudCall(machine, owner, before, name, args);
  trail.cloud = cloud?.place;
  leaveTrail(result, trail);
  machine.record(cloud?.operations.length ? cloud.operations : operationsOf(machine, trail, args, result));
}
