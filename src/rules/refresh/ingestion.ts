import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, isObject, listAt, objectAt, textAt, valueAt } from '../../json.ts';
import type { JsonObject } from '../../json.ts';
import { isEmpty } from '../../plan/edits.ts';
import { isWithin } from '../../plan/field-path.ts';
import type { FieldChange } from '../../plan/model.ts';
import { code, series } from '../../prose.ts';
import { liveState, proposedState, resourceEntries, valueBefore } from '../entries/state.ts';
import type { Facts } from '../facts.ts';
import { withoutServerFilled } from './server-filled.ts';

/** A table, a report or a whole schema that a managed connector ingests. */
interface Ingested {
  position: number;
  /** `catalog.schema.table`, with `*` for a whole schema's tables. Undefined where the plan does not show it. */
  destination?: string;
  source: string;
  settings: JsonObject;
}

const FIELD = 'ingestion_definition';
const CONNECTIONS = [`${FIELD}.connection_name`, `${FIELD}.ingestion_gateway_id`];
const REFRESH_LOSS = 'Every row and older version that the source no longer holds.';

/** Settings that decide which rows a table holds and how they are matched. */
const NEED_REFRESH = [
  'primary_keys',
  'scd_type',
  'sequence_by',
  'row_filter',
  'query_based_connector_config.cursor_columns',
  'kafka_options.topics',
  'kafka_options.topic_pattern',
  'sharepoint_options.url',
  'gdrive_options.url',
];
/** Lists whose order means nothing. */
const UNORDERED = /(clude_columns|topics)$/;
/** Settings that apply to new rows, and to old ones only after a refresh. */
const NEED_BACKFILL = ['include_columns', 'exclude_columns', 'salesforce_include_formula_fields'];

export function judgeIngestion(facts: Facts): FindingDraft[] {
  return resourceEntries(facts, 'pipelines')
    .filter(({ action }) => action !== 'delete')
    .flatMap((entry) => {
      const proposed = proposedState(facts, entry);
      const live = withoutServerFilled(liveState(facts, entry), proposed, entry);
      const [before, after] = [ingestedBy(live), ingestedBy(proposed)];
      const changed = entry.action === 'update' && entry.changes.some(({ path }) => isWithin(path, FIELD));
      const drafts = [
        ...(changed ? before.flatMap((was) => compare(was, counterpart(was, after, before))) : []),
        ...(changed ? entry.changes.flatMap(reconnected) : []),
        ...autoRefresh(before, after),
      ];
      return drafts.map((draft) => ({ ...draft, resource: entry.resource, field: FIELD }));
    });
}

export function ingestedBy(pipeline: JsonObject): Ingested[] {
  if (!isObject(pipeline[FIELD])) return [];
  const shared = { scd_type: 'SCD_TYPE_1', ...objectAt(pipeline, FIELD, 'table_configuration') };
  const objects = listAt(pipeline, FIELD, 'objects');
  // A plan that lists only its changes may show shared settings, and none of the tables that they are for.
  return (objects.length > 0 ? objects : [{}]).map((object, position): Ingested => {
    const spec = valueAt(object, 'table') ?? valueAt(object, 'schema') ?? valueAt(object, 'report');
    const table = textAt(spec, 'source_table') ?? textAt(spec, 'source_url') ?? '*';
    const name = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('.');
    const destination = name(
      textAt(spec, 'destination_catalog'),
      textAt(spec, 'destination_schema'),
      textAt(spec, 'destination_table') ?? table,
    ).toLowerCase();
    return {
      position,
      destination: destination === '*' ? undefined : destination,
      source: name(textAt(spec, 'source_catalog'), textAt(spec, 'source_schema'), table),
      settings: {
        ...shared,
        ...objectAt(spec, 'table_configuration'),
        ...objectAt(spec, 'connector_options'),
      },
    };
  });
}

/** What fills the same destination on the other side: the table by name, or its whole schema. */
function counterpart(ingested: Ingested, side: Ingested[], own: Ingested[]): Ingested | undefined {
  const { destination, source, position } = ingested;
  if (destination === undefined) {
    return side.find((other) => other.destination === undefined && other.position === position);
  }
  const from = (list: Ingested[], to: string, name: string): Ingested | undefined =>
    list.find((other) => other.destination === to && other.source === name);
  const whole = (name: string): string => name.replace(/[^.]*$/, '*');
  const schema = from(side, whole(destination), whole(source));
  return (
    from(side, destination, source) ??
    // Several schemas can fill one destination, and one that was there before replaces no other.
    side.find((other) => other.destination === destination && !from(own, destination, other.source)) ??
    (schema && { ...schema, source })
  );
}

function nameOf({ destination }: Ingested): string {
  return destination === undefined ? 'an ingested table' : code(destination);
}

/** The CLI recreates the pipeline for this. A release that updates it in place still reads another source. */
function reconnected(change: FieldChange): FindingDraft[] {
  if (!CONNECTIONS.includes(change.path) || valueBefore(change) === change.new) return [];
  return [
    {
      rule: 'ingestion-changed',
      message: `Every ingested table needs a full refresh: ${code(change.path)} changes.`,
      loss: `In that refresh: ${REFRESH_LOSS.toLowerCase()}`,
      fix: 'Keep the connection, and ingest from the new one in a second pipeline.',
      cause: canonical([change.path, change.new]),
    },
  ];
}

function compare(was: Ingested, now: Ingested | undefined): FindingDraft[] {
  const dataset = was.destination;
  if (!now) {
    if (dataset === undefined) return [];
    return [
      {
        rule: 'ingestion-changed',
        dataset,
        message: `${code(dataset)} is no longer ingested from ${code(was.source)}.`,
        loss: 'Its updates. A table that takes its place starts from what the source still holds.',
        fix: `Keep it in ${code('objects')} as it was. To ingest into another table, add a second object.`,
        cause: canonical(['removed', was.source]),
      },
    ];
  }
  const setting = ({ settings }: Ingested, field: string): string => {
    const value = valueAt(settings, ...field.split('.'));
    return canonical(
      isEmpty(value) ? null : Array.isArray(value) && UNORDERED.test(field) ? value.toSorted() : value,
    );
  };
  const differing = (fields: string[]): string[] =>
    fields.filter((field) => setting(was, field) !== setting(now, field));
  const breaking = [...(was.source === now.source ? [] : ['source']), ...differing(NEED_REFRESH)];
  const fields = breaking.length > 0 ? breaking : differing(NEED_BACKFILL);
  if (fields.length === 0) return [];
  const consequence =
    breaking.length > 0 ? 'needs a full refresh' : 'keeps its old rows as they are until a full refresh';
  return [
    {
      rule: 'ingestion-changed',
      level: breaking.length > 0 ? undefined : 'warning',
      dataset,
      message: `${nameOf(was).replace(/^a/, 'A')} ${consequence}, because its ${series(fields.map(code))} ${fields.length > 1 ? 'settings change' : 'setting changes'}.`,
      loss: `In that refresh: ${REFRESH_LOSS.toLowerCase()}`,
      fix: `Keep this table's settings as they were. To use the new ones, add a second object with another ${code('destination_table')}.`,
      cause: canonical([now.source, fields.map((field) => [field, setting(now, field)])]),
    },
  ];
}

function autoRefresh(before: Ingested[], after: Ingested[]): FindingDraft[] {
  const isOn = (ingested?: Ingested): boolean =>
    valueAt(ingested?.settings, 'auto_full_refresh_policy', 'enabled') === true;
  const on = after.filter(isOn);
  if (on.length === 0) return [];
  const added = on.filter((ingested) => !isOn(counterpart(ingested, before, after)));
  const names = [...new Set((added.length > 0 ? added : on).map(nameOf))].sort();
  const subject = `${code('auto_full_refresh_policy')} ${added.length > 0 ? 'now' : 'still'} lets`;
  const message = `${subject} the connector fully refresh ${series(names)} by itself.`;
  const cause = canonical(names);
  if (added.length === 0) return [{ rule: 'refresh-kept', message, cause }];
  return [
    {
      rule: 'refresh-triggered',
      message,
      cause,
      loss: REFRESH_LOSS,
      fix: 'Leave it off. When an update fails, decide then whether to refresh the table.',
    },
  ];
}
