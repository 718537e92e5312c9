import type { FindingDraft } from '../../findings/finding.ts';
import { ownerOf } from '../../plan/field-path.ts';
import { code, series } from '../../prose.ts';
import type { Facts, Unseen } from '../facts.ts';

type Told = Pick<FindingDraft, 'level' | 'message' | 'fix' | 'cause'>;

/** The right to read one of these is the right to read its data. */
const DATA_TYPES = /^(volumes|secrets)\./;

const LATER = 'The plan after the merge';

const FROM_GIT =
  'Only the files in Git were read, so edits in the workspace and resources that are declared in code are not seen.';

/** Names what a plan lacks. Nothing may be deployed by such a plan. */
export function judgeUnseen({ unseen = [], stage }: Facts): FindingDraft[] {
  return unseen.flatMap(tell).map((told) => ({
    rule: 'plan-partial',
    ...told,
    ...(stage === 'deploy' && { level: 'blocked', fix: 'Apply a plan that the deploying identity made.' }),
  }));
}

export function lacksPlan({ what }: Unseen): boolean {
  return what === 'plan' || what === 'plan-as-another';
}

/** Whether more is missing than what no planner should be let read. */
export function hidesResources(unseen: Unseen): boolean {
  return unseen.what === 'entries' ? unseen.entries.some(isViewable) : lacksPlan(unseen);
}

function isViewable(entry: string): boolean {
  return ownerOf(entry) === entry && !DATA_TYPES.test(entry);
}

function tell(unseen: Unseen): Told[] {
  const cause = unseen.what;
  switch (unseen.what) {
    case 'entries':
      return tellEntries(unseen.entries);
    case 'deployed-files':
      return [
        {
          message: `The planning identity may not read the deployed files (${unseen.reason}), so the change is compared with a commit instead. Edits that were deployed without a commit are not seen.`,
          fix: `To see them, give that identity ${code('CAN_READ')} on the folder above the root folder.`,
          cause,
        },
      ];
    case 'synced-files':
      return [
        {
          level: 'note',
          message: `The planning identity could not list the files that a deploy uploads (${unseen.reason}), so the review takes all of the bundle's files in Git to be uploaded.`,
          fix: `Nothing is needed. ${LATER} has the exact list.`,
          cause,
        },
      ];
    case 'plan':
      return [
        {
          message: `The CLI gave the planning identity no plan (${unseen.reason}). ${FROM_GIT}`,
          fix: `To see them, give that identity ${code('CAN_READ')} on the folder above the root folder, and the other rights of the set-up guide.`,
          cause,
        },
      ];
    case 'plan-as-another':
      return [
        {
          message: `Only the target's ${code('run_as')} identity can plan or deploy this bundle, since it has an app, a serving endpoint, a monitor or a dashboard with embedded credentials. ${FROM_GIT}`,
          fix: `Move ${code('run_as')} from the target to each job and pipeline.`,
          cause,
        },
      ];
  }
}

function tellEntries(entries: string[]): Told[] {
  const hidden = new Set(entries.filter(isViewable));
  // Nearly every resource has permissions, which would crowd the rest out of a shortened list.
  const rank = (entry: string): number => Number(entry.endsWith('.permissions'));
  const withheld = entries
    .filter((entry) => !hidden.has(ownerOf(entry)))
    .sort((one, other) => rank(one) - rank(other));
  const unread = (names: string[]): string =>
    `The planning identity may not read ${series(names.map(code))}, so the review uses the last deployed settings instead of the live ones. Edits that were made there outside the bundle are not seen.`;
  const told: Told[] = [];
  if (hidden.size > 0) {
    told.push({
      message: unread([...hidden]),
      fix: `To see them, list that identity with ${code('CAN_VIEW')} in their ${code('permissions')}, or give it ${code('USE CATALOG')} and ${code('USE SCHEMA')} for what is in Unity Catalog.`,
      cause: 'resources',
    });
  }
  if (withheld.length > 0) {
    told.push({
      level: 'note',
      message: unread(withheld),
      fix: `Nothing is needed. ${LATER} shows them. Do not give that identity more rights for this: it runs the code of pull requests.`,
      cause: 'withheld',
    });
  }
  return told;
}
