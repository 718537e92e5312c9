import { textAt, valueAt } from '../../json.ts';
import type { Dataset } from '../../lakeflow/model.ts';
import { nameParts } from '../../lakeflow/names.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code, series } from '../../prose.ts';
import { deployedConfig, liveState } from '../entries/state.ts';
import type { Facts } from '../facts.ts';
import { destroyedContainer, destroyedDestination } from './containers.ts';

const DATABASE = 'All the data in it.';
const SYNCED_COPY = 'The synced copy, until it has been synced again in full.';
const MODEL = 'Every version of the model, and its aliases.';

const LOSSES: ReadonlyMap<string, string> = new Map([
  ['catalogs', 'Every schema, table and volume in it, even those that the bundle does not declare.'],
  ['schemas', 'Every table, volume, function and model in it, even those that the bundle does not declare.'],
  ['database_instances', DATABASE],
  ['postgres_projects', DATABASE],
  ['postgres_branches', DATABASE],
  ['postgres_databases', DATABASE],
  ['synced_database_tables', SYNCED_COPY],
  ['postgres_synced_tables', SYNCED_COPY],
  ['vector_search_indexes', 'Vectors that were upserted, or the cost of embedding everything again.'],
  ['registered_models', MODEL],
  ['models', MODEL],
  ['experiments', 'Its runs, with their metrics and artifacts.'],
  ['secret_scopes', 'Every secret in it.'],
  ['secrets', "The secret's value."],
  ['dashboards', 'Its URL, and so every link and subscription to it.'],
  ['genie_spaces', 'Its URL and its conversations.'],
  ['jobs', 'Its run history, and the id that others call it by.'],
  ['job_runs', "Only that run's line in the job's run history."],
  ['materialization_sets', 'Each of its members.'],
]);

/** What goes when this resource is deleted or recreated. */
export function lossOf(facts: Facts, entry: PlanEntry): string {
  if (entry.type === 'pipelines') return pipelineLoss(facts, entry);
  if (entry.type === 'volumes') {
    return textAt(liveState(facts, entry), 'volume_type') === 'EXTERNAL'
      ? 'Its registration and grants. The files stay in the external location.'
      : 'Every file in it.';
  }
  return (
    LOSSES.get(entry.type) ?? 'Its id and whatever it holds. Anything that uses it fails while it is gone.'
  );
}

/**
 * Whether `cascade_on_destroy: false` is deployed. The CLI reads it from its stored state when it deletes, so the
 * new configuration has no say.
 */
export function keepsTables(facts: Facts, entry: PlanEntry): boolean | 'unknown' {
  const stored = facts.deployment?.resources.get(entry.resource)?.state;
  if (stored) return stored.cascade_on_destroy === false;
  const change = entry.changes.find(({ path }) => path === 'cascade_on_destroy');
  if (change) return change.old === false;
  if (entry.newState) return entry.newState.cascade_on_destroy === false;
  const declared = deployedConfig(facts)?.resources.get(entry.resource);
  return declared ? valueAt(declared, 'cascade_on_destroy') === false : 'unknown';
}

function publishedBy(facts: Facts, resource: string): Dataset[] {
  const pipeline = facts.pipelines.find((candidate) => candidate.resource === resource);
  return (pipeline?.baselines ?? [])
    .flatMap(({ graph }) => graph.datasets)
    .filter(({ kind }) => kind !== 'view' && kind !== 'sink');
}

/** The tables that a pipeline publishes now. */
export function tableNamesOf(facts: Facts, resource: string): string[] {
  return [...new Set(publishedBy(facts, resource).map(({ name }) => name))];
}

/** The same, as a phrase. */
export function tablesOf(facts: Facts, resource: string): string {
  const names = tableNamesOf(facts, resource).map(code);
  return names.length > 0 ? `its tables (${series(names)})` : 'its streaming tables and materialized views';
}

/** The catalogs and schemas that the plan deletes with a pipeline's tables in them, and whether any table is elsewhere. */
function tablesInContainers(facts: Facts, entry: PlanEntry): { containers: string[]; spared: boolean } {
  const destination = destroyedDestination(facts, entry);
  const tables = publishedBy(facts, entry.resource);
  const holders =
    tables.length === 0
      ? [destination]
      : tables.map(({ id }) =>
          nameParts(id).length === 3 && !id.includes('${') ? destroyedContainer(facts, id) : destination,
        );
  return {
    containers: [...new Set(holders.flatMap((holder) => holder?.resource ?? []))],
    spared: holders.includes(undefined),
  };
}

function pipelineLoss(facts: Facts, entry: PlanEntry): string {
  const tables = tablesOf(facts, entry.resource);
  const subject = tables.replace(/^its/, 'Its');
  const guard = code('cascade_on_destroy: false');
  const kept = keepsTables(facts, entry);
  const { containers, spared } = tablesInContainers(facts, entry);
  if (kept !== false && containers.length > 0) {
    const which = spared
      ? `Those of ${tables} that are in ${series(containers.map(code))} are deleted too`
      : `${subject} are deleted with ${series(containers.map(code))}`;
    return `Its checkpoints and update history. ${which}: ${guard} does not save a table whose schema is deleted.`;
  }
  if (kept === true) {
    return `Its checkpoints and update history. As ${guard} is deployed, ${tables} stay, but stop updating.`;
  }
  const unless =
    kept === 'unknown'
      ? `, unless ${guard} is deployed, which could not be read`
      : entry.newState?.cascade_on_destroy === false
        ? `: ${guard} protects them only once it has been deployed`
        : '';
  return `Its checkpoints and update history. ${subject} are deleted with it${unless}. Only what the sources still hold can be read again.`;
}
