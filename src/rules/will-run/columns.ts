import type { FindingDraft } from '../../findings/finding.ts';
import type { Dataset } from '../../lakeflow/model.ts';
import type { Miss } from '../../lakeflow/references/lookup.ts';
import { missesOf } from '../../lakeflow/references/misses.ts';
import { originsOf } from '../../lakeflow/references/origins.ts';
import { code } from '../../prose.ts';
import type { Place } from '../../tree.ts';
import { asDeployed, type PipelineVersion } from './versions.ts';
import { isTask, nearestName } from './wording.ts';

/** How far below the start of a step its columns are looked for. */
const LONGEST_STEP = 200;

/** Columns that a dataset uses and that its input lacks. */
export function missingColumns(dataset: Dataset, pipeline: PipelineVersion): FindingDraft[] {
  const misses = missesOf({ dataset, tables: pipeline.tables });
  const unmade = misses.some(({ miss }) => !miss.isCertain) ? noLongerMade(dataset, pipeline) : undefined;
  const partial = misses.some(({ miss }) => miss.isCertain) ? partlyKnown(dataset, pipeline) : [];
  return misses.flatMap(({ miss, at }): FindingDraft[] => {
    const maker = unmade?.get(miss.name);
    const isKnown = miss.isCertain && !miss.tables.some((table) => partial.includes(table));
    if (!isKnown && !maker) return [];
    const reason = maker ? `${code(maker.name)} no longer adds` : lackedBy(miss);
    return [
      {
        rule: 'column-missing',
        ...lineOf(miss.name, at, pipeline),
        message: `${code(dataset.name)} uses the column ${code(miss.name)}, which ${reason}.${nearestName(miss.name, miss.others)}`,
        loss: `The next ${isTask(pipeline) ? 'run' : 'update'}, which fails on that name. If the table upstream still has the column from earlier rows, new rows get null for it instead.`,
        fix: `Keep ${code(miss.name)} upstream, or change what ${code(dataset.name)} uses.`,
        cause: miss.name,
      },
    ];
  });
}

/** Deployed code that uses more of a table than is known of it shows that the list of its columns is not whole. */
function partlyKnown(dataset: Dataset, pipeline: PipelineVersion): string[] {
  return asDeployed(dataset, pipeline)
    .flatMap(([was, { tables }]) => missesOf({ dataset: was, tables }))
    .flatMap(({ miss }) => (miss.isCertain ? miss.tables : []));
}

function lackedBy({ tables }: Miss): string {
  const names = [...new Set(tables)].map(code);
  return `is not in ${names.length === 1 ? names.join() : 'its input'}`;
}

/**
 * Over a source whose columns are not known, only these are known to be gone: the columns that the deployed code
 * added to the same sources, and that the new code does not.
 */
function noLongerMade(dataset: Dataset, pipeline: PipelineVersion): Map<string, Dataset> | undefined {
  const [[old, version] = []] = asDeployed(dataset, pipeline);
  if (!old || !version) return undefined;
  const deployed = { dataset: old, tables: version.tables };
  const [was, now] = [originsOf(deployed), originsOf({ dataset, tables: pipeline.tables })];
  const gone = [...was.made].filter(([name]) => !now.made.has(name));
  const readsMore = [...now.sources].some((source) => !was.sources.has(source));
  if (gone.length === 0 || !now.isFollowed || readsMore) return undefined;
  const fromSource = new Set(missesOf(deployed).map(({ miss }) => miss.name));
  return new Map(gone.filter(([name]) => !fromSource.has(name)));
}

/** A step knows where it starts, and a select list is often long. */
function lineOf(name: string, { file, line }: Place, { graph }: PipelineVersion): Place {
  const word = new RegExp(`^(?:(?!--|#).)*?(?<!\\w)${name.split('.').at(-1) ?? ''}(?!\\w)`, 'i');
  const lines = graph.texts?.get(file)?.split('\n') ?? [];
  const below = lines.slice(line - 1, line + LONGEST_STEP).findIndex((text) => word.test(text));
  return { file, line: line + Math.max(below, 0) };
}
