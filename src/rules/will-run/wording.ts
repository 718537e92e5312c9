import { closest, distance } from 'fastest-levenshtein';
import { code } from '../../prose.ts';

export const UPDATE_FAILS = 'The next update, which fails. No stored row is lost.';

/** A job's stream has no updates and no full refresh. */
export function isTask({ resource }: { resource?: string }): boolean {
  return resource?.startsWith('jobs.') ?? false;
}

/** A sentence with a space in front, or nothing where no name is at all alike. */
export function nearestName(name: string, others: string[]): string {
  if (others.length === 0) return '';
  const nearest = closest(name, others);
  const isAlike = distance(name, nearest) <= 0.7 * Math.max(name.length, nearest.length);
  return isAlike ? ` The nearest name is ${code(nearest)}.` : '';
}
