import { opposite } from '../guards.ts';
import { call } from '../query/expression.ts';
import { expressionOf } from './columns.ts';
import { frame, relationOf } from './frames.ts';
import { type Journal, type Machine, Raised } from './machine.ts';
import { age, type Cells, dict, is, list, type Value } from './values.ts';

/** One value for `first if test else second`, which keeps as much of both as can be compared. */
export function merge(machine: Machine, test: string, first: Value, second: Value): Value {
  machine.step();
  if (first === second) return first;
  if (is(first, 'frame') || is(second, 'frame')) {
    if (first === null || second === null) return first ?? second;
    return frame({
      kind: 'choice',
      hole: test,
      inputs: [relationOf(machine, first), relationOf(machine, second)],
      at: machine.at,
    });
  }
  if (is(first, 'column') && is(second, 'column')) {
    return {
      kind: 'column',
      expression: call('case', [
        { kind: 'unknown', hole: test },
        ...[first, second].map((value) => expressionOf(machine, value)),
      ]),
    };
  }
  if (is(first, 'list') && is(second, 'list'))
    return list(mergeItems(machine, test, first.items, second.items), first.type);
  if (is(first, 'dict') && is(second, 'dict')) {
    return {
      ...dict(mergeCells(machine, test, first.entries, second.entries)),
      keys: new Map([...first.keys, ...second.keys]),
    };
  }
  if (machine.fingerprint(first) === machine.fingerprint(second)) return first;
  return {
    ...machine.unknown('', 'either', [test, first, second]),
    inputs: [],
    step: undefined,
    either: { test, values: [first, second] },
  };
}

/** Lists of two lengths give the items of both, and an unknown one that stands for the condition. */
function mergeItems(machine: Machine, test: string, first: Value[], second: Value[]): Value[] {
  if (first.length === second.length)
    return first.map((item, index) => merge(machine, test, item, second[index] ?? null));
  const known = new Set(first);
  return [
    ...first,
    ...second.filter((item) => !known.has(item)),
    { ...machine.unknown('', 'some', [test]), many: true },
  ];
}

function mergeCells(
  machine: Machine,
  test: string,
  first: Map<string, Value>,
  second: Map<string, Value>,
): Map<string, Value> {
  const merged = new Map([...first, ...second]);
  for (const [name, value] of first) {
    const other = second.get(name);
    if (other !== undefined && other !== value) merged.set(name, merge(machine, test, value, other));
  }
  return merged;
}

/** A branch's result, and what the things that it changed held at its end. */
interface Trial<Result> extends Pick<Journal, 'cells' | 'lists'> {
  result: Result | Raised;
}

/** Runs code under a guard, and then undoes its changes to values. */
export function attempt<Result>(machine: Machine, guard: string, run: () => Result): Trial<Result> {
  const journal: Journal = { since: age(), cells: new Map(), lists: new Map() };
  const guards = machine.guards.length;
  machine.journals.push(journal);
  machine.guards.push(guard);
  machine.catchers += 1;
  let result: Result | Raised;
  try {
    result = run();
  } catch (error) {
    if (!(error instanceof Raised)) throw error;
    result = error;
  }
  machine.catchers -= 1;
  machine.guards.length = guards;
  machine.journals.pop();
  const trial: Trial<Result> = { result, cells: new Map(), lists: new Map() };
  for (const [cells, earlier] of journal.cells) {
    if (!(result instanceof Raised))
      trial.cells.set(cells, new Map([...earlier.keys()].map((name) => [name, cells.get(name)])));
    for (const [name, value] of earlier) {
      if (value === undefined) cells.delete(name);
      else cells.set(name, value);
    }
  }
  for (const [target, earlier] of journal.lists) {
    if (!(result instanceof Raised)) trial.lists.set(target, target.items);
    target.items = earlier;
  }
  return trial;
}

/** What these names held at the end of a branch, which changed some of them. */
function endedWith(
  cells: Cells,
  names: Set<string>,
  changed?: Map<string, Value | undefined>,
): Map<string, Value> {
  const held = [...names].map(
    (name) => [name, changed?.has(name) ? changed.get(name) : cells.get(name)] as const,
  );
  return new Map(held.filter((entry): entry is [string, Value] => entry[1] !== undefined));
}

/**
 * Runs both sides of an unknown condition from the same state, and leaves what they change merged. A side that
 * raises is left out of the results. A side that `leaves` its function has no say in that function's variables.
 */
export function bothWays<Result>(
  machine: Machine,
  test: string,
  sides: [() => Result, () => Result],
  leaves?: (result: Result) => Cells | undefined,
): Result[] {
  const trials = [attempt(machine, test, sides[0]), attempt(machine, opposite(test), sides[1])];
  const finished = trials.flatMap(({ result, ...changes }) =>
    result instanceof Raised ? [] : [{ result, ...changes }],
  );
  for (const cells of new Set(finished.flatMap((trial) => [...trial.cells.keys()]))) {
    const staying = finished.filter(({ result }) => leaves?.(result) !== cells);
    const names = new Set(staying.flatMap((trial) => [...(trial.cells.get(cells)?.keys() ?? [])]));
    const [first = new Map<string, Value>(), second = first] = staying.map((trial) =>
      endedWith(cells, names, trial.cells.get(cells)),
    );
    for (const [name, value] of mergeCells(machine, test, first, second)) machine.set(cells, name, value);
  }
  for (const target of new Set(finished.flatMap((trial) => [...trial.lists.keys()]))) {
    const [first = [], second = first] = finished.map((trial) => trial.lists.get(target) ?? target.items);
    const items = mergeItems(machine, test, first, second);
    machine.alter(target);
    target.items = items;
  }
  if (finished.length === 0 && machine.catchers > 0) throw new Raised();
  return finished.map(({ result }) => result);
}

export function eitherValue(machine: Machine, test: string, sides: [() => Value, () => Value]): Value {
  const [first = null, second = first] = bothWays(machine, test, sides);
  return merge(machine, test, first, second);
}

/** Applies an operation to each of the values that an unknown is one of. */
export function forEither(machine: Machine, value: Value, apply: (value: Value) => Value): Value | undefined {
  if (!is(value, 'unknown') || !value.either) return undefined;
  const { test, values } = value.either;
  const [first, second] = values;
  if (first === null || second === null) return apply(first ?? second);
  return eitherValue(machine, test, [() => apply(first), () => apply(second)]);
}
