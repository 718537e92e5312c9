import type { FindingDraft } from '../../findings/finding.ts';
import { canonical } from '../../json.ts';
import type { Dataset, Flow } from '../../lakeflow/model.ts';
import { isExcluded } from '../../lakeflow/query/span.ts';
import { code, series } from '../../prose.ts';
import { asDeployed, type PipelineVersion } from './versions.ts';
import { isTask } from './wording.ts';

/**
 * State that is keyed by all columns breaks when its source gains one. The comparison of a pipeline's source sees
 * that for its own tables, and this for those of the bundle's other pipelines.
 */
export function keysGainedElsewhere(dataset: Dataset, pipeline: PipelineVersion): FindingDraft[] {
  const [[old, deployed] = []] = pipeline.bundle.isProposed ? asDeployed(dataset, pipeline) : [];
  if (!old || !deployed) return [];
  const keyedBefore = new Set(old.flows.flatMap(keyedSources));
  return dataset.flows.flatMap((flow) =>
    keyedSources(flow)
      .filter((source) => keyedBefore.has(source))
      .flatMap((source): FindingDraft[] => {
        const dropped = leftOut(flow);
        const gained = gainedBy(source, deployed, pipeline).filter((name) => !isExcluded(name, dropped));
        if (gained.length === 0) return [];
        return [
          {
            rule: 'stream-state-changed',
            file: flow.file,
            line: flow.line,
            message: `${code(dataset.name)} needs ${isTask(pipeline) ? 'a new checkpoint' : 'a full refresh'}: its state is keyed by all columns of ${code(source)}, which gains ${series(gained.map(code))}.`,
            loss: isTask(pipeline)
              ? `Its state and its place in ${code(source)}, which it then reads again.`
              : `In that refresh: its state, and every row that ${code(source)} no longer holds.`,
            fix: `Leave the columns of ${code(source)} as they are, and put the new ones in a new table.`,
            cause: canonical([source, gained]),
          },
        ];
      }),
  );
}

/** The columns that every key of all columns leaves out. */
function leftOut({ shape }: Flow): string[] {
  const [first, ...others] = shape.state.flatMap(({ keys }) =>
    keys.flatMap(({ inferred: { covers, span } }) => (covers === undefined ? [] : [span?.excluded ?? []])),
  );
  const byKeys = first?.filter((name) => others.every((excluded) => excluded.includes(name))) ?? [];
  return [...(shape.output.rest?.except ?? []), ...byKeys];
}

function keyedSources({ kind, sources, shape }: Flow): string[] {
  const outside = kind === 'batch' ? [] : sources.filter((source) => source.kind === 'table');
  const isKeyedByAll = (): boolean =>
    shape.state.some(({ keys }) => keys.some(({ written, inferred }) => written === '*' || inferred.covers));
  return outside.length > 0 && isKeyedByAll() ? outside.map(({ name }) => name) : [];
}

function gainedBy(table: string, deployed: PipelineVersion, proposed: PipelineVersion): string[] {
  const [was, now] = [deployed.tables.columns(table), proposed.tables.columns(table)];
  if (!was || !now || (now.isComplete && !was.isComplete)) return [];
  return [...now.added].filter((name) => !was.types.has(name)).sort();
}
