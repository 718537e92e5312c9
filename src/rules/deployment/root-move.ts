import { declaredArtifacts, localLibraries } from '../../bundle/artifacts.ts';
import type { BundleConfig } from '../../bundle/config.ts';
import { textAt } from '../../json.ts';
import { code } from '../../prose.ts';
import { databricks } from '../commands.ts';
import type { Command } from '../commands.ts';

/** These are created in `resource_path`, and created again when it changes. */
const KEPT_IN_A_FOLDER = /^(dashboards|alerts|genie_spaces)\./;

export function isSharedPath(path: string): boolean {
  return /^(\/Workspace)?\/Shared(\/|$)/.test(path);
}

/** In the shared folder, or in a person's home. */
export function isExposedPath(path: string): boolean {
  return isSharedPath(path) || /^(\/Workspace)?\/Users\/[^/]*@/.test(path);
}

/** In the deploying service principal's home, where it needs no grant and only administrators have one. */
export function privateRoot({ name, target }: BundleConfig, deployer = 'APPLICATION_ID'): string {
  return `/Workspace/Users/${deployer}/.bundle/${name}/${target}`;
}

/**
 * Copies a deployment from one root path to another: the state, which keeps the resources, and the code that the next
 * review compares with. `config` has either root. Nothing that the new root already holds is replaced.
 */
export function copyCommands(config: BundleConfig, from: string, to: string): Command[] {
  const { rootPath, statePath, filePath, artifactPath, target } = config;
  const hasWheels = declaredArtifacts(config).length + localLibraries(config).length > 0;
  // The state goes last, so that a copy which stops half way is not taken for a deployment.
  return [filePath, ...(hasWheels ? [artifactPath] : []), statePath]
    .filter((path) => path.startsWith(`${rootPath}/`))
    .map((path) => path.slice(rootPath.length))
    .flatMap((folder) => {
      const local = `.databricks/move/${target}${folder}`;
      return [
        databricks(['workspace', 'export-dir', from + folder, local, '--overwrite'], target),
        databricks(['workspace', 'import-dir', local, to + folder], target),
      ];
    });
}

/** What becomes of the former root, as a sentence. */
export function formerRootAdvice(config: BundleConfig, from: string): string {
  const folder = textAt(config.raw, 'workspace', 'resource_path') ?? `${config.rootPath}/resources`;
  const inFolder = [...config.resources.keys()].some((resource) => KEPT_IN_A_FOLDER.test(resource));
  if (!inFolder) return 'You can delete the old folder after the next deploy.';
  const kept = folder.startsWith(`${config.rootPath}/`)
    ? from + folder.slice(config.rootPath.length)
    : folder;
  return `Keep the old folder and set ${code('resource_path')} to ${code(kept)}, or the dashboards and alerts in it are created again.`;
}
