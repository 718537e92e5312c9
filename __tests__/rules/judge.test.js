import fc from 'fast-check';
import { judge } from '../../src/review/judge.ts';
import {
  changing,
  configOf,
  created,
  declared,
  deleted,
  deploymentOf,
  factsOf,
  found,
  from,
  graphOf,
  pipelineOf,
  review,
  skipped,
  summary,
  updated,
} from '../support/judging.js';

const RAW = { full_name: 'main.raw', name: 'raw', storage_root: 'a' };
const recreating = (storage_root) => ({ 'schemas.raw': changing(RAW, { storage_root }, 'recreate') });
const withSchema = (raw, more) => declared({ resources: { schemas: { raw } }, ...more });

describe("a finding's code", () => {
  const codeOf = (entries, facts) => review(entries, facts).findings[0].code;
  const usual = codeOf(recreating('b'));

  test('outlasts a re-plan, the stage, the line, the level and what else is known', () => {
    const replanned = recreating('b');
    replanned['schemas.raw'].remote_state = { ...RAW, updated_at: 2 };
    const facts = {
      stage: 'proposal',
      header: { serial: 9 },
      head: withSchema(RAW),
      deployment: deploymentOf({ 'schemas.raw': 'main.raw' }),
      policy: { protected: ['*'] },
    };
    expect(usual).toMatch(/^[\da-f]{12}$/);
    expect(codeOf(replanned, facts)).toBe(usual);
  });

  test('changes with the risk, the target and the bundle', () => {
    const others = [
      codeOf(recreating('c')),
      codeOf(recreating('b'), { target: 'dev' }),
      codeOf(recreating('b'), { bundle: 'x' }),
    ];
    expect(new Set([usual, ...others]).size).toBe(4);
  });

  test('is given once, at the worse level', () => {
    const seen = { rule: 'workspace-unreadable', message: 'm', cause: 'c' };
    expect(
      found({}, { observations: [{ ...seen, level: 'warning' }, seen, { ...seen, level: 'note' }] }),
    ).toEqual(['destructive workspace-unreadable']);
  });
});

describe("a finding's place", () => {
  test('is the line of its field', () => {
    const head = withSchema({ name: 'raw', storage_root: 'b' });
    const [{ file, line }] = review(recreating('b'), { head }).findings;
    expect({ file, line }).toEqual(head.locate('resources.schemas.raw.storage_root'));
  });

  test('is in the base for what the change removes', () => {
    const base = declared({ resources: { schemas: { raw: RAW } } }, 'databricks.yaml');
    expect(review({ 'schemas.raw': deleted(RAW) }, { base, head: declared() }).findings[0].file).toBe(
      'databricks.yaml',
    );
  });
});

describe('a policy', () => {
  const entries = { 'jobs.a': deleted({}), 'schemas.raw': deleted({}) };
  const levels = (policy) =>
    Object.fromEntries(review(entries, { policy }).findings.map(({ resource, level }) => [resource, level]));
  const lower = (rule, resources) => ({ rule, level: 'note', resources });

  test('sets a level by rule and resource, the last match winning', () => {
    const blockAll = { rule: 'resource-deleted', level: 'blocked' };
    expect(levels({ levels: [blockAll, lower('resource-deleted', ['jobs.*'])] })).toEqual({
      'jobs.a': 'note',
      'schemas.raw': 'blocked',
    });
    expect(review(entries, { policy: { levels: [lower('resource-deleted')] } })).toMatchObject({
      verdict: 'safe',
      changes: [{ destructive: false }, { destructive: false }],
    });
  });

  test('blocks what is destructive to a protected resource, even where it lowers the rule', () => {
    expect(levels({ protected: ['schemas.*'], levels: [lower('resource-deleted')] })).toEqual({
      'jobs.a': 'note',
      'schemas.raw': 'blocked',
    });
    expect(
      found({ 'schemas.raw': changing(RAW, { name: 'b' }, 'update_id') }, { policy: { protected: ['*'] } }),
    ).toEqual(['warning resource-renamed']);
  });

  test('names the protection where that is why a finding is blocked', () => {
    const policy = { protected: ['schemas.raw'] };
    const { findings } = review({ 'schemas.raw': deleted(RAW), 'schemas.old': deleted({}) }, { policy });
    expect(findings.map(({ message }) => /The policy protects .*/.exec(message)?.[0])).toEqual([
      'The policy protects `schemas.raw`.',
      undefined,
    ]);
    expect(findings.map(({ fix }) => /first deploy .* `protected` list/.test(fix))).toEqual([true, false]);
    const observations = [{ rule: 'two-owners', resource: 'schemas.raw', message: 'Two.', cause: 'c' }];
    expect(review({}, { policy, observations }).findings).toMatchObject([
      { level: 'blocked', message: 'Two.' },
    ]);
  });

  test("covers a resource's permissions by the resource's name", () => {
    const policy = { levels: [{ rule: 'access-unmanaged', level: 'destructive', resources: ['jobs.a'] }] };
    expect(found({ 'jobs.a.permissions': deleted({}) }, { policy })).toEqual([
      'destructive access-unmanaged',
    ]);
  });

  test("lets a protected resource's rename merge, and its repair deploy", () => {
    const rename = { 'schemas.raw': deleted(RAW), 'schemas.new': created(RAW) };
    const policy = { protected: ['*'] };
    const repair = {
      rule: 'break-reverted',
      level: 'destructive',
      resource: 'pipelines.a',
      message: 'm',
      cause: 'c',
    };
    expect(review(rename, { policy, stage: 'proposal' }).verdict).toBe('destructive');
    expect(review(rename, { policy }).verdict).toBe('blocked');
    expect(review({}, { policy, observations: [repair] }).verdict).toBe('destructive');
  });

  test.each([
    ['warning', 'destructive'],
    ['note', 'safe'],
  ])("set to %s, a rule's graver finding is %s", (level, verdict) => {
    const rule = 'stream-state-input-changed';
    const observations = [{ rule, level: 'destructive', message: 'm', cause: 'c' }];
    expect(review({}, { observations, policy: { levels: [{ rule, level }] } }).verdict).toBe(verdict);
  });

  test.each([
    [{ rule: 'plan-filtered' }, 'blocked'],
    [{ rule: 'stream-source-changed', level: 'blocked' }, 'blocked'],
    [{ rule: 'policy-loosened' }, 'destructive'],
  ])('cannot lower %j', (observation, verdict) => {
    const observations = [{ ...observation, message: 'm', cause: 'c' }];
    expect(review({}, { observations, policy: { levels: [lower(observation.rule)] } }).verdict).toBe(verdict);
  });
});

describe('what was merged earlier', () => {
  const [was, now] = [withSchema(RAW), withSchema({ ...RAW, storage_root: 'b' })];
  const earlier = (facts) => {
    const { findings, changes } = review(recreating('b'), facts);
    return [findings[0].earlier, changes[0].earlier];
  };
  const referring = (name) =>
    declared({
      resources: {
        catalogs: { c: { name } },
        schemas: { raw: { storage_root: '${resources.catalogs.c.id}' } },
      },
    });

  test('is set apart where the base already has it', () => {
    expect(earlier({ base: now, head: now, deployment: deploymentOf({}, { declared: was }) })).toEqual([
      true,
      true,
    ]);
  });

  test.each([
    ['the change causes it', { base: was, head: now }],
    ['there is no base', { head: now }],
    ['Python adds to the YAML', { base: now, head: { ...now, complete: false } }],
    ['the change is to something it refers to', { base: referring('a'), head: referring('b') }],
    [
      'the change is to something it inherits',
      { base: now, head: withSchema({ ...RAW, storage_root: 'b' }, { run_as: { user_name: 'a' } }) },
    ],
    ['the same YAML is deployed', { base: now, head: now, deployment: deploymentOf({}, { declared: now }) }],
  ])('is not claimed where %s', (_, facts) => expect(earlier(facts)).toEqual([undefined, undefined]));

  test("comes after this change's findings of the same level", () => {
    const head = now;
    const base = declared({
      resources: { schemas: { raw: { ...RAW, storage_root: 'b' } }, jobs: { z: { name: 'z' } } },
    });
    const { findings } = review({ ...recreating('b'), 'jobs.z': deleted({}) }, { base, head });
    expect(findings.map(({ resource }) => resource)).toEqual(['jobs.z', 'schemas.raw']);
  });
});

describe('a weaker planning identity', () => {
  const owner = (service_principal_name) => ({ level: 'IS_OWNER', service_principal_name });
  const viewers = { level: 'CAN_VIEW', group_name: 'viewers' };
  const swap = {
    "[service_principal_name='deployer']": from(owner('deployer')),
    "[service_principal_name='planner']": { new: owner('planner') },
  };
  const permissions = (kept, changes) => ({
    'jobs.a': changing({ tags: { by: 'deployer' } }, { tags: { by: 'planner' } }),
    'jobs.a.permissions': updated(
      { __embed__: [owner('deployer'), viewers] },
      { __embed__: [owner('planner'), ...kept] },
      { ...swap, ...changes },
    ),
  });
  const facts = {
    stage: 'proposal',
    config: configOf({}, { identity: 'planner' }),
    deployment: deploymentOf({}, { identity: 'deployer' }),
  };

  test('changes nothing by itself', () => {
    expect(review(permissions([viewers]), facts)).toMatchObject({ findings: [], changes: [], unchanged: 1 });
  });

  test("hides nobody else's loss", () => {
    const { findings } = review(permissions([], { "[group_name='viewers']": from(viewers) }), facts);
    expect(findings.map(({ message }) => message)).toEqual(['On `jobs.a`, `viewers` loses `CAN_VIEW`.']);
  });

  test('is no excuse in the plan that deploys', () => {
    expect(found(permissions([viewers]), { ...facts, stage: 'deploy' })).toEqual([
      'destructive owner-changed',
      'warning access-revoked',
    ]);
  });
});

describe('the list of changes', () => {
  const graph = graphOf({ name: 'bronze' });
  const entries = {
    'pipelines.orders': skipped({}),
    'jobs.a': skipped({}),
    'jobs.a.permissions': skipped({}),
  };

  test('has a skipped pipeline whose source changed', () => {
    const [table] = graph.datasets;
    const difference = {
      file: 'src/bronze.py',
      line: 1,
      kind: 'stream-source-changed',
      outcome: 'refresh',
      before: table,
      after: table,
      detail: 'its topic changes',
      aspect: 'source',
      was: 'a',
      now: 'b',
    };
    const result = review(entries, {
      pipelines: [pipelineOf({ head: graph, baselines: [{ graph, differences: [difference] }] })],
    });
    expect(summary(result)).toEqual(['destructive stream-source-changed']);
    expect(result).toMatchObject({
      changes: [{ resource: 'pipelines.orders', action: 'skip', destructive: true, sourceChanged: true }],
      unchanged: 1,
      inventory: [{ table: 'bronze' }],
    });
  });

  test('has one whose files changed harmlessly, and not one that is as deployed', () => {
    const changes = (sourceChanged) =>
      review(entries, { pipelines: [pipelineOf({ head: graph, deployed: graph, sourceChanged })] }).changes;
    expect(changes(true)).toMatchObject([{ destructive: false, sourceChanged: true }]);
    expect(changes(false)).toEqual([]);
  });

  test("shows a wheel's new version, and a live value only where it drifted", () => {
    const wheel = (version) => `/lib-${version}-py3-none-any.whl`;
    const changes = {
      a: from(wheel('1.0+1700000000'), wheel('1.1+1700000001')),
      b: { old: 1, new: 1, remote: 2 },
    };
    expect(review({ 'jobs.a': updated({}, {}, changes) }).changes[0].fields).toEqual([
      { path: 'a', old: changes.a.old, new: changes.a.new },
      { path: 'b', old: 1, new: 1, remote: 2, drifted: true },
    ]);
  });
});

test('adding a destructive entry never lowers the verdict, and never leaves it safe', () => {
  const VERDICTS = ['safe', 'destructive', 'blocked'];
  const type = fc.constantFrom('jobs', 'pipelines', 'schemas', 'volumes', 'widgets');
  const state = fc.record(
    { name: fc.constantFrom('a', 'b'), job_id: fc.constantFrom(1, 2), tasks: fc.jsonValue({ maxDepth: 2 }) },
    { requiredKeys: [] },
  );
  const change = fc.record({
    action: fc.constantFrom('update', 'recreate', 'skip'),
    old: fc.jsonValue({ maxDepth: 1 }),
    new: fc.jsonValue({ maxDepth: 1 }),
  });
  const entry = (...actions) =>
    fc.record({
      action: fc.constantFrom(...actions),
      new_state: fc.record({ value: state }),
      remote_state: state,
      changes: fc.dictionary(fc.constantFrom('catalog', 'run_as', 'channel', 'tasks[0]', ''), change, {
        maxKeys: 2,
      }),
    });
  const key = fc.tuple(type, fc.constantFrom('a', 'b', 'a.permissions')).map((parts) => parts.join('.'));
  const plan = fc.dictionary(
    key,
    entry('skip', 'create', 'update', 'update_id', 'recreate', 'delete', 'explode'),
    { maxKeys: 5 },
  );
  fc.assert(
    fc.property(
      plan,
      type,
      entry('delete', 'recreate'),
      fc.subarray(['jobs.a', 'pipelines.a']),
      fc.constantFrom('proposal', 'deploy'),
      (entries, addedType, added, guarded, stage) => {
        const deployment = deploymentOf({}, { guarded: guarded.map((resource) => ({ resource })) });
        const rank = (all) => VERDICTS.indexOf(judge(factsOf(all, { stage, deployment })).verdict);
        const before = rank(entries);
        expect(rank({ [`${addedType}.added`]: added, ...entries })).toBeGreaterThanOrEqual(
          Math.max(before, 1),
        );
        expect(rank({ ...entries, [`${addedType}.added`]: added })).toBeGreaterThanOrEqual(
          Math.max(before, 1),
        );
      },
    ),
    { seed: 20, numRuns: 500 },
  );
});
