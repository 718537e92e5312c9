import type { FindingDraft } from '../../findings/finding.ts';
import { unreadableCause } from '../../findings/identity.ts';
import { canonical } from '../../json.ts';
import type { PipelineGraph, Problem } from '../../lakeflow/model.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code } from '../../prose.ts';
import type { Facts, StreamOwner } from '../facts.ts';
import { judgeDifferences } from './differences.ts';
import type { Context } from './differences.ts';
import { leftToOthers } from './hand-overs.ts';
import { retentionOf } from './origins.ts';
import { leftByDestination, orphanOf } from './orphans.ts';
import { withFormerKeys, withMovedTables } from './predecessors.ts';
import { removedGuards } from './reset-guard.ts';
import { changedOnTheWay, withReplaced } from './successors.ts';
import { tableGraphOf } from './table-graph.ts';

/** What the changes to each pipeline's source do to its tables. */
export function judgeSource(facts: Facts): FindingDraft[] {
  if (facts.pipelines.length === 0) return [];
  const pipelines = withMovedTables(withFormerKeys(facts));
  const context = { facts, tableGraph: tableGraphOf(pipelines, facts), retention: retentionOf(facts.policy) };
  const entries = new Map(facts.plan.entries.map((entry) => [entry.resource, entry]));
  return pipelines.flatMap((pipeline) =>
    judgePipeline(pipeline, entries.get(pipeline.resource ?? ''), context).map((draft) => ({
      ...draft,
      resource: pipeline.resource,
    })),
  );
}

function judgePipeline(
  pipeline: StreamOwner,
  entry: PlanEntry | undefined,
  context: Context,
): FindingDraft[] {
  const { head, baselines, unreadable } = pipeline;
  if (entry?.action === 'delete') return leftToOthers(pipeline, entry, context);
  const tables = context.tableGraph.tablesOf(pipeline);
  // A new or recreated pipeline has no checkpoint of its own, and the plan's rules say what a recreate loses.
  const isNew =
    entry?.action === 'recreate' || (baselines.every(({ moved }) => moved) && unreadable === undefined);
  const all = baselines.flatMap(({ differences }) => differences);
  const isLeftBehind = leftByDestination(entry, tables);
  const moves = new Set(
    all.filter((difference) => {
      const orphan = orphanOf(difference);
      return orphan && isLeftBehind(orphan);
    }),
  );
  const differences = baselines
    .flatMap((baseline) => (isNew && !baseline.moved ? [] : baseline.differences))
    .filter((difference) => !moves.has(difference));
  return [
    ...(isNew || unreadable === undefined ? [] : [baselineUnreadable(unreadable, head)]),
    ...judgeDifferences(pipeline, differences, context),
    ...[...moves].flatMap(changedOnTheWay),
    ...removedGuards(withReplaced(tables, all), context.retention),
    ...(isNew ? (head?.problems ?? []).filter(({ isSyntaxError }) => isSyntaxError).map(syntaxWarning) : []),
  ];
}

function syntaxWarning({ file, line, reason }: Problem): FindingDraft {
  return {
    rule: 'source-unverified',
    level: 'warning',
    file,
    line,
    message: `${code(file)} cannot be read: ${reason}.`,
    fix: 'Fix it, or the first update is likely to fail.',
    cause: canonical([file, reason]),
  };
}

function baselineUnreadable(reason: string, head: PipelineGraph | undefined): FindingDraft {
  return {
    rule: 'source-unverified',
    message: `The pipeline's source cannot be compared with what is deployed: ${reason.replace(/\.$/, '')}.`,
    loss: 'Unknown: any of its tables may need a full refresh.',
    fix: 'Make the deployed source readable and plan again, or compare the two by hand.',
    cause: unreadableCause(head),
  };
}
