import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, listAt, textAt } from '../../json.ts';
import type { JsonObject } from '../../json.ts';
import { ACCESS_LISTS } from '../../plan/access-lists.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code, series } from '../../prose.ts';
import { isSharedPath } from '../deployment/root-move.ts';
import {
  deployedConfig,
  entriesByResource,
  liveState,
  proposedConfig,
  proposedState,
} from '../entries/state.ts';
import type { Facts } from '../facts.ts';
import { isApplicationId, isEveryone, levelOf, principalOf } from './principals.ts';

/** From weakest to strongest; the levels in one row are as strong as each other. */
const STRENGTH = [
  ['CAN_VIEW_METADATA'],
  ['CAN_VIEW', 'CAN_READ', 'READ'],
  ['CAN_MONITOR', 'CAN_ATTACH_TO'],
  ['CAN_RUN', 'CAN_QUERY', 'CAN_USE', 'CAN_RESTART', 'CAN_MANAGE_RUN'],
  ['CAN_EDIT', 'WRITE'],
  ['CAN_MANAGE_STAGING_VERSIONS'],
  ['CAN_MANAGE_PRODUCTION_VERSIONS'],
  ['CAN_MANAGE', 'MANAGE'],
  ['IS_OWNER'],
];

const BEYOND_ALL_PRIVILEGES = /^(MANAGE|EXTERNAL_USE_\w+)$/;

type Rights = [principal: string, rights: string[]];

export { principalOf };

/** Who loses which permission or grant. */
export function judgeAccess(facts: Facts): FindingDraft[] {
  const parts = facts.plan.entries.filter(({ part, action }) => part && action !== 'skip');
  const entries = parts.length > 0 ? entriesByResource(facts) : undefined;
  return [
    ...parts.flatMap((part) => judgePart(facts, part, entries?.get(part.owner)) ?? []),
    ...judgeRoot(facts),
    ...plannerUnlisted(facts),
  ];
}

function judgePart(facts: Facts, entry: PlanEntry, owner: PlanEntry | undefined): FindingDraft | undefined {
  const { resource, part = '' } = entry;
  if (owner?.action === 'delete' || owner?.action === 'create') return undefined;
  if (entry.action === 'delete') {
    if (owner?.action === 'recreate') return undefined;
    return {
      rule: 'access-unmanaged',
      resource,
      message: `The bundle stops managing the ${part} of ${code(entry.owner)}. Nobody loses access, because the deploy leaves them in place.`,
      fix: `To revoke access, keep ${code(part)} and list only those who should have it.`,
      cause: part,
    };
  }
  if (entry.stateOnly) return undefined;
  if (entry.action === 'create' && part === 'permissions' && owner && owner.action !== 'recreate') {
    return {
      rule: 'access-revoked',
      level: 'note',
      resource,
      message: `The bundle starts to manage the permissions of ${code(entry.owner)}, and its list replaces any that were given by hand.`,
      fix: 'Check that the list has everyone who needs access.',
      cause: 'replaced',
    };
  }
  const listOf = (state: JsonObject): unknown[] => ACCESS_LISTS.flatMap((field) => listAt(state, field));
  const losses = lossesOf(listOf(liveState(facts, entry)), listOf(proposedState(facts, entry)), part);
  return losses.length > 0 ? { ...revoked(code(entry.owner), losses), resource } : undefined;
}

/** Top-level `permissions` replace those of the root folder, which no plan shows. */
function judgeRoot(facts: Facts): FindingDraft[] {
  const config = facts.rootPermissions ? proposedConfig(facts) : facts.head?.config;
  const proposed = listAt(config?.raw, 'permissions');
  if (!config || proposed.length === 0 || isSharedPath(config.rootPath)) return [];
  const exists = facts.stage === 'offline' || facts.deployment !== undefined;
  const held = facts.rootPermissions ?? (exists ? listAt(deployedConfig(facts)?.raw, 'permissions') : []);
  // A list that names the current user will name the deploying identity where this plan has a weaker one.
  const deployer = facts.stage === 'proposal' ? facts.deployment?.identity : undefined;
  const planners = proposed.filter((item) => deployer && principalOf(item) === facts.config?.identity);
  const deployers = planners.map((item) => ({ user_name: deployer, level: textAt(item, 'level') }));
  const losses = lossesOf(
    held,
    [...proposed, ...deployers, ...throughGroups(facts, proposed)],
    'permissions',
  );
  return losses.length > 0 ? [{ ...revoked("the bundle's root folder", losses), field: 'permissions' }] : [];
}

/** What a list gives the planning identity as a member of a group. Nobody else's groups are known. */
function throughGroups({ config }: Facts, list: unknown[]): JsonObject[] {
  const groups = listAt(config?.raw, 'workspace', 'current_user', 'groups').map((it) =>
    textAt(it, 'display'),
  );
  return list
    .filter((item) => ['users', ...groups].includes(textAt(item, 'group_name') ?? ''))
    .map((item) => ({ user_name: config?.identity, level: levelOf(item) }));
}

/** A planner may not read the root folder's list, but it can tell that the first deploy leaves it out. */
function plannerUnlisted(facts: Facts): FindingDraft[] {
  const { config, stage, plan, rootPermissions } = facts;
  const planner = config?.identity ?? '';
  if (!config || stage !== 'proposal' || plan.lineage !== undefined || rootPermissions) return [];
  const proposed = listAt(config.raw, 'permissions');
  if (proposed.length === 0 || !isApplicationId(planner) || isSharedPath(config.rootPath)) return [];
  const listed = [...proposed, ...throughGroups(facts, proposed)].map(principalOf);
  if (listed.includes(planner)) return [];
  return [
    {
      rule: 'access-revoked',
      field: 'permissions',
      message: `The first deploy replaces the permissions of the bundle's root folder, and the list leaves out ${code(planner)}, which made this plan.`,
      loss: 'Any access that it was given on that folder. It will not see the new resources either, so later pull requests get an incomplete plan.',
      fix: `List it in ${code('permissions')}.`,
      snippet: { language: 'yaml', text: `- service_principal_name: ${planner}\n  level: CAN_VIEW` },
      cause: `unlisted ${planner}`,
    },
  ];
}

function revoked(what: string, lost: Rights[]): FindingDraft {
  const losses = lost
    .map(([principal, rights]) => `${code(principal)} loses ${rights.map(code).join(', ')}`)
    .sort();
  return {
    rule: 'access-revoked',
    message: `On ${what}, ${series(losses)}.`,
    loss: 'That access. Whatever depends on it stops working.',
    // To take it from all users is what `access-widened` advises.
    fix: lost.every(([principal]) => isEveryone(principal))
      ? 'Check that the bundle lists everyone who still needs that access.'
      : 'To keep that access, list it in the bundle. A deploy revokes whatever is not listed.',
    cause: canonical(losses),
  };
}

function lossesOf(before: unknown[], after: unknown[], part: string): Rights[] {
  // Admins keep access whatever a list says.
  return gainsOf(after, before, part).filter(([principal]) => part === 'grants' || principal !== 'admins');
}

/** The rights that each principal has by the second list, and not by the first. */
export function gainsOf(before: unknown[], after: unknown[], part: string): Rights[] {
  const held = rightsByPrincipal(before);
  const implies = part === 'grants' ? impliesPrivilege : impliesLevel;
  return [...rightsByPrincipal(after)].flatMap(([principal, rights]): Rights[] => {
    const had = held.get(principal) ?? [];
    const gained = rights.filter((right) => !had.some((other) => other === right || implies(other, right)));
    return gained.length > 0 ? [[principal, gained.sort()]] : [];
  });
}

function rightsByPrincipal(items: unknown[]): ReadonlyMap<string, string[]> {
  const rights = new Map<string, string[]>();
  for (const item of items) {
    const name = principalOf(item) ?? '';
    const principal = name.includes('@') ? name.toLowerCase() : name;
    const level = levelOf(item);
    const held = level === undefined ? listAt(item, 'privileges').map(String) : [level];
    const spelt = held.map((right) => right.toUpperCase().replaceAll(' ', '_'));
    rights.set(principal, [...(rights.get(principal) ?? []), ...spelt]);
  }
  return rights;
}

function impliesPrivilege(held: string, privilege: string): boolean {
  return held === 'ALL_PRIVILEGES' && !BEYOND_ALL_PRIVILEGES.test(privilege);
}

function impliesLevel(held: string, level: string): boolean {
  const strength = (name: string): number => STRENGTH.findIndex((row) => row.includes(name));
  return strength(level) >= 0 && strength(held) >= strength(level);
}
