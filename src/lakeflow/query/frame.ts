import type { Place } from '../../tree.ts';
import { within } from '../limits.ts';
import { readType } from '../types/data-type.ts';
import { always, type Inferred } from '../types/inferred.ts';
import type { Relation } from './relation.ts';
import type { Source } from './sources.ts';
import { leaf, type Term } from './term.ts';

/** An alias in SQL, or a DataFrame in `df.column`. */
export type Qualifier = string | Relation;

export interface Column {
  name: string;
  /** Its name in the letter case that the code gives it, where that is known. */
  cased?: string;
  term: Term;
  qualifiers: Qualifier[];
}

/** What a table is known not to have. */
export interface Bounds {
  /** As the pipeline that declares it, or else the query, names it. */
  table: string;
  /** It has no columns but the known ones. */
  isComplete: boolean;
  dropped: ReadonlySet<string>;
}

/** The columns of a source whose schema is not in the repository. */
interface Rest {
  find: (name: string) => Term;
  /** All of them as one value. */
  all: Term;
  /** Those that it is known to have. There may be more. */
  known: ReadonlySet<string>;
  /** Those that the pipeline's own code has put there. */
  inherited: string[];
  /** Those that the table itself lists. */
  listed?: ReadonlyMap<string, unknown>;
  /** The names that the pipeline's own code writes, in their letter case. */
  cased?: ReadonlyMap<string, string>;
  bounds?: Bounds;
  except: string[];
  qualifiers: Qualifier[];
  streaming: boolean;
}

export interface Operator {
  /** In words: "aggregation". */
  name: string;
  keys: { written: string; term: Term }[];
  /** The aggregates, or the columns that a join's inputs list, in the order declared. */
  candidates: Term[];
  joinType?: string;
  /** The parts of a join's `ON` that Spark does not move to one of its inputs. */
  conditions?: Term[];
  /** The rest of a join's condition, or the code of a custom operator. */
  logic?: string;
  stateSchema?: string;
  /** The kind of time by which custom state expires. Absent where it never does. */
  timeout?: string;
  /** The earlier steps that rewrite values in every column of some type, as `fillna(0)` does. */
  rewrites?: string;
  at: Place;
}

/** A step that could not be followed, and the columns that go into it. */
export interface Blind {
  hole: string;
  fed: string;
  at: Place;
}

/** What a query has done on its way to its columns. */
export interface History {
  sources: Source[];
  batchSources: Source[];
  operators: Operator[];
  filters: Term[];
  /** Values that are computed whether or not a later step selects them. */
  needed: Term[];
  staticJoins: { text: string; at: Place }[];
  /** The columns of each aggregation, and of each select that follows it with no join between. */
  selections: { owner: Operator; terms: Term[]; joins: number }[];
  /** Steps that hold no state, in words. */
  steps: string[];
  watermarks: string[];
  blind: Blind[];
  /** The libraries of the views that it reads. */
  libraries: string[];
}

/** A query with its names resolved. */
export interface Frame {
  columns: Column[];
  rests: Rest[];
  streaming: boolean | 'unknown';
  history: History;
}

const NO_HISTORY: History = {
  sources: [],
  batchSources: [],
  operators: [],
  filters: [],
  needed: [],
  staticJoins: [],
  selections: [],
  steps: [],
  watermarks: [],
  blind: [],
  libraries: [],
};

export const NO_ROWS: Frame = { columns: [], rests: [], streaming: false, history: NO_HISTORY };

/** Sources and operators count once for each branch that has them. Anything else counts once. */
export function joinHistories(histories: Partial<History>[]): History {
  const all = <Key extends keyof History>(key: Key): History[Key][number][] =>
    histories.flatMap((history): History[Key][number][] => history[key] ?? []);
  const once = <Key extends keyof History>(key: Key): History[Key][number][] => [...new Set(all(key))];
  const [sources, operators] = [all('sources'), all('operators')];
  within('queryReads', Math.max(sources.length, operators.length), 'streams in a query');
  return {
    sources,
    operators,
    batchSources: once('batchSources'),
    filters: once('filters'),
    needed: once('needed'),
    staticJoins: once('staticJoins'),
    selections: once('selections'),
    steps: once('steps'),
    watermarks: once('watermarks'),
    blind: once('blind'),
    libraries: once('libraries'),
  };
}

export function record(
  { columns, rests, streaming, history: earlier }: Frame,
  more: Partial<History>,
): Frame {
  const history: Record<keyof History, unknown[]> = { ...earlier };
  for (const key of Object.keys(more) as (keyof History)[]) history[key] = history[key].concat(more[key]);
  return { columns, rests, streaming, history: history as History };
}

export function anyStreaming(frames: Frame[]): Frame['streaming'] {
  const kinds = frames.map((frame) => frame.streaming);
  return kinds.includes(true) || (kinds.includes('unknown') && 'unknown');
}

export function rest(all: Term, streaming: boolean, make: (name: string) => Term = leaf): Rest {
  const found = new Map<string, Term>();
  const find = (name: string): Term => {
    const term = found.get(name) ?? make(name);
    found.set(name, term);
    return term;
  };
  return { find, all, known: new Set(), inherited: [], except: [], qualifiers: [], streaming };
}

export function typedColumns(fields: Map<string, string>): Column[] {
  return [...fields].map(([name, type]) => {
    const inferred = { ...always(readType(type)), stated: [`${name} ${type}`] };
    return { name, term: leaf(name, type, inferred), qualifiers: [] };
  });
}

/** The columns that a query is known to give, whether it lists them or passes them on, with their types. */
export function knownColumns({ columns, rests }: Pick<Frame, 'columns' | 'rests'>): Map<string, Inferred> {
  const passed = rests.flatMap(({ known, except, find }) =>
    [...known].filter((name) => !except.includes(name)).map((name) => ({ name, term: find(name) })),
  );
  return new Map(
    [...passed, ...columns].map(({ name, term: { inferred } }) => [
      name,
      { ansi: inferred.ansi, legacy: inferred.legacy },
    ]),
  );
}

export function casedNames({ columns, rests }: Pick<Frame, 'columns' | 'rests'>): Map<string, string> {
  return new Map([
    ...rests.flatMap(({ cased }) => [...(cased ?? [])]),
    ...columns.flatMap(({ name, cased }) => (cased === undefined ? [] : [[name, cased] as const])),
  ]);
}

export function inheritedColumns({ inherited, except }: Rest): string[] {
  return inherited.filter((name) => !except.includes(name));
}

/** Those that the text of `all` does not show, since the table that is read only passes them on. */
export function passedThrough(entry: Rest): string | undefined {
  const hidden = inheritedColumns(entry).filter((name) => !entry.listed?.has(name));
  return hidden.length > 0 ? `*(${hidden.join(', ')})` : undefined;
}

export function allTerms({ columns, rests }: Pick<Frame, 'columns' | 'rests'>): Term[] {
  return [...rests.map(({ all }) => all), ...columns.map(({ term }) => term)];
}

export function requalify(frame: Frame, change: (qualifiers: Qualifier[]) => Qualifier[]): Frame {
  return {
    ...frame,
    columns: frame.columns.map((entry) => ({ ...entry, qualifiers: change(entry.qualifiers) })),
    rests: frame.rests.map((entry) => ({ ...entry, qualifiers: change(entry.qualifiers) })),
  };
}
