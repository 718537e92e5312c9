import { declaredArtifacts, localLibraries } from '../../bundle/artifacts.ts';
import { branchMismatch } from '../../bundle/branch.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { listAt, textAt, valueAt } from '../../json.ts';
import { isKnownAction } from '../../plan/model.ts';
import { PLAN_VERSION } from '../../plan/parse.ts';
import { code } from '../../prose.ts';
import { databricks, shellSnippet } from '../commands.ts';
import { SNAPSHOT_TYPE } from '../destruction/destruction.ts';
import { proposedConfig, proposedState, resourceEntries } from '../entries/state.ts';
import type { Facts } from '../facts.ts';

const UPGRADE = 'Upgrade Bundle Gate, or pin the Databricks CLI to the release that you used before.';

/** What the gate cannot judge, and what `bundle deploy --plan` would apply wrongly. */
export function judgeApplicability(facts: Facts): FindingDraft[] {
  return [
    format,
    unknownActions,
    filtered,
    redactedSecrets,
    immutableFolder,
    codeArchives,
    branch,
    predeploy,
    postdeploy,
  ].flatMap((rule) => rule(facts) ?? []);
}

function format({ plan, target }: Facts): FindingDraft | undefined {
  if (plan.version === PLAN_VERSION) return undefined;
  if (plan.version !== undefined) {
    return {
      rule: 'plan-version-unknown',
      message: `The plan has format ${plan.version}, and Bundle Gate reads format ${PLAN_VERSION}.`,
      loss: 'Unknown: none of its changes could be reviewed.',
      fix: plan.version > PLAN_VERSION ? UPGRADE : 'Upgrade the Databricks CLI, and plan again.',
      cause: String(plan.version),
    };
  }
  return {
    rule: 'terraform-plan',
    message:
      'The terraform engine made this plan. It shows no fields, and cannot be applied as a saved plan.',
    loss: 'Unknown: what is deployed could differ from what was reviewed.',
    fix: `Migrate the deployment to the direct engine, and set ${code('bundle.engine: direct')}.`,
    snippet: shellSnippet([databricks(['bundle', 'deployment', 'migrate'], target)]),
    cause: 'terraform',
  };
}

function unknownActions({ plan }: Facts): FindingDraft[] {
  return plan.entries
    .filter(({ action }) => !isKnownAction(action))
    .map(({ resource, action }) => ({
      rule: 'action-unknown',
      resource,
      message: `${code(resource)} has ${action ? `the unknown action ${code(action)}` : 'no action'}.`,
      loss: 'Unknown: it may delete or replace the resource.',
      fix: UPGRADE,
      cause: action,
    }));
}

function filtered({ plan }: Facts): FindingDraft | undefined {
  if (!plan.filtered) return undefined;
  return {
    rule: 'plan-filtered',
    message: `The plan was made with ${code('--select')}, so it covers only a part of the bundle.`,
    loss: 'Unknown: the deploy also uploads the code of the resources that this review leaves out.',
    fix: `Plan the whole bundle, without ${code('--select')}.`,
    cause: 'filtered',
  };
}

function redactedSecrets(facts: Facts): FindingDraft[] {
  return resourceEntries(facts, 'secrets')
    .filter((entry) => entry.action !== 'skip' && !entry.stateOnly && entry.newState?.value === '[redacted]')
    .map(({ resource }) => ({
      rule: 'secret-redacted',
      resource,
      field: 'value',
      message: `The plan holds ${code('[redacted]')} for the value of ${code(resource)}, and applying it would store that text.`,
      loss: "The secret's real value.",
      fix: `Move the secret to a bundle of its own, and deploy that one with a plain ${code('databricks bundle deploy')}. If it is already deployed, unbind it from this bundle, or removing it here deletes it.`,
      cause: 'redacted',
    }));
}

function immutableFolder(facts: Facts): FindingDraft | undefined {
  const enabled = valueAt(proposedConfig(facts)?.raw, 'experimental', 'immutable_folder') === true;
  // A CLI that plans the folder as a resource carries it in the saved plan.
  if (!enabled || resourceEntries(facts, SNAPSHOT_TYPE).length > 0) return undefined;
  return {
    rule: 'immutable-folder',
    field: 'experimental.immutable_folder',
    message: `This CLI cannot apply a saved plan with ${code('experimental.immutable_folder')}.`,
    loss: 'The deploy would fail.',
    fix: 'Turn it off for this target.',
    cause: 'immutable_folder',
  };
}

/** The CLI packs such a folder in memory while it builds, and a saved plan skips the build. */
function codeArchives(facts: Facts): FindingDraft[] {
  const isPacked = (task: unknown): boolean =>
    textAt(task, 'ai_runtime_task', 'code_source_path')?.includes('/.air_snapshots/') ?? false;
  return resourceEntries(facts, 'jobs')
    .filter((entry) => listAt(proposedState(facts, entry), 'tasks').some(isPacked))
    .map(({ resource }) => ({
      rule: 'code-archive-lost',
      resource,
      message: `${code(resource)} has a folder as its ${code('code_source_path')}, and applying a saved plan does not upload the archive that the CLI makes of it.`,
      loss: 'The code that the task runs.',
      fix: `Build the archive under ${code('artifacts')}, and name that file in ${code('code_source_path')}.`,
      cause: 'code_source_path',
    }));
}

/** A pull request is planned away from the pinned branch by nature, so only the plan that deploys is held to it. */
function branch({ config, stage }: Facts): FindingDraft | undefined {
  const mismatch = config && branchMismatch(config);
  if (stage === 'proposal' || !mismatch) return undefined;
  const { pinned, actual } = mismatch;
  return {
    rule: 'branch-mismatch',
    field: 'bundle.git.branch',
    message: `The target deploys only from ${code(pinned)}, and this plan is from ${code(actual)}. Applying a saved plan skips the CLI's own check.`,
    loss: `The code of ${code(actual)} would replace what is deployed.`,
    fix: `Plan from ${code(pinned)}, or change ${code('git.branch')}.`,
    cause: `${pinned} ${actual}`,
  };
}

function predeploy(facts: Facts): FindingDraft | undefined {
  const script = textAt(proposedConfig(facts)?.raw, 'experimental', 'scripts', 'predeploy');
  if (script === undefined) return undefined;
  return {
    rule: 'predeploy-script',
    field: 'experimental.scripts.predeploy',
    message: `A ${code('predeploy')} script runs after the gate's last check, and what it writes is uploaded.`,
    loss: 'You can no longer be sure that the deployed files are the approved ones.',
    fix: `Generate files in ${code('prebuild')} or ${code('postbuild')} instead. Those run before the review, so what they write is what gets deployed.`,
    cause: script,
  };
}

function postdeploy(facts: Facts): FindingDraft | undefined {
  const config = proposedConfig(facts);
  const script = textAt(config?.raw, 'experimental', 'scripts', 'postdeploy');
  if (!config || script === undefined) return undefined;
  if (declaredArtifacts(config).length + localLibraries(config).length === 0) return undefined;
  return {
    rule: 'postdeploy-before-wheel',
    field: 'experimental.scripts.postdeploy',
    message: `The ${code('postdeploy')} script runs while the bundle's wheels are missing: applying a saved plan removes them, and the gate puts them back afterwards.`,
    loss: 'The deploy fails if that script starts a job that needs a wheel.',
    fix: `Run it in a step after ${code('apply')}.`,
    cause: script,
  };
}
