import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { parse } from 'yaml';
import { writeChanges } from '../support/changes.js';
import { PROJECT, runProcess, succeeded } from '../support/process.js';
import { closeTeams, startTeam } from '../support/team.js';
import { copyAction, REVIEW_EXAMPLE } from './release.js';

const read = (...path) => readFileSync(join(...path), 'utf8');

describe(`action.yml and dist/ alone, on Node ${process.versions.node}`, () => {
  let folder;
  beforeAll(() => (folder = copyAction(mkdtempSync(join(tmpdir(), 'bundle-gate-action-')))));
  afterAll(() => rmSync(folder, { recursive: true }));
  afterEach(closeTeams);

  test('review a plan together with its Python source', async () => {
    const args = [join(folder, 'dist/cli.js'), ...REVIEW_EXAMPLE, '--format', 'json'];
    const { stdout, stderr } = await runProcess(process.execPath, args, { cwd: folder });
    expect(stderr).toBe('');
    expect(JSON.parse(stdout).findings).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ resource: 'volumes.statements' }),
        expect.objectContaining({ dataset: 'orders_silver', file: expect.stringMatching(/silver\.py$/) }),
      ]),
    );
  });

  test('review a plan alone without loading a parser or the GitHub client', async () => {
    const lean = copyAction(mkdtempSync(join(folder, 'lean-')));
    const scripts = globSync('dist/*.js', { cwd: lean, absolute: true });
    for (const mark of ['YAMLParseError', 'tree-sitter.wasm', 'api.github.com']) {
      const heavy = scripts.filter((path) => read(path).includes(mark));
      expect(heavy).not.toEqual([]);
      for (const path of heavy) writeFileSync(path, `throw new Error(${JSON.stringify(mark)});`);
    }
    const args = [join(lean, 'dist/cli.js'), ...REVIEW_EXAMPLE.slice(0, 2)];
    expect(succeeded(await runProcess(process.execPath, args)).stdout).toContain('volumes.statements');
  });

  test('run a step, from its inputs to its comment', async () => {
    const team = await startTeam({ intercept: true });
    team.cli.reply(/./, { code: 1, stderr: 'Error: the workspace is closed\n' });
    team.cli.reply(/^--version/, { code: 0, stdout: 'Databricks CLI v1.13.0\n' });
    const pull = team.openPull({ 'README.md': 'Shop\n' });
    const { checkout, temp } = team.checkout();
    const { inputs, runs } = parse(read(folder, 'action.yml'));
    const given = { target: 'prod', 'github-token': team.github.token };
    const variables = Object.entries(inputs).map(([name, input]) => [
      `INPUT_${name.toUpperCase()}`,
      given[name] ?? input.default ?? '',
    ]);
    writeChanges(temp, { summary: '' });

    const { code } = await runProcess(process.execPath, [join(folder, runs.main)], {
      cwd: checkout,
      env: {
        ...team.github.runEnv({ event: 'pull_request', pull: pull.number, sha: team.origin.tip() }),
        ...team.cli.env,
        ...Object.fromEntries(variables),
        GITHUB_STEP_SUMMARY: join(temp, 'summary'),
        RUNNER_TEMP: temp,
      },
    });
    expect(code).toBe(1);
    expect(team.comments(pull)).toEqual([expect.stringContaining('the workspace is closed')]);
  });

  test("tell the package's version", async () => {
    const { stdout } = succeeded(
      await runProcess(process.execPath, [join(folder, 'dist/cli.js'), '--version']),
    );
    expect(stdout.trim()).toBe(JSON.parse(read(PROJECT, 'package.json')).version);
  });
});

describe('dist/licenses.txt', () => {
  const notices = read(PROJECT, 'dist/licenses.txt').split(/^-{80}\n\n/m);

  test('has each package that the source imports', () => {
    const source = globSync('src/**/*.ts', { cwd: PROJECT }).map((path) => read(PROJECT, path));
    const { devDependencies } = JSON.parse(read(PROJECT, 'package.json'));
    const imported = Object.keys(devDependencies).filter((name) =>
      source.some((text) => new RegExp(`(from |import\\()'${name}['/]`).test(text)),
    );
    expect(imported).toEqual(expect.arrayContaining(['tree-sitter-python', 'web-tree-sitter']));
    expect(notices.map((notice) => notice.split(' ')[0])).toEqual(expect.arrayContaining(imported));
  });

  test("has each licence's text, and not only its name", () => {
    const grant =
      /Permission is hereby granted|Permission to use, copy|TERMS AND CONDITIONS|Redistribution and use/;
    expect(notices.filter((notice) => !grant.test(notice))).toEqual([]);
  });
});
