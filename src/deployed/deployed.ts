import { join, posix } from 'node:path';
import { findBundleFile } from '../bundle/bundle-file.ts';
import { currentRecord } from '../bundle/state.ts';
import { tryDeclare } from '../checkout/checkout.ts';
import type { PlannedBundle } from '../checkout/planned-bundle.ts';
import { causeOf, unlessMissing } from '../databricks/cli.ts';
import { denialIn } from '../databricks/diagnostics.ts';
import type { Denial } from '../databricks/diagnostics.ts';
import { exportFolder, statusOf } from '../databricks/workspace.ts';
import { code, shortCommit } from '../prose.ts';
import { folderTree } from '../repository/folder.ts';
import { scratchFolder } from '../repository/scratch.ts';
import { layered } from '../tree.ts';
import type { SourceTree } from '../tree.ts';
import type { Version, BundleVersions } from './bundle-versions.ts';
import { withDeployedWheels } from './wheel-source.ts';

/** What a review compares with. */
export interface Deployed {
  /** How the latest upload of files ended. `unknown` is judged as if it may have failed. */
  latest: 'gated' | 'ungated' | 'failed' | 'unknown';
  /** The latest deploy failed after it had begun to change resources, so some of its YAML may be live. */
  partlyApplied?: boolean;
  /** The last commit that deployed with success, and its whole tree if it can be had. */
  commit?: string;
  commitTree?: SourceTree;
  /** What the workspace holds. */
  uploaded?: Version;
  /** What last succeeded, where the uploaded files may never have run. */
  succeeded?: Version;
  /** Why one of those two could not be read. */
  unreadable?: string;
  /** Set where that is because this identity may not read the uploaded files. */
  denial?: Denial;
  label: string;
}

const SOURCE = /\.(py|sql|ipynb|ya?ml|json|toml)$/i;

export async function readDeployed(
  bundle: PlannedBundle,
  versions: BundleVersions,
): Promise<Deployed | undefined> {
  const { repository, state, plan } = bundle;
  if (state.seq === undefined && plan.lineage === undefined && state.resources.size === 0) return undefined;
  const record = currentRecord(state);
  const commit = record?.commit ?? state.commit ?? state.record?.commit;
  const commitTree = commit === undefined ? undefined : await repository.treeAt(commit);
  const named = code(shortCommit(commit ?? ''));

  if (record && commitTree && !versions.regenerated(record).some((path) => SOURCE.test(path))) {
    const uploaded = versions.recorded(record, commitTree);
    return { latest: 'gated', commit, commitTree, uploaded, label: `deployed commit ${named}` };
  }

  const [latest, files] = await Promise.all([
    record ? ('gated' as const) : howItEnded(bundle),
    exportFiles(bundle, commitTree, versions.change.tree).then(
      (uploaded) => ({ uploaded }),
      (error: unknown) => ({
        unreadable: `the deployed files cannot be exported: ${causeOf(error)}`,
        denial: denialIn(error),
      }),
    ),
  ]);
  const partlyApplied = latest === 'failed' && (await reachedResources(bundle));
  const deployed = {
    latest,
    partlyApplied,
    commit,
    commitTree,
    ...files,
    label: 'the files in the workspace',
  };
  if (latest === 'gated' || latest === 'ungated' || commit === undefined) return deployed;
  if (!commitTree) {
    const lost = `the last deploy failed, and the last successful commit ${named} cannot be fetched`;
    return latest === 'failed' ? { ...deployed, unreadable: lost } : deployed;
  }
  const succeeded =
    state.record?.commit === commit
      ? versions.recorded(state.record, commitTree)
      : versions.committed(commitTree, state.folder);
  return { ...deployed, succeeded, label: `${deployed.label} and the last successful commit ${named}` };
}

function writtenAt({ cli, config }: PlannedBundle, ...stateFiles: string[]): Promise<(number | undefined)[]> {
  return Promise.all(
    stateFiles.map(async (name) => (await statusOf(cli, `${config.statePath}/${name}`))?.modified_at),
  );
}

/** The CLI writes deployment.json once the files are up, and metadata.json only after a success. */
async function howItEnded(bundle: PlannedBundle): Promise<Deployed['latest']> {
  if (!bundle.state.everSucceeded) return 'failed';
  const [upload, success] = await writtenAt(bundle, 'deployment.json', 'metadata.json');
  if (upload === undefined || success === undefined || upload === success) return 'unknown';
  return success > upload ? 'ungated' : 'failed';
}

/** The CLI writes resources.json after it has tried the changes, and not when it refuses to try them. */
async function reachedResources(bundle: PlannedBundle): Promise<boolean> {
  const [upload, applied] = await writtenAt(bundle, 'deployment.json', 'resources.json');
  return applied !== undefined && applied >= (upload ?? 0);
}

async function exportFiles(
  bundle: PlannedBundle,
  commit: SourceTree | undefined,
  synced: SourceTree,
): Promise<Version> {
  const { config } = bundle;
  const { syncRoot } = bundle.declared;
  const copy = scratchFolder();
  await unlessMissing(exportFolder(bundle.cli, config.filePath, join(copy, syncRoot)));
  const tree = folderTree(copy);
  // The bundle may have been deployed with another sync root, which puts its YAML elsewhere.
  const folders = [bundle.folder, syncRoot, ...tree.paths.map((path) => posix.dirname(path))];
  const folder = [...new Set(folders)].find((candidate) => findBundleFile(tree, candidate) !== undefined);
  // YAML that the bundle does not sync is only in the commit. Without it, the rest would seem to declare no guard.
  const uploads = new Set(synced.paths);
  const unsynced = commit && { ...commit, paths: commit.paths.filter((path) => !uploads.has(path)) };
  const configuration = unsynced ? layered(tree, unsynced) : tree;
  const isWhole = commit !== undefined || bundle.declared.files.every((file) => uploads.has(file));
  const declared =
    folder !== undefined && isWhole
      ? tryDeclare(bundle.choice, configuration, folder, config.identity)
      : undefined;
  return {
    tree,
    syncRoot,
    declared,
    repository: commit && (await withDeployedWheels(bundle, commit, tree)),
  };
}
