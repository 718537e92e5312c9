import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, textAt } from '../../json.ts';
import { isEdited, isEmpty, isProposed } from '../../plan/edits.ts';
import type { FieldChange, PlanEntry } from '../../plan/model.ts';
import { covers } from '../../policy/globs.ts';
import { code, series } from '../../prose.ts';
import { shellSnippet } from '../commands.ts';
import { unbindCommands } from '../deployment/bind-commands.ts';
import { renamedKeys, sharedIds } from '../deployment/keys.ts';
import { idOf, isDestroyed, isUpdated, liveState, resourceEntries } from '../entries/state.ts';
import { setTo } from '../entries/values.ts';
import type { Facts } from '../facts.ts';
import { isContainer, liveName } from './containers.ts';
import { keepsTables, lossOf } from './losses.ts';
import { deployedGuards, isGuardedNow } from './prevent-destroy.ts';

/** The CLI's own copy of the bundle's files, which any change of content replaces. */
export const SNAPSHOT_TYPE = 'internal_immutable_snapshots';

const ENDED = ['TERMINATED', 'SKIPPED', 'INTERNAL_ERROR'];

/** Says where a resource's `prevent_destroy` is, as the start of a sentence. Undefined where it has none. */
type GuardFinder = (entry: PlanEntry) => string | undefined;

/** Deletes and recreates, but for those that a rule on keys explains better. */
export function judgeDestruction(facts: Facts): FindingDraft[] {
  const renames = renamedKeys(facts);
  const explained = new Set([...renames.keys(), ...sharedIds(facts).keys()]);
  const guardOf = guardFinder(facts);
  const contents = facts.plan.entries
    // A rename can be bound again only once it has merged.
    .filter((entry) => isDestroyed(entry) && (facts.stage === 'deploy' || !renames.has(entry)))
    .flatMap((container) => judgeContents(facts, container, guardOf));
  return facts.plan.entries
    .filter((entry) => isDestroyed(entry) && !explained.has(entry) && entry.type !== SNAPSHOT_TYPE)
    .flatMap((entry) => {
      const plain = entry.action === 'delete' ? deleted(facts, entry) : recreated(facts, entry);
      const guard = guardOf(entry);
      if (guard) return guarded(facts, plain, guard, matchWorkspace(facts, entry));
      if (entry.type !== 'job_runs') return withUnreadGuards(facts, plain);
      // Recreating a run starts another, and deletes no data.
      return entry.action === 'recreate' ? [] : runDeleted(entry, plain);
    })
    .concat(contents);
}

/** A catalog or a schema is deleted by force, and takes with it what the plan skips and the CLI does not check. */
function judgeContents(facts: Facts, container: PlanEntry, guardOf: GuardFinder): FindingDraft[] {
  if (!isContainer(container)) return [];
  const prefix = `${liveName(facts, container)}.`;
  return resourceEntries(facts)
    .filter((entry) => entry.action === 'skip' || isUpdated(entry))
    .filter((entry) => 'catalog_name' in liveState(facts, entry) && liveName(facts, entry).startsWith(prefix))
    .flatMap((entry) => {
      const plain: FindingDraft = {
        rule: 'resource-deleted',
        resource: entry.resource,
        message: `${code(entry.resource)} is deleted with ${code(container.resource)}, which holds it.`,
        loss: lossOf(facts, entry),
        fix: `Keep ${code(container.resource)}.`,
        cause: container.resource,
      };
      const guard = guardOf(entry);
      if (guard) return guarded(facts, plain, guard);
      // Otherwise the container's own finding says it.
      return facts.policy.protected.some((glob) => covers(glob, entry.resource)) ? plain : [];
    });
}

function deleted(facts: Facts, entry: PlanEntry): FindingDraft {
  const draft: FindingDraft = {
    rule: 'resource-deleted',
    resource: entry.resource,
    message: `${code(entry.resource)} is deleted: the bundle no longer declares it.`,
    loss: lossOf(facts, entry),
    fix: 'Declare it again. Or, to keep it outside the bundle, unbind it after the merge and plan again.',
    snippet: shellSnippet(unbindCommands(facts, entry)),
    cause: causeOf(facts, entry, []),
  };
  if (facts.operation !== 'destroy') return draft;
  return {
    ...draft,
    message: `${code(entry.resource)} is deleted.`,
    fix: 'Copy out what must last before you approve. To delete only some resources, remove those from the bundle and deploy.',
    snippet: undefined,
  };
}

/** The CLI cancels a run that has not ended. Of any other, only the record goes. */
function runDeleted({ remoteState, resource }: PlanEntry, plain: FindingDraft): FindingDraft {
  const state = textAt(remoteState, 'state', 'life_cycle_state');
  if (state === undefined || ENDED.includes(state))
    return { ...plain, level: 'note', fix: undefined, snippet: undefined };
  return {
    ...plain,
    loss: `The rest of that run: it is ${code(state)}, and the deploy cancels it.`,
    fix: `Keep ${code(resource)} until the run has ended.`,
    snippet: undefined,
  };
}

function recreated(facts: Facts, entry: PlanEntry): FindingDraft {
  const forcing = forcingFields(entry);
  const edited = series(editedOutside(entry).map(({ path }) => code(path)));
  const drift = edited && ` Someone changed ${edited} outside the bundle, and the deploy would undo that.`;
  const fields = series(forcing.map(({ path }) => code(path)));
  const why = fields ? `: ${fields} cannot change in place` : '';
  return {
    rule: 'resource-recreated',
    resource: entry.resource,
    field: forcing[0]?.path,
    message: `${code(entry.resource)} is deleted and created again${why}.${drift}`,
    loss: lossOf(facts, entry),
    fix: avoidRecreate(facts, entry),
    cause: causeOf(facts, entry, forcing),
  };
}

function forcingFields({ changes }: PlanEntry): FieldChange[] {
  return changes.filter(({ action }) => action === 'recreate');
}

/** The fields that force a recreate, and that someone changed in the workspace. */
function editedOutside(entry: PlanEntry): FieldChange[] {
  // Where the bundle only now sets a field, its live value may be the server's default.
  return forcingFields(entry).filter(
    (change) => isEdited(entry, change) && !(isEmpty(change.old) && isProposed(change)),
  );
}

function avoidRecreate(facts: Facts, entry: PlanEntry): string {
  const match = matchWorkspace(facts, entry);
  const keep = match ?? keepDeployed(facts, entry);
  if (entry.type !== 'pipelines' || keepsTables(facts, entry) === true) {
    const opening = match ? 'To change the value after that,' : 'Or';
    return `${keep}. ${opening} declare a second one under a new key and name, move the contents to it, and remove this one last.`;
  }
  const cascade = code('cascade_on_destroy: false');
  // After drift every deploy recreates the pipeline, also one that only adds this setting.
  return match
    ? `${keep}. To recreate it and keep its tables, also add ${cascade}, and change the value in a later deploy.`
    : `${keep}. To recreate it and keep its tables, deploy ${cascade} on its own first.`;
}

/** What to write to avoid a recreate that drift causes. Undefined where there is no drift. */
function matchWorkspace(facts: Facts, entry: PlanEntry): string | undefined {
  if (editedOutside(entry).length === 0) return undefined;
  return `Make the bundle match the workspace: ${revertingEdits(facts, entry)}`;
}

function keepDeployed(facts: Facts, entry: PlanEntry): string {
  const edits = revertingEdits(facts, entry);
  if (!edits) return 'Keep the settings as in the workspace';
  // Without a plan, a change that follows the advice on drift looks like any other.
  return facts.plan.cliVersion === undefined
    ? `Unless the workspace already has the new value, ${edits}`
    : `To keep it as it is, ${edits}`;
}

function revertingEdits(facts: Facts, entry: PlanEntry): string {
  const edited = editedOutside(entry);
  const edits = forcingFields(entry).map((change) => {
    const value = edited.includes(change) ? change.remote : change.old;
    const isShown = value !== undefined || change.new !== undefined;
    return isShown ? setTo(facts, change.path, value) : `undo the change to ${code(change.path)}`;
  });
  return series(edits, edits.length);
}

function causeOf(facts: Facts, entry: PlanEntry, forcing: FieldChange[]): string {
  return canonical([
    entry.action,
    idOf(facts, entry),
    Object.fromEntries(forcing.map((change) => [change.path, change.new ?? null])),
    entry.type === 'pipelines' && keepsTables(facts, entry) === true,
  ]);
}

function guardFinder(facts: Facts): GuardFinder {
  const wasGuarded = deployedGuards(facts);
  return (entry) => {
    if (isGuardedNow(facts, entry)) return 'It has';
    return wasGuarded(entry) ? 'Its deployed configuration has' : undefined;
  };
}

function guarded({ operation }: Facts, plain: FindingDraft, subject: string, match?: string): FindingDraft {
  const undo = operation === 'destroy' ? 'Keep the bundle on the branch, or put it back' : 'Undo this change';
  const guard = code('lifecycle.prevent_destroy');
  return {
    ...plain,
    rule: 'guarded-resource-destroyed',
    message: `${plain.message} ${subject} ${code('prevent_destroy')}.`,
    fix: match
      ? `${match}. If the loss is meant, also remove ${guard}, and change the value in a later deploy.`
      : `${undo}. If the loss is meant, first deploy a change that only removes ${guard}.`,
    snippet: undefined,
  };
}

function withUnreadGuards({ deployment }: Facts, plain: FindingDraft): FindingDraft {
  if (!deployment || deployment.guarded || deployment.declared) return plain;
  const doubt = `The deployed configuration could not be read, and may give it ${code('prevent_destroy')}.`;
  return { ...plain, message: `${plain.message} ${doubt}` };
}
