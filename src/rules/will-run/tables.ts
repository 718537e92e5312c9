import { distance } from 'fastest-levenshtein';
import type { FindingDraft } from '../../findings/finding.ts';
import type { Dataset, PipelineGraph } from '../../lakeflow/model.ts';
import { lastPart, qualify } from '../../lakeflow/names.ts';
import type { TableRead } from '../../lakeflow/query/relation.ts';
import { isCertain } from '../../lakeflow/references/known-tables.ts';
import { tablesRead } from '../../lakeflow/references/steps.ts';
import { hasHole } from '../../lakeflow/unknowns.ts';
import { code } from '../../prose.ts';
import { overlapOf } from '../erasure/overlap.ts';
import { programsOf } from '../erasure/programs.ts';
import { isPublished } from '../source/table-graph.ts';
import type { PipelineVersion } from './versions.ts';
import { nearestName, UPDATE_FAILS } from './wording.ts';

const STALE = 'New rows: that table is no longer updated, and once it is dropped the update fails.';
const UNLESS_OUTSIDE =
  'The next update, which fails unless something outside the bundle has made that table.';

/** Tables that a dataset reads and nothing declares. Any other name may be that of a table outside the bundle. */
export function missingTables(dataset: Dataset, pipeline: PipelineVersion): FindingDraft[] {
  if (!isCertain(dataset)) return [];
  return dataset.flows
    .flatMap(({ query }) => tablesRead(query))
    .filter((read) => !hasHole(lastPart(read.name)) && !pipeline.tables.find(read))
    .flatMap((read) => missingTable(read, dataset, pipeline) ?? []);
}

function missingTable(read: TableRead, reader: Dataset, pipeline: PipelineVersion): FindingDraft | undefined {
  const name = lastPart(read.name);
  const removed = formerlyOwn(read, pipeline);
  const others = neighbours(read, pipeline).filter((other) => other !== lastPart(reader.id));
  const mustBeOwn = read.inferred === 'own' && pipeline.isLegacy;
  const isMisspelt = others.some((other) => isSlip(name, other)) && !mayExist(read, pipeline);
  if (!(removed ?? (mustBeOwn || isMisspelt)) || !isReadInFull(pipeline.graph)) return undefined;
  const [reason, loss] = removed
    ? ['the pipeline no longer declares', isPublished(removed) && !mustBeOwn ? STALE : UPDATE_FAILS]
    : mustBeOwn
      ? ['the pipeline does not declare', UPDATE_FAILS]
      : ['nothing in the bundle declares', UNLESS_OUTSIDE];
  return {
    rule: 'table-missing',
    ...read.at,
    message: `${code(reader.name)} reads ${code(read.name)}, which ${reason}.${nearestName(name, others)}`,
    loss,
    fix: `Read a table that exists, or declare ${code(name)}.`,
    cause: name,
  };
}

function formerlyOwn(read: TableRead, { deployed = [] }: PipelineVersion): Dataset | undefined {
  return deployed
    .map(({ tables }) => tables.find(read))
    .find((found, index) => found?.tables === deployed[index]?.tables)?.dataset;
}

/** It is described, code in the bundle writes it or publishes it as a view, or the workspace would not say. */
function mayExist(read: TableRead, { tables, bundle: { facts } }: PipelineVersion): boolean {
  const name = qualify(read.name, read.namespace);
  const silence = facts.liveTables?.unknown.get(name) ?? 'absent';
  return (
    tables.described(read) !== undefined ||
    facts.liveTables?.found.has(name) === true ||
    (silence !== 'absent' && silence !== 'unlisted') ||
    facts.pipelines
      .flatMap(({ head }) => head?.datasets ?? [])
      .some((each) => isSqlView(each) && lastPart(each.id) === lastPart(name)) ||
    programsOf(facts)
      .proposed.flatMap(({ effects, streams }) => [...effects, ...streams.flatMap(({ sink }) => sink ?? [])])
      .some((written) => written.on === 'table' && overlapOf(written, { on: 'table', name }) === 'yes')
  );
}

/** `CREATE VIEW` without `TEMPORARY` puts the view in the catalog. */
function isSqlView(dataset: Dataset): boolean {
  return dataset.kind === 'view' && dataset.language === 'sql' && !dataset.private;
}

/** The names that the same catalog and schema are known to hold. */
function neighbours({ name, namespace }: TableRead, { graph, bundle }: PipelineVersion): string[] {
  const id = qualify(name, namespace);
  const schema = id.slice(0, -lastPart(id).length);
  const views = name.includes('.') ? [] : graph.datasets.filter(({ kind }) => kind === 'view');
  const known = [
    ...graph.datasets.map((each) => each.id),
    ...bundle.publishers.keys(),
    ...(graph.schemas?.keys() ?? []),
  ];
  return [
    ...known.filter((other) => other.startsWith(schema)).map((other) => other.slice(schema.length)),
    ...views.map((view) => lastPart(view.id)),
  ].filter((other) => !other.includes('.'));
}

/** One letter apart, or two swapped. `orders_v2` and `orders_b` are names of their own. */
function isSlip(name: string, other: string): boolean {
  if (name.length < 5 || Math.abs(name.length - other.length) > 1) return false;
  const stem = (text: string): string => text.replace(/\d+|_[a-z]{1,2}$/g, '');
  const letters = (text: string): string => text.split('').sort().join('');
  const apart = distance(name, other);
  return stem(name) !== stem(other) && (apart === 1 || (apart === 2 && letters(name) === letters(other)));
}

function isReadInFull({ problems, datasets, uncalled = [] }: PipelineGraph): boolean {
  return (
    problems.every(({ kind }) => kind === 'batch-query') &&
    uncalled.length === 0 &&
    !datasets.some(({ id }) => hasHole(lastPart(id)))
  );
}
