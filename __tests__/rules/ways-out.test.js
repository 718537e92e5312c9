// A way out gives the value that it needs, and to follow it raises no advice to undo it.
import { changing, declared, found, graphOf, pipelineOf, review, updated } from '../support/judging.js';

const first = (entries, more) => review(entries, more).findings[0];

test.each([
  ['pipeline_params', { full_refresh: true }],
  ['pipeline_params', { full_refresh_selection: ['orders'] }],
  ['pipeline_params', { reset_checkpoint_selection: ['orders'] }],
  ['notebook_params', { full_refresh: 'true' }],
  ['python_named_params', { 'full-refresh': 'true' }],
])('taking a refresh out with its %s %j raises nothing', (field, old) => {
  const job = (call) => ({ tasks: [{ task_key: 'call', run_job_task: { job_id: 7, ...call } }] });
  const changes = { [`tasks[task_key='call'].run_job_task.${field}`]: { old, remote: old } };
  expect(found({ 'jobs.a': updated(job({ [field]: old }), job({}), changes) })).toEqual([]);
});

test.each([
  ['users', /^Check that the bundle lists everyone who still needs/],
  ['analysts', /^To keep that access, list it/],
])('taking access from %s', (group_name, fix) => {
  const list = (name) => ({ __embed__: [{ group_name: name, level: 'CAN_MANAGE' }] });
  expect(first({ 'jobs.a.permissions': updated(list(group_name), list('engineers')) }).fix).toMatch(fix);
});

describe('a guard that the change takes off on purpose', () => {
  const bundle = (orders) =>
    declared({ targets: { prod: { mode: 'production' } }, resources: { pipelines: { orders } } });
  const fixOf = (rule, facts) => review({}, facts).findings.find((it) => it.rule === rule).fix;

  test('of a pipeline is not simply asked for again', () => {
    const [head, base] = [bundle({ name: 'a' }), bundle({ lifecycle: { prevent_destroy: true } })];
    expect(fixOf('pipeline-unguarded', { head, base })).toContain('unless a later change is meant');
    expect(fixOf('pipeline-unguarded', { head, base: head })).not.toContain('unless');
  });

  test.each([false, true])('of a table is asked for after the refresh (deployed: %s)', (resetAllowed) => {
    const deployed = graphOf({ name: 'bronze', resetAllowed });
    const pipelines = [pipelineOf({ head: graphOf({ name: 'bronze' }), deployed })];
    const fix = fixOf('table-unguarded', { head: bundle({ name: 'a' }), pipelines });
    expect(fix.includes('once any refresh that you plan has run')).toBe(!resetAllowed);
  });
});

describe('the value to write is given', () => {
  test('for a field that is removed', () => {
    const entry = changing({ timeout_seconds: 3600 }, { timeout_seconds: undefined });
    expect(first({ 'jobs.a': entry }).loss).toBe('The deployed value, `3600`.');
  });

  test.each([
    ['max_concurrent_runs', 1, 7, 'set `max_concurrent_runs` to `7`'],
    ['queue.enabled', true, undefined, 'set `queue.enabled` to `false`'],
    ['description', 'Orders', undefined, 'remove `description`'],
  ])('for an edit of %s in the workspace', (path, old, remote, step) => {
    const { fix } = first({ 'jobs.a': updated({}, {}, { [path]: { old, new: old, remote } }) });
    expect(fix).toBe(`To keep it, copy it into the bundle first: ${step}.`);
  });

  test("for a pipeline's destination", () => {
    const entry = changing({ catalog: 'main', schema: 'sales' }, { schema: 'shop' });
    expect(first({ 'pipelines.a': entry }).fix).toMatch(/^Keep publishing to `main.sales`/);
  });

  test("for another bundle's root path, which is not its state folder", () => {
    const namesakes = new Map([['jobs.a', { id: '7', statePath: '/Workspace/other/state' }]]);
    const { fix } = first(
      { 'jobs.a': { action: 'create', new_state: { value: { name: 'a' } } } },
      { namesakes },
    );
    expect(fix).toMatch(/^The bundle at `\/Workspace\/other` manages it.*set `root_path` to that folder/);
  });
});
