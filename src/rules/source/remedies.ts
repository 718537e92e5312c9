import { NEW_TABLE, RULES } from '../../findings/catalogue.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import type { Aspect, SourceDifference } from '../../lakeflow/difference.ts';
import { lacking } from '../../lakeflow/differences/change.ts';
import type { Flow } from '../../lakeflow/model.ts';
import { lastPart } from '../../lakeflow/names.ts';
import { withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { code } from '../../prose.ts';
import { eachTopic } from './origins.ts';
import { flowSnippet } from './snippets.ts';

export type Remedy = Pick<FindingDraft, 'fix' | 'snippet'>;

const CHECK_TYPES = "Check that the types match the table's columns. If not, write to a new table.";

const BY_ASPECT: Partial<Record<Aspect, string>> = {
  destination:
    'Keep this sink, and add another with its own flow if the new destination needs the earlier rows.',
  'view-query':
    'Keep the view as it is and put the new query in a new one, or make its reader a materialized view too.',
  'uncalled-factory': 'If a pipeline calls it, check that its sources, state and columns stay the same.',
  'unreadable-code': 'Check this line by hand.',
  'flow-kind': 'Keep this flow as it is, and give the new one another name.',
  'column-list': 'Check that the query still gives every column that the table has.',
  'declared-schema': CHECK_TYPES,
  'stated-types': CHECK_TYPES,
  'type-inference': CHECK_TYPES,
};

export const KEEP_COLUMN = 'Keep the column, and leave it out in a view or a table downstream.';

export function dropsColumn({ aspect, now }: { aspect: string; now: string }): boolean {
  return aspect === 'column' && now === '';
}

/** Where a stream gains no source, a second stream has nothing to read. */
export function keepSources(before: Flow | undefined, after: Flow | undefined): string | undefined {
  const [old = [], current = []] = [before, after].map((flow) =>
    flow?.sources.flatMap(eachTopic).map(({ kind, format, name }) => [kind, format, name].join()),
  );
  if (current.length === 0 || old.join() === current.join() || lacking(current, old).length > 0)
    return undefined;
  if (lacking(old, current).length > 0)
    return 'Keep every source in the query, and filter out the rows that are no longer wanted.';
  return old.length === current.length ? 'Keep the sources in their old order.' : undefined;
}

function flowOf(dataset: SourceDifference['before'], name = ''): Flow | undefined {
  return dataset?.flows.find((flow) => lastPart(flow.name) === lastPart(name));
}

export function isOfSnapshots({ after, flow }: SourceDifference): boolean {
  return flowOf(after, flow)?.kind === 'snapshot-cdc';
}

/** How to have the change without a refresh. */
export function wayAround(difference: SourceDifference): Remedy {
  const { kind, aspect, before, after, flow } = difference;
  if (kind === 'table-orphaned' && aspect === 'visibility') return { fix: `Keep it ${difference.was}.` };
  if (kind === 'table-orphaned' && aspect === 'storage-path') return { fix: 'Keep its storage path.' };
  if (kind.startsWith('column-') && dropsColumn(difference)) return { fix: KEEP_COLUMN };
  if (aspect === 'assigned-partitions')
    return { fix: 'Keep those partitions assigned, and filter out the rows that are no longer wanted.' };
  if (kind === 'table-orphaned' && difference.now !== '')
    return { fix: 'Keep it where it is, under its old name.' };
  const particular = BY_ASPECT[aspect];
  if (particular && difference.outcome === 'doubtful') return { fix: particular };
  if (before && after && flow !== undefined) {
    const flowKind = before.flows.find(({ name }) => name === flow)?.kind;
    if (flowKind === 'snapshot-cdc' && kind === 'stream-source-changed') return { fix: NEW_TABLE };
    if (flowKind === 'snapshot-cdc' && kind === 'stream-connection-changed')
      return {
        fix: 'Check that the new snapshots have the same rows, since each row that they lack is deleted.',
      };
    if (kind === 'flow-renamed') {
      const name = withoutFingerprints(flow).replace(/^live\./i, '');
      return { fix: `Keep the flow's name, ${code(name)}.`, snippet: flowSnippet(after, name, flowKind) };
    }
    if (kind === 'stream-source-changed') {
      const kept = keepSources(flowOf(before, flow), flowOf(after, flow));
      if (kept) return { fix: kept };
      return {
        fix: RULES[kind].wayAround,
        snippet: flowSnippet(after, unusedName(flow, difference), flowKind),
      };
    }
  }
  return { fix: RULES[kind].wayAround };
}

function unusedName(flow: string, { before, after }: SourceDifference): string {
  const taken = new Set([before, after].flatMap((dataset) => dataset?.flows.map(({ name }) => name) ?? []));
  const stem = withoutFingerprints(flow.slice(flow.lastIndexOf('.') + 1));
  let version = 2;
  while (taken.has(`${stem}_v${version}`)) version++;
  return `${stem}_v${version}`;
}
