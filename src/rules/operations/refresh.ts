import { refreshesIn } from '../../bundle/owed.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { canonical } from '../../json.ts';
import type { Dataset, StreamSource } from '../../lakeflow/model.ts';
import { RESET_ALLOWED } from '../../lakeflow/pipeline-properties.ts';
import { code, series } from '../../prose.ts';
import type { Facts } from '../facts.ts';
import {
  followerSentences,
  lineageSentence,
  tableNames,
  unreadBundlesSentence,
} from '../source/downstream.ts';
import { isGuarded } from '../source/guards.ts';
import { refreshLoss, SINK_LOSS } from '../source/loss.ts';
import type { Loss } from '../source/loss.ts';
import { retentionOf } from '../source/origins.ts';
import { isOwn, nameFrom, spreadFrom } from '../source/table-graph.ts';
import type { Table } from '../source/table-graph.ts';
import { about, obstacleTo } from './obstacles.ts';
import type { Obstacle } from './obstacles.ts';
import { dependentsOf, inUpdates, namedTables, withDependents } from './selection.ts';

export interface Refreshed {
  table: Table;
  isNamed: boolean;
  loss: Loss;
  /** The policy asks for a copy of it first. */
  backedUp: boolean;
}

/** The named tables and all that must go with them, as one list for each update. */
export function refreshPlan(facts: Facts): Refreshed[][] {
  const named = namedTables(facts);
  const losing = new Set<Table>();
  return inUpdates(withDependents(named)).map((tables) =>
    tables.map((table) => {
      const loss = lossOf(
        table,
        [...losing].filter((each) => dependentsOf(each).includes(table)),
        facts,
      );
      if (!loss.recoverable || loss.isInherited) losing.add(table);
      return {
        table,
        isNamed: named.includes(table),
        loss,
        backedUp: facts.policy.backup !== undefined && !loss.recoverable,
      };
    }),
  );
}

/** `losing` are the tables that it reads, and that lose rows in this plan. */
function lossOf(table: Table, losing: Table[], facts: Facts): Loss & { isInherited?: true } {
  if (table.dataset.kind === 'sink') return { text: SINK_LOSS, recoverable: true };
  const own = refreshLoss(table, retentionOf(facts.policy), asItWasFilled(table, facts));
  if (!own.recoverable) return own;
  if (losing.length > 0)
    return {
      text: `Whatever it built from the rows that are lost from ${tableNames(undefined, losing)}.`,
      recoverable: true,
      isInherited: true,
    };
  // A table upstream may have had its refresh already, which leaves the only copy of its old rows here.
  const owed = refreshesIn(facts.owed);
  const emptied = owed.find(
    ({ table: id, broken }) => id === table.dataset.id && !owed.some((each) => each.table === broken),
  );
  return emptied
    ? {
        text: `Whatever it built from the rows that ${code(emptied.broken)} lost in its own refresh.`,
        recoverable: false,
      }
    : own;
}

/** While its refresh is owed, a table holds rows from sources that the deployed code no longer names. */
function asItWasFilled({ dataset }: Table, { owed }: Facts): Dataset | undefined {
  const sources = refreshesIn(owed)
    .flatMap((each) => (each.table === dataset.id ? (each.sources ?? []) : []))
    .map((source): StreamSource => ({
      ...source,
      start: 'unknown',
      cleansSource: false,
      skipChangeCommits: false,
    }));
  return sources.length > 0
    ? { ...dataset, flows: dataset.flows.map((flow) => ({ ...flow, sources })) }
    : undefined;
}

export function judgeRefresh(facts: Facts): FindingDraft[] {
  const updates = refreshPlan(facts);
  const tables = updates.flat().map(({ table }) => table);
  return [
    ...updates.flatMap((update, index) => {
      const turn = updates.length > 1 ? `update ${index + 1} of ${updates.length}, in ` : '';
      return update.map((each) =>
        tableRefreshed(each, `${turn}${code(each.table.pipeline.resource ?? '')}`, tables, facts),
      );
    }),
    ...unseenReaders(facts),
  ];
}

function tableRefreshed(refreshed: Refreshed, update: string, all: Table[], facts: Facts): FindingDraft {
  const { table, isNamed, loss, backedUp } = refreshed;
  const name = (one: Table): string => nameFrom(undefined, one);
  const sources = isNamed ? [] : all.filter((each) => dependentsOf(each).includes(table));
  const elsewhere = spreadFrom(table, (each) => !isOwn(each)).tables;
  const told = {
    rule: 'table-refreshed',
    message: `${code(name(table))} is refreshed in full (${update})${isNamed ? '' : `: it reads ${tableNames(undefined, sources)}`}.`,
    loss: [
      loss.text,
      backedUp && `Its rows are first copied to ${code(facts.policy.backup?.schema ?? '')}.`,
      ...followerSentences(undefined, elsewhere),
      elsewhere.length > 0 && 'This plan does not do that.',
      ...lineageSentence(table.liveReaders, [...all, ...elsewhere]),
    ]
      .filter(Boolean)
      .join(' '),
    fix:
      loss.recoverable || backedUp
        ? 'Approve this plan only if the table is meant to be built again.'
        : `No copy is made. To keep the rows, name a warehouse and a schema under ${code('backup')} in the policy, and plan again.`,
    cause: canonical([table.dataset.id]),
  } as const;
  return {
    ...about(table, told, obstacleTo(table, facts) ?? obstacleToRefresh(refreshed, elsewhere)),
    spread: sources.length > 0 ? sources.map((source) => [name(source), name(table)]) : undefined,
  };
}

function obstacleToRefresh(
  { table: { dataset }, backedUp }: Refreshed,
  elsewhere: Table[],
): Obstacle | undefined {
  const guarded = elsewhere.filter(isGuarded);
  if (guarded.length > 0) {
    return {
      why: `${tableNames(undefined, guarded)} would have to be refreshed too, which ${code(`${RESET_ALLOWED} = false`)} forbids`,
      fix: 'Have that property removed and deployed there first, and run this workflow again.',
    };
  }
  if (backedUp && (dataset.private || dataset.id.split('.').length < 2)) {
    return {
      why: 'the policy asks for a backup, and no warehouse can read a table that is not published',
      fix: `Copy its rows to a published table, or deploy a policy without ${code('backup')}. Then run this workflow again.`,
    };
  }
  return undefined;
}

/** Code that was not read may stream from a refreshed table. */
function unseenReaders({ pipelines, otherBundles }: Facts): FindingDraft[] {
  const unread = pipelines.filter(
    ({ head, unreadable }) =>
      unreadable !== undefined ||
      head?.problems.length ||
      head?.datasets.some(({ flows }) => flows.some((flow) => flow.unresolved)),
  );
  const owners = unread.map(({ resource = '' }) => code(resource));
  const sentences = [
    ...(owners.length > 0 ? [`The deployed source of ${series(owners)} could not be read in full.`] : []),
    ...unreadBundlesSentence(otherBundles),
  ];
  if (sentences.length === 0) return [];
  return [
    {
      rule: 'source-unverified',
      level: 'warning',
      message: sentences.join(' '),
      loss: 'A stream there that reads one of these tables is not in this plan, and fails after the refresh.',
      fix: `Check that code by hand. If it has such a stream, add its table to ${code('tables')}, or refresh it afterwards.`,
      cause: canonical(owners),
    },
  ];
}
