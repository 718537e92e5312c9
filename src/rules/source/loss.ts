import type { Dataset, StreamSource } from '../../lakeflow/model.ts';
import { withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { code, count, series } from '../../prose.ts';
import type { StreamOwner } from '../facts.ts';
import { ageSentence } from './age.ts';
import { followerSentences, lineageSentence, tableNames } from './downstream.ts';
import { isGuarded } from './guards.ts';
import { describeSource, eachTopic } from './origins.ts';
import type { Retention } from './origins.ts';
import { recomputedValues } from './recomputed-values.ts';
import { isInJob, nameFrom, spreadFrom } from './table-graph.ts';
import type { Table } from './table-graph.ts';

const MOST_SENTENCES = 2;
const UNRESOLVED = 'Unknown, since its source cannot be resolved.';

export const SINK_LOSS =
  'No stored row, but the sink is not emptied, so it gets a second copy of the rows that are read again.';

export interface Loss {
  text: string;
  /** All of it can be computed again from tables that are kept. */
  recoverable: boolean;
}

/** What a full refresh of this one table loses. `before` is the table that is deployed, where that differs. */
export function refreshLoss(table: Table, retention: Retention, before?: Dataset): Loss {
  const sentences = [...new Set(lossesOf(table, retention, before))];
  const values = valuesLost(table, before);
  const age = ageSentence(table, retention) ?? [];
  if (sentences.length + values.length === 0) {
    const parents = new Set(table.inputs.flatMap((input) => input.table ?? []));
    const names = [...parents].map((parent) => code(nameFrom(table.pipeline, parent)));
    const kept =
      names.length > 0 ? `, as long as ${series(names, 3)} ${names.length > 1 ? 'are' : 'is'} kept` : '';
    return { text: [`Nothing but compute${kept}.`, age].flat().join(' '), recoverable: true };
  }
  const rest = sentences.length - MOST_SENTENCES;
  const more = rest > 0 ? [`Rows from ${count(rest, 'more source')}.`] : [];
  return {
    text: [sentences.slice(0, MOST_SENTENCES), more, values, age].flat().join(' '),
    recoverable: false,
  };
}

/** The same, with the tables downstream that refresh with it. Those can have sources of their own. */
export function spreadLoss(table: Table, followers: Table[], retention: Retention, before?: Dataset): Loss {
  const own =
    table.dataset.kind === 'sink'
      ? { text: SINK_LOSS, recoverable: false }
      : refreshLoss(table, retention, before);
  const below = followersLoss(table.pipeline, followers, retention);
  // A guard says that its table holds history, and a job's new checkpoint repeats rows.
  const costsMore =
    below.length > 0 || followers.some((follower) => isGuarded(follower) || isInJob(follower));
  return {
    text: [
      own.recoverable && costsMore ? `${code(table.dataset.name)} itself can be computed again.` : own.text,
      ...followerSentences(table.pipeline, followers),
      ...below,
      ...lineageSentence(table.liveReaders, followers),
    ].join(' '),
    recoverable: own.recoverable && !costsMore,
  };
}

/** What the tables downstream lose of their own when they are refreshed. */
function followersLoss(
  pipeline: StreamOwner | undefined,
  followers: Table[],
  retention: Retention,
): string[] {
  const losingRows = followers.filter((follower) => lossesOf(follower, retention).length > 0);
  const losingValues = followers.filter((follower) => valuesLost(follower).length > 0);
  return [
    losingRows.length > 0 &&
      `Rows that reach ${tableNames(pipeline, losingRows)} from elsewhere can be lost too.`,
    losingValues.length > 0 &&
      `Values in ${tableNames(pipeline, losingValues)} that depend on when a row arrived are computed anew.`,
  ].filter((sentence) => sentence !== false);
}

export function possibleLoss(condition: string, table: Table, retention: Retention): string {
  const { text } = spreadLoss(table, spreadFrom(table).tables, retention);
  return `${condition}: ${text.charAt(0).toLowerCase()}${text.slice(1)}`;
}

function valuesLost({ dataset, deployed, pipeline }: Table, before?: Dataset): string[] {
  const graphs = [pipeline.head ?? [], pipeline.baselines.map(({ graph }) => graph)].flat();
  return recomputedValues(dataset, before ?? deployed[0], graphs);
}

/** What a flow that starts on a new checkpoint does to the rows that its table keeps. */
export function replayLoss(sources: StreamSource[]): string {
  const skipped = sources.find(({ start }) => start === 'latest');
  if (skipped) {
    return `A gap: it restarts from ${code('latest')}, and skips what is unread in ${describeSource(skipped)}.`;
  }
  const origin = series(sources.map(describeSource), 2) || 'its source';
  return `The flow's place in ${origin}: it starts over, and writes rows that the table already has.`;
}

function lossesOf(table: Table, retention: Retention, before?: Dataset): string[] {
  const { flows, kind } = table.dataset;
  if ((before?.kind ?? kind) === 'materialized-view') return [];
  if (flows.length === 0) return ['Unknown, since no flow into it was found.'];
  const versioned = flows.some((flow) => flow.kind === 'snapshot-cdc' && flow.scdType?.includes('2'));
  return [
    ...(versioned ? ['Every older version of each row: a snapshot holds only the current one.'] : []),
    ...streamLosses(table, retention, before),
    ...flows.flatMap(({ kind, name, sources, unresolved }) => {
      if (kind === 'once')
        return `Rows of the backfill ${code(withoutFingerprints(name))} that its source no longer has.`;
      return unresolved && sources.length === 0 ? UNRESOLVED : [];
    }),
  ];
}

function streamLosses({ inputs, dataset }: Table, retention: Retention, before?: Dataset): string[] {
  const former = before?.flows.flatMap(({ sources }) => sources.flatMap(eachTopic)) ?? [];
  const current = inputs.flatMap(({ source, table }) =>
    eachTopic(source).map((one) => ({ source: one, table })),
  );
  const read = new Set(current.map(({ source }) => identity(source)));
  const wasRead = new Set(former.map(identity));
  const unstreamed = former.filter((source) => source.kind !== 'unknown' && !read.has(identity(source)));
  const inBatch = unstreamed.filter((source) => isReadInBatch(source, dataset));
  const abandoned = unstreamed.filter((source) => !inBatch.includes(source));
  const isNew = (source: StreamSource): boolean =>
    former.length > 0 && source.kind !== 'unknown' && !wasRead.has(identity(source));
  return [
    ...abandoned.map(
      (source) =>
        `Every row from ${withRetention(source, retention)}, which ${source.kind === 'files' || source.kind === 'snapshot' ? 'are' : 'is'} no longer read.`,
    ),
    // A batch query reads all that is there, wherever the stream began.
    ...inBatch.flatMap((source) => sourceLoss({ ...source, start: 'earliest' }, undefined, retention) ?? []),
    ...current.flatMap(({ source, table }) =>
      isNew(source) ? [] : (sourceLoss(source, table, retention) ?? []),
    ),
    // The table holds nothing yet from a new source, but a reviewer may count on that source's history.
    ...current
      .filter(({ source }) => isNew(source) && source.start === 'latest')
      .map(
        ({ source }) =>
          `Nothing older comes from ${describeSource(source)}: it starts from ${code('latest')}.`,
      ),
  ];
}

/** A materialized view of what was streamed. One of a table does not have the rows of that table's change feed. */
function isReadInBatch({ kind, name }: StreamSource, { flows }: Dataset): boolean {
  const inputs = flows.flatMap((flow) => (flow.kind === 'batch' ? flow.batchInputs : []));
  return (
    kind !== 'change-feed' &&
    inputs.some((input) => input === name || (kind === 'bus' && input.split(/\s*,\s*/).includes(name)))
  );
}

function identity({ kind, name }: StreamSource): string {
  return `${kind === 'dataset' ? 'table' : kind} ${name}`;
}

function withRetention(source: StreamSource, retention: Retention): string {
  if (source.kind === 'dataset') return describeSource(source);
  return `${describeSource(source)} (retention ${retention(source) ?? 'unknown'})`;
}

function sourceLoss(
  source: StreamSource,
  parent: Table | undefined,
  retention: Retention,
): string | undefined {
  const origin = withRetention(source, retention);
  if (source.kind === 'unknown') return UNRESOLVED;
  if (source.kind === 'snapshot') return undefined;
  if (source.start === 'latest') {
    const why =
      source.kind === 'files'
        ? `skips the existing ${describeSource(source)}`
        : `restarts ${describeSource(source)} from ${code('latest')}`;
    return `Every row, since a refresh ${why}.`;
  }
  if (source.start === 'position')
    return `Rows from before the start position in the code, and rows that are gone from ${origin}.`;
  if (source.kind === 'bus') {
    const doubt = source.start === 'unknown' ? `, or every row if it starts from ${code('latest')}` : '';
    return `Rows that have expired from ${origin}${doubt}.`;
  }
  if (source.kind === 'files') {
    return source.cleansSource
      ? `Rows of the ${describeSource(source)} that ${code('cleanSource')} has cleared away.`
      : `Rows of ${origin} that have since been removed.`;
  }
  if (source.kind === 'change-feed') return `Changes that have expired from ${origin}.`;
  return parent || source.kind === 'dataset' ? undefined : `Rows since deleted from ${origin}.`;
}
