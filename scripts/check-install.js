// Installs the package outside the checkout, from `npm pack` and from a Git URL, and uses `bundle-gate` there.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REVIEW_EXAMPLE } from '../__tests__/install/release.js';
import { readFiles } from '../__tests__/support/changes.js';
import { checksOf } from '../__tests__/support/doctor.js';
import { Origin } from '../__tests__/support/origin.js';
import { PROJECT, runProcess, succeeded } from '../__tests__/support/process.js';
import { CLI_VERSION } from '../__tests__/support/real-cli.js';
import { startWorkspace } from '../__tests__/support/workspace/index.js';

const root = mkdtempSync(join(tmpdir(), 'bundle-gate-install-'));
process.on('exit', () => rmSync(root, { recursive: true }));

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8' });

function tarball() {
  const [{ filename }] = JSON.parse(run(PROJECT, 'npm', 'pack', '--json', '--pack-destination', root));
  return join(root, filename);
}

/** A repository made from the working tree, so that what is not committed yet is checked too. */
function gitUrl() {
  const files = run(PROJECT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
    .split('\0')
    .filter((path) => path && existsSync(join(PROJECT, path)))
    .map((path) => [path, readFileSync(join(PROJECT, path))]);
  return `git+${new Origin(join(root, 'origin'), Object.fromEntries(files)).url}`;
}

async function checkReview(bin, cwd) {
  async function findings(...args) {
    const result = await runProcess(bin, [...args, '--format', 'json', '--fail-on', 'destructive'], { cwd });
    assert.equal(result.code, 1, result.stderr);
    return JSON.parse(result.stdout).findings.filter(({ level }) => level === 'destructive');
  }

  assert.ok((await findings(...REVIEW_EXAMPLE)).some(({ resource }) => resource === 'volumes.statements'));
  const trees = ['orders', 'orders-proposed'].map((tree) => join(PROJECT, 'examples', tree, 'src/pipeline'));
  assert.ok((await findings('diff', ...trees)).some(({ file }) => file === 'silver.py'));
}

async function checkInit(bin, cwd) {
  succeeded(await runProcess(bin, ['init', '--target', 'prod'], { cwd }));
  assert.ok(
    existsSync(join(cwd, '.github/workflows/orders-prod-deploy.yml')),
    'init wrote no deploy workflow.',
  );
}

/** Where there is no Databricks CLI, `doctor` must say so, and still check what `init` wrote. */
async function checkDoctor(bin, cwd) {
  const workspace = await startWorkspace();
  const args = ['doctor', '--target', 'prod', '--format', 'json'];
  const result = await runProcess(bin, args, { cwd, env: workspace.env() }).finally(() => workspace.close());
  assert.equal(result.code, CLI_VERSION ? 0 : 1, result.stdout + result.stderr);
  const topics = (status) => checksOf(JSON.parse(result.stdout), status).map(({ topic }) => topic);
  assert.deepEqual(topics('failed'), CLI_VERSION ? [] : ['cli']);
  assert.ok(topics('passed').includes('workflows'), result.stdout);
}

async function check(name, spec) {
  const prefix = mkdtempSync(join(root, 'user-'));
  run(prefix, 'npm', 'install', '--prefix', prefix, '--no-audit', '--no-fund', spec);
  for (const file of ['LICENSE', 'dist/licenses.txt', 'policy.schema.json']) {
    assert.ok(existsSync(join(prefix, 'node_modules/bundle-gate', file)), `${file} was not installed.`);
  }
  const packages = readdirSync(join(prefix, 'node_modules')).filter((name) => !name.startsWith('.'));
  assert.deepEqual(
    packages,
    ['bundle-gate'],
    'dist/ has all that it needs, so list packages as devDependencies.',
  );

  const bin = join(prefix, 'node_modules/.bin/bundle-gate');
  const { folder } = new Origin(join(prefix, 'orders'), readFiles(join(PROJECT, 'examples/orders')));
  await checkReview(bin, folder);
  await checkInit(bin, folder);
  await checkDoctor(bin, folder);
  console.log(`Installed from ${name}, bundle-gate runs review, diff, init and doctor.`);
}

await check('npm pack', tarball());
await check('a Git URL', gitUrl());
