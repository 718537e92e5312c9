import type { FindingDraft } from '../../findings/finding.ts';
import { objectAt, textAt } from '../../json.ts';
import type { JsonObject } from '../../json.ts';
import {
  allowsReset,
  DROP_INACTIVE_TABLES,
  dropsInactiveTables,
  RESET_ALLOWED,
} from '../../lakeflow/pipeline-properties.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code } from '../../prose.ts';
import { likenesses } from '../entries/likeness.ts';
import { isDestroyed, liveState, proposedConfig, proposedState, resourceEntries } from '../entries/state.ts';
import type { Facts } from '../facts.ts';
import { keepsTables, tablesOf } from './losses.ts';
import { deployedGuards, isGuardedNow } from './prevent-destroy.ts';

/** Guards that this change takes away from a resource that stays. */
export function judgeGuards(facts: Facts): FindingDraft[] {
  const wasGuarded = deployedGuards(facts);
  const declared = proposedConfig(facts)?.resources;
  const staying = resourceEntries(facts).filter(({ action }) => action !== 'create' && action !== 'delete');
  return [
    ...staying
      .filter((entry) => declared?.has(entry.resource) && !isDestroyed(entry))
      .filter((entry) => !isGuardedNow(facts, entry) && wasGuarded(entry))
      .map(preventDestroyRemoved),
    ...staying
      .filter(({ type }) => type === 'pipelines')
      .flatMap((entry) =>
        [cascadeRestored, resetAllowed, inactiveDropped].flatMap((rule) => rule(facts, entry) ?? []),
      ),
  ];
}

function preventDestroyRemoved({ resource }: PlanEntry): FindingDraft {
  return {
    rule: 'guard-removed',
    resource,
    field: 'lifecycle.prevent_destroy',
    message: `${code(resource)} loses ${code('prevent_destroy')}.`,
    loss: 'Nothing yet: once this is deployed, a later change can delete or recreate it.',
    fix: 'Keep the setting, unless the next change is meant to destroy the resource.',
    snippet: { language: 'yaml', text: 'lifecycle:\n  prevent_destroy: true' },
    cause: 'prevent_destroy',
  };
}

function cascadeRestored(facts: Facts, entry: PlanEntry): FindingDraft | undefined {
  // The server never returns this setting, so a `skip` entry's live state cannot tell.
  const proposed =
    entry.newState ??
    proposedConfig(facts)?.resources.get(entry.resource) ??
    (entry.action === 'skip' ? undefined : proposedState(facts, entry));
  if (!proposed || proposed.cascade_on_destroy === false) return undefined;
  if (keepsTables(facts, entry) !== true && !keptTablesUnderFormerKey(facts, entry)) return undefined;
  return {
    rule: 'guard-removed',
    resource: entry.resource,
    field: 'cascade_on_destroy',
    message: `${code(entry.resource)} loses ${code('cascade_on_destroy: false')}.`,
    loss: `Nothing yet: once this is deployed, deleting or recreating the pipeline also deletes ${tablesOf(facts, entry.resource)}.`,
    fix: 'Keep the setting, unless the tables are meant to go with the pipeline.',
    snippet: { language: 'yaml', text: 'cascade_on_destroy: false' },
    cause: 'cascade_on_destroy',
  };
}

/** `bind` stores the new configuration as if it were deployed, so only the deployed YAML still has the old key's guard. */
function keptTablesUnderFormerKey(facts: Facts, entry: PlanEntry): boolean {
  const declared = facts.deployment?.declared?.config.resources;
  if (!declared || declared.has(entry.resource)) return false;
  const own = likenesses(entry.type, liveState(facts, entry));
  return [...declared.values()].some(
    (state) =>
      state.cascade_on_destroy === false && likenesses(entry.type, state).some((it) => own.includes(it)),
  );
}

/** Where the source was compared, the rules on source say this for each table that it leaves unguarded. */
function resetAllowed(facts: Facts, entry: PlanEntry): FindingDraft | undefined {
  const compared = facts.pipelines.some(
    ({ resource, head, baselines }) =>
      resource === entry.resource && head?.datasets.length && baselines.length,
  );
  if (compared || !turnsOn(facts, entry, (settings) => allowsReset(textAt(settings, RESET_ALLOWED))))
    return undefined;
  return {
    rule: 'reset-guard-removed',
    resource: entry.resource,
    field: `configuration['${RESET_ALLOWED}']`,
    message: `${code(entry.resource)} loses ${code(`${RESET_ALLOWED}: false`)}.`,
    loss: 'Nothing yet: once this is deployed, a full refresh can empty its streaming tables.',
    fix: 'Keep the setting. If you remove it to run a refresh, put it back straight afterwards.',
    cause: RESET_ALLOWED,
  };
}

function inactiveDropped(facts: Facts, entry: PlanEntry): FindingDraft | undefined {
  if (!turnsOn(facts, entry, dropsInactiveTables)) return undefined;
  return {
    rule: 'inactive-tables-dropped',
    resource: entry.resource,
    field: `configuration['${DROP_INACTIVE_TABLES}']`,
    message: `${code(entry.resource)} turns on ${code(DROP_INACTIVE_TABLES)}.`,
    loss: "Every table that the pipeline's code no longer declares, at the next update and from then on.",
    fix: 'Leave it off, and drop unwanted tables by name.',
    cause: DROP_INACTIVE_TABLES,
  };
}

function turnsOn(facts: Facts, entry: PlanEntry, isOn: (configuration: JsonObject) => boolean): boolean {
  const [was, now] = [liveState, proposedState].map((side) =>
    isOn(objectAt(side(facts, entry), 'configuration')),
  );
  return !was && now === true;
}
