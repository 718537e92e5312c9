import { code } from '../../prose.ts';
import type { Place } from '../../tree.ts';
import type { SourceDifference } from '../difference.ts';
import type { Gap, PipelineGraph } from '../model.ts';

/** The gaps that the other side does not have just as they are. */
export function changedGaps(side: PipelineGraph, other: PipelineGraph): Gap[] {
  const known = new Set(other.problems.map(({ fingerprint }) => fingerprint));
  return side.problems.filter(({ fingerprint }) => fingerprint === undefined || !known.has(fingerprint));
}

function difference({ file, line }: Place, detail: string, was: string, now: string): SourceDifference {
  return {
    kind: 'source-unverified',
    outcome: 'unverified',
    file,
    line,
    detail,
    aspect: 'unreadable-code',
    was,
    now,
  };
}

/** Whether a syntax error is mended with no change but to brackets, commas and comment lines. */
export function isMended(
  { file, library, isSyntaxError }: Gap,
  before: PipelineGraph,
  after: PipelineGraph,
): boolean {
  if (file !== library || !isSyntaxError) return false;
  if (after.problems.some((gap) => gap.library === library)) return false;
  const [was, now] = [before, after].map(({ texts }) =>
    texts
      ?.get(library)
      ?.replace(/^[ \t]*(?:#|--).*$/gm, '')
      .replace(/[\s()[\],;]+/g, ' ')
      .trim(),
  );
  return was !== undefined && was === now;
}

const versionOf = (gap: Gap | undefined): string => (gap ? (gap.fingerprint ?? 'unreadable') : '');

/** Unreadable code that is gone counts too, as it may have declared tables. */
export function gapDifferences(
  opened: Gap[],
  gone: Gap[],
  isHarmless: (gap: Gap) => boolean,
  failing: ReadonlySet<Gap>,
): SourceDifference[] {
  const closed = gone.filter(({ kind }) => kind !== 'batch-query');
  const earlier = new Map(closed.map((gap) => [gap.library, gap]));
  const libraries = new Set(opened.filter((gap) => !isHarmless(gap)).map(({ library }) => library));
  const differences = [
    ...opened
      .filter((gap) => gap.absent !== 'glob' || !isHarmless(gap))
      .map((gap): SourceDifference => ({
        ...difference(gap, gap.reason, versionOf(earlier.get(gap.library)), versionOf(gap)),
        outcome: isHarmless(gap) ? 'doubtful' : 'unverified',
        ...(failing.has(gap) && { failsToLoad: true }),
      })),
    ...closed
      .filter(({ library }) => !libraries.has(library))
      .map((gap): SourceDifference => ({
        ...difference(gap, `in the earlier version, ${gap.reason}`, versionOf(gap), ''),
        outcome: isHarmless(gap) ? 'doubtful' : 'unverified',
      })),
  ];
  // Several libraries may import one broken module.
  return [
    ...new Map(differences.map((each) => [`${each.file}:${each.line} ${each.outcome}`, each])).values(),
  ];
}

/** A factory that nothing in sight calls declares nothing, unless its caller is out of sight. */
export function factoryDifferences(before: PipelineGraph, after: PipelineGraph): SourceDifference[] {
  const known = new Set(before.uncalled?.map(({ fingerprint }) => fingerprint));
  const earlier = new Map(before.uncalled?.map(({ name, fingerprint }) => [name, fingerprint]));
  return (after.uncalled ?? []).flatMap(({ name, fingerprint, ...at }) => {
    const was = earlier.get(name);
    if (was === undefined || known.has(fingerprint)) return [];
    const detail = `${code(name)} declares streams and has changed, but no code that was read calls it`;
    return [{ ...difference(at, detail, was, fingerprint), aspect: 'uncalled-factory', outcome: 'doubtful' }];
  });
}
