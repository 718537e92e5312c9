import type { FindingDraft } from '../../findings/finding.ts';
import type { StreamDifference } from '../../lakeflow/jobs/difference.ts';
import { destinationsOf } from '../../lakeflow/jobs/model.ts';
import { code } from '../../prose.ts';
import { BATCH_BACKFILL } from '../source/dropped-rows.ts';
import { dropsColumn, KEEP_COLUMN, keepSources } from '../source/remedies.ts';
import { named } from './restart.ts';
import type { Restart } from './restart.ts';

/** `happens` follows the stream's name in the message. */
export type Consequences = Pick<FindingDraft, 'loss' | 'fix'> & { happens: string };

const NEW_STREAM = 'Keep this stream as it is, and give the new query a checkpoint and a table of its own.';
const NEW_TABLE = 'Keep this table as it is, and put the new query in a new table.';
const SECOND_STREAM =
  'Keep this stream as it is, and add a second one for the new source, with a checkpoint of its own.';
const NEW_COLUMN = `Keep the column as it is, and add a new one beside it, with ${code('mergeSchema')} on.`;
const BY_HAND =
  'Check by hand that its checkpoint, sources, state and sink stay the same. The gate can check it if its names are written out or come from task parameters, and its code is in the repository.';
const UNTIL_MENDED =
  'No stored row, but it writes nothing until this is fixed, and rows may expire from its source meanwhile.';

const lowered = (sentence: string): string => sentence.charAt(0).toLowerCase() + sentence.slice(1);

/** What a difference does, what it loses and the way out. `restart` is what a new checkpoint would do. */
export function consequencesOf(difference: StreamDifference, restart: Restart | undefined): Consequences {
  const told = ofDifference(difference, restart);
  if (!difference.keepsMore) return told;
  return { ...told, fix: [told.fix ?? [], wayToDroppedRows(difference)].flat().join(' ') };
}

function wayToDroppedRows({ after }: StreamDifference): string {
  if (after?.sink.kind === 'managed')
    return 'A full refresh brings back the dropped rows that the source still has, but loses every row that it no longer has.';
  return after?.flow.shape.state.length
    ? 'To get back the dropped rows that the source still has, run the new query with a checkpoint and a table of its own.'
    : BATCH_BACKFILL;
}

function ofDifference(difference: StreamDifference, restart: Restart | undefined): Consequences {
  const { kind, outcome, aspect, after } = difference;
  if (outcome === 'forward')
    return { happens: aspect === 'fixed-setting' ? 'ignores a new setting' : 'changes for new rows only' };
  if (kind === 'stream-removed')
    return {
      happens: 'stops',
      loss: 'No stored row. Rows that expire from its source while it is stopped are never read.',
      fix: `If it is to come back, give it the same ${difference.before?.sink.kind === 'managed' ? 'name' : 'checkpoint'}.`,
    };
  if (outcome === 'unverified' || !after || !restart) {
    const loss = restart
      ? `If it needs a new checkpoint: ${lowered(restart.loss)}`
      : 'Unknown: a stream in this code may fail, or lose its place.';
    return { happens: 'cannot be verified', loss, fix: BY_HAND };
  }
  if (after.sink.kind === 'managed') {
    const happens = outcome === 'doubtful' ? 'may need a full refresh' : 'needs a full refresh';
    return { happens, loss: `With a full refresh: ${lowered(restart.loss)}`, fix: NEW_TABLE };
  }
  return ofCheckpoint(difference, restart) ?? ofSink(difference) ?? ofQuery(difference, restart);
}

function ofCheckpoint(
  { kind, aspect, outcome, before }: StreamDifference,
  { effect, loss }: Restart,
): Consequences | undefined {
  const orNewId =
    effect === 'skips-batches' ? ` To start over on purpose, change the ${code('txnAppId')} too.` : '';
  const keep = `Keep the checkpoint at ${named([before?.checkpoint ?? ''], '')}`;
  if (kind === 'checkpoint-deleted') {
    const fix = `Keep the volume. Or first have the checkpoint copied to another volume while the job is stopped, and deploy that path, which needs an approval of its own.${orNewId}`;
    return { happens: 'loses its checkpoint', loss, fix };
  }
  if (kind === 'checkpoint-shared') {
    const certain = 'Rows, perhaps with no error: each stream skips what the other has already read.';
    const own =
      aspect === 'twin'
        ? 'Nothing if the two never run at once. If they do, one of them fails.'
        : `Nothing if only one of the two ever runs. Otherwise: ${lowered(certain)}`;
    const fix =
      aspect === 'twin' ? 'Start it from one task only.' : 'Give each stream a checkpoint of its own.';
    return { happens: 'shares a checkpoint', loss: outcome === 'doubtful' ? own : certain, fix };
  }
  if (kind !== 'checkpoint-moved') return undefined;
  const fixes: Partial<Record<StreamDifference['aspect'], string>> = {
    checkpoint: `${keep}, or give the stream a new table as well.${orNewId}`,
    'txn-app-id': `Give it a ${code('txnAppId')} of its own.`,
    successor:
      effect === 'skips-batches'
        ? `Give it a ${code('txnAppId')} of its own.`
        : effect === 'other-source'
          ? 'Let the old stream read to its end first, and start the new one after the rows that the table has.'
          : 'Give it a table of its own.',
  };
  return { happens: 'starts on a new checkpoint', loss, fix: fixes[aspect] ?? 'Give it a table of its own.' };
}

function ofSink(difference: StreamDifference): Consequences | undefined {
  const { kind, aspect, outcome, was, before, after } = difference;
  const fails = { happens: 'fails at its next start', loss: UNTIL_MENDED };
  const former = named(before ? destinationsOf(before) : [], 'the old sink');
  if (aspect === 'txn-app-id')
    return {
      happens: 'may write a batch twice',
      loss: 'Nothing, unless it stopped in the middle of a batch, which is then written again.',
      fix: `Keep the ${code('txnAppId')} for as long as the checkpoint stays.`,
    };
  if (aspect === 'txn-version')
    return {
      happens: 'skips its batches',
      loss: 'New rows, with no error: Delta skips each write whose version is not above the last one.',
      fix: `Give the batch's id as the ${code('txnVersion')}.`,
    };
  if (kind === 'output-mode-changed') {
    const fix = `Keep the output mode ${code(was)}, or give the new query a checkpoint and a table of its own.`;
    if (outcome === 'refresh') return { ...fails, fix };
    if (outcome === 'doubtful')
      return {
        happens: 'may write other rows',
        loss: 'Nothing, if its sink handles the rows of the new mode.',
        fix,
      };
    const loss =
      after?.outputMode === 'complete'
        ? `Every closed window in ${former}: the state no longer has them.`
        : `Correct totals: ${former} gets a second row for each window in the state.`;
    return { happens: 'writes wrong rows from its next start', loss, fix };
  }
  if (kind === 'stream-sink-changed') {
    if (outcome === 'refresh') return { ...fails, fix: NEW_STREAM };
    const loss = `A new destination gets none of the rows that the stream has already read, and one that it stops writing to gets no new rows.`;
    return {
      happens: `keeps its checkpoint, and ${outcome === 'doubtful' ? 'may write' : 'writes'} elsewhere`,
      loss,
      fix: 'To fill a new destination from the start, give it a new checkpoint as well. Otherwise keep the sink as it is.',
    };
  }
  if (aspect === 'watermark' && outcome === 'refresh')
    return { ...fails, fix: 'Keep the watermark: an aggregation in append mode needs one.' };
  if (kind === 'partitioning-changed') return { ...fails, fix: NEW_STREAM };
  if (aspect === 'added-columns')
    return { ...fails, fix: `Add ${code('.option("mergeSchema", "true")')} to the write.` };
  if (kind === 'column-doubtful')
    return {
      happens: 'may not fit its table',
      loss: 'Perhaps values of new rows: the table keeps its columns and their types.',
      fix: dropsColumn(difference) ? KEEP_COLUMN : NEW_COLUMN,
    };
  if (kind !== 'column-changed') return undefined;
  if (outcome === 'refresh') return { ...fails, fix: NEW_COLUMN };
  return aspect === 'column-name'
    ? {
        happens: 'splits a column in two',
        loss: 'The old column is null in new rows, and the new one in old rows.',
        fix: NEW_COLUMN,
      }
    : {
        happens: 'no longer fits its table',
        loss: "The column's new values. Delta casts each to the table's old type with no warning, and fails where it cannot.",
        fix: NEW_COLUMN,
      };
}

function ofQuery({ kind, outcome, before, after }: StreamDifference, { loss }: Restart): Consequences {
  const fixes: Partial<Record<typeof kind, string>> = {
    'stream-source-changed': keepSources(before?.flow, after?.flow) ?? SECOND_STREAM,
    'stream-connection-changed': `Check that it still reads the same data, at the same offsets. If not, ${lowered(SECOND_STREAM)}`,
  };
  const fix = fixes[kind] ?? NEW_STREAM;
  if (outcome === 'doubtful')
    return { happens: 'may need a new checkpoint', loss: `If it does: ${lowered(loss)}`, fix };
  const happens =
    outcome === 'silent' ? 'writes wrong rows from its old state' : 'cannot go on from its checkpoint';
  return { happens, loss: `With the new checkpoint that it needs: ${lowered(loss)}`, fix };
}
