import { code } from '../../prose.ts';
import { changedHoles } from '../differences/change.ts';
import { fromTo, shown } from '../differences/wording.ts';
import {
  grouped,
  sourcesOf,
  type Started,
  type StreamChange,
  type StreamDifference,
  taskId,
} from './difference.ts';
import { destinationsOf } from './model.ts';

interface Streams {
  /** Deployed, on a checkpoint that the change leaves, and on one that it keeps. */
  gone: Started[];
  staying: Started[];
  /** Proposed, on a checkpoint that nothing deployed has. */
  fresh: Started[];
}

type KeysOf = (stream: Started) => string[];

const route: KeysOf = (stream) =>
  destinationsOf(stream).flatMap((name) => sourcesOf(stream).map((source) => `${source} ${name}`));
const inTask: KeysOf = ({ task }) => [taskId(task)];
const transactions: KeysOf = ({ writes }) =>
  writes.flatMap(({ name, txnAppId }) => (txnAppId ? `${txnAppId} ${name}` : []));

const described = (stream: Started): string =>
  [stream.checkpoint, ...sourcesOf(stream), ...destinationsOf(stream)].join();

/** Ways to tell that a new checkpoint takes over from one that is left, the surest first. */
const SUCCESSIONS: {
  keysOf: KeysOf;
  fits?: (was: Started, now: Started) => boolean;
  change: typeof moved;
}[] = [
  { keysOf: route, change: moved },
  {
    keysOf: sourcesOf,
    fits: (...both) =>
      both.some((each) => destinationsOf(each).length === 0 && each.checkpoint !== undefined),
    change: moved,
  },
  {
    keysOf: inTask,
    fits: (was, now) => changedHoles(described(was), described(now)).length > 0,
    change: moved,
  },
  { keysOf: destinationsOf, change: succeeded },
];

/** What the streams on new checkpoints take over from, and the streams that `ended` with nothing to take over. */
export function newCheckpoints({ gone, staying, fresh }: Streams): {
  differences: StreamDifference[];
  ended: Started[];
} {
  const differences: StreamDifference[] = [];
  const replaced = new Set<string | undefined>();
  const waiting = new Set(fresh);
  const match = (candidates: Started[], { keysOf, fits, change }: (typeof SUCCESSIONS)[number]): void => {
    const index = grouped(candidates, keysOf);
    for (const after of waiting) {
      const all = keysOf(after).flatMap((key) => index.get(key) ?? []);
      const isFree = (each: Started): boolean => !replaced.has(each.checkpoint);
      const before = fits
        ? all.find((each) => isFree(each) && fits(each, after))
        : (all.find(isFree) ?? all[0]);
      if (!before) continue;
      waiting.delete(after);
      replaced.add(before.checkpoint);
      differences.push({ ...change(before, after), task: after.task, before, after });
    }
  };
  for (const succession of SUCCESSIONS) match(gone, succession);
  match(staying, { keysOf: transactions, change: sameTransactions });
  match(staying, { keysOf: route, fits: hasSameSteps, change: repeated });
  return { differences, ended: gone.filter(({ checkpoint }) => !replaced.has(checkpoint)) };
}

function between(before: Started, after: Started): Pick<StreamChange, 'kind' | 'was' | 'now'> {
  return { kind: 'checkpoint-moved', was: before.checkpoint ?? '', now: after.checkpoint ?? '' };
}

/** Each job has an id of its own, so a path with another job's is another path. */
const isJobId = (hole: string): boolean => hole.startsWith('${resources.jobs.');

function moved(before: Started, after: Started): StreamChange {
  const change = { ...between(before, after), aspect: 'checkpoint' as const };
  const { was, now } = change;
  const holes = now === '' ? [] : changedHoles(was, now).filter((hole) => !isJobId(hole));
  if (holes.length > 0) {
    const subject = after.sink.kind === 'unknown' ? 'its checkpoint or its sink' : 'its checkpoint';
    return {
      ...change,
      kind: 'source-unverified',
      outcome: 'unverified',
      detail: `${subject} may have changed`,
      holes,
    };
  }
  const detail = now
    ? `its checkpoint changes ${fromTo(was, now)}`
    : `it no longer uses ${shown(was)}, and has no checkpoint that outlives a run`;
  return { ...change, outcome: 'replay', detail };
}

function succeeded(before: Started, after: Started): StreamChange {
  const detail = `it takes over from the stream with the checkpoint ${shown(before.checkpoint ?? '')}, with another source`;
  return { ...between(before, after), aspect: 'successor', outcome: 'replay', detail };
}

function sameTransactions(before: Started, after: Started): StreamChange {
  const detail = `it writes with the ${code('txnAppId')} of the stream with the checkpoint ${shown(before.checkpoint ?? '')}`;
  return { ...between(before, after), aspect: 'txn-app-id', outcome: 'replay', detail };
}

function hasSameSteps(...both: Started[]): boolean {
  return new Set(both.map(({ flow, sink }) => [sink.format, ...flow.shape.steps].join())).size === 1;
}

function repeated(before: Started, after: Started): StreamChange {
  const detail = `the stream with the checkpoint ${shown(before.checkpoint ?? '')} already takes the same source to the same place`;
  return { ...between(before, after), aspect: 'twin', outcome: 'doubtful', detail };
}
