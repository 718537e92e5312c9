import type { FindingDraft } from '../../findings/finding.ts';
import { localName } from '../../lakeflow/names.ts';
import type { Facts } from '../facts.ts';
import type { Refresh } from '../refresh/job-graph.ts';
import { guardSentence, tableNames } from './downstream.ts';
import { spreadFrom, tableGraphOf } from './table-graph.ts';
import type { Table } from './table-graph.ts';

/** Adds the tables that these refreshes rewrite, and the streams below them that are not refreshed along. */
export function withRefreshedTables(facts: Facts, draft: FindingDraft, refreshes: Refresh[]): FindingDraft {
  const tableGraph = tableGraphOf(facts.pipelines, facts);
  const reached = (refresh: Refresh): Table[] =>
    facts.pipelines
      .filter(({ resource }) => resource !== undefined && resource === refresh.pipeline)
      .flatMap((pipeline) => tableGraph.tablesOf(pipeline))
      .filter((table) => isSelected(table, refresh));
  const rewritten = new Set(refreshes.filter(({ kind }) => kind === 'full refresh').flatMap(reached));
  const edges = [...rewritten]
    .flatMap((table) => spreadFrom(table).edges)
    .filter(([, to]) => !rewritten.has(to));
  const read = edges.flatMap(([from]) => (rewritten.has(from) ? from : []));
  const broken = [...new Set(edges.map(([, to]) => to))];
  const tables = [...refreshes.flatMap(reached), ...broken].map(({ dataset }) => dataset.id);
  const downstream = [
    `Each run rewrites ${tableNames(undefined, read)}, so what streams into ${tableNames(undefined, broken)} fails until it is refreshed too.`,
    ...guardSentence(undefined, broken),
  ];
  const loss = [draft.loss ?? [], broken.length > 0 ? downstream : []].flat().join(' ');
  return { ...draft, tables, loss, stake: 'rows' };
}

/** A refresh of the whole pipeline passes over a guarded table. A default flow is named as its table. */
function isSelected({ dataset }: Table, { selection }: Refresh): boolean {
  if (selection.length === 0) return dataset.resetAllowed !== false;
  const names = [dataset.id, ...dataset.flows.map(({ name }) => localName(name))];
  return selection.some((selected) => names.some((name) => `.${name}`.endsWith(`.${localName(selected)}`)));
}
