import type { FindingDraft } from '../../findings/finding.ts';
import { canonical } from '../../json.ts';
import type { Expectation } from '../../lakeflow/declarations.ts';
import type { Dataset } from '../../lakeflow/model.ts';
import { lastPart } from '../../lakeflow/names.ts';
import { code, count, series } from '../../prose.ts';
import type { Facts } from '../facts.ts';
import { expectationsOn } from '../will-run/expectations.ts';
import { asDeployed, type PipelineVersion, versionsIn } from '../will-run/versions.ts';

/** What a deployed pipeline gains that breaks nothing, and that a reviewer should still see. */
export function judgeAdditions(facts: Facts): FindingDraft[] {
  return versionsIn(facts)
    .pipelines.filter(({ deployed }) => deployed?.length)
    .flatMap((pipeline) =>
      [...newTables(pipeline), ...pipeline.graph.datasets.flatMap((each) => newDrops(each, pipeline))].map(
        (draft) => ({ ...draft, resource: pipeline.resource }),
      ),
    );
}

/** A table that is renamed, moved or published elsewhere is told by the rules on source. */
function newTables({ graph, deployed = [], bundle, resource }: PipelineVersion): FindingDraft[] {
  const old = new Set(deployed.flatMap((version) => version.graph.datasets.map(({ id }) => lastPart(id))));
  const heirs = bundle.facts.pipelines
    .filter((owner) => owner.resource === resource)
    .flatMap(({ baselines }) =>
      baselines.flatMap(({ differences }) => differences.map(({ heir }) => heir?.id)),
    );
  const added = graph.datasets.filter(
    ({ id, kind }) =>
      kind !== 'view' &&
      kind !== 'sink' &&
      !old.has(lastPart(id)) &&
      !heirs.includes(id) &&
      !deployed.some((version) => version.bundle.publishers.has(id)),
  );
  const [first] = added;
  // Code that could not be read may have declared any table.
  if (!first || deployed.some((version) => version.graph.problems.some(({ kind }) => !kind))) return [];
  const names = series(added.map(({ name }) => code(name)));
  return [
    {
      rule: 'table-added',
      dataset: added.length === 1 ? first.name : undefined,
      file: first.file,
      line: first.line,
      message: `The pipeline gains ${count(added.length, 'table')}: ${names}.`,
      cause: canonical(added.map(({ id }) => id).sort()),
    },
  ];
}

function newDrops(dataset: Dataset, pipeline: PipelineVersion): FindingDraft[] {
  const deployed = asDeployed(dataset, pipeline);
  const isGuarded = [dataset, ...deployed.map(([was]) => was)].some(({ resetAllowed }) => !resetAllowed);
  if (dataset.kind !== 'streaming-table' || deployed.length === 0 || !isGuarded) return [];
  const old = new Set(deployed.flatMap((was) => dropping(...was).map(({ text }) => text)));
  return dropping(dataset, pipeline)
    .filter(({ text }) => !old.has(text))
    .map(({ name, text, at }) => ({
      rule: 'expectation-drops-rows',
      dataset: dataset.name,
      ...at,
      message: `${code(dataset.name)} is guarded against a full refresh, and now drops each new row that fails the expectation ${code(name)}.`,
      loss: 'Those rows. The stream does not read them again, so they are gone once the source no longer holds them.',
      fix: 'Let the expectation only warn here, and drop the rows in a table downstream.',
      cause: text,
    }));
}

function dropping(table: Dataset, pipeline: PipelineVersion): Expectation[] {
  return expectationsOn(table, pipeline).filter(({ drops }) => drops);
}
