import { type Effect, erases, pathTarget, type Target } from '../../lakeflow/effects/model.ts';
import { type JobStream, tablesWritten, type Task } from '../../lakeflow/jobs/model.ts';
import type { Dataset, PipelineGraph } from '../../lakeflow/model.ts';
import { code } from '../../prose.ts';
import type { Side } from '../entries/references.ts';
import { liveState, proposedState } from '../entries/state.ts';
import type { Facts, StreamOwner } from '../facts.ts';
import { switchedOff } from '../jobs/switched-tasks.ts';

/** A pipeline, or a task of a job, on one side of the change. */
export interface Program {
  resource?: string;
  /** The task's key. */
  task?: string;
  effects: Effect[];
  /** The datasets that a pipeline owns. */
  datasets: Dataset[];
  /** What a task's streams write, and where they keep their checkpoints. */
  streams: { table: Dataset; sink?: Target; checkpoint?: Target; written: string[] }[];
}

/** All the code that runs, before the deploy and after it. */
export interface Programs {
  deployed: Program[];
  proposed: Program[];
}

export function nameOf({ resource, task }: Program): string {
  if (resource === undefined) return 'the pipeline';
  return task === undefined ? code(resource) : `task ${code(task)} of ${code(resource)}`;
}

/** The same on both sides. */
export function idOf({ resource = '', task = '' }: Program): string {
  return `${resource} ${task}`;
}

function pipelineProgram({ resource }: StreamOwner, { datasets, effects = [] }: PipelineGraph): Program {
  return { resource, effects, datasets, streams: [] };
}

function streamOf(stream: JobStream): Program['streams'][number] {
  const { table, sink, checkpoint } = stream;
  const written = tablesWritten(stream);
  if (sink.kind === 'managed') return { table, written, sink: { on: 'table', name: sink.name } };
  const isStored = (sink.kind === 'delta' || sink.kind === 'files') && sink.name !== '';
  const target: Target = sink.name.includes('/') ? pathTarget(sink.name) : { on: 'table', name: sink.name };
  return {
    table,
    written,
    sink: isStored ? target : undefined,
    checkpoint: checkpoint === undefined ? undefined : pathTarget(checkpoint),
  };
}

function taskPrograms(facts: Facts, tasks: Task[], side: Side): Program[] {
  if (tasks.length === 0) return [];
  const isOff = switchedOff(facts, side);
  return tasks.map(({ resource, key, graph: { effects = [], streams } }) => ({
    resource,
    task: key,
    effects: isOff({ resource, key }) ? effects.filter((it) => !erases(it)) : effects,
    datasets: [],
    streams: streams.map(streamOf),
  }));
}

export function programsOf(facts: Facts): Programs {
  const { pipelines, jobs } = facts;
  return {
    deployed: [
      ...pipelines.flatMap((owner) => owner.baselines.map(({ graph }) => pipelineProgram(owner, graph))),
      ...taskPrograms(facts, jobs?.baselines.flat() ?? [], liveState),
    ],
    proposed: [
      ...pipelines.flatMap((owner) => (owner.head ? [pipelineProgram(owner, owner.head)] : [])),
      ...taskPrograms(facts, jobs?.head ?? [], proposedState),
    ],
  };
}
