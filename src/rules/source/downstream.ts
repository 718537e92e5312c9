// How a finding names those who read a table.
import type { SourceDifference } from '../../lakeflow/difference.ts';
import { mapsColumns, RESET_ALLOWED } from '../../lakeflow/pipeline-properties.ts';
import { code, count, series } from '../../prose.ts';
import type { StreamOwner } from '../facts.ts';
import type { OtherBundles } from '../other-bundles.ts';
import { isGuarded } from './guards.ts';
import { isInJob, nameFrom, spreadFrom, streamsFrom } from './table-graph.ts';
import type { Table } from './table-graph.ts';

const MOST_NAMED = 25;
const PLURALS: Partial<Record<string, string>> = { query: 'queries' };

/** Each table as seen from `pipeline`, with the job or the other bundle that writes it. */
export function tableNames(pipeline: StreamOwner | undefined, tables: Table[]): string {
  const names = tables.map((table) => {
    const job = isInJob(table) ? ` of ${code(table.pipeline.resource ?? '')}` : '';
    const bundle = table.bundle ? ` in the bundle ${code(table.bundle.name)}` : '';
    return `${code(nameFrom(pipeline, table))}${job}${bundle}`;
  });
  return series([...new Set(names)], MOST_NAMED);
}

/** What becomes of the streams below tables that are refreshed. `those` stands for these tables. */
export function followerSentences(
  pipeline: StreamOwner | undefined,
  followers: Table[],
  those = 'it',
): string[] {
  const [inJobs, inPipelines] = [followers.filter(isInJob), followers.filter((table) => !isInJob(table))];
  return [
    inPipelines.length > 0 && `${tableNames(pipeline, inPipelines)} must refresh with ${those}.`,
    inJobs.length > 0 &&
      `What streams into ${tableNames(pipeline, inJobs)} fails until it has a new checkpoint.`,
  ].filter((sentence) => sentence !== false);
}

/** Names the streams that read tables which stop updating or, if `dropped`, are gone. */
export function strandedSentence(
  pipeline: StreamOwner | undefined,
  streams: Table[],
  dropped: boolean,
): string[] {
  if (streams.length === 0) return [];
  const fate = dropped ? 'fails' : 'gets no more rows';
  return [`Downstream, what streams into ${tableNames(pipeline, streams)} ${fate}.`];
}

/** Rows that a flow skips or repeats are missing or doubled downstream too. */
export function replayedInto(table: Table | undefined): string[] {
  const streams = table ? spreadFrom(table).tables : [];
  return streams.length > 0
    ? [`The missing or repeated rows carry on into ${tableNames(table?.pipeline, streams)}.`]
    : [];
}

export function guardSentence(pipeline: StreamOwner | undefined, tables: Table[]): string[] {
  const guarded = tables.filter(isGuarded);
  return guarded.length > 0
    ? [`${code(`${RESET_ALLOWED} = false`)} forbids a full refresh of ${tableNames(pipeline, guarded)}.`]
    : [];
}

/** Column mapping lets a table rename or drop a column in place, but no stream reads past that. */
export function stoppedByColumn({ aspect, now }: SourceDifference, table: Table): string | undefined {
  const isTakenAway = aspect === 'column-name' || (aspect === 'column' && now === '');
  const streams = isTakenAway && mapsColumns(table.dataset) ? streamsFrom(table) : [];
  if (streams.length === 0) return undefined;
  const names = tableNames(table.pipeline, streams);
  return [
    `A renamed or dropped column stops the streams that read the table, so ${names} may fail until refreshed.`,
    ...guardSentence(table.pipeline, streams),
  ].join(' ');
}

/** What lineage adds to the readers that are `named` already. Where it has none, nothing is said. */
export function lineageSentence(readers: Table['liveReaders'], named: Table[]): string[] {
  const known = new Set(named.map(({ dataset }) => dataset.id));
  const tables = readers?.tables.filter((name) => !known.has(name)).map(code) ?? [];
  const others = readers?.others.map(([kind, amount]) => count(amount, kind, PLURALS[kind])) ?? [];
  if (tables.length + others.length === 0) return [];
  return [`Unity Catalog's lineage shows that it is read by ${series([...others, ...tables], MOST_NAMED)}.`];
}

export function unreadBundlesSentence({ unreadable = [] }: Partial<OtherBundles> = {}): string[] {
  const folders = series(
    unreadable.map((folder) => code(folder || '.')),
    3,
  );
  return unreadable.length > 0
    ? [`The streams in ${folders} are not counted, since the bundle there could not be read.`]
    : [];
}
