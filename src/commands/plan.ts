import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { tablesToRefresh } from '../bundle/owed.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { baseCommitOf } from '../checkout/history.ts';
import { GateError } from '../errors.ts';
import { sha256 } from '../json.ts';
import { erases } from '../operation-kind.ts';
import { operationOf } from '../operations/operations.ts';
import { holdsSecrets, sealOf } from '../operations/planning.ts';
import type { Review } from '../review/model.ts';
import type { Facts } from '../rules/facts.ts';
import { sealFile } from '../runner/action-run.ts';
import type { ActionRun } from '../runner/action-run.ts';
import { setOutputs, warn } from '../runner/step.ts';
import { packSeal } from '../seal/file.ts';
import { beginReview, openBundle } from './open-bundle.ts';
import { publishFailure, publishReview } from './publish.ts';
import { reviewOf } from './review-sequence.ts';

export async function plan(action: ActionRun): Promise<void> {
  let checkout: Checkout | undefined;
  try {
    checkout = await openBundle(action.choice, operationOf(action.inputs.operation).open);
    await planAndSeal(action, checkout);
  } catch (error) {
    await publishFailure(action, checkout, error);
  }
}

async function planAndSeal(action: ActionRun, checkout: Checkout): Promise<void> {
  const { inputs, run } = action;
  const planFile = sealFile(action, checkout.scope);
  // A seal that is left from an earlier step must be neither synced nor taken for this one's.
  rmSync(planFile, { force: true });

  if (run.startsOnBase && (await checkout.repository.head()) === run.sha) {
    throw new GateError(
      'On "pull_request_target" the checkout is the base branch, so the change would go unreviewed. Use "pull_request".',
    );
  }
  const commit = await checkout.repository.head();
  const baseCommit = await baseCommitOf(checkout, commit, run);
  const planned = await operationOf(inputs.operation).plan(checkout, { inputs, run, baseCommit });
  const secrets = beginReview(checkout, planned.facts, warn);
  const sealShowsSecrets = inputs.planKey === undefined && holdsSecrets(planned, secrets);
  const facts = { ...planned.facts, sealShowsSecrets };

  // Whatever the event, the seal holds the judgement that a deploy must meet.
  const strict = await reviewOf({ ...facts, stage: 'deploy' }, secrets);
  const seal = packSeal(sealOf(planned, strict), inputs.planKey);
  const digest = sha256(seal);
  mkdirSync(dirname(planFile), { recursive: true });
  writeFileSync(planFile, seal, { mode: 0o600 });

  const shown = run.event === 'branch' ? strict : await reviewOf(facts, secrets);
  setOutputs({
    'plan-file': planFile,
    'plan-digest': digest,
    'refresh-owed': tablesToRefresh(facts.owed).join(','),
    'has-changes': hasChanges(facts, shown),
  });
  await publishReview(action, shown, {
    bundle: checkout,
    commit,
    baseCommit,
    deployedCommit: facts.baseline?.deployedCommit,
    digest,
    consent: facts.policy.consent,
    secrets,
  });
}

function hasChanges({ files = [], baseline, operation, policyFile }: Facts, { changes }: Review): boolean {
  // The policy in force is the deployed commit's, also where the file is not among those that the bundle uploads.
  const isDue = baseline?.lastDeployFailed === true || policyFile?.awaitsDeploy === true;
  return erases(operation) || changes.length > 0 || files.length > 0 || isDue;
}
