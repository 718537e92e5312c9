import type { FindingDraft } from '../../findings/finding.ts';
import { textAt } from '../../json.ts';
import type { SourceDifference } from '../../lakeflow/difference.ts';
import type { Dataset } from '../../lakeflow/model.ts';
import { DROP_INACTIVE_TABLES } from '../../lakeflow/pipeline-properties.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code } from '../../prose.ts';
import { destroyedContainer } from '../destruction/containers.ts';
import type { Facts, StreamOwner } from '../facts.ts';
import { DESTINATION_FIELDS } from '../refresh/destination.ts';
import { howOld } from './age.ts';
import { lineageSentence, strandedSentence } from './downstream.ts';
import { handOverOwed } from './owes.ts';
import { moveSnippet } from './snippets.ts';
import type { Table, TableGraph } from './table-graph.ts';

/** A materialized view that is left behind counts too, although it loses less. */
export function orphanOf({ kind, before, after }: SourceDifference): Dataset | undefined {
  return kind === 'table-orphaned' && !after ? before : undefined;
}

/**
 * Tells which tables are left behind only because the plan changes their pipeline's default catalog or schema.
 * The plan's rules say that once for all of them.
 */
export function leftByDestination(
  entry: PlanEntry | undefined,
  tables: Table[],
): (orphan: Dataset) => boolean {
  const destinations = (entry?.changes ?? [])
    .filter(({ path }) => DESTINATION_FIELDS.includes(path))
    .flatMap((change) => textAt(change.new)?.replaceAll('`', '').toLowerCase() ?? []);
  const successors = new Map(tables.map(({ dataset }) => [dataset.name.toLowerCase(), dataset.id]));
  const places = (id: string | undefined): string[] => id?.split('.').slice(0, -1) ?? [];
  return ({ name, id }) => {
    const [was, now] = [places(id), places(successors.get(name.toLowerCase()))];
    return now.some((part, index) => part !== was[index] && destinations.includes(part));
  };
}

/** What is lost with a table that is no longer declared, and who reads it. */
export function leftBehind(
  orphan: Dataset,
  pipeline: StreamOwner,
  { facts, tableGraph }: { facts: Facts; tableGraph: TableGraph },
): Pick<FindingDraft, 'loss' | 'stake'> {
  const { liveTables } = facts;
  const dropped = pipeline.dropsInactiveTables || destroyedContainer(facts, orphan.id) !== undefined;
  const streams = tableGraph.streamingFrom(orphan.id);
  const age = liveTables?.found.get(orphan.id)?.ageInDays;
  const sentences = [
    orphanLoss(orphan, dropped, facts),
    ...(age === undefined ? [] : [`${howOld(orphan.name, age)}.`]),
    ...strandedSentence(pipeline, streams, dropped),
    ...lineageSentence(liveTables?.readers.get(orphan.id), streams),
  ];
  return {
    loss: sentences.join(' '),
    stake: dropped && orphan.kind !== 'materialized-view' ? 'rows' : undefined,
  };
}

function orphanLoss({ kind, id }: Dataset, dropped: boolean, facts: Facts): string {
  const container = destroyedContainer(facts, id);
  if (container) return `Every row: it is deleted with ${code(container.resource)}, which holds it.`;
  if (!dropped) return 'Its updates. The rows stay, and go stale for whoever reads them.';
  const what = kind === 'materialized-view' ? 'The view' : 'The table and every row in it';
  return `${what}, since ${code(DROP_INACTIVE_TABLES)} is on.`;
}

export function tableMoved(
  orphan: Dataset,
  { pipeline }: Table,
  dropped: boolean,
  facts: Facts,
): Pick<FindingDraft, 'rule' | 'message' | 'loss' | 'fix' | 'snippet' | 'owes'> {
  const owner = pipeline.resource ?? '';
  const id = facts.deployment?.resources.get(owner)?.id ?? `ID of ${owner}`;
  return {
    rule: 'table-moved',
    message: `${code(orphan.name)} moves to ${code(owner)}, which cannot update a table that another pipeline owns.`,
    loss: orphanLoss(orphan, dropped, facts),
    fix: "Have both pipelines stopped. After the deploy, and before either runs again, have the table's owner hand it over with the statement below.",
    snippet: moveSnippet(orphan, id),
    ...(facts.deployment && { owes: [handOverOwed(orphan, owner)] }),
  };
}
