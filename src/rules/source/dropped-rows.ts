import type { FindingDraft } from '../../findings/finding.ts';
import { relaxedExpectations } from '../../lakeflow/differences/dropped-rows.ts';
import { code } from '../../prose.ts';
import type { Facts } from '../facts.ts';
import { expectationsOn } from '../will-run/expectations.ts';
import { asDeployed, versionsIn } from '../will-run/versions.ts';
import { isGuarded } from './guards.ts';
import { spreadLoss } from './loss.ts';
import { retentionOf } from './origins.ts';
import type { Retention } from './origins.ts';
import { withFormerKeys } from './predecessors.ts';
import { tablesInput } from './refresh.ts';
import { spreadFrom, tableGraphOf } from './table-graph.ts';
import type { Table } from './table-graph.ts';

export const BATCH_BACKFILL =
  'To get back the dropped rows that the source still has, write just those rows in a one-time batch run.';

/** How a table gets the rows that it used to drop. A refresh is advised only where it loses nothing. */
export function wayToDroppedRows(table: Table, { pipelines }: Facts, retention: Retention): string {
  if (table.dataset.kind === 'sink') return BATCH_BACKFILL;
  const followers = spreadFrom(table).tables;
  if (!isGuarded(table) && spreadLoss(table, followers, retention).recoverable)
    return `To get the dropped rows back, deploy, and then run the gate's refresh workflow with ${code(tablesInput(table, pipelines))}.`;
  // A second flow has a state of its own, so it would repeat keys and split totals.
  return table.dataset.flows.some(({ shape }) => shape.state.length > 0)
    ? 'To get back the dropped rows that the source still has, build a new table with the new query. A full refresh of this one can lose older rows.'
    : 'To get back the dropped rows that the source still has, add a flow that runs once and reads just those rows. A full refresh reads them too, but can lose older rows.';
}

/** Expectations are no part of a checkpoint, so the comparison of flows passes over them. */
export function judgeRelaxedExpectations(facts: Facts): FindingDraft[] {
  const found = versionsIn(facts).pipelines.flatMap((pipeline) =>
    pipeline.graph.datasets
      .filter(({ kind, flows }) => kind === 'streaming-table' && flows.some(({ sources }) => sources.length))
      .filter(({ flows }) => flows.every(({ kind, unresolved }) => kind !== 'snapshot-cdc' && !unresolved))
      .flatMap((dataset) => {
        const old = asDeployed(dataset, pipeline)
          .filter(([{ kind }]) => kind === dataset.kind)
          .flatMap((was) => expectationsOn(...was));
        const changes = relaxedExpectations(old, expectationsOn(dataset, pipeline));
        return changes.map((change) => ({ resource: pipeline.resource, dataset, change }));
      }),
  );
  if (found.length === 0) return [];
  const owners = withFormerKeys(facts);
  const [tableGraph, retention] = [tableGraphOf(owners, facts), retentionOf(facts.policy)];
  return found.map(({ resource, dataset, change }) => {
    const owner = owners.find((each) => each.resource === resource);
    const table = owner && tableGraph.find(owner, dataset.id);
    const { file, line } = change.at ?? dataset;
    return {
      rule: 'stream-logic-changed',
      resource,
      dataset: dataset.name,
      file,
      line,
      message: `${code(dataset.name)} changes for new rows only: ${change.detail}.`,
      fix: table && wayToDroppedRows(table, facts, retention),
      cause: change.was,
    };
  });
}
