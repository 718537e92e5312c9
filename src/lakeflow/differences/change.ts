import type { Place } from '../../tree.ts';
import type { SourceDifference } from '../difference.ts';
import { holesIn } from '../unknowns.ts';

/** A difference, before it is tied to its dataset. */
export interface Change extends Pick<
  SourceDifference,
  | 'kind'
  | 'outcome'
  | 'detail'
  | 'aspect'
  | 'of'
  | 'was'
  | 'now'
  | 'behind'
  | 'heir'
  | 'heirFlow'
  | 'keepsMore'
> {
  at?: Place;
  /** The unknown values that keep it from being judged. */
  holes?: string[];
}

export function lacking<Item>(items: readonly Item[], others: readonly Item[]): Item[] {
  const known = new Set(others);
  return items.filter((item) => !known.has(item));
}

/** The holes that only one side has, the new side's first. */
export function changedHoles(was: string, now: string): string[] {
  const [old, current] = [holesIn(was), holesIn(now)];
  return [...lacking(current, old), ...lacking(old, current)];
}

/** A change stands as judged unless it lies in something unknown. `subject` says what changed: "its source". */
export function unlessUnknown(
  change: Change,
  subject: string,
  holes = changedHoles(change.was, change.now),
): Change {
  if (holes.length === 0) return change;
  return {
    ...change,
    kind: 'source-unverified',
    outcome: 'unverified',
    detail: `${subject} may have changed`,
    holes,
  };
}
