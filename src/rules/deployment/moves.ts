import { posix } from 'node:path';
import { movesOf } from '../../bundle/moves.ts';
import type { Move } from '../../bundle/moves.ts';
import { RULES } from '../../findings/catalogue.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { atLeast } from '../../findings/levels.ts';
import { canonical, textAt } from '../../json.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { matchesAny } from '../../policy/moves.ts';
import { code, series } from '../../prose.ts';
import { entriesByResource, idOf, proposedConfig, resourceEntries } from '../entries/state.ts';
import { setTo } from '../entries/values.ts';
import type { Facts } from '../facts.ts';
import { policyName } from './move-lines.ts';
import { formerRootAdvice } from './root-move.ts';

/** The moves that the policy declares: those that the deploy carries out, and those that it cannot. */
export function judgeMoves(facts: Facts): FindingDraft[] {
  const { moves, policy } = facts;
  if (!moves) return [];
  const entries = entriesByResource(facts);
  const moving = new Set(moves.map(({ from }) => from));
  return [
    ...movesOf('key', moves).flatMap((move) => [keyMoved(move), ...looserUnderNewKey(facts, move)]),
    ...movesOf('id', moves).map((move) => bound(facts, move, entries.get(move.to))),
    ...movesOf('root', moves).map((move) => rootMoved(facts, move)),
    ...movesOf('key', policy.moves)
      .filter(({ from }) => !moving.has(from))
      .flatMap((move) => keyNotMoved(facts, move, entries.get(move.from), entries.get(move.to))),
  ];
}

function keyMoved({ from, to }: Move): FindingDraft {
  return {
    rule: 'key-moved',
    resource: to,
    message: `${code(from)} becomes ${code(to)}, as the policy declares. It stays the same resource, and is reviewed under its new key.`,
    cause: from,
  };
}

/** Otherwise a rename into `jobs.scratch_*` would lower a resource's levels with no consent. */
function looserUnderNewKey({ policy }: Facts, { from, to }: Move): FindingDraft[] {
  const isGained = (globs: string[] = []): boolean => matchesAny(globs, to) && !matchesAny(globs, from);
  const lowered = policy.levels.filter(
    ({ rule, level, resources }) =>
      isGained(resources) && !atLeast(level, RULES[rule].highest ?? RULES[rule].level),
  );
  const settings = [
    ...lowered.map(({ rule }) => rule),
    ...(isGained(policy.ignoreActiveRuns) ? ['ignore-active-runs'] : []),
  ];
  if (settings.length === 0) return [];
  return [
    {
      rule: 'policy-loosened',
      resource: to,
      message: `The policy is less strict for ${code(to)} than for ${code(from)}, because the new key matches a pattern under ${series(settings.map(code))}.`,
      loss: 'Later changes to this resource are checked less strictly.',
      fix: 'Choose a key that those patterns do not match, or accept this finding.',
      cause: canonical([from, settings]),
    },
  ];
}

function keyNotMoved(
  facts: Facts,
  { from, to }: Move,
  source?: PlanEntry,
  destination?: PlanEntry,
): FindingDraft[] {
  if (!source || source.action === 'create') return [];
  const stuck = (reason: string, fix: string, level?: 'warning'): FindingDraft[] => [
    {
      rule: 'move-impossible',
      level,
      resource: from,
      message: `The policy moves ${code(from)} to ${code(to)}, but ${reason}.`,
      fix: `${fix} If no move is meant, remove it from ${policyName(facts)}.`,
      cause: to,
    },
  ];
  if (source.action !== 'delete') {
    if (destination?.action !== 'create') return [];
    return stuck(
      `the bundle declares both, so the deploy would create a second resource`,
      `Deploy the rename first, and use the key ${code(source.key)} again in a later change.`,
    );
  }
  // The delete has a finding of its own, and may be meant if the entry is an old one.
  if (!destination)
    return stuck(`the bundle does not declare ${code(to)}`, 'Correct the new key.', 'warning');
  if (destination.action === 'create' && !facts.moves?.some((move) => move.to === to)) {
    return stuck(
      "the gate cannot edit the deployment's state in the form that this CLI stores",
      `Keep the key ${code(source.key)}.`,
    );
  }
  return stuck(`another resource has that key`, 'Choose a key that is free.', 'warning');
}

function bound(facts: Facts, { from: id, to }: Move, entry?: PlanEntry): FindingDraft {
  const obstacle = entry && facts.stage !== 'offline' ? obstacleTo(facts, entry, id) : undefined;
  if (obstacle) {
    const message = `The policy binds ${code(to)} to ${code(id)}, but ${obstacle.reason}.`;
    return { rule: 'move-impossible', resource: to, message, fix: obstacle.fix, cause: id };
  }
  const manager = managerOf(facts, entry);
  const shared = manager
    ? ` The bundle at ${code(manager)} deployed it, and can still change or delete it until it is unbound there.`
    : '';
  return {
    rule: 'resource-bound',
    resource: to,
    message: `${code(to)} takes over the existing resource ${code(id)}, as the policy declares.${shared}`,
    loss: 'Its present settings, and its permissions or grants if the bundle lists any. From then on, removing the key deletes it.',
    fix: 'Check that this is the resource that you mean, and accept this finding.',
    cause: id,
  };
}

function obstacleTo(facts: Facts, entry: PlanEntry, id: string): { reason: string; fix: string } | undefined {
  const holder = resourceEntries(facts, entry.type).find(
    (other) => other !== entry && idOf(facts, other) === id,
  );
  if (holder) {
    return {
      reason: `${code(holder.resource)} already has that id`,
      fix: `To rename its key, use ${code('moved')} in place of ${code('bound')}.`,
    };
  }
  if (entry.action === 'create') {
    return {
      reason: 'the workspace has no such resource',
      fix: `Correct the id in ${policyName(facts)}, or remove it from ${code('bound')} to create a new resource.`,
    };
  }
  const forcing = entry.changes.filter(({ action }) => action === 'recreate' || action === 'update_id');
  if (forcing.length === 0) return undefined;
  const edits = forcing.map(({ path, remote }) => setTo(facts, path, remote));
  return {
    reason: `it differs in ${series(forcing.map(({ path }) => code(path)))}, so the deploy would replace or rename it`,
    fix: `Check the id. If it is right, make the bundle match the workspace: ${series(edits, edits.length)}.`,
  };
}

/** The state folder of another bundle, where a job or a pipeline names one. */
function managerOf({ config }: Facts, entry?: PlanEntry): string | undefined {
  const metadata = textAt(entry?.remoteState, 'deployment', 'metadata_file_path');
  const statePath = metadata && posix.dirname(metadata);
  return statePath === config?.statePath ? undefined : statePath;
}

function rootMoved(facts: Facts, { from, to }: Move): FindingDraft {
  const config = proposedConfig(facts);
  return {
    rule: 'root-moved',
    field: 'workspace.root_path',
    message: `The deployment moves from ${code(from)} to ${code(to)}, as the policy declares. Its resources stay the same.`,
    loss: 'Nothing yet. The old folder keeps a copy of the state, so a deploy or destroy of an earlier commit would still reach these resources.',
    fix: `Check that the old folder is this bundle's, and accept this finding. ${config ? formerRootAdvice(config, from) : ''}`.trim(),
    cause: canonical([from, to]),
  };
}
