import type { DatasetDeclaration, Declarations, FlowDeclaration } from './declarations.ts';
import { conditionIn } from './guards.ts';
import { asUnreadable } from './limits.ts';
import type { Dataset, Flow, Gap, PipelineGraph, StreamSource } from './model.ts';
import { lastPart, localName, qualify } from './names.ts';
import { allowsReset, RESET_ALLOWED } from './pipeline-properties.ts';
import { openInputsOf } from './open-inputs.ts';
import { opaque } from './query/branches.ts';
import {
  casedNames,
  type Frame,
  inheritedColumns,
  knownColumns,
  NO_ROWS,
  typedColumns,
} from './query/frame.ts';
import type { Relation, TableRead } from './query/relation.ts';
import { type KnownTables, Resolver, type TableColumns } from './query/resolve.ts';
import { findColumn, termOf } from './query/scope.ts';
import { shapeOf } from './query/shape.ts';
import type { Source } from './query/sources.ts';
import { derivationOf } from './query/term.ts';
import { fieldsOf } from './query/types.ts';
import { sameType } from './types/inferred.ts';
import { schemaOf, type Schemas, type TableSchema } from './types/schemas.ts';
import { digest, fingerprintOf, hasHole, holeFor, holesIn, withoutFingerprints } from './unknowns.ts';

function idOf({ name, kind, namespace, private: hidden }: DatasetDeclaration): string {
  return kind === 'sink' || (kind === 'view' && hidden) ? localName(name) : qualify(name, namespace);
}

function append<Item>(groups: Map<string, Item[]>, key: string, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

function publicSource({ kind, format, name, start, cleansSource, skipChangeCommits }: Source): StreamSource {
  return { kind, ...(format && { format }), name, start, cleansSource, skipChangeCommits };
}

type Columns = TableColumns | undefined;

/** A dataset, with all that went into it. */
interface Assembled {
  dataset: Dataset;
  /** The same objects give the same dataset. */
  parts: object[];
  columns: Columns;
  reads: TableRead[];
  upstream: Map<string, Columns>;
}

/** A library that is read once gives both sides the same declarations, and then mostly the same dataset. */
const assembled = new WeakMap<DatasetDeclaration, Assembled>();

function sameColumns(first: Columns, second: Columns): boolean {
  if (!first || !second || first === second) return first === second;
  const [listed, types] = [[...first.listed], [...first.types]];
  return (
    listed.length === second.listed.size &&
    types.length === second.types.size &&
    [...first.added].join() === [...second.added].join() &&
    [...(first.cased ?? [])].join() === [...(second.cased ?? [])].join() &&
    listed.every(([name, type]) => second.listed.has(name) && second.listed.get(name) === type) &&
    types.every(([name, type]) => second.types.has(name) && sameType(type, second.types.get(name) ?? type))
  );
}

export function tableColumnsOf(frame: Pick<Frame, 'columns' | 'rests'>): TableColumns {
  // Over an unknown source, a column that is worked out from its namesake only replaces it.
  const made = frame.columns.filter(
    ({ name, term }) => frame.rests.length === 0 || !term.leaves.some((leaf) => leaf.name === name),
  );
  return {
    added: new Set([...frame.rests.flatMap(inheritedColumns), ...made.map(({ name }) => name)]),
    listed: new Map(frame.columns.map(({ name, term }) => [name, term.type])),
    types: knownColumns(frame),
    cased: casedNames(frame),
  };
}

/** Resolves the names in what the libraries declare, and gives each dataset its flows. */
class Assembly implements KnownTables {
  /** Both branches of an unknown condition may declare the same dataset. */
  private readonly datasets = new Map<string, DatasetDeclaration[]>();
  private readonly flows = new Map<string, FlowDeclaration[]>();
  private readonly tableColumns = new Map<string, Columns>();
  private readonly views = new Map<string, { query: Relation; library: string }>();
  private readonly resolver = new Resolver(this);
  private readonly declared: Declarations;
  private readonly schemas: Schemas;
  private viewsFingerprint: string | undefined;
  private upstreamDepth = 0;
  /** What the dataset in hand has asked of the catalog. */
  private asked: Pick<Assembled, 'reads' | 'upstream'> = { reads: [], upstream: new Map() };

  constructor(declared: Declarations, schemas: Schemas) {
    this.declared = declared;
    this.schemas = schemas;
    for (const dataset of declared.datasets) this.add(dataset);
    for (const flow of declared.flows) {
      const local = localName(flow.target);
      const id =
        this.datasets.get(local)?.[0]?.kind === 'sink' ? local : qualify(flow.target, flow.namespace);
      append(this.flows, id, flow);
      if (this.datasets.has(id)) continue;
      const layout = { partitions: [], clustered: false };
      this.add({
        ...flow,
        name: flow.target,
        kind: 'streaming-table',
        private: false,
        properties: {},
        layout,
        query: undefined,
      });
    }
  }

  private add(dataset: DatasetDeclaration): void {
    const id = idOf(dataset);
    const { kind, name, query, library, guards, at } = dataset;
    append(this.datasets, id, dataset);
    if (!query) return;
    if (kind !== 'view') {
      append(this.flows, id, {
        ...dataset,
        query,
        target: name,
        kind: kind === 'materialized-view' ? 'batch' : 'append',
      });
      return;
    }
    const other = this.views.get(id)?.query;
    const either: Relation = other
      ? { kind: 'choice', hole: guards.map(conditionIn).join(''), inputs: [other, query], at }
      : query;
    this.views.set(id, { query: either, library });
  }

  view(read: TableRead): ReturnType<KnownTables['view']> {
    if (this.upstreamDepth === 0) this.asked.reads.push(read);
    return this.viewNamed(read);
  }

  private viewNamed({ name, namespace }: TableRead): ReturnType<KnownTables['view']> {
    if (this.views.size === 0) return undefined;
    return this.views.get(localName(name)) ?? this.views.get(qualify(name, namespace));
  }

  columns(id: string): Columns {
    const columns = this.columnsOf(id);
    if (this.upstreamDepth === 0) this.asked.upstream.set(id, columns);
    return columns;
  }

  described({ name, namespace }: TableRead): TableSchema | undefined {
    return schemaOf(this.schemas, name, namespace);
  }

  private columnsOf(id: string): Columns {
    const [dataset] = this.datasets.get(id) ?? [];
    if (!dataset || this.tableColumns.has(id)) return this.tableColumns.get(id);
    const columns = tableColumnsOf({
      columns: typedColumns(fieldsOf(dataset.layout.schema) ?? new Map<string, string>()),
      rests: [],
    });
    this.tableColumns.set(id, columns);
    const [flow] = this.flows.get(id) ?? [];
    // Types from upstream only sharpen a verdict, so a very long chain of tables goes without them.
    if (columns.listed.size > 0 || !flow || this.upstreamDepth > 20) return columns;
    this.upstreamDepth += 1;
    Object.assign(columns, tableColumnsOf(this.frame(flow)));
    this.upstreamDepth -= 1;
    return columns;
  }

  private frame({ query, at }: Pick<FlowDeclaration, 'query' | 'at'>): Frame {
    try {
      return this.resolver.resolve(query);
    } catch (error) {
      const { message } = asUnreadable(error);
      this.viewsFingerprint ??= fingerprintOf([...this.views].map(([id, view]) => [id, view.query]).sort());
      const hole = this.declared.hole(at, message, digest(fingerprintOf(query), this.viewsFingerprint));
      return opaque({ kind: 'opaque', hole, inputs: [], at }, []);
    }
  }

  private flow(declaration: FlowDeclaration, frame: Frame): Flow {
    const { name, at, library, guards, capture, kind } = declaration;
    const shape = shapeOf(frame);
    shape.output.stored = schemaOf(this.schemas, declaration.target, declaration.namespace);
    if (kind === 'snapshot-cdc') {
      const snapshots = [...frame.history.batchSources, ...frame.history.sources];
      shape.sources = snapshots.map((source) => ({ ...source, kind: 'snapshot' }));
    }
    const sequence = capture?.sequence && termOf(capture.sequence, frame);
    const holes = [
      ...shape.blind.map(({ hole }) => hole),
      ...shape.sources.flatMap((source) => holesIn(source.name)),
    ];
    return {
      name,
      kind,
      ...at,
      sources: kind === 'batch' ? [] : shape.sources.map(publicSource),
      batchInputs: shape.batchSources,
      scdType: capture?.scdType,
      unresolved: holes.map((hole) => this.declared.unknowns.get(hole)).find(Boolean),
      query: declaration.query,
      shape,
      capture: capture && {
        ...capture,
        keyInputs: capture.keys.toSorted().map((key) => derivationOf(findColumn(frame, key))),
        sequence: sequence && derivationOf(sequence),
      },
      sequenceBy: capture?.sequence,
      library,
      guards,
    };
  }

  private dataset(id: string, declaration: DatasetDeclaration, variants: DatasetDeclaration[]): Dataset {
    const { name, at, language, library, layout, properties, query } = declaration;
    const own: FlowDeclaration[] =
      declaration.kind === 'view' && query ? [{ ...declaration, query, target: name, kind: 'append' }] : [];
    const framed = (this.flows.get(id) ?? own).map((flow) => ({ flow, frame: this.frame(flow) }));
    const written = framed[0]?.frame ?? NO_ROWS;
    if (!layout.schema && !this.tableColumns.has(id) && declaration.kind !== 'view')
      this.tableColumns.set(id, tableColumnsOf(written));
    const streaming = new Set(framed.map(({ frame }) => frame.streaming));
    const inferred = streaming.has(true)
      ? 'streaming-table'
      : streaming.has('unknown')
        ? 'unknown'
        : 'materialized-view';
    const kind = declaration.kind === 'table' ? inferred : declaration.kind;
    const batch = kind === 'materialized-view' || (kind === 'view' && inferred === 'materialized-view');
    const unlisted = Object.keys(properties).find(hasHole);
    const reset = properties[RESET_ALLOWED] ?? unlisted ?? this.declared.configured(RESET_ALLOWED) ?? 'true';
    return {
      name: withoutFingerprints(name),
      id,
      kind,
      language,
      ...at,
      private: declaration.private,
      resetAllowed: hasHole(reset) ? 'unknown' : allowsReset(reset),
      properties: Object.fromEntries(Object.entries(properties).filter((entry) => !entry.some(hasHole))),
      flows: framed.map(({ flow, frame }) => this.flow(batch ? { ...flow, kind: 'batch' } : flow, frame)),
      typeWidening: this.declared.configured('pipelines.enableTypeWidening')?.toLowerCase() === 'true',
      layout: mergeLayouts(layout, variants),
      expectations: variants.flatMap(({ expectations = [] }) => expectations),
      destination: declaration.destination,
      library,
      guards: variants.flatMap(({ guards }) => guards),
    };
  }

  /** Views are resolved once for all their readers, so what goes into them is not on record. */
  private holds({ reads, upstream }: Pick<Assembled, 'reads' | 'upstream'>): boolean {
    return (
      !reads.some((read) => this.viewNamed(read)) &&
      [...upstream].every(([id, columns]) => sameColumns(columns, this.columnsOf(id)))
    );
  }

  private recalled(id: string, first: DatasetDeclaration, variants: DatasetDeclaration[]): Dataset {
    // A table's own flow is made anew on each side, but its place is the declaration's own object.
    const parts = [this.schemas, ...variants, ...(this.flows.get(id) ?? []).map(({ at }) => at)];
    const known = assembled.get(first);
    if (
      known?.parts.length === parts.length &&
      known.parts.every((each, index) => each === parts[index]) &&
      this.holds(known)
    ) {
      if (known.columns && !this.tableColumns.has(id)) this.tableColumns.set(id, known.columns);
      return known.dataset;
    }
    const asked: Assembly['asked'] = { reads: [], upstream: new Map() };
    this.asked = asked;
    const dataset = this.dataset(id, first, variants);
    if (this.holds(asked) && !dataset.flows.some(({ unresolved }) => unresolved))
      assembled.set(first, { dataset, parts, columns: this.tableColumns.get(id), ...asked });
    return dataset;
  }

  all(): Dataset[] {
    return [...this.datasets].flatMap(([id, variants]) =>
      variants[0] ? [this.recalled(id, variants[0], variants)] : [],
    );
  }
}

function mergeLayouts(first: Dataset['layout'], variants: DatasetDeclaration[]): Dataset['layout'] {
  const distinct = new Map(variants.map(({ layout }) => [layout.partitions.join(), layout.partitions]));
  const schemas = [...new Set(variants.map(({ layout }) => layout.schema))];
  const schema = schemas.length > 1 ? holeFor(digest(schemas.join())) : first.schema;
  return { ...first, schema, partitions: [...distinct.values()].flat() };
}

/** SQL that cannot be parsed changes with the sources, the state and the columns of a view that it names. */
function withViews(gap: Gap, views: Dataset[]): Gap {
  const names = new Set(gap.tables);
  const shapes = views
    .filter(({ id }) => names.has(lastPart(id)))
    .flatMap(({ flows }) => flows)
    .map(({ shape: { sources, state, output, blind } }) =>
      fingerprintOf([sources.map(({ name }) => name), state, [...output.columns], output.rest, blind]),
    );
  return shapes.length > 0 ? { ...gap, fingerprint: digest(gap.fingerprint ?? '', ...shapes.sort()) } : gap;
}

export function assemble(declared: Declarations, schemas: Schemas): Omit<PipelineGraph, 'setup'> {
  const datasets = new Assembly(declared, schemas).all();
  const unknowns = Object.fromEntries(declared.unknowns);
  const views = datasets.filter(({ kind }) => kind === 'view');
  return {
    datasets,
    problems: declared.gaps.map((gap) => withViews(gap, views)),
    uncalled: declared.factories.filter(({ file, name }) => !declared.called.has(`${file} ${name}`)),
    libraries: declared.libraries,
    unknowns,
    openInputs: openInputsOf(datasets, { unknowns, problems: declared.gaps }),
    configurationReads: declared.configurationReads,
    unsetKeys: declared.unsetKeys,
    schemas,
    accesses: declared.inputs.accesses,
  };
}
