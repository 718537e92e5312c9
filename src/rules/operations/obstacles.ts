import type { FindingDraft } from '../../findings/finding.ts';
import { RESET_ALLOWED } from '../../lakeflow/pipeline-properties.ts';
import { resourceProtection, tableProtection } from '../../policy/protected-tables.ts';
import { code } from '../../prose.ts';
import type { Facts } from '../facts.ts';
import { isGuarded } from '../source/guards.ts';
import type { Table } from '../source/table-graph.ts';

export type Obstacle = Required<Pick<FindingDraft, 'fix'>> & { why: string };

/** What forbids the gate to refresh this table, or to reset its checkpoints. */
export function obstacleTo(table: Table, { policy }: Facts): Obstacle | undefined {
  const { dataset, pipeline } = table;
  if (isGuarded(table)) {
    return {
      why: `the table has ${code(`${RESET_ALLOWED} = false`)}`,
      fix: 'Remove that property in a deploy of its own, run this workflow again, and put the property back.',
    };
  }
  if (tableProtection(policy)(dataset.id) || resourceProtection(policy)(pipeline.resource)) {
    return {
      why: `the policy's ${code('protected')} covers it`,
      fix: `Deploy a policy that no longer protects it, run this workflow again, and restore the policy.`,
    };
  }
  if (dataset.resetAllowed === 'unknown') {
    return {
      why: `the value of its ${code(RESET_ALLOWED)} cannot be worked out from the code`,
      fix: 'Deploy the property as a plain value, and run this workflow again.',
    };
  }
  if (dataset.id.includes('${')) {
    return {
      why: 'its name is computed, so an update cannot be told to select it',
      fix: 'Deploy it under the same name, written plainly, and run this workflow again.',
    };
  }
  return undefined;
}

/** The draft's place and subject, and what an obstacle makes of it. */
export function about(
  { dataset, pipeline }: Table,
  told: Pick<FindingDraft, 'rule' | 'message' | 'loss' | 'fix' | 'cause'>,
  obstacle: Obstacle | undefined,
): FindingDraft {
  return {
    resource: pipeline.resource,
    dataset: dataset.name,
    file: dataset.file,
    line: dataset.line,
    ...told,
    ...(obstacle && {
      level: 'blocked',
      message: `${told.message} That is not allowed, because ${obstacle.why}.`,
      fix: obstacle.fix,
    }),
  };
}
