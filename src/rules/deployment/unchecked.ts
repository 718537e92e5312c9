import type { FindingDraft } from '../../findings/finding.ts';
import { code } from '../../prose.ts';
import type { Facts, Unchecked } from '../facts.ts';

export function judgeUnchecked({ unchecked = [] }: Facts): FindingDraft[] {
  return unchecked.map(tell);
}

function tell(unchecked: Unchecked): FindingDraft {
  switch (unchecked.what) {
    case 'lookup':
      return {
        rule: 'workspace-unreadable',
        level: unchecked.mayLoseData && !unchecked.deniedToPlanner ? undefined : 'warning',
        message: `The gate could not check ${unchecked.question}: ${unchecked.reason}`,
        fix: 'Plan again. If it persists, let the planning identity read this.',
        cause: unchecked.question,
      };
    case 'validation':
      return {
        rule: 'workspace-unreadable',
        message: `The identity that made this plan was denied something that ${code('bundle validate')} checks: ${unchecked.reason}.`,
        loss: 'The deploy is likely to be denied too.',
        fix: `Plan as the identity that deploys. ${code('bundle-gate doctor --role deployer')} names the rights that it lacks.`,
        cause: 'validate',
      };
    // A finding rather than an error, so that the change which mends the bundle can be accepted and merged.
    case 'base':
      return {
        rule: 'source-unverified',
        message: `Nothing was compared, because the bundle in the base commit cannot be read. ${unchecked.reason}`,
        loss: 'Unknown: this change may delete a resource or break a stream.',
        fix: 'Read the plan after the merge, which compares with what is deployed.',
        cause: `base unreadable ${unchecked.commit}`,
      };
    case 'source-of-undeclared':
      return {
        rule: 'source-unverified',
        file: unchecked.file,
        line: 1,
        message: `${code(unchecked.file)} changes, and may belong to a pipeline that the bundle declares in code.`,
        loss: 'Unknown: any table of such a pipeline may need a full refresh.',
        fix: `Run ${code('bundle-gate plan')}, which asks the CLI for the bundle's pipelines.`,
        cause: unchecked.file,
      };
  }
}
