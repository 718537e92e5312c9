import type { Expectation } from '../declarations.ts';
import { expectationOf } from '../sql/expectations.ts';
import { tokenize } from '../sql/tokens.ts';
import type { Machine } from './machine.ts';
import { argument, type Arguments, is, pairsOf, type Value } from './values.ts';

/** By the function that they decorate, which a table's own decorator may have been given already. */
const decorating = new WeakMap<object, Expectation[]>();

/** Reading one asks nothing of the machine, so it changes no fingerprint. */
function expectations({ at }: Machine, action: string, pairs: (readonly Value[])[]): Expectation[] {
  const drops = action.endsWith('_drop');
  return pairs.flatMap(([name, condition]): Expectation[] => {
    if (typeof name === 'string' && typeof condition === 'string')
      return [expectationOf(name, tokenize(condition, 1), drops, at)];
    return drops ? [{ name: '', text: '', drops: false, unread: true, at }] : [];
  });
}

/** Rules that are no known dictionary count as one that cannot be read. */
const entriesOf = (rules: Value | undefined): (readonly Value[])[] =>
  is(rules, 'dict') ? pairsOf(rules) : [[]];

/** What `expect_or_drop(…)` and its like do to the function that they decorate. */
export function expecting(machine: Machine, action: string, args: Arguments): (query: Value) => void {
  const first = argument(args, 0, 'name', 'description', 'expectations') ?? null;
  const pairs = action.startsWith('expect_all')
    ? entriesOf(first)
    : [[first, argument(args, 1, 'inv', 'constraint') ?? null]];
  const added = expectations(machine, action, pairs);
  return (query) => {
    if (typeof query === 'object' && query !== null)
      decorating.set(query, [...added, ...expectationsOn(query)]);
  };
}

export function expectationsOn(query: Value): Expectation[] {
  return (typeof query === 'object' && query !== null ? decorating.get(query) : undefined) ?? [];
}

/** Those that `create_streaming_table` takes by keyword. */
export function expectationsAmong(machine: Machine, { named }: Arguments): Expectation[] {
  return [...named].flatMap(([keyword, rules]) =>
    keyword.startsWith('expect_all') ? expectations(machine, keyword, entriesOf(rules)) : [],
  );
}
