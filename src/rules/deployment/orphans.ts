import type { BundleConfig } from '../../bundle/config.ts';
import { movesOf } from '../../bundle/moves.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { canonical } from '../../json.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code, series } from '../../prose.ts';
import { shellSnippet } from '../commands.ts';
import { likenesses } from '../entries/likeness.ts';
import { entriesByResource, idOf, proposedState, resourceEntries } from '../entries/state.ts';
import type { Facts, Namesake } from '../facts.ts';
import { bindCommand } from './bind-commands.ts';
import { renamedKeys } from './keys.ts';
import { addBound, addMovedRoot } from './move-lines.ts';
import { copyCommands, formerRootAdvice, isExposedPath } from './root-move.ts';

interface Twin extends Namesake {
  entry: PlanEntry;
}

const ORPHANS =
  'Nothing is deleted, but the old resources keep running outside the bundle, and keep the checkpoints and the run history. The new ones start empty, and compete for the same tables.';

/** Creates of what already exists, which leave the original running outside any bundle. */
export function judgeOrphans(facts: Facts): FindingDraft[] {
  const renamed = new Set(renamedKeys(facts).values());
  const bound = new Set(movesOf('id', facts.moves).map(({ to }) => to));
  const creates = resourceEntries(facts).filter(
    (entry) => entry.action === 'create' && !renamed.has(entry) && !bound.has(entry.resource),
  );
  const twins = twinsOf(facts, creates);
  const isFirstDeploy =
    facts.plan.lineage === undefined && facts.plan.version !== undefined && creates.length > 0;
  const leftBehind = isFirstDeploy ? ownTwins(facts, twins, creates) : [];
  const moved =
    (isFirstDeploy ? lostDeployment(facts, leftBehind) : undefined) ?? declaredMove(facts, isFirstDeploy);
  const explained = new Set(moved && leftBehind);
  return [
    ...(moved ? [moved] : takeover(facts)),
    ...twins.filter((twin) => !explained.has(twin)).map((twin) => nameTaken(facts, twin)),
    ...unboundPipelines(
      facts,
      creates.filter(({ resource }) => !facts.namesakes?.has(resource)),
    ),
  ];
}

function twinsOf(facts: Facts, creates: PlanEntry[]): Twin[] {
  if (!facts.namesakes?.size) return [];
  // Two of the bundle's own jobs may share a name.
  const own = new Set(
    resourceEntries(facts)
      .filter(({ action }) => action !== 'create')
      .map((entry) => `${entry.type} ${idOf(facts, entry) ?? ''}`),
  );
  return creates.flatMap((entry) => {
    const namesake = facts.namesakes?.get(entry.resource);
    return namesake && !own.has(`${entry.type} ${namesake.id}`) ? { ...namesake, entry } : [];
  });
}

/** Whether a path has this name as a word of its own, outside the name of a home folder. */
function mentions(path: string, name: string): boolean {
  const words = (text: string): string => `/${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '/')}/`;
  return words(path.replace(/\/Users\/[^/]+/, '')).includes(words(name));
}

/** The target that a state's path is named for, unless that is this one. `pre-prod` is not `prod`. */
function otherTargetIn({ head, target }: Facts, statePath: string): string | undefined {
  const isLongerName = (other: string): boolean => other !== target && mentions(other, target);
  return head?.targets.find(
    (other) => mentions(statePath, other) && (!mentions(statePath, target) || isLongerName(other)),
  );
}

/** Another target of this bundle that is deployed to the same workspace, and manages the namesake. */
function siblingTarget(facts: Facts, { statePath = '' }: Namesake): string | undefined {
  const isOfBundle = statePath !== facts.config?.statePath && mentions(statePath, facts.bundle);
  return isOfBundle ? otherTargetIn(facts, statePath) : undefined;
}

/** The namesakes that this target deployed. To be sent to another bundle's root path would be to delete that bundle. */
function ownTwins(facts: Facts, twins: Twin[], creates: PlanEntry[]): Twin[] {
  const { bundle, config, formerRoots = [] } = facts;
  const known = [config?.statePath, ...formerRoots.map((root) => `${root}/state`)];
  // Only these two say which state manages them.
  const traceable = creates.filter(({ type }) => type === 'jobs' || type === 'pipelines');
  const hasAll = (path: string): boolean =>
    traceable.every(({ resource }) => facts.namesakes?.get(resource)?.statePath === path);
  return twins.filter(({ statePath: path }) => {
    if (path === undefined) return false;
    return known.includes(path) || (!otherTargetIn(facts, path) && (mentions(path, bundle) || hasAll(path)));
  });
}

/** Two targets with one root path are one deployment. A target that is gone was only renamed. */
function takeover({ deployment, head, target }: Facts): FindingDraft[] {
  const owner = deployment?.target;
  if (owner === undefined || owner === target || !head?.targets.includes(owner)) return [];
  return [
    {
      rule: 'deployment-moved',
      field: 'workspace.root_path',
      message: `${code(target)} takes over the deployment of the target ${code(owner)}, which has the same root path.`,
      loss: `The code and settings of ${code(owner)}: its jobs and pipelines become this target's.`,
      fix: `Put ${code('${bundle.target}')} in this target's ${code('root_path')}.`,
      cause: `takeover ${owner}`,
    },
  ];
}

function rootOf(statePath: string): string {
  return statePath.replace(/\/state$/, '');
}

type WayOut = Pick<FindingDraft, 'fix' | 'snippet'>;

function moveOrGoBack(facts: Facts, root: string, config?: BundleConfig): WayOut {
  const move =
    config && !isExposedPath(config.rootPath)
      ? `If the move is meant, ${addMovedRoot(facts, root, config.rootPath)}. Otherwise set`
      : 'Set';
  return {
    fix: `${move} this target's ${code('root_path')} to where the deployment is.`,
    snippet: { language: 'yaml', text: `workspace:\n  root_path: ${JSON.stringify(root)}` },
  };
}

/** To be sent back to an exposed root would be to be told to leave it again. */
function finishMove(facts: Facts, config: BundleConfig, from: string, next = 'and then plan again'): WayOut {
  if (isExposedPath(config.rootPath)) return moveOrGoBack(facts, from, config);
  return {
    fix: `To keep the same resources, ${addMovedRoot(facts, from, config.rootPath)}. If the deploying identity may not read the old folder, have an administrator copy the deployment to the new root with these commands, ${next}. ${formerRootAdvice(config, from)}`,
    snippet: shellSnippet(copyCommands(config, from, config.rootPath)),
  };
}

function lostDeployment(facts: Facts, leftBehind: Twin[]): FindingDraft | undefined {
  const { config, deployment, formerRoots = [] } = facts;
  const otherStates = leftBehind
    .map(({ statePath = '' }) => statePath)
    .filter((path) => path !== config?.statePath);
  const roots = [...new Set([...formerRoots, ...otherStates.map(rootOf)])].sort();
  if (config && roots.includes(config.rootPath)) {
    return {
      rule: 'deployment-moved',
      field: 'workspace.state_path',
      message: `Everything is created again: the deployment's state is not in ${code(config.statePath)}, where this plan looks.`,
      loss: ORPHANS,
      fix: `Keep this target's ${code('state_path')} as it was deployed${otherStates[0] ? `, ${code(otherStates[0])}` : ''}.`,
      cause: config.statePath,
    };
  }
  if (roots[0] !== undefined) {
    return {
      rule: 'deployment-moved',
      field: 'workspace.root_path',
      message: `Everything is created again: the deployment is under ${series(roots.map(code), 3)}, and this plan looks ${config ? `under ${code(config.rootPath)}` : 'elsewhere'}. The bundle's name, the target, the root path or the identity differs.`,
      loss: ORPHANS,
      ...(config && isExposedPath(roots[0])
        ? finishMove(facts, config, roots[0])
        : moveOrGoBack(facts, roots[0], config)),
      cause: canonical(roots),
    };
  }
  const [hidden] = facts.hiddenRoots ?? [];
  if (config && hidden !== undefined) {
    return {
      rule: 'deployment-moved',
      field: 'workspace.root_path',
      message: `Everything is created under ${code(config.rootPath)}. An earlier commit had the root path ${code(hidden)}, which this identity may not read, so a deployment may be there.`,
      loss: ORPHANS,
      ...finishMove(
        facts,
        config,
        hidden,
        'and then plan again. If nothing was deployed there, accept this finding',
      ),
      cause: canonical([hidden]),
    };
  }
  const hadResources = deployment?.commit !== undefined && deployment.declared?.config.resources.size !== 0;
  if (leftBehind.length === 0 && !hadResources) return undefined;
  const [first] = leftBehind;
  const declare = first
    ? `To keep the resources, ${addBound(facts, first.id, first.entry.resource)}, and do the same for each of the others.`
    : `To keep the resources, list each with its id under ${code('bound')} in the policy.`;
  const binds = leftBehind.map(({ entry, id }) => bindCommand(facts, entry, id));
  return {
    rule: 'deployment-moved',
    message: 'Everything is created again: this bundle was deployed here before, and its state is missing.',
    loss: ORPHANS,
    fix: `${declare} Or restore ${code('resources.json')} in the state folder, or bind each resource by hand, then plan again.`,
    snippet: binds.length > 0 ? shellSnippet(binds) : undefined,
    cause: 'state missing',
  };
}

/** What the YAML alone tells: another workspace cannot be searched, and offline neither can this one. */
function declaredMove(facts: Facts, isFirstDeploy: boolean): FindingDraft | undefined {
  const { base, head, stage, formerHosts = [] } = facts;
  if (!head || (stage !== 'offline' && !isFirstDeploy)) return undefined;
  const [was, now] = [base?.config, head.config];
  const hostOf = (url?: string): string | undefined =>
    url?.toLowerCase().replace(/^https?:\/\/|[/?].*$/g, '');
  const pathOf = (path: string): string => path.replace(/^\/Workspace\//, '/').replaceAll('//', '/');
  const move = (field: string, from: string, to: string): FindingDraft => ({
    rule: 'deployment-moved',
    field: `workspace.${field}`,
    message: `Everything is created again: the deployment moves from ${code(from)} to ${code(to)}.`,
    loss: ORPHANS,
    fix: `Keep this target's ${code(field)} at ${code(from)}. If the move is meant, give the new place a target of its own.`,
    cause: canonical([from, to]),
  });
  const left = [was?.host, ...formerHosts].find((host) => host && hostOf(host) !== hostOf(now.host));
  if (left && now.host) return move('host', left, now.host);
  if (!was || stage !== 'offline' || pathOf(was.statePath) === pathOf(now.statePath)) return undefined;
  if (was.rootPath === now.rootPath) return move('state_path', was.statePath, now.statePath);
  if (movesOf('root', facts.moves).length > 0) return undefined;
  const moved = move('root_path', was.rootPath, now.rootPath);
  if (!isExposedPath(was.rootPath) || isExposedPath(now.rootPath))
    return { ...moved, ...moveOrGoBack(facts, was.rootPath, now) };
  return {
    ...moved,
    message: `The deployment moves from ${code(was.rootPath)} to ${code(now.rootPath)}. Unless it was copied there, which only a plan can see, everything is created again.`,
    ...finishMove(facts, now, was.rootPath, 'and accept this finding once that is done'),
  };
}

function nameTaken(facts: Facts, twin: Twin): FindingDraft {
  const { entry, id, statePath } = twin;
  const taken = {
    rule: 'name-taken',
    resource: entry.resource,
    field: 'name',
    message: `${code(entry.resource)} is created, and the workspace already has one of that name (id ${code(id)}).`,
    loss: 'The existing one stays outside this bundle, with whatever it holds. The new one starts empty, or the deploy fails on the name.',
    cause: id,
  } as const;
  if (statePath === undefined || statePath === facts.config?.statePath) {
    return {
      ...taken,
      fix: `To take the existing one over, ${addBound(facts, id, entry.resource)}. If it is unrelated, choose another name. The deploying identity can also bind it by hand.`,
      snippet: shellSnippet([bindCommand(facts, entry, id)]),
    };
  }
  const sibling = siblingTarget(facts, twin);
  if (sibling === undefined) {
    return {
      ...taken,
      fix: `The bundle at ${code(rootOf(statePath))} manages it. Choose another name. Or unbind it there first, then ${addBound(facts, id, entry.resource)}. If that is this target's own deployment, set ${code('root_path')} to that folder.`,
      snippet: shellSnippet([bindCommand(facts, entry, id)]),
    };
  }
  return {
    ...taken,
    level: 'warning',
    loss: `Nothing: that one belongs to the target ${code(sibling)}. The deploy fails if the name must be unique.`,
    fix: `Put ${code('${bundle.target}')} in the name.`,
  };
}

/** A pipeline that was unbound, and comes back under a new key and a new name, has no namesake to give it away. */
function unboundPipelines(facts: Facts, creates: PlanEntry[]): FindingDraft[] {
  const declared = facts.deployment?.commit === undefined ? undefined : facts.deployment.declared;
  if (!declared || !facts.head) return [];
  const planned = entriesByResource(facts);
  const unbound = new Map(
    [...declared.config.resources]
      .filter(([resource]) => resource.startsWith('pipelines.') && !planned.has(resource))
      .flatMap(([resource, state]) =>
        likenesses('pipelines', state).map((likeness) => [likeness, resource] as const),
      ),
  );
  return creates.flatMap((entry): FindingDraft[] => {
    const state = facts.head?.config.resources.get(entry.resource) ?? proposedState(facts, entry);
    const former = likenesses(entry.type, state)
      .map((likeness) => unbound.get(likeness))
      .find(Boolean);
    if (former === undefined) return [];
    return [
      {
        rule: 'name-taken',
        resource: entry.resource,
        message: `${code(entry.resource)} is created as a new pipeline, although it matches ${code(former)}, which was deployed and then unbound.`,
        loss: ORPHANS,
        fix: `To keep the deployed pipeline, ${addBound(facts, 'PIPELINE_ID', entry.resource)}. Replace ${code('PIPELINE_ID')} with its id.`,
        cause: former,
      },
    ];
  });
}
