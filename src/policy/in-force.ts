import { renamesIn } from '../bundle/moves.ts';
import type { Keys, Renames } from '../bundle/moves.ts';
import { canonical } from '../json.ts';
import { misnamedFiles } from './file-names.ts';
import { looseningsOf, strictPartOf } from './loosening.ts';
import { DEFAULT_POLICY } from './model.ts';
import type { Loosening, Policy, PolicyInForce } from './model.ts';
import { following, inPresentKeys } from './moves.ts';
import { readPolicy } from './parse.ts';
import type { Reading } from './parse.ts';

export interface PolicyFiles {
  path: string;
  /** The file's text in the deployed commit, the base commit and the change; undefined where it has none. */
  deployed?: string;
  base?: string;
  head?: string;
  /** The paths of all the change's files. */
  paths: readonly string[];
  /** Whether the bundle is known to have been deployed. Otherwise the base stands for what is deployed. */
  isDeployed?: boolean;
  /** The resources that the change declares, to which the policy follows a renamed key. */
  declared?: Keys;
}

/** A loosening counts only once it has had consent, so that no change can excuse itself. */
export function policyInForce(files: PolicyFiles, target: string): PolicyInForce {
  const base = read(files.base, target);
  const head = read(files.head, target);
  const standing = files.deployed === undefined ? base : read(files.deployed, target);
  // A file that was merged since the deploy has had no consent yet, so it is measured against having none.
  const undeployed = files.deployed === undefined && files.isDeployed === true;
  const renamesOf = (...policies: Policy[]): Renames =>
    renamesIn(
      policies.flatMap(({ moves = [] }) => moves),
      files.declared ?? new Set(),
    );
  const renames = renamesOf(head.policy, standing.policy);
  const inForce = undeployed ? strictPartOf(standing.policy) : standing.policy;
  const policy = { ...following(inForce, renames), moves: head.policy.moves };
  const policyFile = {
    path: files.path,
    isAbsent: files.head === undefined,
    misnamed: misnamedFiles(files.path, files.paths),
    hasCarriageReturns: head.hasCarriageReturns,
    entries: head.entries,
  };
  if (head.problem) {
    const invalid = { ...head.problem, earlier: files.base === files.head };
    return { policy, policyFile: { ...policyFile, invalid } };
  }

  const references = undeployed ? [DEFAULT_POLICY, standing.policy] : [standing.policy];
  const since = (now: Policy): Map<string, Loosening> =>
    new Map(
      references
        .flatMap((was) => looseningsOf(inPresentKeys(was, renames), inPresentKeys(now, renamesOf(now))))
        .map((found) => [found.change, found]),
    );
  const merged = since(base.policy);
  // `apply` looks at the runs only after the plan, and with it each new entry, has had consent.
  const ignoreActiveRuns = [...new Set([...policy.ignoreActiveRuns, ...head.policy.ignoreActiveRuns])];
  return {
    policy: { ...policy, ignoreActiveRuns },
    policyFile: {
      ...policyFile,
      awaitsDeploy:
        standing.problem !== undefined ||
        settingsOf(head.policy) !== settingsOf(undeployed ? DEFAULT_POLICY : standing.policy),
      loosenings: [...since(head.policy).values()].map((it) => ({ ...it, earlier: merged.has(it.change) })),
      mended: standing.problem && {
        ...standing.problem,
        commit: files.deployed === undefined ? 'base' : 'deployed',
      },
    },
  };
}

/** Moves are left out: they are read from the change, and the plan shows those that are still to be made. */
function settingsOf(policy: Policy): string {
  return canonical({ ...policy, moves: undefined });
}

function read(text: string | undefined, target: string): Reading {
  if (text === undefined) return { policy: DEFAULT_POLICY };
  const reading = readPolicy(text, target);
  return reading.problem ? { ...reading, policy: strictPartOf(reading.policy) } : reading;
}
