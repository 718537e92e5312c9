import { type Effect, pathTarget, type Target } from '../../lakeflow/effects/model.ts';
import type { Dataset, StreamSource } from '../../lakeflow/model.ts';
import { empties } from './gained.ts';
import type { Program, Programs } from './programs.ts';

/** Why a table or a folder must not be erased. */
export interface Stake extends Target {
  kind: 'owned' | 'checkpoint' | 'history' | 'source';
  holder: Program;
  /** Only this change brings it, so it has nothing to lose yet. */
  isNew?: boolean;
  /** The stream reads a change feed or skips change commits, so it survives a delete. */
  takesChanges?: boolean;
  /** The stream can be let past a change to the table's columns, on the same checkpoint. */
  tracksSchema?: boolean;
  /** A stream adds the rows, and not a batch write. */
  isStreamed?: boolean;
}

function targetOf({ kind, format, name }: StreamSource): Target | undefined {
  if (kind === 'files' || format === 'delta') return pathTarget(name);
  return kind === 'table' || kind === 'dataset' || kind === 'change-feed' ? { on: 'table', name } : undefined;
}

export function streamingTablesOf({ datasets, streams }: Program): Dataset[] {
  return [...datasets.filter(({ kind }) => kind !== 'view'), ...streams.map(({ table }) => table)];
}

/** These end with the stream. */
function streamStakes(holder: Program): Stake[] {
  const checkpoints = holder.streams.flatMap(({ checkpoint }): Stake[] =>
    checkpoint ? [{ ...checkpoint, kind: 'checkpoint', holder }] : [],
  );
  const sources = streamingTablesOf(holder).flatMap(({ flows }) =>
    flows.flatMap(({ kind, shape }) => (kind === 'batch' ? [] : shape.sources)),
  );
  const read = sources.flatMap((source): Stake[] => {
    const target = targetOf(source);
    const takesChanges = source.skipChangeCommits || source.kind === 'change-feed';
    return target
      ? [{ ...target, kind: 'source', holder, takesChanges, tracksSchema: source.tracksSchema }]
      : [];
  });
  return [...checkpoints, ...read];
}

function addsRows({ action, part }: Effect): boolean {
  return action === 'append' || action === 'merge' || (action === 'overwrite' && part !== undefined);
}

/** These outlast the code that filled them. A table that its job empties on every run has no history. */
function rowStakes(programs: Program[]): Stake[] {
  const keyOf = ({ resource }: Program, { name }: Target): string => `${resource ?? ''} ${name}`;
  const emptied = new Set(
    programs.flatMap((program) =>
      program.effects.filter((it) => empties(it) && it.guards.length === 0).map((it) => keyOf(program, it)),
    ),
  );
  return programs.flatMap((holder) => {
    const owned = holder.datasets.filter(({ kind }) => kind !== 'view' && kind !== 'sink');
    const filled = [
      ...holder.streams.flatMap(({ sink }) => sink ?? []),
      ...holder.effects.filter((it) => addsRows(it) && !emptied.has(keyOf(holder, it))),
    ];
    const streamed = holder.streams.flatMap(({ sink, written }) => [sink?.name, ...written]);
    return [
      ...owned.map(({ id }): Stake => ({ on: 'table', name: id, kind: 'owned', holder })),
      ...filled.map(({ on, name }): Stake => ({
        on,
        name,
        kind: 'history',
        holder,
        isStreamed: streamed.includes(name),
      })),
    ];
  });
}

/** What the bundle's pipelines, streams and jobs depend on, the weightiest first. */
export function stakesOf({ deployed, proposed }: Programs): Stake[] {
  const keyOf = ({ kind, name }: Stake): string => `${kind} ${name}`;
  const rows = rowStakes(deployed);
  const standing = new Set([...rows, ...deployed.flatMap(streamStakes)].map(keyOf));
  const coming = [...rowStakes(proposed), ...proposed.flatMap(streamStakes)];
  return [
    ...rows,
    ...coming.filter((it) => standing.has(keyOf(it)) && (it.kind === 'checkpoint' || it.kind === 'source')),
    ...coming.filter((it) => !standing.has(keyOf(it))).map((stake) => ({ ...stake, isNew: true })),
  ];
}
