import type { Effect } from '../../lakeflow/effects/model.ts';
import { knownParts } from '../../lakeflow/patterns.ts';
import { isHole } from '../../lakeflow/unknowns.ts';
import type { Erasure, Gained } from './gained.ts';
import { type Overlap, overlapOf } from './overlap.ts';
import type { Stake } from './stakes.ts';

const CHANGES_ROWS: readonly Effect['action'][] = ['delete', 'truncate'];
/** What Spark and Auto Loader keep in a checkpoint. They ignore any other file there. */
const CHECKPOINT_PARTS = ['metadata', 'offsets', 'commits', 'sources', 'state', '_schemas'];

export function writesFiles({ action }: Effect): boolean {
  return action === 'write-file' || action === 'write-folder';
}

/** These keep every value, so they harm only the code that uses the column. */
export function redefinesColumn({ action }: Effect): boolean {
  return action === 'rename-column' || action === 'retype-column';
}

const depthOf = (path: string): number => path.split('/').length;

const saysWhere = (path: string): boolean => /\w/.test(knownParts(path).join('').replace(/^\w+:/, ''));

/** Writing files is what jobs do. It harms only the files by which a stream or a table knows where it stands. */
function writesOver(erasure: Erasure, stake: Stake): Overlap {
  const { action, name } = erasure;
  if (name.split('/').includes('_delta_log')) return 'yes';
  if (stake.kind !== 'checkpoint') return 'no';
  const part = name.split('/')[depthOf(stake.name)];
  const fillsFolder = action === 'write-folder' && part === undefined;
  // An unknown name alone is no reason to think that an export lands on a checkpoint.
  if (overlapOf(erasure, stake) !== 'yes') {
    const isAlike = fillsFolder && saysWhere(name) && saysWhere(stake.name);
    return isAlike || /\/(?:offsets|commits)(?:\/|$)/.test(name) ? 'maybe' : 'no';
  }
  if (fillsFolder || CHECKPOINT_PARTS.includes(part ?? '')) return 'yes';
  // A file that is copied to the checkpoint's folder keeps its own name.
  return name === stake.name || isHole(part ?? '') ? 'maybe' : 'no';
}

function matters({ program, erasure }: Gained, stake: Stake): Overlap {
  if (writesFiles(erasure)) return writesOver(erasure, stake);
  if (stake.takesChanges && CHANGES_ROWS.includes(erasure.action)) return 'no';
  // A new stream starts from the new columns. Delta only widens a type, and casts what is written to it.
  if (redefinesColumn(erasure) && stake.isNew) return 'no';
  if (erasure.action === 'retype-column' && stake.kind !== 'source') return 'no';
  // A job that starts to fill a table may also set it up.
  return stake.isNew && stake.kind === 'history' && stake.holder.resource === program.resource ? 'no' : 'yes';
}

/** Whether the statement harms what is at stake. */
export function harms(gained: Gained, stake: Stake): Overlap {
  const { erasure } = gained;
  const answers = [overlapOf(erasure, stake), matters(gained, stake)];
  if (answers.includes('no')) return 'no';
  const mayPassBy = erasure.someFiles === true && depthOf(erasure.name) < depthOf(stake.name);
  return mayPassBy || answers.includes('maybe') ? 'maybe' : 'yes';
}

/** Whether the harm needs approval. A column's new name or type does only where it stops a stream for good. */
export function isSevere(erasure: Erasure, stake: Stake): boolean {
  if (!redefinesColumn(erasure)) return !stake.isNew;
  return stake.kind === 'source' ? !stake.tracksSchema : stake.isStreamed === true;
}
