import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { BundleChoice } from '../checkout/checkout.ts';
import { connect } from '../github/client.ts';
import type { GitHub } from '../github/client.ts';
import type { Scope } from '../github/own-posts.ts';
import { readRun } from '../github/run.ts';
import type { Run } from '../github/run.ts';
import type { Links } from '../report/links.ts';
import type { Inputs } from './inputs.ts';
import { log } from './step.ts';

/** One run of the action: what it was asked, and where. */
export interface ActionRun {
  inputs: Inputs;
  run: Run;
  github: GitHub;
  choice: BundleChoice;
  links: Links;
}

export function startRun(inputs: Inputs): ActionRun {
  const { workingDirectory, target, variables, policyFile, githubToken: token, planKey } = inputs;
  const run = readRun(process.env);
  const { GITHUB_ACTION_REPOSITORY: action, GITHUB_ACTION_REF: release } = process.env;
  return {
    inputs,
    run,
    github: connect(token, run),
    choice: {
      workingDirectory,
      target,
      variables,
      policyFile,
      secrets: [token, planKey ?? ''],
      git: { serverUrl: run.serverUrl, token },
      log,
    },
    links: {
      file: `${run.serverUrl}/${run.owner}/${run.repo}/blob/${run.sha}`,
      rules: action && release ? `${run.serverUrl}/${action}/blob/${release}/docs/rules.md` : undefined,
      run: run.url,
    },
  };
}

/** Named by bundle and target, so that the steps of one job keep their files apart. */
export function jobFile({ bundle, target }: Scope, extension: string): string {
  const name = `bundle-gate-${bundle}-${target}.${extension}`.replace(/[^\p{L}\p{N}._-]/gu, '_');
  return join(process.env.RUNNER_TEMP ?? tmpdir(), name);
}

export function sealFile({ inputs }: ActionRun, scope: Scope): string {
  return resolve(inputs.planFile ?? jobFile(scope, 'seal'));
}
