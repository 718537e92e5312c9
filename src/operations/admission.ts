import { existsSync } from 'node:fs';
import type { Checkout } from '../checkout/checkout.ts';
import { circumstancesOf } from '../checkout/conditions.ts';
import { commitsToDeploy } from '../checkout/history.ts';
import type { OwnAcceptance } from '../consent/model.ts';
import { GateError } from '../errors.ts';
import { readConsent } from '../github/consent.ts';
import { code } from '../prose.ts';
import { readBytes } from '../repository/text-file.ts';
import type { ActionRun } from '../runner/action-run.ts';
import { circumstanceDifferences } from '../seal/differences.ts';
import { SEAL_LIMIT, unpackSeal } from '../seal/file.ts';
import type { Seal } from '../seal/model.ts';
import { refuseChanged, Refused } from './refusal.ts';

export function openSeal(file: string, { inputs }: ActionRun): Seal {
  const refuse = (reason: string, advice: string): Refused => new Refused('digest', [reason], advice);
  if (inputs.planDigest === undefined) {
    throw refuse(
      'The `plan-digest` input is empty.',
      "Pass the plan job's `plan-digest` output. GitHub drops a job output that contains a masked secret.",
    );
  }
  if (!existsSync(file)) {
    throw refuse(
      `There is no sealed plan at ${code(file)}.`,
      "Download the plan job's artifact to that folder, or set `plan-file`.",
    );
  }
  let seal: Seal;
  try {
    seal = unpackSeal(readBytes(file, SEAL_LIMIT), inputs.planDigest, inputs.planKey);
  } catch (error) {
    if (!(error instanceof GateError)) throw error;
    throw refuse(
      error.message,
      'Give `apply` the artifact, the digest and the key of one and the same plan job.',
    );
  }
  const { operation = 'deploy' } = seal;
  if (operation !== inputs.operation) {
    throw refuse(
      `The sealed plan is for the operation ${code(operation)}, and this job's is ${code(inputs.operation)}.`,
      'Give the plan job and this one the same `operation`.',
    );
  }
  return seal;
}

/** All that can be refused without running the bundle's code or reaching the workspace. */
export async function admit(
  { github, inputs, run }: ActionRun,
  checkout: Checkout,
  seal: Seal,
): Promise<{ approvers: string[]; onCall?: OwnAcceptance }> {
  const { bindings, findings, verdict, policy, deployedCommit } = seal;
  refuseChanged(
    circumstanceDifferences(bindings, circumstancesOf(checkout, await checkout.repository.head())),
  );
  if (verdict === 'blocked') {
    const blocked = findings.filter(({ level }) => level === 'blocked');
    const reasons = blocked.map(({ rule, message }) => `${message} (${code(rule)})`);
    throw new Refused(
      'blocked',
      reasons,
      "No approval can change that. The plan job's summary gives the way out.",
    );
  }
  const consent = await readConsent(github, {
    scope: checkout.scope,
    operation: inputs.operation,
    startedBy: run.startedBy,
    approval: inputs.approval,
    environment: inputs.environment,
    digest: inputs.planDigest ?? '',
    verdict,
    findings,
    consent: policy.consent,
    deployedCommit,
    history: () => commitsToDeploy(checkout, bindings.commit, deployedCommit, run.baseCommit),
  });
  if (!consent.granted) throw new Refused('consent', consent.reasons, consent.advice);
  return consent;
}
