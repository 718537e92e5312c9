import type { Place } from '../tree.ts';
import type { Effect, Operation } from './effects/model.ts';
import { Inputs, type Session } from './inputs.ts';
import { BadSyntax, within } from './limits.ts';
import type { Dataset, Factory, Flow, Gap, PipelineGraph, PipelineSource, Problem } from './model.ts';
import type { Namespace } from './names.ts';
import type { Intake } from './open-inputs.ts';
import type { Expression } from './query/expression.ts';
import type { Relation } from './query/relation.ts';
import { nameOf } from './query/scope.ts';
import type { Derivation } from './query/term.ts';
import { holeFor } from './unknowns.ts';

export interface Layout {
  partitions: string[];
  clustered: boolean;
  /** The declared columns, as a struct type. */
  schema?: string;
  /** The declared columns that the table fills in with a number, a time or the like. */
  selfFilled?: string[];
  /** Where the table is stored, if the code says. */
  path?: string;
}

/** The AUTO CDC settings. */
export interface ChangeCapture {
  keys: string[];
  /** What feeds the keys, in the order of their names. */
  keyInputs: Derivation[];
  scdType: string;
  sequence?: Derivation;
  /** The columns that open a new version in SCD type 2. */
  tracked: string;
  /** The rest, which apply row by row. */
  rules: string;
}

export interface Expectation {
  name: string;
  /** Its condition in one spelling, and parsed where it can be. */
  text: string;
  condition?: Expression;
  /** Rows that fail it are left out of the table. */
  drops: boolean;
  /** It stands for dropping expectations that could not be read. */
  unread?: true;
  at: Place;
}

interface Declaration {
  at: Place;
  library: string;
  guards: string[];
  language: Dataset['language'];
  namespace: Namespace;
}

export interface DatasetDeclaration extends Declaration {
  name: string;
  /** Python's `table` is streaming or not by what its function returns. */
  kind: Exclude<Dataset['kind'], 'unknown'> | 'table';
  private: boolean;
  properties: Record<string, string>;
  layout: Layout;
  expectations?: Expectation[];
  /** Where a sink writes. */
  destination?: string;
  /** A streaming table's own query is declared as a flow instead. */
  query?: Relation;
}

export interface FlowDeclaration extends Declaration {
  name: string;
  target: string;
  kind: Flow['kind'];
  query: Relation;
  capture?: Omit<ChangeCapture, 'sequence' | 'keyInputs'> & { sequence?: Expression };
}

/** What the libraries of one pipeline declare, in either language, before any name is resolved. */
export class Declarations {
  readonly datasets: DatasetDeclaration[] = [];
  readonly flows: FlowDeclaration[] = [];
  readonly gaps: Gap[] = [];
  readonly effects: Effect[] = [];
  /** The factories that their own library does not call. */
  readonly factories: Factory[] = [];
  /** The functions and classes that have run for another library, each as `file name`. */
  readonly called = new Set<string>();
  readonly unknowns = new Map<string, Problem>();
  readonly configurationReads: PipelineGraph['configurationReads'] = [];
  readonly unsetKeys: PipelineGraph['unsetKeys'] = [];
  readonly inputs: Inputs;
  /** The library being read, and what `SET` and `USE` have changed in it. */
  library = '';
  settings = new Map<string, string>();
  namespace: Namespace = {};
  libraryHoles = new Map<string, Problem>();
  /** The steps of evaluation in the whole pipeline. */
  steps = 0;

  constructor(source: PipelineSource, foreseen?: Session['foreseen']) {
    this.inputs = new Inputs(source, foreseen);
  }

  /** Starts on a library, and gives its text. */
  open(library: string): string | undefined {
    const { catalog, schema } = this.inputs.fixed;
    this.library = library;
    this.settings = new Map();
    this.libraryHoles = new Map();
    this.namespace = { catalog, schema };
    return this.inputs.open(library);
  }

  get libraries(): string[] {
    return this.inputs.libraries;
  }

  /** The views of Spark's session, which later libraries see too. */
  get temporaryViews(): Map<string, Relation> {
    return this.inputs.session.views;
  }

  /** A setting of the whole pipeline, which no code changes. */
  configured(key: string): string | undefined {
    return this.inputs.fixed.configuration[key];
  }

  setting(key: string): string | undefined {
    return this.settings.get(key) ?? this.inputs.setting(key);
  }

  gap(at: Place, cause: string | Error, fingerprint?: string, kind?: Gap['kind']): Gap {
    const reason = typeof cause === 'string' ? cause : cause.message;
    const gap: Gap = { file: at.file, line: at.line, reason, fingerprint, library: this.library, kind };
    if (cause instanceof BadSyntax) gap.isSyntaxError = true;
    this.gaps.push(gap);
    return gap;
  }

  record(operations: Operation[], { file, line }: Place, guards: string[] = []): void {
    for (const operation of operations) this.effects.push({ ...operation, file, line, guards: [...guards] });
  }

  hole(at: Place, reason: string, fingerprint: string, intakes: Intake[] = []): string {
    const hole = holeFor(fingerprint);
    if (!this.libraryHoles.has(hole))
      this.explain(hole, { file: at.file, line: at.line, reason, ...(intakes.length > 0 && { intakes }) });
    return hole;
  }

  explain(hole: string, problem: Problem): void {
    this.libraryHoles.set(hole, problem);
    if (!this.unknowns.has(hole)) this.unknowns.set(hole, problem);
  }

  /** What every declaration made at this point has in common. */
  origin(at: Place, language: Dataset['language'], guards: string[] = []): Declaration {
    within('declarations', this.datasets.length + this.flows.length, 'datasets and flows');
    return { at, language, guards, library: this.library, namespace: this.namespace };
  }
}

/** `TRACK HISTORY ON`, in one spelling for both languages. It is empty for all columns. */
export function trackedColumns(items: Expression[]): string {
  const names = items.flatMap((item) =>
    item.kind === 'star' ? item.except.map((name) => `not ${name}`) : nameOf(item),
  );
  return names.sort().join(', ');
}
