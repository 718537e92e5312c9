import type { Target } from '../../lakeflow/effects/model.ts';
import { nameParts } from '../../lakeflow/names.ts';
import { fits, knownParts } from '../../lakeflow/patterns.ts';
import { hasHole } from '../../lakeflow/unknowns.ts';

/** `maybe`: it depends on a part of a name that is not known, or on the default schema. */
export type Overlap = 'yes' | 'maybe' | 'no';

/** Azure has several addresses for one container. */
const BLOB_ADDRESS = /^(?:wasb|abfs)s?:\/\/([^/.]+)\.(?:blob|dfs)\./;

function mayBeEqual(one: string, other: string): boolean {
  if (!hasHole(one) && !hasHole(other)) return one === other;
  const [ours, theirs] = [knownParts(one), knownParts(other)];
  const agree = (index: number, test: 'startsWith' | 'endsWith'): boolean => {
    const [a = '', b = ''] = [ours.at(index), theirs.at(index)];
    return (theirs.length > 1 && a[test](b)) || (ours.length > 1 && b[test](a));
  };
  return agree(0, 'startsWith') && agree(-1, 'endsWith');
}

/** Compares the parts that both have, from the first. */
function partsOverlap(ours: string[], theirs: string[]): Overlap {
  const pairs = ours.slice(0, theirs.length).map((part, index) => [part, theirs[index] ?? ''] as const);
  if (pairs.every(([one, other]) => one === other)) return 'yes';
  return pairs.every(([one, other]) => mayBeEqual(one, other)) ? 'maybe' : 'no';
}

/** A name without its catalog is taken to be in the same one. */
function namesOverlap(ours: string[], theirs: string[]): Overlap {
  const overlap = partsOverlap(ours.toReversed(), theirs.toReversed());
  const lacksSchema = ours.length !== theirs.length && Math.min(ours.length, theirs.length) === 1;
  return overlap === 'yes' && lacksSchema ? 'maybe' : overlap;
}

/** A hole may stand for several folders. */
function mayHold(folder: string, path: string): boolean {
  return hasHole(folder) && fits(`${path}/`, knownParts(`${folder}/\${*}`));
}

/** One lies in the other. */
function pathsOverlap(one: string, other: string): Overlap {
  const folders = (path: string): string[] =>
    path.replace(BLOB_ADDRESS, 'abfss://$1.dfs.').replaceAll('*', '${*}').split('/');
  const overlap = partsOverlap(folders(one), folders(other));
  const isPattern = overlap === 'maybe' && !hasHole(one) && !hasHole(other);
  if (overlap !== 'no') return isPattern ? 'yes' : overlap;
  return mayHold(one, other) || mayHold(other, one) ? 'maybe' : 'no';
}

/** The catalog, schema and name of a table, or of the volume that a path lies in. */
function catalogName({ on, name }: Target): string[] | undefined {
  if (on === 'table') return nameParts(name);
  return name.startsWith('/Volumes/') ? name.toLowerCase().split('/').slice(2, 5) : undefined;
}

/** Whether erasing `erased` touches `kept`, a table or a path. */
export function overlapOf(erased: Target, kept: Target): Overlap {
  if (erased.on === 'path') return kept.on === 'path' ? pathsOverlap(erased.name, kept.name) : 'no';
  const [ours, theirs] = [nameParts(erased.name), catalogName(kept)];
  if (!theirs || erased.on === 'pipeline') return 'no';
  if (erased.on === 'table') return kept.on === 'table' ? namesOverlap(ours, theirs) : 'no';
  const holder = theirs.slice(0, erased.on === 'schema' ? -1 : -2);
  return holder.length === 0 ? 'maybe' : partsOverlap(ours.toReversed(), holder.toReversed());
}
