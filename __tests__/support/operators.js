// A team that works as the how-to pages say: the example bundle, the workflows that `init` writes, and a terminal.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { readFiles } from './changes.js';
import { PROJECT, succeeded } from './process.js';
import { startTeam } from './team.js';

const DEPLOY = 'orders-prod-deploy.yml';
const AUTHOR = { NAME: 'author', EMAIL: 'author@example.com' };
const GIT_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(AUTHOR).map(([field, value]) => [`GIT_${role}_${field}`, value]),
  ),
);

/** `bundle-gate` is this build, and `gh` only writes down its arguments. */
const PROGRAMS = `
printf '#!/bin/sh\\nexec "$NODE" "$GATE" "$@"\\n' > "$TMPDIR/bundle-gate"
chmod +x "$TMPDIR/bundle-gate"
PATH="$TMPDIR:$PATH"
gh() { printf '%s\\0' "$@" >> "$GH_CALLS"; echo >> "$GH_CALLS"; }
`;

/** Pastes `lines` into a terminal in a full clone. The result's `gh` has the arguments of each call of `gh`. */
export async function paste(team, lines, options = {}) {
  const job = options.job ?? team.checkout({ depth: 0, ...options });
  const calls = join(job.temp, 'gh-calls');
  writeFileSync(calls, '');
  const env = { NODE: process.execPath, GATE: join(PROJECT, 'dist/cli.js'), GH_CALLS: calls };
  const result = await team.shell(PROGRAMS + lines, {
    identity: 'person',
    ...options,
    job,
    env: { ...GIT_IDENTITY, ...env, ...options.env },
  });
  const gh = readFileSync(calls, 'utf8').split('\0\n').slice(0, -1);
  return { ...result, gh: gh.map((call) => call.split('\0')) };
}

/** The workflow and its inputs, from the arguments of `gh workflow run`. */
export function dispatchOf([noun, verb, file, ...flags]) {
  if (`${noun} ${verb}` !== 'workflow run') throw new Error(`gh ${noun} ${verb} starts no workflow.`);
  const fields = flags.filter((_, at) => ['-f', '-F', '--field', '--raw-field'].includes(flags[at - 1]));
  return { file, inputs: Object.fromEntries(fields.map((field) => field.split(/=(.*)/s, 2))) };
}

/** A job's inputs for the gate and its token, as the workflow on main gives them. */
export function stepOf(team, file, name, given = {}) {
  const { on, jobs } = parse(team.origin.git('show', `main:.github/workflows/${file}`));
  const step = jobs[name].steps.find(({ uses }) => uses?.startsWith('bundle-gate/'));
  const evaluate = (text) =>
    text
      .replace(
        /\$\{\{ inputs\.(\w+) }}/,
        (_, key) => given[key] ?? on.workflow_dispatch.inputs[key].default ?? '',
      )
      .replace('${{ secrets.BUNDLE_GATE_PLAN_KEY }}', 'a-long-random-secret-0123456789abcdef');
  // `team.apply` hands on the digest.
  const inputs = Object.entries(step.with).filter(([key]) => key !== 'plan-digest');
  return {
    inputs: Object.fromEntries(inputs.map(([key, value]) => [key, evaluate(value)])),
    token: team.github.addToken({ permissions: jobs[name].permissions }),
  };
}

/** Runs a workflow's plan job. The result's `apply()` runs its apply job, as often as it is called. */
export async function startRun(team, { file = DEPLOY, inputs } = {}) {
  const event = inputs && { GITHUB_EVENT_NAME: 'workflow_dispatch' };
  const plan = await team.plan({ ...stepOf(team, file, 'plan', inputs), env: event });
  // The apply job gets only what its own step names.
  const sealed = { ...plan, inputs: {} };
  const apply = () => team.apply(sealed, { ...stepOf(team, file, 'apply', inputs), env: event });
  return { ...plan, apply };
}

/** Runs both jobs with a reviewer's approval between them, and throws unless both succeed. */
export async function approvedRun(team, workflow) {
  const plan = succeeded(await startRun(team, workflow));
  team.approve(plan);
  return { plan, ...succeeded(await plan.apply()) };
}

/** Merges `changes` in a pull request, and deploys them. */
export async function ship(team, changes) {
  const pull = team.openPull(changes);
  const merge = team.merge(pull);
  return { pull, merge, ...(await approvedRun(team)) };
}

export const TABLES = ['orders_bronze', 'orders_silver', 'revenue_hourly', 'revenue_daily'];

/** Resolves to the team and its `pipeline`, which is deployed and has run. `changes` are in the first deploy. */
export async function operatingTeam(changes = {}) {
  const team = await startTeam({ files: readFiles(join(PROJECT, 'examples/orders')) });
  const { job } = succeeded(await team.gate(['init', '--target', 'prod']));
  team.push(readFiles(job.checkout));
  team.push(changes);
  await approvedRun(team);
  const { pipelines, tables } = team.workspace;
  const pipeline = pipelines.named('orders_prod');
  pipelines.update(pipeline, { tables: TABLES });
  for (const name of TABLES) tables.get(`prod.sales.${name}`).rows = 42;
  return { team, pipeline };
}
