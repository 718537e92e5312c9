// Each `gh workflow run` in the manual, against the workflow that the reader has by then.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { parse } from 'yaml';
import { readFiles } from '../support/changes.js';
import { folderOf, removeFolders } from '../support/desk.js';
import { blocksIn } from '../support/manual.js';
import { dispatchOf } from '../support/operators.js';
import { BASE_ENV, PROJECT, runGate, succeeded } from '../support/process.js';
import { commandsOf } from './shell.js';

const DISPATCHES = blocksIn('sh').flatMap(([place, script]) =>
  commandsOf(script)
    .filter((words) => words.slice(0, 3).join(' ') === 'gh workflow run')
    .map((words) => [place, dispatchOf(words.slice(1))]),
);

let workflows;

beforeAll(async () => {
  const cwd = folderOf(readFiles(join(PROJECT, 'examples/orders')));
  execFileSync('git', ['init', '--quiet'], { cwd, env: BASE_ENV });
  succeeded(await runGate(['init', '--target', 'prod'], { cwd }));
  workflows = {
    ...readFiles(join(PROJECT, 'examples/workflows')),
    ...readFiles(join(cwd, '.github/workflows')),
  };
});

afterAll(removeFolders);

/** Why GitHub would refuse to start the run. */
function objectionsTo({ file, inputs }) {
  if (!workflows[file]) return [`there is no ${file}`];
  const trigger = parse(String(workflows[file])).on.workflow_dispatch;
  if (trigger === undefined) return [`${file} cannot be started by hand`];
  const declared = trigger?.inputs ?? {};
  return Object.keys({ ...declared, ...inputs }).flatMap((name) => {
    if (!declared[name]) return [`there is no input ${name}`];
    const { required, options, default: usual } = declared[name];
    const value = inputs[name] ?? usual;
    if (value === undefined) return required ? [`${name} is required`] : [];
    return options && !options.includes(value) ? [`${name} cannot be ${value}`] : [];
  });
}

test.each(DISPATCHES)('%s starts a workflow with inputs that it has: %j', (_, dispatch) => {
  expect(objectionsTo(dispatch)).toEqual([]);
});

test.each([
  ['orders-refresh.yml', 'there is no orders-refresh.yml'],
  ['orders-prod-review.yml', 'orders-prod-review.yml cannot be started by hand'],
  ['orders-prod-refresh.yml -f table=a', 'there is no input table'],
  ['orders-prod-refresh.yml --raw-field operation=reset', 'operation cannot be reset'],
  ['destroy.yml', 'directory is required'],
])('a wrong call is found: %s', (call, objection) => {
  expect(objectionsTo(dispatchOf(`workflow run ${call}`.split(' ')))).toEqual([objection]);
});
