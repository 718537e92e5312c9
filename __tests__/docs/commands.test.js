import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS } from '../../src/commands/command-line.ts';
import { readArguments } from '../../src/terminal/arguments.ts';
import { folderOf, removeFolders } from '../support/desk.js';
import { blocksIn } from '../support/manual.js';
import { Origin } from '../support/origin.js';
import { BASE_ENV, PROJECT, runGate, runProcess, succeeded } from '../support/process.js';
import { describeWithCli } from '../support/real-cli.js';
import { checkSyntax, commandsOf } from './shell.js';

afterAll(removeFolders);

const BLOCKS = blocksIn('sh');
const calls = BLOCKS.flatMap(([place, script]) => commandsOf(script).map((words) => ({ place, words })));

/** Each different use of a program, as its first place with its arguments. */
function usesOf(...program) {
  const uses = calls
    .filter(({ words }) => program.every((word, index) => words[index] === word))
    .map(({ place, words }) => [place, words.slice(program.length)]);
  return uses.filter(([, args], index) => uses.findIndex(([, other]) => `${other}` === `${args}`) === index);
}

test.each(BLOCKS)('%s is valid shell', (_, script) => {
  expect(() => checkSyntax(script)).not.toThrow();
});

describe('bundle-gate', () => {
  const NEED_WORKSPACE = ['plan', 'doctor'];
  const uses = [...usesOf('bundle-gate'), ...usesOf('node', 'dist/cli.js')];

  /** A repository with the example's files in place of each path that the command names and the project lacks. */
  function repositoryFor({ command, args } = {}) {
    const cwd = join(folderOf({}), 'repository');
    const example = (name) => join(PROJECT, 'examples', name);
    cpSync(example('orders'), cwd, { recursive: true });
    execFileSync('git', ['init', '--quiet'], { cwd, env: BASE_ENV });
    const { operands = [], base, head, config, workingDirectory } = args ?? {};
    const operand = example(command?.name === 'review' ? 'recorded/plan.json' : 'orders');
    const standIns = [
      ...operands.map((path) => [path, operand]),
      ...[base, head, workingDirectory].map((path) => [path, example('orders')]),
      [config, example('recorded/validate.json')],
    ];
    for (const [path, standIn] of standIns.filter(([path]) => path && !existsSync(join(cwd, path)))) {
      cpSync(path.startsWith('examples/') ? join(PROJECT, path) : standIn, join(cwd, path), {
        recursive: true,
      });
    }
    return cwd;
  }

  test.each(uses.filter(([, [name]]) => !NEED_WORKSPACE.includes(name)))('%s runs: %j', async (_, args) => {
    const cwd = repositoryFor(readArguments(args, COMMANDS));
    expect(await runGate(args, { cwd })).toMatchObject({ code: 0, stderr: '' });
  });

  test.each(uses.filter(([, [name]]) => NEED_WORKSPACE.includes(name)))('%s is accepted: %j', (_, args) => {
    expect(readArguments(args, COMMANDS).args.target).toBeDefined();
  });
});

test.each(usesOf('npm', 'run'))('%s names a script, and options that it has: %j', (_, [name, ...args]) => {
  const read = (path) => readFileSync(join(PROJECT, path), 'utf8');
  const { scripts } = JSON.parse(read('package.json'));
  expect(Object.keys(scripts)).toContain(name);
  for (const option of args.filter((word) => /^--\w/.test(word)))
    expect(read(/scripts\/\S+/.exec(scripts[name])[0])).toContain(`${option.slice(2)}: { type:`);
});

test("the rules' Git commands visit the deployed commit, and come back", () => {
  const origin = new Origin(join(folderOf({}), 'origin'), { 'key.txt': 'old' });
  const deployed = origin.tip();
  const cwd = join(folderOf({}), 'clone');
  origin.checkout(cwd, { commit: origin.commit({ 'key.txt': 'new' }), branch: 'main', depth: 0 });
  const seen = calls
    .filter(({ place, words }) => place.startsWith('docs/rules.md:') && words[0] === 'git')
    .map(({ words }) => {
      const args = words.slice(1).map((word) => word.replace('DEPLOYED_COMMIT', deployed));
      execFileSync('git', args, { cwd, env: BASE_ENV, stdio: 'pipe' });
      return readFileSync(join(cwd, 'key.txt'), 'utf8');
    });
  expect(seen).toEqual(['old', 'new']);
});

describeWithCli('databricks', () => {
  const env = { DATABRICKS_CLI_DISABLE_UPDATE_CHECK: '1', DATABRICKS_CLI_DISABLE_TELEMETRY: '1' };

  /** With `--help` last, the CLI checks the flags and does nothing. For an unknown command it lists the group's. */
  async function helpFor(args) {
    const { stdout } = succeeded(await runProcess('databricks', [...args, '--help'], { env }));
    if (/^ {2}databricks .*\[command\]$/m.test(stdout)) throw new Error(`No such command: ${args.join(' ')}`);
    return stdout;
  }

  test.each(usesOf('databricks'))('%s is accepted: %j', async (_, args) => {
    expect(await helpFor(args)).toContain(`databricks ${args[0]} `);
    const body = args.includes('--json') ? args[args.indexOf('--json') + 1] : '{}';
    expect(() => JSON.parse(body)).not.toThrow();
  });

  test('a wrong command or flag is found', async () => {
    await expect(helpFor(['bundle', 'deplyo'])).rejects.toThrow('deplyo');
    await expect(helpFor(['bundle', 'deploy', '--aprove'])).rejects.toThrow('--aprove');
  });
});
