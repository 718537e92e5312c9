import type { Place } from '../../tree.ts';
import { Unreadable, within } from '../limits.ts';
import { lastPart, qualify } from '../names.ts';
import { typeFromText } from '../sql/types.ts';
import { isKnown } from '../types/data-type.ts';
import { always, type Inferred } from '../types/inferred.ts';
import type { TableSchema } from '../types/schemas.ts';
import { hasHole, holesIn } from '../unknowns.ts';
import { choice, opaque, union } from './branches.ts';
import { casedAlias, column, conjuncts, type Expression, hasAggregate } from './expression.ts';
import {
  allTerms,
  type Bounds,
  type Frame,
  NO_ROWS,
  record,
  requalify,
  rest,
  typedColumns,
} from './frame.ts';
import { caseOf } from './letter-case.ts';
import type { Load, Relation, TableRead } from './relation.ts';
import { findColumn, nameOf, type Scope, select, termOf, without } from './scope.ts';
import { fileOptions, loadSource, type Source, tableSource } from './sources.ts';
import { afterSelect, aggregate, distinct, join, keysOf, withOperator } from './stateful.ts';
import { leaf, term, type Term } from './term.ts';
import { fieldsOf } from './types.ts';

export interface TableColumns {
  /** Those that its query or schema lists, each with its type as released-types.ts spells it. */
  listed: Map<string, string | undefined>;
  /** Those too that it is known to pass on. */
  types: Map<string, Inferred>;
  /** Those that its code or code upstream puts there, whatever the sources have. */
  added: ReadonlySet<string>;
  /** Their names in the letter case that the code gives them. */
  cased?: ReadonlyMap<string, string>;
}

/** The pipeline's own datasets, as a query sees them. */
export interface KnownTables {
  view(read: TableRead): { query: Relation; library: string } | undefined;
  /** What is known of the columns of a table of the pipeline. */
  columns(id: string): TableColumns | undefined;
  /** The types of a table's columns as something outside the source gives them. */
  described?(read: TableRead): TableSchema | undefined;
  bounds?(read: TableRead): Bounds | undefined;
}

const KAFKA_COLUMNS = fieldsOf(
  'struct<key:binary,value:binary,topic:string,partition:int,offset:bigint,timestamp:timestamp,timestamptype:int>',
);

/** Resolves the queries of one pipeline, each shared part once. */
export class Resolver {
  private readonly frames = new Map<Relation, Frame>();
  private readonly views = new Map<Relation, Frame>();
  private readonly entered = new Set<Relation>();
  private readonly tables: KnownTables;
  private readonly keepsSteps: boolean;

  /** With `keepsSteps`, each step of a query can be asked for afterwards at no cost. */
  constructor(tables: KnownTables, { keepsSteps = false } = {}) {
    this.tables = tables;
    this.keepsSteps = keepsSteps;
  }

  readonly resolve = (relation: Relation): Frame => {
    const known = this.frames.get(relation);
    if (known) return known;
    if (this.entered.has(relation)) throw new Unreadable('its views read each other in a circle');
    within('queryDepth', this.entered.size, 'steps in a query');
    this.entered.add(relation);
    try {
      const frame =
        'input' in relation ? this.step(relation, this.resolve(relation.input)) : this.start(relation);
      within('columns', frame.columns.length + frame.rests.length, 'columns');
      this.frames.set(relation, frame);
      return frame;
    } finally {
      this.entered.delete(relation);
      // Only views are shared between queries, and the rest would fill memory.
      if (this.entered.size === 0 && !this.keepsSteps) this.frames.clear();
    }
  };

  private start(relation: Exclude<Relation, { input: Relation }>): Frame {
    switch (relation.kind) {
      case 'table':
        return requalify(this.table(relation), () => [lastPart(relation.name)]);
      case 'load':
        return load(relation);
      case 'rows':
        return record({ ...NO_ROWS, rests: [rest(term('*'), false)] }, { steps: [relation.label] });
      case 'join':
        return join(relation, this.resolve(relation.left), this.resolve(relation.right));
      case 'union':
        return union(relation.inputs.map(this.resolve), relation.byName);
      case 'choice':
        return choice(relation, this.resolve(relation.inputs[0]), this.resolve(relation.inputs[1]));
      case 'opaque': {
        const views = relation.mentions?.filter((read) => this.tables.view(read)) ?? [];
        return opaque(relation, [...relation.inputs, ...views].map(this.resolve));
      }
    }
  }

  private step(relation: Extract<Relation, { input: Relation }>, input: Frame): Frame {
    const scope = { columns: input.columns, rests: input.rests, subquery: this.resolve };
    switch (relation.kind) {
      case 'project':
        return relation.items.some(hasAggregate)
          ? aggregate({ ...relation, kind: 'aggregate', keys: [] }, input)
          : afterSelect(project(input, relation.items, scope, relation.at));
      case 'extend':
        return afterSelect(extend(input, relation.items, scope, relation.qualifier));
      case 'rename':
        return rename(input, relation.from, relation.to, caseOf(relation, relation.to));
      case 'drop':
        return afterSelect(drop(input, relation.columns));
      case 'alias':
        return aliased(input, relation.name, relation.columns);
      case 'filter':
        return this.filter(input, relation.condition);
      case 'step': {
        const args = relation.args.map((arg) => termOf(arg, scope).text);
        return record(input, { steps: [[relation.label, ...args].join(' ')] });
      }
      case 'watermark': {
        const time = termOf(relation.time, scope).text;
        return record(input, { watermarks: [time], steps: [`the watermark ${time}, ${relation.delay}`] });
      }
      case 'map':
        return mapRows(relation, input);
      case 'aggregate':
        return aggregate(relation, input);
      case 'distinct':
        return distinct(relation, input);
    }
  }

  /** Spark plans `IN` or `EXISTS` on a stream as a join with it, so that stream is a source too. */
  private filter(input: Frame, condition: Expression): Frame {
    const sources: Source[] = [];
    const subquery = (query: Relation): Frame => {
      const frame = this.resolve(query);
      if (frame.streaming === true) sources.push(...frame.history.sources);
      return frame;
    };
    const scope = { columns: input.columns, rests: input.rests, subquery };
    const filters = conjuncts(condition).map((part) => termOf(part, scope));
    return record(input, { filters, sources });
  }

  private table(read: TableRead): Frame {
    const view = this.tables.view(read);
    if (view) {
      const frame =
        this.views.get(view.query) ?? record(this.resolve(view.query), { libraries: [view.library] });
      this.views.set(view.query, frame);
      if (!read.streaming || frame.streaming === true) return frame;
      // Streaming from a batch view streams from what the view reads.
      const { sources, batchSources } = frame.history;
      const history = frame.streaming === false ? { sources: batchSources, batchSources: [] } : { sources };
      return { ...frame, streaming: true, history: { ...frame.history, ...history } };
    }
    const id = qualify(read.name, read.namespace);
    const own = this.tables.columns(id);
    const columns = tableColumns(own, this.tables.described?.(read), read.streaming);
    const rests = [{ ...columns, bounds: this.tables.bounds?.(read) }];
    return reading({ ...NO_ROWS, rests }, tableSource(read, id, own !== undefined), read.streaming);
  }
}

/** The source says what a table will be, and a description what it is today, so the source comes first. */
function tableColumns(
  own: TableColumns | undefined,
  described: TableSchema | undefined,
  streaming: boolean,
): Frame['rests'][number] {
  const all = term(own?.listed.size ? `*(${[...own.listed.keys()].sort().join(', ')})` : '*');
  const typeOf = (name: string): Inferred | undefined => {
    const [inferred, given] = [own?.types.get(name), described?.get(name)];
    return given && !(inferred && isKnown(inferred.ansi)) ? always(given) : inferred;
  };
  return {
    ...rest(all, streaming, (name) => leaf(name, own?.listed.get(name), typeOf(name))),
    listed: own?.listed,
    cased: own?.cased,
    inherited: [...(own?.added ?? [])].sort(),
    known: new Set([...(own?.types.keys() ?? []), ...(described?.keys() ?? [])]),
  };
}

function reading(frame: Frame, source: Source, streaming: boolean): Frame {
  return record({ ...frame, streaming }, streaming ? { sources: [source] } : { batchSources: [source] });
}

function load(relation: Load): Frame {
  const { streaming, schema } = relation;
  const source = loadSource(relation);
  const hints = fileOptions(relation).schemahints;
  const declared = source.format === 'kafka' ? KAFKA_COLUMNS : fieldsOf(schema);
  const columns = typedColumns(
    declared ?? fieldsOf(hints && typeFromText(hints)) ?? new Map<string, string>(),
  );
  const rests = declared ? [] : [rest(term('*', [term(schema ?? '')]), streaming)];
  return reading({ ...NO_ROWS, columns, rests }, source, streaming);
}

function project(input: Frame, items: Expression[], scope: Scope, at: Place): Frame {
  const selected = items.map((item) => select(item, scope));
  const unlisted = items.flatMap((item) =>
    item.kind === 'unknown' ? [{ hole: item.hole, fed: '', at }] : [],
  );
  const frame = {
    ...input,
    columns: selected.flatMap(({ columns }) => columns),
    rests: selected.flatMap(({ rests }) => rests),
  };
  return unlisted.length > 0 && input.streaming !== false ? record(frame, { blind: unlisted }) : frame;
}

function extend(input: Frame, items: Expression[], scope: Scope, qualifier?: string): Frame {
  const columns = [...input.columns];
  for (const item of items) {
    const name = nameOf(item);
    const index = columns.findIndex((existing) => existing.name === name);
    const qualifiers = qualifier ? [qualifier] : [];
    const cased = caseOf(item, name) ?? columns[index]?.cased;
    columns[index < 0 ? columns.length : index] = {
      name,
      cased,
      term: termOf(item, scope),
      qualifiers,
    };
  }
  return { ...input, columns };
}

function drop(input: Frame, items: Expression[]): Frame {
  // After a join, `drop(other.id)` takes one of two columns of that name, and the name stays.
  const hasTwin = (item: Expression): boolean =>
    item.kind === 'column' &&
    (item.of !== undefined || item.path.length > 1) &&
    input.rests.length + input.columns.filter(({ name }) => name === nameOf(item)).length > 1;
  return { ...input, ...without(input, items.filter((item) => !hasTwin(item)).map(nameOf)) };
}

function rename(input: Frame, from: string, to: string, cased?: string): Frame {
  if (from === to && !input.columns.some(({ name }) => name === from)) return input;
  const { rests } = from === to ? input : without(input, [from]);
  if (input.columns.some(({ name }) => name === from)) {
    return {
      ...input,
      rests,
      columns: input.columns.map((entry) => (entry.name === from ? { ...entry, name: to, cased } : entry)),
    };
  }
  if (input.rests.every(({ except }) => except.includes(from) && !hasHole(from))) return input;
  return { ...extend(input, [casedAlias(column(`\`${from}\``), cased ?? to)], input), rests };
}

function aliased(input: Frame, name: string | undefined, names: string[]): Frame {
  const frame = name === undefined ? input : requalify(input, () => [name]);
  // Names that are worked out from the source's own are taken to respell them.
  if (names.length === 0 || names.some(hasHole)) return record(frame, { steps: names.filter(hasHole) });
  const valueAt = (index: number): Term =>
    (input.rests.length === 0 ? input.columns[index]?.term : undefined) ??
    findColumn(input, `column ${index + 1}`);
  const qualifiers = name === undefined ? [] : [name];
  return {
    ...frame,
    rests: [],
    columns: names.map((each, index) => ({ name: each, term: valueAt(index), qualifiers })),
  };
}

function mapRows({ code, schema, state, at }: Extract<Relation, { kind: 'map' }>, input: Frame): Frame {
  const fields = fieldsOf(schema);
  const rests = fields
    ? []
    : [
        rest(
          term(
            '*',
            holesIn(schema).map((hole) => term(hole)),
          ),
          input.streaming !== false,
        ),
      ];
  const frame = record(
    { ...input, columns: fields ? typedColumns(fields) : [], rests },
    { needed: allTerms(input) },
  );
  if (!state) return record(frame, { steps: [`the function ${code}`] });
  const keys = keysOf(state.keys, input);
  return withOperator(frame, {
    name: state.operator,
    keys,
    candidates: [],
    logic: code,
    stateSchema: state.schema,
    timeout: state.timeout,
    at,
  });
}
