import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, listAt, textAt } from '../../json.ts';
import { accessListIn } from '../../plan/access-lists.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code, series } from '../../prose.ts';
import { databricks, shellSnippet } from '../commands.ts';
import { entriesByResource, idOf, proposedConfig, proposedState } from '../entries/state.ts';
import type { Facts } from '../facts.ts';
import { handOverArguments, OWNED_TYPES, ownersIn } from './hand-over.ts';
import type { HandOver } from './hand-over.ts';
import { deployingPrincipal, isApplicationId, isSamePrincipal } from './principals.ts';

/** `presumed`: the new owner is whoever deploys, and this plan was made as someone else. */
type OwnerChange = Omit<HandOver, 'id'> & { id?: string; from: string; presumed: boolean };

/** The workspace refuses both of these only once the deploy has replaced the source. */
export function judgeOwners(facts: Facts): FindingDraft[] {
  return [
    ...twoOwners(facts),
    ...ownerChanges(facts).map((change) => ownerChanged(facts, change)),
    ...ownersInDoubt(facts),
  ];
}

/** The resources that stay, and that the deploy would give to someone else. */
export function ownerChanges(facts: Facts): OwnerChange[] {
  const entries = entriesByResource(facts);
  return ownedParts(facts).flatMap((part): OwnerChange[] => {
    const entry = entries.get(part.owner);
    if (!stays(entry)) return [];
    const held = facts.livePermissions?.get(part.owner) ?? accessListIn(part.remoteState);
    const [from] = ownersIn(held);
    const [planned, ...more] = ownersIn(proposedList(facts, part));
    if (from === undefined || planned === undefined || more.length > 0) return [];
    const to = isPlannerByDefault(facts, part, planned) ? successorOf(facts, from) : planned;
    if (to === undefined || isSamePrincipal(from, to)) return [];
    const objectId = textAt(part.remoteState ?? part.newState, 'object_id')?.split('/');
    const id = (entry && idOf(facts, entry)) ?? objectId?.at(-1);
    return [{ resource: part.owner, type: part.type, id, held, from, to, presumed: to !== planned }];
  });
}

function stays(entry: PlanEntry | undefined): boolean {
  return !entry || !['create', 'recreate', 'delete'].includes(entry.action);
}

function ownedParts({ plan }: Facts): PlanEntry[] {
  return plan.entries.filter(
    ({ type, part, action, stateOnly }) =>
      part === 'permissions' && OWNED_TYPES.has(type) && action !== 'delete' && !stateOnly,
  );
}

/** A pull request's plan is rewritten to hide the planner, which the CLI's configuration is not. */
function proposedList(facts: Facts, part: PlanEntry): unknown[] {
  const configured = listAt(facts.config?.resources.get(part.owner), 'permissions');
  return facts.stage === 'proposal' && configured.length > 0
    ? configured
    : accessListIn(proposedState(facts, part));
}

/** Where the YAML names no owner, the CLI puts in whoever plans, who need not be the one who deploys. */
function isPlannerByDefault({ stage, config, head }: Facts, part: PlanEntry, owner: string): boolean {
  if (stage !== 'proposal' || !isSamePrincipal(owner, config?.identity)) return false;
  // An owner that is declared as the current user changes with the identity too.
  const declared = ownersIn(listAt(head?.config.resources.get(part.owner), 'permissions'));
  return declared.every((name) => isSamePrincipal(name, owner));
}

/** A service principal that owns a resource is taken to go on deploying it. */
function successorOf(facts: Facts, owner: string): string | undefined {
  return isApplicationId(owner) ? undefined : deployingPrincipal(facts);
}

function ownerChanged({ target }: Facts, { id, ...change }: OwnerChange): FindingDraft {
  const { resource, type, from, to, presumed } = change;
  const administrator =
    type === 'pipelines' ? 'a workspace and metastore administrator' : 'a workspace administrator';
  const handOver = id === undefined ? 'change the owner' : 'change the owner with this command';
  return {
    rule: 'owner-changed',
    level: presumed ? 'warning' : undefined,
    resource: `${resource}.permissions`,
    message: presumed
      ? `The last known owner of ${code(resource)} is ${code(from)}. If ${code(to)} deploys this, the CLI makes it the owner.`
      : `The owner of ${code(resource)} changes from ${code(from)} to ${code(to)}.`,
    loss: `The deploy fails unless an administrator runs it, because nobody else may change an owner. Without ${code('run_as')}, the resource then runs with the new owner's access to data.`,
    fix: `Have ${administrator} ${handOver}, then plan again. Or keep the owner: list ${code(from)} with ${code('IS_OWNER')} in this resource's ${code('permissions')}.`,
    snippet:
      id === undefined ? undefined : shellSnippet([databricks(handOverArguments({ ...change, id }), target)]),
    cause: to.toLowerCase(),
  };
}

/** The YAML starts or stops naming the owner. On the other side it is whoever deploys, which only a plan shows. */
function ownersInDoubt(facts: Facts): FindingDraft[] {
  const entries = entriesByResource(facts);
  return ownedParts(facts).flatMap((part): FindingDraft[] => {
    const isFromYaml = facts.stage === 'offline' && !textAt(part.newState ?? part.remoteState, 'object_id');
    if (!isFromYaml || !stays(entries.get(part.owner))) return [];
    const [was, now] = [ownersIn(accessListIn(part.remoteState)), ownersIn(proposedList(facts, part))];
    const [named, ...more] = [...was, ...now];
    if (named === undefined || more.length > 0 || named.includes('${')) return [];
    if (isSamePrincipal(named, deployingPrincipal(facts))) return [];
    return [
      {
        rule: 'owner-changed',
        level: 'warning',
        resource: part.resource,
        message:
          now.length > 0
            ? `${code(part.owner)} is given to ${code(named)}, which changes its owner unless they own it already.`
            : `${code(part.owner)} no longer names ${code(named)} as its owner, so it goes to whoever deploys.`,
        loss: 'If the owner changes, the deploy fails unless an administrator runs it.',
        fix: 'Read the review of a plan from the workspace. It shows who owns it now, and the command with which an administrator changes that.',
        cause: `unconfirmed ${named.toLowerCase()}`,
      },
    ];
  });
}

/** Read from the configuration too, since a review without a plan has entries only for the lists that change. */
function twoOwners(facts: Facts): FindingDraft[] {
  const declared = [...(proposedConfig(facts)?.resources ?? [])]
    .filter(([resource]) => OWNED_TYPES.has(resource.slice(0, resource.indexOf('.'))))
    .map(([resource, state]) => [resource, listAt(state, 'permissions')] as const);
  const planned = ownedParts(facts).map((part) => [part.owner, proposedList(facts, part)] as const);
  return [...new Map([...declared, ...planned])].flatMap(([resource, list]): FindingDraft[] => {
    const owners = ownersIn(list).sort();
    if (owners.length < 2) return [];
    return [
      {
        rule: 'two-owners',
        resource: `${resource}.permissions`,
        message: `${code(resource)} lists ${series(owners.map(code))} as ${code('IS_OWNER')}, and it can have only one owner.`,
        loss: 'The deploy would fail after it had replaced the source files.',
        fix: `Keep one ${code('IS_OWNER')}, and give the others ${code('CAN_MANAGE')}. Check the target too: its ${code('permissions')} are added to the resource's own.`,
        cause: canonical(owners),
      },
    ];
  });
}
