import type { FindingDraft } from '../../findings/finding.ts';
import { code, shortCommit } from '../../prose.ts';
import type { Facts } from '../facts.ts';

/** Whether the deploy goes back behind what is deployed, as when an old workflow is run again. */
export function judgeAncestry({ deployment }: Facts): FindingDraft[] {
  if (!deployment || deployment.ancestry === 'contains') return [];
  const { commit, ancestry } = deployment;
  if (ancestry === 'behind' && commit !== undefined) {
    return [
      {
        rule: 'rollback',
        message: `This commit does not contain the deployed one, ${code(commit)}, so the deploy undoes that commit's changes.`,
        loss: 'The newer code and settings. A rollback restores no data: tables and checkpoints stay as the newer code left them.',
        fix: `Plan a commit that contains ${code(shortCommit(commit))}. To go back, merge a revert.`,
        cause: commit,
      },
    ];
  }
  const problem =
    commit === undefined
      ? 'The workspace does not show which commit is deployed'
      : `The deployed commit ${code(commit)} cannot be found`;
  return [
    {
      rule: 'deployed-commit-unknown',
      message: `${problem}, so this deploy may be a rollback.`,
      loss: 'Whatever was deployed and is not in this commit.',
      fix: 'Find out what was deployed last, and push that commit if it exists only on a laptop.',
      cause: commit ?? '',
    },
  ];
}
