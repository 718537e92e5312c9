import {
  changing,
  configOf,
  created,
  declared,
  deploymentOf,
  found,
  from,
  graphOf,
  pipelineOf,
  review,
  skipped,
  updated,
} from '../support/judging.js';

const REVOKED = ['warning access-revoked'];
const group = (level, group_name = 'ops') => ({ level, group_name });
const grant = (...privileges) => ({ principal: 'finance', privileges });

describe('access', () => {
  const after = (part, was, now, list = '__embed__') =>
    found({ [`x.y.${part}`]: updated({ [list]: was }, { [list]: now }) });

  test.each([
    ['permissions', [group('CAN_MANAGE')], [group('CAN_VIEW')], REVOKED],
    ['permissions', [group('CAN_VIEW')], [group('CAN_VIEW', 'other')], REVOKED],
    ['permissions', [group('CAN_DO_NEW_THINGS')], [group('CAN_VIEW')], REVOKED],
    ['permissions', [group('CAN_VIEW')], [group('CAN_MANAGE_RUN')], []],
    ['permissions', [group('CAN_MANAGE', 'admins')], [], []],
    [
      'permissions',
      [{ level: 'CAN_VIEW', user_name: 'Ops@example.com' }],
      [{ level: 'CAN_VIEW', user_name: 'ops@example.com' }],
      [],
    ],
    ['grants', [grant('SELECT', 'MODIFY')], [grant('SELECT')], REVOKED],
    ['grants', [grant('ALL_PRIVILEGES')], [grant('SELECT')], REVOKED],
    ['grants', [grant('SELECT')], [grant('ALL_PRIVILEGES')], []],
    ['grants', [grant('SELECT', 'USE_SCHEMA')], [grant('USE SCHEMA'), grant('SELECT')], []],
  ])('%s from %j to %j give %j', (part, was, now, findings) =>
    expect(after(part, was, now)).toEqual(findings),
  );

  test("is read from a secret scope's own list", () => {
    const acl = (permission) => [{ principal: 'ops', permission }];
    expect(after('permissions', acl('WRITE'), acl('READ'), 'acls')).toEqual(REVOKED);
    expect(after('permissions', acl('READ'), acl('MANAGE'), 'acls')).toEqual([]);
  });

  test('is read from the field changes where the plan has no states', () => {
    const changes = { "[group_name='ops']": { action: 'update', ...from(group('CAN_VIEW'), undefined) } };
    const { findings } = review({ 'jobs.a.permissions': { action: 'update', changes } });
    expect(findings.map(({ message }) => message)).toEqual(['On `jobs.a`, `ops` loses `CAN_VIEW`.']);
  });

  test('given by hand is replaced by a first list, unless the resource is new', () => {
    const list = { 'jobs.a.permissions': created({ __embed__: [group('CAN_VIEW')] }) };
    expect(found({ 'jobs.a': skipped({}), ...list })).toEqual(['note access-revoked']);
    expect(found({ 'jobs.a': created({}), ...list })).toEqual([]);
  });

  describe('to the root folder', () => {
    const permissions = [group('CAN_RUN')];
    const after = (rootPermissions, settings) => found({}, { rootPermissions, config: configOf(settings) });

    test('is lost by whoever the top-level list leaves out', () => {
      expect(after([group('CAN_MANAGE')], { permissions })).toEqual(REVOKED);
      const base = declared({ permissions: [group('CAN_VIEW', 'other')] });
      expect(found({}, { stage: 'offline', base, head: declared({ permissions }) })).toEqual(REVOKED);
    });

    test('stays with the deploying identity where a weaker one stands in for the current user', () => {
      const planned = (user_name) =>
        found(
          {},
          {
            stage: 'proposal',
            deployment: deploymentOf({}, { identity: 'deployer' }),
            rootPermissions: [{ user_name: 'deployer', level: 'CAN_MANAGE' }],
            config: configOf({ permissions: [{ user_name, level: 'CAN_MANAGE' }] }, { identity: 'planner' }),
          },
        );
      expect(planned('planner')).toEqual([]);
      expect(planned('other')).toEqual(REVOKED);
    });

    test('stays with a stronger level, with no list, and in the shared folder', () => {
      expect(after([group('CAN_READ')], { permissions })).toEqual([]);
      expect(after([group('CAN_MANAGE')], {})).toEqual([]);
      expect(after([group('CAN_MANAGE')], { permissions, workspace: { root_path: '/Shared/shop' } })).toEqual(
        [],
      );
    });
  });
});

describe('run_as', () => {
  const run_as = { service_principal_name: 'one' };

  test('warns when changed or removed', () => {
    expect(found({ 'jobs.a': changing({ run_as }, { run_as: { user_name: 'two' } }) })).toEqual([
      'warning run-as-changed',
    ]);
    expect(found({ 'jobs.a': changing({ run_as }, { run_as: undefined }) })).toEqual([
      'warning run-as-changed',
    ]);
  });

  test('does not warn when it spells out who already runs the job', () => {
    expect(found({ 'jobs.a': changing({ run_as_user_name: 'one' }, { run_as }) })).toEqual([]);
  });
});

test.each([
  ['pipelines', { channel: from(undefined, 'PREVIEW') }, ['warning channel-changed']],
  ['pipelines', { channel: from('PREVIEW', undefined) }, ['warning channel-changed']],
  [
    'sql_warehouses',
    { 'channel.name': from('CHANNEL_NAME_CURRENT', 'CHANNEL_NAME_PREVIEW') },
    ['warning channel-changed'],
  ],
  ['pipelines', { channel: from('current', undefined) }, []],
  ['database_instances', { retention_window_in_days: from(35, 7) }, ['warning retention-shortened']],
  [
    'postgres_projects',
    { history_retention_duration: from('604800s', '86400s') },
    ['warning retention-shortened'],
  ],
  ['database_instances', { retention_window_in_days: from(7, 35) }, []],
  ['jobs', { timeout_seconds: from(60, undefined) }, ['warning field-reset']],
  ['jobs', { schedule: from({ timezone_id: 'UTC' }, undefined) }, ['warning field-reset']],
  ['jobs', { timeout_seconds: from(60, 30) }, []],
  ['jobs', { description: from('old', undefined), "tags['team']": from('a', undefined) }, []],
  ['jobs', { "tasks[task_key='a']": from({ task_key: 'a' }, undefined) }, []],
  ['jobs', { name: { old: 'a', new: 'a', remote: 'b' } }, ['warning edit-overwritten']],
  ['jobs', { format: { action: 'skip', remote: 'MULTI_TASK' } }, []],
])('an update of %s with %j gives %j', (type, changes, findings) => {
  expect(found({ [`${type}.x`]: updated({}, {}, changes) })).toEqual(findings);
});

test('an id that waits for another resource is not a removed field', () => {
  const entry = updated({}, {}, { "tasks[task_key='a'].run_job_task.job_id": from(7, undefined) });
  entry.new_state.vars = { 'tasks[0].run_job_task.job_id': '${resources.jobs.b.id}' };
  expect(found({ 'jobs.a': entry })).toEqual([]);
});

test('a resource that was deleted outside the bundle comes back with a warning', () => {
  expect(found({ 'jobs.a': created({}) }, { deployment: deploymentOf({ 'jobs.a': '7' }) })).toEqual([
    'warning edit-overwritten',
  ]);
  expect(found({ 'jobs.a': created({}) }, { deployment: deploymentOf({ 'jobs.b': '7' }) })).toEqual([]);
});

test('only the deployer takes a resource that is not found for deleted', () => {
  const deployment = deploymentOf({ 'jobs.a': '7' }, { identity: 'deployer' });
  const told = (identity) =>
    review({ 'jobs.a': created({}) }, { stage: 'proposal', deployment, config: configOf({}, { identity }) })
      .findings[0].message;
  expect(told('planner')).toContain('hidden from the identity that made this plan');
  expect(told('deployer')).not.toContain('hidden');
});

test.each([
  ['interval 2 weeks', 'interval 10 days', ['warning retention-shortened']],
  [undefined, '48 hours', ['warning retention-shortened']],
  ['interval 30 days', undefined, ['warning retention-shortened']],
  ['168 hours', 'interval 1 week', []],
])("a table's retention from %s to %s gives %j", (was, now, findings) => {
  const graph = (value) =>
    graphOf({ name: 'bronze', properties: { 'delta.deletedFileRetentionDuration': value } });
  expect(found({}, { pipelines: [pipelineOf({ deployed: graph(was), head: graph(now) })] })).toEqual(
    findings,
  );
});
