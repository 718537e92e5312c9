// What doctor finds with no CLI and no workspace.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { checksOf, PROTECTED } from '../support/doctor.js';
import { PROJECT } from '../support/process.js';
import { closeTeams, startTeam } from '../support/team.js';

let team;
beforeEach(async () => (team = await startTeam()));
afterEach(closeTeams);

async function doctor({ args = ['--format', 'json'], changes, env } = {}) {
  const job = team.checkout({ changes });
  const bin = join(job.temp, 'bin');
  mkdirSync(bin);
  symlinkSync(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(), join(bin, 'git'));
  const result = await team.gate(['doctor', '--target', 'prod', ...args], {
    job,
    env: { PATH: bin, ...env },
  });
  return { ...result, report: args.includes('json') ? JSON.parse(result.stdout) : undefined };
}

const problemsOf = ({ report }, topic) =>
  report.checks.flatMap((check) =>
    check.topic === topic && check.status !== 'passed' ? `${check.status}: ${check.message}` : [],
  );

test('a missing CLI fails, and what needs it is listed as not checked', async () => {
  const { code, stdout } = await doctor({ args: [] });
  expect(code).toBe(1);
  expect(stdout).toMatch(/^failed: CLI: .*\n {2}Fix +Install it/m);
  expect(stdout).toMatch(/^not checked: Sign-in/m);
  expect(stdout).toContain('shop → prod: 1 check failed for the deployer');
});

test('a bundle that cannot be read is one failure among the others', async () => {
  const { code, report } = await doctor({ changes: { 'databricks.yml': 'bundle: [' } });
  expect(code).toBe(1);
  expect(checksOf(report, 'failed').map(({ topic }) => topic)).toEqual(['bundle', 'cli']);
});

test('an unknown role is a usage error', async () => {
  expect(await doctor({ args: ['--role', 'owner'] })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('deployer, planner'),
  });
});

describe('the workflows', () => {
  const step = (command, inputs) => ({
    uses: 'bundle-gate/bundle-gate@v0',
    with: { command, target: 'prod', ...inputs },
  });
  const APPLY = { actions: 'read', contents: 'read', 'id-token': 'write', 'pull-requests': 'write' };
  const workflow = (job, on = 'push') =>
    stringify({
      on,
      env: { DATABRICKS_AUTH_TYPE: 'github-oidc' },
      jobs: { gate: { permissions: APPLY, environment: 'Prod', steps: [step('apply')], ...job } },
    });
  const check = async (files) => {
    const entries = Object.entries(files).map(([name, text]) => [`.github/workflows/${name}`, text]);
    return problemsOf(await doctor({ changes: Object.fromEntries(entries) }), 'workflows');
  };

  test('of the examples pass', async () => {
    const folder = join(PROJECT, 'examples/workflows');
    const files = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
    expect(await check(Object.fromEntries(files))).toEqual([]);
  });

  test.each([
    ['no id-token', { permissions: { ...APPLY, 'id-token': 'none' } }, /^failed: .* lacks `id-token: write`/],
    ['default permissions', { permissions: undefined }, /^failed: .* never includes `id-token: write`/],
    ['write-all', { permissions: 'write-all' }, /^warning: .*`write-all`/],
    ['a misspelt environment', { environment: { name: 'prd' } }, /^failed: .*`prd`.*`prod`/],
    ['drift with no issues', { steps: [step('drift')] }, /^failed: .* lacks `issues: write`/],
    ['another target', { steps: [step('apply', { target: 'staging' })] }, /^warning: No workflow/],
  ])('%s', async (_, job, problem) => {
    expect(await check({ 'gate.yml': workflow(job) })).toEqual([expect.stringMatching(problem)]);
  });

  test('a copy under another name is known by its apply step, and another action is not', async () => {
    const renamed = (uses, ...args) => ({ ...step(...args), uses });
    const steps = [
      renamed('acme/tools/gate@1.0', 'apply', { 'plan-digest': '${{ needs.plan.outputs.digest }}' }),
      renamed('acme/tools/gate@1.0', 'drift'),
    ];
    expect(await check({ 'gate.yml': workflow({ steps }) })).toEqual([
      expect.stringMatching(/^failed: .* lacks `issues: write`/),
    ]);
    expect(await check({ 'gate.yml': workflow({ steps: [renamed('acme/terraform@v1', 'apply')] }) })).toEqual(
      [expect.stringMatching(/^warning: No workflow/)],
    );
  });

  test('a review needs no id-token, nor a write without its comment', async () => {
    const job = { permissions: { contents: 'read' }, steps: [step('review', { comment: false })] };
    expect(await check({ 'gate.yml': workflow(job, 'pull_request') })).toEqual([]);
  });

  test("a caller's permissions limit the workflow that it calls", async () => {
    const call = { uses: './.github/workflows/gate.yml', permissions: { ...APPLY, actions: undefined } };
    const files = {
      'gate.yml': workflow({}, 'workflow_call'),
      'main.yml': stringify({ on: 'push', jobs: { call } }),
    };
    expect(await check(files)).toEqual([expect.stringMatching(/`call` .* lacks `actions: read`/)]);
  });

  test('a broken one is named', async () => {
    expect(await check({ 'gate.yml': workflow(), 'bad.yml': 'jobs: [' })).toEqual([
      expect.stringMatching(/^failed: .*bad.yml` is not valid YAML/),
    ]);
  });
});

describe('the environment', () => {
  const check = async () => {
    const { GITHUB_API_URL, GITHUB_REPOSITORY } = team.github.runEnv({ sha: team.origin.tip() });
    const env = { GITHUB_API_URL, GITHUB_REPOSITORY, GITHUB_TOKEN: team.github.token };
    return problemsOf(await doctor({ env }), 'environment');
  };

  test.each([
    [PROTECTED, []],
    [undefined, [/^failed: .* does not exist/]],
    [{}, [/^failed: .* no required reviewers and no other protection/]],
    [{ protectedBranches: true }, [/^warning: .* only a pull request's approval/]],
    [{ reviewers: ['reviewer'] }, [/^warning: .* approve it/, /^warning: .* any branch/]],
  ])('with %j', async (rules, problems) => {
    if (rules) team.github.addEnvironment('prod', rules);
    expect(await check()).toEqual(problems.map((problem) => expect.stringMatching(problem)));
  });

  test.each([[undefined], [{}]])('with %j only warns where the plan cannot protect it', async (rules) => {
    if (rules) team.github.addEnvironment('prod', rules);
    team.github.fail({ path: 'rulesets', status: 403 });
    expect(await check()).toEqual([expect.stringMatching(/^warning: .* cannot be protected/)]);
  });

  test('is not checked where GitHub refuses to show it', async () => {
    team.github.fail({ path: 'environments', status: 403 });
    expect(await check()).toEqual([expect.stringMatching(/^unchecked: /)]);
  });
});
