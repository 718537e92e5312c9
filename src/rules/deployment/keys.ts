import type { FindingDraft } from '../../findings/finding.ts';
import { canonical } from '../../json.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code } from '../../prose.ts';
import { shellSnippet } from '../commands.ts';
import { lossOf } from '../destruction/losses.ts';
import { deployedGuards, isGuardedNow } from '../destruction/prevent-destroy.ts';
import { likenesses } from '../entries/likeness.ts';
import { idOf, isDestroyed, liveState, proposedState, resourceEntries } from '../entries/state.ts';
import type { Facts } from '../facts.ts';
import { bindCommand, unbindCommands } from './bind-commands.ts';
import { addMoved } from './move-lines.ts';

/** Deletes that nobody meant: the resource is still declared, under another key. */
export function judgeKeys(facts: Facts): FindingDraft[] {
  const wasGuarded = deployedGuards(facts);
  return [
    ...[...sharedIds(facts)].map(([entry, holder]) => stillBound(facts, entry, holder)),
    ...[...renamedKeys(facts)].map(([from, to]) =>
      renamed(facts, from, to, wasGuarded(from) || isGuardedNow(facts, to)),
    ),
  ];
}

/** From each delete to the create of the same thing. */
export function renamedKeys(facts: Facts): ReadonlyMap<PlanEntry, PlanEntry> {
  const renames = new Map<PlanEntry, PlanEntry>();
  const deletes = deletesOf(facts);
  if (deletes.length === 0) return renames;

  const creates = new Map<string, PlanEntry>();
  for (const entry of resourceEntries(facts).filter(({ action }) => action === 'create')) {
    for (const likeness of likenesses(entry.type, proposedState(facts, entry))) {
      if (!creates.has(likeness)) creates.set(likeness, entry);
    }
  }
  const shared = sharedIds(facts);
  const paired = new Set<PlanEntry>();
  for (const entry of deletes.filter((candidate) => !shared.has(candidate))) {
    const twin = likenesses(entry.type, liveState(facts, entry))
      .map((likeness) => creates.get(likeness))
      .find((create) => create && !paired.has(create));
    if (!twin) continue;
    renames.set(entry, twin);
    paired.add(twin);
  }
  return renames;
}

/** From each delete to the entry that keeps the same id. */
export function sharedIds(facts: Facts): ReadonlyMap<PlanEntry, PlanEntry> {
  const deletes = deletesOf(facts);
  if (deletes.length === 0) return new Map();
  const withId = (entries: PlanEntry[]): [string, PlanEntry][] =>
    entries.flatMap((entry) => {
      const id = idOf(facts, entry);
      return id === undefined ? [] : [[`${entry.type} ${id}`, entry]];
    });
  const kept = new Map(withId(resourceEntries(facts).filter(({ action }) => action !== 'delete')));
  return new Map(
    withId(deletes).flatMap(([id, entry]) => {
      const holder = kept.get(id);
      return holder ? [[entry, holder]] : [];
    }),
  );
}

function deletesOf(facts: Facts): PlanEntry[] {
  return facts.plan.entries.filter((entry) => entry.action === 'delete' && isDestroyed(entry));
}

function stillBound(facts: Facts, entry: PlanEntry, holder: PlanEntry): FindingDraft {
  return {
    rule: 'id-still-bound',
    resource: entry.resource,
    message: `${code(entry.resource)} is deleted, and ${code(holder.resource)} is bound to the same id: the deploy would delete the resource that it means to keep.`,
    loss: lossOf(facts, entry),
    fix: `To drop the old key and keep the resource, ${addMoved(facts, entry.resource, holder.resource)}. Or unbind ${code(entry.key)} in a commit that still has that key, then plan again.`,
    snippet: shellSnippet(unbindCommands(facts, entry)),
    cause: holder.resource,
  };
}

function renamed(facts: Facts, from: PlanEntry, to: PlanEntry, guarded: boolean): FindingDraft {
  const id = idOf(facts, from);
  const guard = guarded ? ` It has ${code('prevent_destroy')}, so that deploy is blocked.` : '';
  const steps = id === undefined ? undefined : [...unbindCommands(facts, from), bindCommand(facts, to, id)];
  const how = steps
    ? "run these commands in the bundle's folder"
    : `unbind ${code(from.key)} in the deployed commit and bind ${code(to.key)} in the merged one`;
  const isDeclared = facts.policy.moves?.some(
    (move) => move.from === from.resource && move.to === to.resource,
  );
  const declare =
    isDeclared && !facts.moves
      ? `This plan was made without the move that the policy declares, so deploy with the gate's ${code('plan')} and ${code('apply')}.`
      : `To keep the resource, ${addMoved(facts, from.resource, to.resource)}.`;
  return {
    rule: 'key-renamed',
    // Binding again by hand is safe only after the merge, so the pull request must be able to merge.
    level: guarded && facts.stage === 'deploy' ? 'blocked' : undefined,
    resource: from.resource,
    ...facts.head?.locate(`resources.${to.resource}`),
    message: `The key of ${code(from.resource)} is renamed to ${code(to.key)}, so the deploy deletes the resource and creates a new one.${guard}`,
    loss: lossOf(facts, from),
    fix: `${declare} Or keep the key ${code(from.key)}. Or, after the merge and not before, ${how} with the deploy's identity and variables, then plan again.`,
    snippet: steps && shellSnippet(steps),
    cause: canonical([to.resource, id]),
  };
}
