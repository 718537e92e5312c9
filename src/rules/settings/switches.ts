import type { FindingDraft } from '../../findings/finding.ts';
import { isObject, textAt } from '../../json.ts';
import type { JsonObject } from '../../json.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code, series } from '../../prose.ts';
import { isUpdated, liveState, proposedState, resourceEntries } from '../entries/state.ts';
import type { Facts } from '../facts.ts';

const STARTS = ['schedule', 'trigger', 'continuous'];
const REWIND = 'pipelines.rewind.betaEnabled';

/** Settings of one line that change how a resource runs, or what protects it. */
export function judgeSwitches(facts: Facts): FindingDraft[] {
  return resourceEntries(facts)
    .filter(isUpdated)
    .flatMap((entry) => {
      const [was, now] = [liveState(facts, entry), proposedState(facts, entry)];
      return [unprotected(entry), paused(entry, was, now), rewindTurnedOn(entry, was, now)];
    })
    .filter((found) => found !== undefined);
}

/** The workspace reports the flag under `status`, so the plan's change is where both values meet. */
function unprotected({ resource, changes }: PlanEntry): FindingDraft | undefined {
  const change = changes.find(({ path }) => path === 'is_protected');
  const isOn = (value: unknown): boolean => textAt(value) === 'true';
  if (!change || isOn(change.new) || ![change.old, change.remote].some(isOn)) return undefined;
  return {
    rule: 'guard-removed',
    resource,
    field: 'is_protected',
    message: `${code(resource)} loses ${code('is_protected')}.`,
    loss: 'Nothing yet: once this is deployed, the branch can be reset, and it and its project can be deleted.',
    fix: 'Keep the setting, unless the branch is meant to be reset or deleted.',
    snippet: { language: 'yaml', text: 'is_protected: true' },
    cause: 'is_protected',
  };
}

function paused({ resource }: PlanEntry, was: JsonObject, now: JsonObject): FindingDraft | undefined {
  const runs = (state: JsonObject, start: string): boolean =>
    isObject(state[start]) && textAt(state, start, 'pause_status') !== 'PAUSED';
  const stopped = STARTS.filter((start) => isObject(now[start]) && !runs(now, start));
  if (stopped.length === 0 || !STARTS.some((start) => runs(was, start))) return undefined;
  return {
    rule: 'schedule-paused',
    resource,
    field: `${stopped[0] ?? ''}.pause_status`,
    message: `${code(resource)} no longer starts by itself: its ${series(stopped.map(code))} setting becomes paused.`,
    loss: 'Its runs and, if the pause outlasts the retention of a source, the rows that expire meanwhile.',
    fix: `If that is not meant, check ${code('pause_status')}, and the target's ${code('mode')} and ${code('presets.trigger_pause_status')}.`,
    cause: 'paused',
  };
}

function rewindTurnedOn({ resource }: PlanEntry, was: JsonObject, now: JsonObject): FindingDraft | undefined {
  const isOn = (state: JsonObject): boolean =>
    textAt(state, 'configuration', REWIND)?.trim().toLowerCase() === 'true';
  if (isOn(was) || !isOn(now)) return undefined;
  const isPreview = textAt(now, 'channel')?.toUpperCase() === 'PREVIEW';
  return {
    rule: 'rewind-enabled',
    resource,
    field: `configuration['${REWIND}']`,
    message: `${code(resource)} turns on rewind${isPreview ? '' : `, which also needs ${code('channel: PREVIEW')}`}.`,
    loss: `Every update fails if any flow does not qualify for rewind. With rewind on, the pipeline cannot go back to the ${code('CURRENT')} channel.`,
    fix: 'Try it on another target first. Flows must read Delta tables, Kafka or Auto Loader, and write streaming tables or materialized views.',
    cause: REWIND,
  };
}
