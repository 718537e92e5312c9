import { breakFinder } from '../../findings/break-key.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import type { SourceDifference } from '../../lakeflow/difference.ts';
import { code } from '../../prose.ts';
import type { DeployedBreak, StreamOwner } from '../facts.ts';
import { possibleLoss } from './loss.ts';
import type { Retention } from './origins.ts';
import type { Table } from './table-graph.ts';

/** Tells which deployed break a difference goes back on, unless its flow is known to have run with it. */
export function repairFinder(
  pipeline: StreamOwner,
): (difference: SourceDifference) => DeployedBreak | undefined {
  const undoneBy = breakFinder(pipeline.deployedBreaks);
  return (difference) => {
    const [undone] = undoneBy(difference);
    return undone?.ranSince === true ? undefined : undone;
  };
}

export function breakReverted(
  { before, after, detail }: SourceDifference,
  { ranSince }: DeployedBreak,
  table: Table | undefined,
  retention: Retention,
): Pick<FindingDraft, 'rule' | 'level' | 'message' | 'loss' | 'fix'> {
  const name = (after ?? before)?.name;
  const message = `${name === undefined ? 'The source' : code(name)} reverts a breaking change that is deployed: ${detail}.`;
  if (ranSince === false) {
    return {
      rule: 'break-reverted',
      message: `${message} Its stream has not run since, so it should resume.`,
    };
  }
  const loss = (condition: string): string =>
    table
      ? possibleLoss(condition, table, retention)
      : `${condition}: the rows that it wrote since that deploy.`;
  if (ranSince === 'refreshed') {
    return {
      rule: 'break-reverted',
      level: 'destructive',
      message: `${message} A full refresh has started since and did not complete, so the table and its checkpoint may already be cleared. Going back does not restore them.`,
      loss: loss('If it was cleared'),
      fix: 'Check what the table holds before you accept this. If it was cleared, restore it from its history or a backup.',
    };
  }
  return {
    rule: 'break-reverted',
    level: 'destructive',
    message: `${message} Its stream may have written rows since, which even an update that fails can do.`,
    loss: loss('If it has, this is a second break and needs a full refresh'),
    fix: "Before you accept this, check in the table's history that nothing was written since that deploy.",
  };
}
