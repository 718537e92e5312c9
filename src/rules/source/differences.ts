import type { FindingDraft } from '../../findings/finding.ts';
import { differenceCause } from '../../findings/identity.ts';
import { atLeast } from '../../findings/levels.ts';
import type { Level } from '../../findings/levels.ts';
import { canonical } from '../../json.ts';
import type { Outcome, SourceDifference } from '../../lakeflow/difference.ts';
import { isCertain } from '../../lakeflow/differences/behind.ts';
import { code } from '../../prose.ts';
import type { Facts, StreamOwner } from '../facts.ts';
import { replayedInto, stoppedByColumn } from './downstream.ts';
import { wayToDroppedRows } from './dropped-rows.ts';
import { furtherChanges, growthOf, readingGrowth } from './growth.ts';
import type { Growth } from './growth.ts';
import { possibleLoss, replayLoss } from './loss.ts';
import type { Retention } from './origins.ts';
import { leftBehind, orphanOf, tableMoved } from './orphans.ts';
import { refreshConsequences } from './refresh.ts';
import type { Consequences } from './refresh.ts';
import { isOfSnapshots, wayAround } from './remedies.ts';
import { breakReverted, repairFinder } from './repairs.ts';
import type { TableGraph, Table } from './table-graph.ts';

export interface Context {
  facts: Facts;
  tableGraph: TableGraph;
  retention: Retention;
}

type Judged = FindingDraft & { level: Level };

const OUTCOMES: Record<Outcome, { level: Level; happens: string }> = {
  refresh: { level: 'destructive', happens: 'needs a full refresh' },
  silent: { level: 'destructive', happens: 'writes wrong rows until a full refresh' },
  replay: { level: 'destructive', happens: 'starts on a new checkpoint' },
  drop: { level: 'destructive', happens: 'must be dropped and built again' },
  orphan: { level: 'destructive', happens: 'stops updating' },
  unverified: { level: 'destructive', happens: 'cannot be verified' },
  doubtful: { level: 'warning', happens: 'may need a full refresh' },
  forward: { level: 'note', happens: 'changes for new rows only' },
};

/** One draft for each difference. Where two baselines both have it, the worse stands. */
export function judgeDifferences(
  pipeline: StreamOwner,
  differences: SourceDifference[],
  context: Context,
): FindingDraft[] {
  const repairOf = repairFinder(pipeline);
  const earlier = new Set(pipeline.earlier?.map((difference) => riskOf(difference)));
  const worst = new Map<string, Judged>();
  for (const difference of differences) {
    const table = tableOf(difference, pipeline, context);
    const growth = growthOf(difference, pipeline, table);
    const draft = withFurther(describe(difference, table, pipeline, context), difference, growth);
    const undone = atLeast(draft.level, 'destructive') ? repairOf(difference) : undefined;
    const judged: Judged = {
      ...(undone
        ? { level: 'warning', ...breakReverted(difference, undone, table, context.retention) }
        : draft),
      ...identify(difference, growth),
      ...(earlier.has(riskOf(difference)) && { earlier: true }),
    };
    const rival = worst.get(subjectOf(difference));
    if (!rival || !atLeast(rival.level, judged.level)) worst.set(subjectOf(difference), judged);
  }
  return [...worst.values()];
}

/** A break that was merged earlier is this change's own again once the change adds to it. */
function riskOf(difference: SourceDifference): string {
  const { before, after = difference.heir } = difference;
  return (
    subjectOf(difference) + differenceCause(difference, before && after ? readingGrowth(before, after) : [])
  );
}

function tableOf(
  { before, after, heir }: SourceDifference,
  pipeline: StreamOwner,
  { tableGraph }: Context,
): Table | undefined {
  // A renamed sink goes on with the checkpoints of its flows.
  const dataset = (heir?.kind === 'sink' ? heir : before) ?? after;
  return dataset && tableGraph.find(pipeline, dataset.id);
}

function withFurther(
  told: Omit<Judged, 'cause'>,
  difference: SourceDifference,
  growth: Growth[],
): Omit<Judged, 'cause'> {
  const further = furtherChanges(difference, growth);
  return further ? { ...told, message: `${told.message} Also, ${further}.` } : told;
}

/** What a difference is about, whichever baseline it starts from. */
function subjectOf({ before, after, flow, aspect, of, now, file }: SourceDifference): string {
  return canonical([(before ?? after)?.id ?? file, flow, aspect, of, now]);
}

function identify(
  difference: SourceDifference,
  growth: Growth[],
): Pick<FindingDraft, 'dataset' | 'file' | 'line' | 'cause'> {
  const { before, after, file, line } = difference;
  return { dataset: (before ?? after)?.name, file, line, cause: differenceCause(difference, growth) };
}

function describe(
  difference: SourceDifference,
  table: Table | undefined,
  pipeline: StreamOwner,
  context: Context,
): Omit<Judged, 'cause'> {
  const { kind, outcome, before, after, file, detail } = difference;
  const dataset = before ?? after;
  const { level } = OUTCOMES[outcome];
  // Each snapshot is compared with the whole table, so new logic gets to the old rows too.
  const happens =
    outcome === 'forward' && isOfSnapshots(difference)
      ? 'changes for all rows at its next snapshot'
      : OUTCOMES[outcome].happens;
  const subject = dataset?.name === '…' ? 'A table with a computed name' : code(dataset?.name ?? file);
  const says = (what: string): string => `${subject} ${what}: ${detail}.`;
  if (difference.failsToLoad)
    return {
      rule: kind,
      level,
      message: says('cannot be loaded, so the next update will fail'),
      loss: 'No stored row: every streaming table is still declared. None of them updates until this is fixed.',
      fix: 'Fix the code, or take it out of the pipeline. No refresh is needed.',
    };
  if (!dataset && outcome === 'doubtful')
    return {
      rule: kind,
      level,
      message: says('is not checked in full'),
      loss: 'Nothing, unless this code declares a streaming table that is already deployed.',
      ...wayAround(difference),
    };

  const orphan = orphanOf(difference);
  if (orphan) {
    const dropped = pipeline.dropsInactiveTables;
    if (table && table.pipeline !== pipeline)
      return { level, ...tableMoved(orphan, table, dropped, context.facts) };
    const message = says(dropped ? 'is dropped at the next update' : OUTCOMES.orphan.happens);
    return { rule: kind, level, message, ...leftBehind(orphan, pipeline, context), ...wayAround(difference) };
  }
  if (kind === 'flow-removed')
    return {
      rule: kind,
      level,
      message: `${subject} keeps its rows, but ${detail}.`,
      loss:
        dataset?.kind === 'sink' || outcome === 'forward'
          ? undefined
          : 'New rows from that flow. The next full refresh also removes the rows that it wrote.',
      ...wayAround(difference),
    };

  const { remark, ...consequences } = consequencesOf(difference, table, context);
  const toDropped =
    difference.keepsMore && table && wayToDroppedRows(table, context.facts, context.retention);
  return {
    rule: kind,
    level,
    ...consequences,
    ...(toDropped && { fix: [consequences.fix ?? [], toDropped].flat().join(' ') }),
    message: remark ? `${says(happens)} ${remark}` : says(happens),
  };
}

function consequencesOf(
  difference: SourceDifference,
  table: Table | undefined,
  { facts, retention }: Context,
): Consequences {
  const { after = difference.heir, heirFlow, behind = [] } = difference;
  // A break that is certain needs its refresh, whatever the doubt about the first.
  const isBroken = difference.outcome === 'unverified' && heirFlow === undefined && behind.some(isCertain);
  const outcome = isBroken ? 'refresh' : difference.outcome;
  const around = wayAround(difference);
  switch (outcome) {
    case 'refresh':
    case 'silent':
    case 'drop':
      return table ? refreshConsequences(difference, table, { ...facts, retention }) : around;
    case 'replay':
      return {
        ...around,
        loss: [
          replayLoss(after?.flows.find(({ name }) => name === heirFlow)?.sources ?? []),
          ...replayedInto(table),
        ].join(' '),
      };
    case 'unverified':
    case 'doubtful':
      return {
        ...around,
        remark: table && stoppedByColumn(difference, table),
        loss: table
          ? possibleLoss('If it needs a refresh', table, retention)
          : 'Unknown: any table that this code declares may need a full refresh.',
      };
    case 'orphan':
    case 'forward':
      return around;
  }
}
