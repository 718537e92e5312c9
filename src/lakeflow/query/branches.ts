import {
  allTerms,
  anyStreaming,
  casedNames,
  type Frame,
  inheritedColumns,
  joinHistories,
  rest,
} from './frame.ts';
import type { Relation } from './relation.ts';
import { type Columns, findColumn } from './scope.ts';
import { unknownSource } from './sources.ts';
import { eitherTerm, leaf, term } from './term.ts';

function mergeColumns(frames: Frame[], byName: boolean): Columns {
  const [first] = frames;
  const byPosition = first && !byName && frames.every(({ rests }) => rests.length === 0);
  const listed = (byPosition ? [first] : frames).flatMap(({ columns }) => columns);
  const holding = (name: string): Frame[] =>
    frames.filter(({ columns, rests }) => rests.length > 0 || columns.some((column) => column.name === name));
  const columns = [...new Map(listed.map((column) => [column.name, column])).values()].map(
    (column, index) => {
      const terms = byPosition
        ? frames.flatMap((frame) => frame.columns[index]?.term ?? [])
        : holding(column.name).map((frame) => findColumn(frame, column.name));
      return { ...column, term: eitherTerm(terms) };
    },
  );
  const open = frames.filter(({ rests }) => rests.length > 0);
  const rests = open.flatMap((frame) => frame.rests);
  if (rests.length === 0) return { columns, rests };
  const merged = rest(eitherTerm(rests.map(({ all }) => all)), anyStreaming(open) !== false, (name) =>
    eitherTerm(open.map((frame) => findColumn(frame, name))),
  );
  const except = rests[0]?.except.filter((name) => rests.every((entry) => entry.except.includes(name))) ?? [];
  const known = new Set(rests.flatMap((entry) => [...entry.known]));
  const inherited = [...new Set(rests.flatMap(inheritedColumns))].sort();
  const shown = new Map(rests.flatMap((entry) => [...(entry.listed ?? [])]));
  const cased = casedNames({ columns: [], rests });
  return { columns, rests: [{ ...merged, known, inherited, listed: shown, cased, except }] };
}

export function union(frames: Frame[], byName: boolean): Frame {
  const history = joinHistories(frames.map((frame) => frame.history));
  return { ...mergeColumns(frames, byName), streaming: anyStreaming(frames), history };
}

/** Both branches count. The condition matters only where they differ in sources or state. */
export function choice(
  { hole, at }: Extract<Relation, { kind: 'choice' }>,
  first: Frame,
  second: Frame,
): Frame {
  const sources = [...new Set([...first.history.sources, ...second.history.sources])];
  const operators = [...new Set([...first.history.operators, ...second.history.operators])];
  const alike = [first, second].every(
    ({ history }) =>
      new Set(history.sources).size === sources.length &&
      new Set(history.operators).size === operators.length,
  );
  const added = alike ? { steps: [`the condition ${hole}`] } : { blind: [{ hole, fed: '', at }] };
  const lists = alike ? first.history : { sources, operators };
  const history = {
    ...joinHistories([first.history, second.history, added]),
    sources: lists.sources,
    operators: lists.operators,
  };
  return { ...mergeColumns([first, second], true), streaming: anyStreaming([first, second]), history };
}

/** Code that could not be followed may use every column that it is given, and may return any. */
export function opaque({ hole, at }: Extract<Relation, { kind: 'opaque' }>, inputs: Frame[]): Frame {
  const streaming = inputs.length === 0 ? 'unknown' : anyStreaming(inputs);
  const needed = inputs.flatMap(allTerms);
  const fed = inputs
    .filter((input) => input.streaming !== false)
    .flatMap(({ columns, rests }) => [
      ...rests.map(({ all, except }) => [all.text, ...except].join(' -')),
      ...columns.map(({ name, term: { text, type } }) => `${name}=${text}:${type ?? ''}`),
    ]);
  const own =
    streaming === false
      ? { steps: [hole] }
      : {
          blind: [{ hole, fed: fed.join(', '), at }],
          sources: inputs.length === 0 ? [unknownSource(hole, at)] : [],
        };
  return {
    columns: [],
    rests: [rest(term('*'), streaming !== false, leaf)],
    streaming,
    history: joinHistories([...inputs.map(({ history }) => history), { needed, ...own }]),
  };
}
