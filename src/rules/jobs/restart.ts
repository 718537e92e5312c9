import type { StreamSource } from '../../lakeflow/model.ts';
import { destinationsOf } from '../../lakeflow/jobs/model.ts';
import type { JobStream } from '../../lakeflow/jobs/model.ts';
import { hasHole, withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { code, series } from '../../prose.ts';
import { describeSource } from '../source/origins.ts';
import type { Retention } from '../source/origins.ts';

/** What a start on a new checkpoint does to the rows that the old one led to. */
export interface Restart {
  /** It goes into the finding's code, so that consent to one effect is not consent to another. */
  effect:
    | 'skips-batches'
    | 'skips-files'
    | 'refreshes'
    | 'replaces'
    | 'gap'
    | 'other-source'
    | 'merges'
    | 'repeats';
  loss: string;
}

export const HARMLESS: Restart['effect'][] = ['other-source', 'merges'];

export function named(names: string[], otherwise: string): string {
  return series(names.map(withoutFingerprints).map(code), 3) || otherwise;
}

export function origins(sources: StreamSource[], retention: Retention): string {
  const described = sources.map((source) => {
    const kept = retention(source);
    return describeSource(source) + (kept === undefined ? '' : ` (retention ${kept})`);
  });
  return series([...new Set(described)], 2) || 'its source';
}

export function restartOf(before: JobStream, after: JobStream, retention: Retention): Restart {
  const { sink, writes, flow, outputMode } = after;
  const target = named(destinationsOf(after), 'its sink');
  const origin = origins(flow.sources, retention);
  const skipped = writes.find(
    ({ name, txnAppId }) =>
      txnAppId && before.writes.some((old) => old.name === name && old.txnAppId === txnAppId),
  );
  if (skipped) {
    const id = named([skipped.txnAppId ?? ''], '');
    return {
      effect: 'skips-batches',
      loss: `New rows, with no error. Batch ids start again at 0, and Delta skips each write with the ${code('txnAppId')} ${id} until they pass the old ones.`,
    };
  }
  if (sink.kind === 'files' && sink.name === before.sink.name)
    return {
      effect: 'skips-files',
      loss: `New rows, with no error. Batch ids start again at 0, and the log in ${target} skips each one that it has seen.`,
    };
  if (sink.kind === 'managed')
    return { effect: 'refreshes', loss: `Every row of ${target} that is no longer in ${origin}.` };
  if (outputMode === 'complete' && sink.kind === 'delta')
    return {
      effect: 'replaces',
      loss: `The part of ${target} that came from rows which are no longer in ${origin}. The state starts empty, and the table is replaced.`,
    };
  // A name that is not known may be the old one.
  const again = flow.sources.filter(({ name }) =>
    before.flow.sources.some((old) => old.name === name || hasHole(old.name + name)),
  );
  if (again.length === 0 && flow.sources.length > 0) {
    const former = origins(before.flow.sources, retention);
    return {
      effect: 'other-source',
      loss: `What is still unread in ${former}. Rows that are also in ${origin} may be written twice.`,
    };
  }
  const state = flow.shape.state.length > 0 ? ' Its state starts empty.' : '';
  const latest = again.filter(({ start }) => start === 'latest');
  if (latest.length > 0)
    return {
      effect: 'gap',
      loss: `A gap: it starts from the newest data, and skips what is unread in ${origins(latest, retention)}.${state}`,
    };
  const reread = `It reads again what is still in ${origins(again, retention)}`;
  if (writes.length > 0 && writes.every(({ mode }) => mode === 'merge') && state === '')
    return {
      effect: 'merges',
      loss: `Nothing but compute, if its ${code('MERGE')} can take old rows again. ${reread}, and merges that into ${target}.`,
    };
  return {
    effect: 'repeats',
    loss: `Its place in the source. ${reread}, and gives those rows to ${target} a second time.${state}`,
  };
}
