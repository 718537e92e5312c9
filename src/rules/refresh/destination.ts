import { librariesOf } from '../../bundle/pipeline-settings.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, objectAt, textAt } from '../../json.ts';
import { DROP_INACTIVE_TABLES, dropsInactiveTables } from '../../lakeflow/pipeline-properties.ts';
import { isWithin } from '../../plan/field-path.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code, series } from '../../prose.ts';
import { destroyedDestination } from '../destruction/containers.ts';
import { tablesOf } from '../destruction/losses.ts';
import { resolveReferences } from '../entries/references.ts';
import type { Side } from '../entries/references.ts';
import { isUpdated, liveState, proposedState, resourceEntries, valueBefore } from '../entries/state.ts';
import type { Facts } from '../facts.ts';

/** `target` is the legacy publishing mode's `schema`. */
export const DESTINATION_FIELDS = ['catalog', 'schema', 'target'];

/** To the CLI, a pipeline's new catalog or schema is a plain update. */
export function judgeDestinations(facts: Facts): FindingDraft[] {
  return resourceEntries(facts, 'pipelines')
    .filter(isUpdated)
    .flatMap((entry): FindingDraft[] => {
      const changed = entry.changes.filter(({ path }) => DESTINATION_FIELDS.includes(path));
      const hasOnlyStates = entry.changes.length === 0 && entry.newState && entry.remoteState;
      if (changed.length === 0 && !hasOnlyStates) return [];
      const was = destinationOf(
        facts,
        entry,
        liveState,
        changed.map((change) => [change.path, valueBefore(change)]),
      );
      const now = destinationOf(
        facts,
        entry,
        proposedState,
        changed.map((change) => [change.path, change.new]),
      );
      if (was === now) return notMigrated(facts, entry);
      if (hasOnlyStates && (was === '' || now === '')) return [];
      const container = destroyedDestination(facts, entry);
      return [
        {
          rule: 'pipeline-destination-changed',
          resource: entry.resource,
          field: changed.find((change) => change.new !== undefined)?.path,
          message: `${code(entry.resource)} publishes to ${code(now)} instead of ${code(was)}.`,
          loss: `The history in ${tablesOf(facts, entry.resource)}: the old ones ${container ? `are deleted with ${code(container.resource)}` : 'stop updating'}, and the new ones start from what the sources still hold.`,
          fix: `${was ? `Keep publishing to ${code(was)}` : 'Leave the catalog and schema unset'}. To publish elsewhere, add a second pipeline that reads from these tables.`,
          cause: canonical([was, now]),
        },
      ];
    });
}

/** `target` marks the legacy publishing mode, which a pipeline leaves only by a migration that no bundle can make. */
function notMigrated(facts: Facts, entry: PlanEntry): FindingDraft[] {
  const [was, now] = [liveState(facts, entry), proposedState(facts, entry)];
  const settings = { ...was, ...objectAt(was, 'spec') };
  const leavesTarget = textAt(settings, 'target') && !textAt(settings, 'schema') && textAt(now, 'schema');
  const mode = textAt(entry.remoteState, 'effective_publishing_mode');
  if (!leavesTarget || mode === 'DEFAULT_PUBLISHING_MODE') return [];
  const known =
    mode === 'LEGACY_PUBLISHING_MODE'
      ? 'is still in the legacy publishing mode'
      : 'is not known to have left the legacy publishing mode';
  return [
    {
      rule: 'pipeline-not-migrated',
      resource: entry.resource,
      field: 'schema',
      message: `${code(entry.resource)} has ${code('schema')} in place of ${code('target')}, and it ${known}.`,
      loss: `Unless the pipeline has been migrated, the deploy fails with ${code('CANNOT_SET_SCHEMA_FOR_EXISTING_PIPELINE')}, after it has replaced the source files.`,
      fix: `Keep ${code('target')} until someone who manages the pipeline has migrated it to the default publishing mode in the workspace, which cannot be undone. Do not recreate the pipeline to get round this: that may delete its tables.`,
      cause: 'legacy publishing mode',
    },
  ];
}

/** Where the source was compared, the rules on source name each table that goes with a library. */
export function judgeLibraries(facts: Facts): FindingDraft[] {
  return resourceEntries(facts, 'pipelines')
    .filter((entry) => isUpdated(entry) && entry.changes.some(({ path }) => isWithin(path, 'libraries')))
    .filter((entry) => !facts.pipelines.some(({ resource }) => resource === entry.resource))
    .flatMap((entry): FindingDraft[] => {
      const paths = (side: Side): string[] => librariesOf(side(facts, entry)).map(({ path }) => path);
      const [was, now] = [paths(liveState), paths(proposedState)];
      const removed = was.filter((path) => !now.includes(path));
      // A path that comes as another goes is most likely the same code, moved.
      if (removed.length === 0 || now.some((path) => !was.includes(path))) return [];
      const drops = dropsInactiveTables(objectAt(proposedState(facts, entry), 'configuration'));
      return [
        {
          rule: 'table-orphaned',
          level: drops ? undefined : 'warning',
          resource: entry.resource,
          field: 'libraries',
          message: `${code(entry.resource)} no longer runs ${series(removed.map(code), 3)}, and its source was not compared.`,
          loss: drops
            ? `Each table that is declared only there, since ${code(DROP_INACTIVE_TABLES)} is on.`
            : 'The updates of each table that is declared only there.',
          fix: `Keep the library, or review with ${code('--base')} and ${code('--head')} to see which tables stop.`,
          cause: canonical(removed),
        },
      ];
    });
}

function destinationOf(facts: Facts, entry: PlanEntry, side: Side, changed: [string, unknown][]): string {
  const state = { ...side(facts, entry), ...Object.fromEntries(changed) };
  const names = [textAt(state, 'catalog'), textAt(state, 'schema') ?? textAt(state, 'target')];
  const destination = resolveReferences(facts, side, names.filter(Boolean).join('.'));
  return destination.replaceAll('`', '').toLowerCase();
}
