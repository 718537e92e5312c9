import type { Erasing, Target } from '../../lakeflow/effects/model.ts';
import { withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { code } from '../../prose.ts';
import type { Erasure, Gained } from './gained.ts';
import { writesFiles } from './harm.ts';
import { idOf, nameOf } from './programs.ts';
import type { Stake } from './stakes.ts';

/** Each as "it …s" and as "it may …". */
const VERBS: Record<Erasing, [string, string]> = {
  drop: ['drops', 'drop'],
  rename: ['renames', 'rename'],
  replace: ['replaces', 'replace'],
  truncate: ['truncates', 'truncate'],
  overwrite: ['overwrites', 'overwrite'],
  restore: ['restores an older version of', 'restore an older version of'],
  delete: ['deletes rows from', 'delete rows from'],
  'drop-column': ['drops a column of', 'drop a column of'],
  'rename-column': ['renames a column of', 'rename a column of'],
  'retype-column': ['changes the type of a column of', 'change the type of a column of'],
  'write-file': ['writes over', 'write over'],
  'write-folder': ['copies or moves files into', 'copy or move files into'],
  vacuum: [
    'runs `VACUUM` with less than seven days of retention on',
    'run `VACUUM` with less than seven days of retention on',
  ],
  refresh: ['starts a full refresh of', 'start a full refresh of'],
  'reset-checkpoint': ['resets checkpoints of', 'reset checkpoints of'],
};
const PATH_VERBS: Partial<typeof VERBS> = { drop: ['deletes', 'delete'], rename: ['moves', 'move'] };

const ROLES: Record<Stake['kind'], (holder: string) => string> = {
  owned: (holder) => `which ${holder} owns`,
  checkpoint: (holder) => `where ${holder} keeps a stream's checkpoint`,
  history: (holder) => `which ${holder} adds rows to`,
  source: (holder) => `which ${holder} streams from`,
};

function named({ on, name }: Target): string {
  const shown = withoutFingerprints(name);
  if (shown === '') return `a ${on}`;
  if (shown === '…') return `a ${on} whose name is not known`;
  return on === 'table' || on === 'path' ? code(shown) : `the ${on} ${code(shown)}`;
}

/** "drops `main.raw.orders`", "may overwrite part of `…`". */
export function deed(erasure: Erasure): string {
  const { action, on, part, unsure, someFiles } = erasure;
  const [does, may] = (on === 'path' ? PATH_VERBS[action] : undefined) ?? VERBS[action];
  const isPartial = part !== undefined && ['overwrite', 'truncate', 'refresh'].includes(action);
  const extent = isPartial ? 'part of ' : someFiles && action === 'drop' ? 'files under ' : '';
  return `${unsure ? `may ${may}` : does} ${extent}${named(erasure)}`;
}

/** What follows `deed`, to say whose data that is. */
export function role({ program, erasure }: Gained, stake: Stake, isCertain: boolean): string {
  const self = stake.kind === 'history' && !stake.isNew ? 'the deployed code' : 'it';
  const held = ROLES[stake.kind](idOf(stake.holder) === idOf(program) ? self : nameOf(stake.holder));
  if (erasure.name === stake.name) return `, ${held}`;
  return `. That ${isCertain ? 'affects' : 'may affect'} ${named(stake)}, ${held}`;
}

const READER_STOPS =
  'The stream fails when it reaches this change, and a restart does not get it past. A full refresh or a new checkpoint would read the whole table again.';
const TRACKER_STOPS =
  'The stream stops when it reaches this change, until you allow the change. It then goes on from its checkpoint.';
const WRITER_FAILS = 'Code that still writes the old column fails, or adds it again if it merges schemas.';

/** Delta's reader options, and the ends of its settings, that let a stream past each change to a column. */
const ALLOWED_BY: Partial<Record<Erasing, string>> = {
  'drop-column': 'allowSourceColumnDrop',
  'rename-column': 'allowSourceColumnRename',
  'retype-column': 'allowSourceColumnTypeChange',
};

function columnLoss(action: Erasing, stake?: Stake): string {
  const values = action === 'drop-column' ? "The column's values." : 'No stored data.';
  if (!stake || stake.isNew) return values;
  if (stake.kind !== 'source') return `${values} ${WRITER_FAILS}`;
  return `${values} ${stake.tracksSchema ? TRACKER_STOPS : READER_STOPS}`;
}

function renameLoss({ on }: Erasure, stake?: Stake): string {
  if (on === 'path') return 'No stored data, but whatever uses the old path no longer finds the files.';
  if (stake?.kind === 'source') return 'No stored data, but the stream fails if it still reads the old name.';
  return stake
    ? 'The rows stay under the new name. Code that still writes to the old name fails, or starts a new table without them.'
    : 'No stored data, but whatever uses the old name no longer finds the table.';
}

export function lossOf(erasure: Erasure, stake?: Stake): string {
  const { action, on, part, someFiles } = erasure;
  if (writesFiles(erasure))
    return stake?.kind === 'checkpoint'
      ? "The stream's position and state. It goes on from what the new files say, so it repeats or skips rows, or fails to start."
      : "The table's transaction log, which says which files hold its rows. The table may lose rows or become unreadable.";
  if (stake?.kind === 'checkpoint')
    return "The stream's position and state. Without them it starts again and repeats or skips rows. If only some of the files are gone, it may fail to start.";
  if (action === 'vacuum')
    return "The table's older versions. Nobody can restore them, and a stream that has not read them yet fails.";
  if (action === 'rename') return renameLoss(erasure, stake);
  if (ALLOWED_BY[action]) return columnLoss(action, stake);
  if (stake?.kind === 'source' && stake.on === 'path')
    return 'The files. A stream misses those that it has not read yet, and no full refresh can read any of them again.';
  const whole = someFiles
    ? 'The files that the code picks'
    : `Everything in the ${on === 'path' ? 'file or folder' : on}`;
  const rows =
    action === 'restore'
      ? 'All that was written after that version.'
      : `${part === undefined ? whole : 'The rows that the statement matches'}, unless a source still has the same data.`;
  return stake?.kind === 'source' && !stake.takesChanges
    ? `${rows} The stream fails when it reaches the change, and may need a full refresh.`
    : rows;
}

function readerFix(option: string, { holder, tracksSchema }: Stake): string {
  const allow =
    holder.task === undefined
      ? `set ${code(`spark.databricks.delta.streaming.${option}`)} in the pipeline's configuration`
      : `set ${code(option)} on the stream's reader`;
  if (tracksSchema) return `Check that the stream's query fits the new columns, and ${allow}.`;
  const track =
    holder.task === undefined
      ? ''
      : 'first deploy and run the stream with a `schemaTrackingLocation` inside its checkpoint, and then ';
  return `Leave the column as it is, and add a new one if you need it. To go ahead and keep the checkpoint, ${track}${allow}.`;
}

export function fixOf(erasure: Erasure, stake?: Stake): string {
  const { action } = erasure;
  const option = ALLOWED_BY[action];
  if (action === 'vacuum') return 'Keep at least 168 hours, which is the default.';
  if (writesFiles(erasure))
    return 'Remove the statement, or write to another folder. While it stays in the bundle, any run can replace these files again.';
  if (stake?.kind === 'checkpoint')
    return 'Remove the statement. While it stays in the bundle, any run can take the checkpoint away again.';
  if (option && stake?.kind === 'source') return readerFix(option, stake);
  if (option) return 'Leave the column as it is, and add a new one if you need it.';
  if (action === 'rename' && erasure.on === 'table')
    return "Keep the table's name, and create a view if you need another name for it.";
  return stake?.kind === 'source' && stake.on === 'table'
    ? 'Only append to this table, and write what must be replaced to another one.'
    : 'Remove the statement, or point it at data that this code can rebuild. While it stays in the bundle, any run can do this again.';
}
