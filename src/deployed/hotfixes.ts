import type { PlannedBundle } from '../checkout/planned-bundle.ts';
import { unlessInvalid } from '../errors.ts';
import type { Hotfix } from '../rules/facts.ts';
import type { UploadedFiles } from '../seal/model.ts';
import type { Deployed } from './deployed.ts';

/** How many earlier versions of a file are searched for the deployed one. */
const EARLIER_VERSIONS = 30;

export const SOURCE_FILE = /\.(py|sql|scala|r|ya?ml|json|toml|ini|cfg|conf|csv|tsv)$/i;

/** The workspace rewrites a notebook's line ends, its blank lines and the marks between its cells. */
function linesOf(text: string): string[] {
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .filter((line) => line !== '' && !/^(#|--|\/\/) (COMMAND -+|Databricks notebook source)$/.test(line));
}

export function isSameSource(one: string | undefined, other: string): boolean {
  return one !== undefined && linesOf(one).join('\n') === linesOf(other).join('\n');
}

/**
 * The edits that a deploy without the gate brought, that no commit of the branch holds, and that this change undoes.
 * A file that Git never had counts only if it is among `run`, since a laptop uploads its scratch files too.
 */
export async function undoneHotfixes(
  { repository, commit, tree }: PlannedBundle,
  { generated }: UploadedFiles,
  deployed: Deployed | undefined,
  files: { changed: string[]; run: ReadonlySet<string> },
): Promise<Hotfix[]> {
  const uploaded = deployed?.uploaded?.tree;
  if (!uploaded || deployed.latest === 'gated' || deployed.denial) return [];
  const hotfixes: Hotfix[] = [];
  for (const file of files.changed.filter((path) => SOURCE_FILE.test(path) && !generated.has(path))) {
    // A deploy that was refused has uploaded its configuration, and applied none of it.
    if (deployed.latest === 'failed' && !deployed.partlyApplied && !files.run.has(file)) continue;
    const text = unlessInvalid(() => uploaded.read(file));
    if (text === undefined) continue;
    const live = linesOf(text);
    const isCommitted = (other: string | undefined): boolean => isSameSource(other, text);
    // A deployed commit that the branch lacks is a rollback, which has a rule of its own.
    const builtOn = unlessInvalid(() => deployed.commitTree?.read(file));
    if (isCommitted(builtOn)) continue;
    const versions = await repository.versionsOf(file, commit, EARLIER_VERSIONS);
    if (versions.some(isCommitted)) continue;
    // The workspace exports a Jupyter notebook as source, under another extension.
    const notebook = file.replace(/\.\w+$/, '.ipynb');
    const isJupyter = [tree, deployed.commitTree].some((each) => each?.paths.includes(notebook));
    if (versions.length === 0 && (!files.run.has(file) || isJupyter)) continue;
    const edit = builtOn === undefined ? linesOfItsOwn(live, versions) : editOf(linesOf(builtOn), live);
    const proposed = new Set(linesOf(unlessInvalid(() => tree.read(file)) ?? ''));
    const going = edit.added.filter((line) => !proposed.has(line));
    const returning = edit.removed.filter((line) => proposed.has(line));
    if (going.length + returning.length > 0) hotfixes.push({ file, going, returning });
  }
  return hotfixes;
}

interface Edit {
  added: string[];
  removed: string[];
}

/** Without the version that the edit was made on, a missing line may as well have been merged since. */
function linesOfItsOwn(live: string[], versions: string[]): Edit {
  return { added: editOf(versions.flatMap(linesOf), live).added, removed: [] };
}

function editOf(before: string[], after: string[]): Edit {
  const [was, now] = [new Set(before), new Set(after)];
  return { added: after.filter((line) => !was.has(line)), removed: before.filter((line) => !now.has(line)) };
}
