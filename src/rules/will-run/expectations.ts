import type { Expectation } from '../../lakeflow/declarations.ts';
import type { Dataset } from '../../lakeflow/model.ts';
import { tablesRead } from '../../lakeflow/references/steps.ts';
import type { PipelineVersion } from './versions.ts';

/** A table's own, and those of the views that it reads. */
export function expectationsOn(table: Dataset, { tables }: PipelineVersion): Expectation[] {
  const reached = new Set([table]);
  for (const { flows } of reached)
    for (const read of flows.flatMap(({ query }) => tablesRead(query))) {
      const upstream = tables.find(read)?.dataset;
      if (upstream?.kind === 'view') reached.add(upstream);
    }
  return [...reached].flatMap(({ expectations }) => expectations);
}
