import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, listAt } from '../../json.ts';
import { accessListIn } from '../../plan/access-lists.ts';
import { code, series } from '../../prose.ts';
import { deployedConfig, entriesByResource, liveState, proposedState } from '../entries/state.ts';
import type { Facts } from '../facts.ts';
import { gainsOf } from './access.ts';
import { isEveryone } from './principals.ts';

/** What all users gain: on a resource that exists or, for the bundle's own list, on all of them. */
export function judgeWidenedAccess(facts: Facts): FindingDraft[] {
  const entries = entriesByResource(facts);
  const before = deployedConfig(facts)?.raw;
  const shared = [before, facts.head?.config.raw].map((raw) => listAt(raw, 'permissions'));
  const [was = [], now = []] = shared;
  const ofResources = facts.plan.entries.flatMap((entry) => {
    const { part, action, owner, resource } = entry;
    if (!part || action === 'skip' || entry.stateOnly || entries.get(owner)?.action === 'create') return [];
    const held = [...accessListIn(liveState(facts, entry)), ...(before && part === 'permissions' ? now : [])];
    const gained = widened(code(owner), held, accessListIn(proposedState(facts, entry)), part);
    return gained.map((draft) => ({ ...draft, resource }));
  });
  const ofBundle = before ? widened("the bundle's resources", was, now, 'permissions') : [];
  return [...ofResources, ...ofBundle.map((draft) => ({ ...draft, field: 'permissions' }))];
}

function widened(what: string, before: unknown[], after: unknown[], part: string): FindingDraft[] {
  return gainsOf(before, after, part)
    .filter(([principal]) => isEveryone(principal))
    .map(([principal, rights]) => ({
      rule: 'access-widened',
      message: `On ${what}, all users (${code(principal)}) get ${series(rights.map(code))}.`,
      loss: 'No data, but every user has that access, including those who join later.',
      fix: 'Give it only to a group of those who need it.',
      cause: canonical([principal, rights]),
    }));
}
