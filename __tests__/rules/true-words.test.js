import { findSecrets } from '../../src/report/secrets.ts';
import { changing, configOf, factsOf, from, review, updated } from '../support/judging.js';
import { judge, pipeline, table } from '../support/source-facts.js';

describe('run_as', () => {
  const runningAs = (run_as) =>
    review({ 'jobs.a': changing({ run_as: { user_name: 'ana' } }, { run_as }) }).findings[0];

  test('keeps the old identity when it is removed', () => {
    expect(runningAs(undefined)).toMatchObject({
      rule: 'run-as-changed',
      message: expect.stringContaining('goes on running as `ana`'),
      fix: expect.stringContaining('name the new one'),
    });
  });

  test('gives a new identity when it is changed', () => {
    expect(runningAs({ user_name: 'ben' }).message).toBe('`jobs.a` runs as `ben` instead of `ana`.');
  });
});

describe('a recreate', () => {
  const DRIFTED = { storage_root: { old: 's3://declared', new: 's3://declared', remote: 's3://edited' } };
  const plan = (changes) => ({ 'schemas.raw': updated({}, {}, changes, 'recreate') });
  const recreating = (changes, more) => review(plan(changes), more).findings[0];

  test('that drift causes says so, and gives the value to write', () => {
    expect(recreating(DRIFTED)).toMatchObject({
      rule: 'resource-recreated',
      message: expect.stringContaining('Someone changed `storage_root` outside the bundle'),
      fix: expect.stringContaining('set `storage_root` to `s3://edited`.'),
    });
  });

  test('that the change causes does not blame drift, and gives the deployed value', () => {
    const { message, fix } = recreating({ storage_root: from('s3://a', 's3://b') });
    expect(message).not.toContain('outside the bundle');
    expect(fix).toMatch(/^To keep it as it is, set `storage_root` to `s3:\/\/a`\./);
  });

  test("that a new field causes does not take the server's default for drift", () => {
    const { message, fix } = recreating({ pg_version: { new: 16, remote: 17 } });
    expect(message).not.toContain('outside the bundle');
    expect(fix).toContain('remove `pg_version`');
  });

  test('of a field that both sides changed gives the live value', () => {
    expect(recreating({ storage_root: { ...DRIFTED.storage_root, new: 's3://new' } })).toMatchObject({
      message: expect.stringContaining('Someone changed `storage_root` outside the bundle'),
      fix: expect.stringContaining('set `storage_root` to `s3://edited`.'),
    });
  });

  test('without a plan allows that the change only follows the workspace', () => {
    const { fix } = recreating({ name: from('a', 'b') }, { header: { cli_version: undefined } });
    expect(fix).toMatch(/^Unless the workspace already has the new value, set `name` to `a`/);
  });

  test.each([
    ['too short to be hidden', 'abc', ['storage_root']],
    ['too short to be hidden, but for its spaces', ' ab ', ['storage_root']],
    ['that a code span would alter', 'two\nlines', []],
    ['too long to read', 'x'.repeat(201), []],
  ])('does not quote a value %s', (_, value, hideFields) => {
    const { fix } = recreating({ storage_root: from(value, 'other') }, { policy: { hideFields } });
    expect(fix).toContain('set `storage_root` to its value in the workspace.');
  });

  test('that both cause names both edits', () => {
    expect(recreating({ ...DRIFTED, name: from('a', 'b') }).fix).toMatch(
      /(?=.*set `storage_root` to `s3:\/\/edited`)(?=.*set `name` to `a`)/,
    );
  });

  test('that drift causes on a guarded resource has no change to undo', () => {
    const config = configOf({ resources: { schemas: { raw: { lifecycle: { prevent_destroy: true } } } } });
    expect(recreating(DRIFTED, { config })).toMatchObject({
      rule: 'guarded-resource-destroyed',
      fix: expect.stringMatching(/^Make the bundle match the workspace: set `storage_root`/),
    });
  });

  test('does not give a value that the policy hides', () => {
    const facts = factsOf(plan(DRIFTED), { policy: { hideFields: ['storage_root'] } });
    const secrets = findSecrets({ ...facts, hideFields: facts.policy.hideFields });
    expect(secrets.hideReview(review(plan(DRIFTED))).findings[0].fix).toContain('to `[hidden]`');
  });
});

describe('a value that was edited in the workspace', () => {
  const fixFor = (path, remote) =>
    review({ 'jobs.a': updated({}, {}, { [path]: { old: 'x', new: 'x', remote } }) }).findings[0].fix;

  test.each([
    ["spark_env_vars['API_TOKEN']", 'Zq4'],
    ["parameters[name='password'].default", 'Zq4'],
    ['parameters[1]', 'Zq4'],
    ['parameters', [{ name: 'password', default: 'Zq4' }]],
    ['description', '{"name":"password","value":"Zq4"}'],
  ])('is not quoted where it may be a secret that is too short to find: %s', (path, remote) => {
    expect(fixFor(path, remote)).toContain(`set \`${path}\` to its value in the workspace.`);
  });

  test('is quoted where it is only short', () => {
    expect(fixFor('schedule.timezone_id', 'UTC')).toContain('to `UTC`.');
  });
});

test.each([
  ['removed', 'WHERE paid', '', true],
  ['replaced', 'WHERE amount > 10', 'WHERE amount > 0', true],
  ['added', '', 'WHERE paid', false],
])('a filter that is %s says whether dropped rows stay lost', async (_, before, after, staysLost) => {
  const orders = (filter) => table('orders', `STREAM(raw.orders) ${filter}`);
  const [{ rule, message }] = judge(await pipeline(orders(before), orders(after)));
  expect(rule).toBe('stream-logic-changed');
  expect(message.includes('dropped do not come back')).toBe(staysLost);
});
