// Which columns a key such as `*` or `df.columns` takes in, so that a new column that it leaves out is no change.
import { casedNames, type Frame } from './frame.ts';

export interface Span {
  /** The columns that it is known to take in. */
  names: string[];
  /** What it leaves out. A `*` at either end stands for the rest of a name. */
  excluded: string[];
  /** Those of them that a source may have had all along. */
  foreign: string[];
}

export const EMPTY_SPAN: Span = { names: [], excluded: [], foreign: [] };

export function isExcluded(name: string, excluded: string[]): boolean {
  return excluded.some(
    (each) =>
      each === name ||
      (each.endsWith('*') && name.startsWith(each.slice(0, -1))) ||
      (each.startsWith('*') && name.endsWith(each.slice(1))),
  );
}

/**
 * Undefined where the columns come from something other than a table or a reader, such as a struct. Python tests the
 * names in `except` with their letter case.
 */
export function spanOf(
  { columns, rests }: Pick<Frame, 'columns' | 'rests'>,
  except: string[] = [],
): Span | undefined {
  if (!rests.every(({ all }) => /^\*(?:\(.*\))?$/.test(all.text))) return undefined;
  const excluded = [...except, ...rests.flatMap((entry) => entry.except)];
  const cased = casedNames({ columns, rests });
  const anyCase = except.map((each) => each.toLowerCase());
  const isLeftOut = (name: string): boolean =>
    isExcluded(cased.get(name) ?? name, cased.has(name) ? except : anyCase);
  const passed = rests.flatMap(({ listed, inherited, except: dropped }) =>
    [...new Set([...(listed?.keys() ?? []), ...inherited])]
      .sort()
      .filter((name) => !isLeftOut(name) && !isExcluded(name, dropped)),
  );
  const own = columns.filter(({ name }) => !isLeftOut(name)).map(({ term }) => term.text);
  const made = columns.filter(({ name, term }) => !term.leaves.some((leaf) => leaf.name === name));
  const added = new Set([...rests.flatMap(({ inherited }) => inherited), ...made.map(({ name }) => name)]);
  return {
    names: [...passed, ...own],
    excluded,
    foreign: excluded.filter((name) => !added.has(name.toLowerCase())),
  };
}

export function sameSpan(first: Span, second: Span): boolean {
  return (
    first.names.join() === second.names.join() &&
    first.foreign.every((name) => second.excluded.includes(name)) &&
    second.foreign.every((name) => first.excluded.includes(name))
  );
}
