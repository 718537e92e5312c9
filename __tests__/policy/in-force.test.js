import fc from 'fast-check';
import picomatch from 'picomatch';
import { EMPTY_PLAN } from '../../src/plan/parse.ts';
import { policyInForce } from '../../src/policy/in-force.ts';
import { looseningsOf } from '../../src/policy/loosening.ts';
import { DEFAULT_POLICY } from '../../src/policy/model.ts';
import { atLeast, LEVELS } from '../../src/findings/levels.ts';
import { judgePolicyFile } from '../../src/rules/policy/policy-file.ts';

function inForce(files) {
  const { policy, policyFile } = policyInForce(
    { path: 'gate.yml', paths: [], isDeployed: true, ...files },
    'prod',
  );
  return { policy, observations: judgePolicyFile({ policy, policyFile, plan: EMPTY_PLAN, target: 'prod' }) };
}
const said = (before, after) =>
  inForce({ deployed: before, base: before, head: after }).observations.map(({ message }) => message);

const STRICT = 'protected: [schemas.raw]';
const LOOSE = 'rules: { resource-deleted: note }';
const deletes = (setting) => `rules: { resource-deleted: ${setting} }`;

describe('the policy in force', () => {
  const protects = (name) => `protected: [schemas.${name}]`;

  test("is the deployed commit's, or else the base's, and never the change's", () => {
    const [deployed, base, head] = ['deployed', 'base', 'head'].map(protects);
    expect(inForce({ deployed, base, head }).policy.protected).toEqual(['schemas.deployed']);
    expect(inForce({ base, head }).policy.protected).toEqual(['schemas.base']);
    expect(inForce({ head })).toEqual({ policy: DEFAULT_POLICY, observations: [] });
  });

  test('is an empty deployed file too', () => {
    expect(inForce({ deployed: '', base: LOOSE, head: LOOSE }).policy).toEqual(DEFAULT_POLICY);
  });

  test.each([
    [{ deployed: STRICT, head: '' }, true],
    [{ deployed: '', head: STRICT }, true],
    [{ base: STRICT, head: STRICT }, true],
    [{ deployed: '', head: 'retention: { orders: 7 days }' }, true],
    [{ deployed: 'protected: 7', head: '' }, true],
    [{ deployed: STRICT, head: `# Ours\n${STRICT}` }, false],
    [{ base: 'version: 1', head: 'version: 1' }, false],
    [{ deployed: '', head: `targets: { staging: { ${STRICT} } }` }, false],
    [{ deployed: '', head: 'moved: [{ from: jobs.a, to: jobs.b }]' }, false],
  ])('waits for a deploy with %j: %s', (files, awaitsDeploy) => {
    const { policyFile } = policyInForce({ path: 'gate.yml', paths: [], isDeployed: true, ...files }, 'prod');
    expect(policyFile.awaitsDeploy).toBe(awaitsDeploy);
  });
});

describe('loosening', () => {
  test.each([
    [undefined, LOOSE, 'lowers `resource-deleted` from destructive to note.'],
    [deletes('blocked'), '', 'from blocked to destructive'],
    ['', deletes('{ jobs.*: warning }'), 'to warning for `jobs.*`'],
    [deletes('{ jobs.tmp_*: note }'), deletes('{ jobs.*: note }'), 'to note for `jobs.*`'],
    ['', `targets: { prod: { ${LOOSE} } }`, 'lowers'],
    [
      deletes('{ jobs.*.grants: note, jobs.a: blocked }'),
      deletes('{ jobs.a: blocked, jobs.*.grants: note }'),
      'from blocked to note',
    ],
    ['', 'rules: { break-reverted: warning }', 'from destructive to warning'],
    [STRICT, '', 'no longer protects `schemas.raw`'],
    ['protected: [schemas.*]', STRICT, 'no longer protects `schemas.*`'],
    [STRICT, undefined, 'With `gate.yml` deleted'],
    ['hide-fields: [owner]', '', 'no longer hides `owner`'],
    ['ignore-active-runs: [jobs.a]', 'ignore-active-runs: [jobs.*]', 'ignores the active runs of `jobs.*`'],
    ['consent: { accept-each-finding: true }', '', 'no longer asks'],
    ['', 'consent: { author-may-accept: true }', 'lets an author accept'],
  ])('is found from %j to %j', (before, after, message) => {
    expect(said(before, after)).toEqual([expect.stringContaining(message)]);
  });

  test.each([
    [LOOSE, `# A comment\nversion: 1\n${LOOSE}`],
    [LOOSE, undefined],
    ['', deletes('destructive')],
    ['', deletes('{ schemas.*: blocked }')],
    [deletes('{ jobs.*: note }'), deletes('{ jobs.tmp_*: note }')],
    [deletes('{ jobs.*: note, schemas.*: blocked }'), deletes('{ schemas.*: blocked, jobs.*: note }')],
    ['', `targets: { staging: { ${LOOSE} } }`],
    [STRICT, 'protected: [schemas.*]'],
    [STRICT, `targets: { prod: { ${STRICT} } }`],
    ['ignore-active-runs: [jobs.*]', 'ignore-active-runs: [jobs.a]'],
    ['retention: { a: 1 day }', 'retention: { a: 9 days, b: forever }'],
    ['', 'consent: { accept-each-finding: true }'],
  ])('is not found from %j to %j', (before, after) => {
    expect(said(before, after)).toEqual([]);
  });

  test('is found whenever globs, in any order, lower the level of some resource', () => {
    const glob = fc.constantFrom(
      undefined,
      '*',
      'jobs.*',
      'jobs.a*',
      '*.ab',
      'jobs.ab',
      'jobs.{ab,c}',
      'schemas.*',
    );
    const entry = fc.tuple(glob, fc.constantFrom(...LEVELS));
    const policy = fc.array(entry, { maxLength: 3 }).map((entries) => ({
      ...DEFAULT_POLICY,
      levels: entries.map(([glob, level]) => ({
        rule: 'resource-deleted',
        level,
        resources: glob && [glob],
      })),
    }));
    const levelOf = ({ levels }, resource) =>
      levels.findLast(({ resources }) => !resources || picomatch.isMatch(resource, resources))?.level ??
      'destructive';
    const property = fc.property(policy, policy, (before, after) => {
      const lowered = ['jobs.ab', 'jobs.ac', 'jobs.c', 'jobs.d', 'schemas.ab', 'apps.x'].some(
        (resource) => !atLeast(levelOf(after, resource), levelOf(before, resource)),
      );
      expect(looseningsOf(before, before)).toEqual([]);
      return !lowered || looseningsOf(before, after).length > 0;
    });
    fc.assert(property, { seed: 5, numRuns: 2000 });
  });

  test.each(['', undefined])(
    'still shows, with the same cause, once merged over a deployed %j',
    (deployed) => {
      const [proposed] = inForce({ deployed, base: deployed, head: LOOSE }).observations;
      expect(proposed).toMatchObject({ rule: 'policy-loosened', earlier: false });
      expect(inForce({ deployed, base: LOOSE, head: LOOSE }).observations).toEqual([
        { ...proposed, earlier: true },
      ]);
    },
  );

  test('in a first file does not count once merged, while its tightening does', () => {
    const first = `${LOOSE}\n${STRICT}\nconsent: { author-may-accept: true }`;
    expect(inForce({ base: first, head: first }).policy).toEqual({
      ...DEFAULT_POLICY,
      protected: ['schemas.raw'],
      levels: [{ rule: 'resource-deleted', level: 'destructive' }],
    });
  });

  test.each(['', undefined])(
    'of active runs counts in the plan that asks consent for it, over %j',
    (deployed) => {
      const { policy, observations } = inForce({ deployed, head: 'ignore-active-runs: [jobs.a]' });
      expect(policy.ignoreActiveRuns).toEqual(['jobs.a']);
      expect(observations).toMatchObject([{ rule: 'policy-loosened' }]);
    },
  );

  test('behind CR line ends counts only after the mended file has had consent', () => {
    const hidden = `# Ours\r${LOOSE}\r`;
    const { policy, observations } = inForce({ deployed: hidden, base: hidden, head: LOOSE });
    expect(policy.levels).toEqual([{ rule: 'resource-deleted', level: 'destructive' }]);
    expect(observations).toMatchObject([{ rule: 'policy-loosened' }]);
  });

  test('that was merged does not excuse a change that also reverts it', () => {
    const { policy, observations } = inForce({ base: LOOSE });
    expect(policy.levels).toEqual([{ rule: 'resource-deleted', level: 'destructive' }]);
    expect(observations).toEqual([]);
  });

  test('is found in dropping a protection that was merged and never deployed', () => {
    expect(inForce({ base: STRICT, head: '' }).observations).toMatchObject([{ rule: 'policy-loosened' }]);
  });

  test('is measured from the base before the first deploy', () => {
    expect(inForce({ isDeployed: false, base: LOOSE, head: LOOSE }).observations).toEqual([]);
    expect(inForce({ isDeployed: false, head: LOOSE }).observations).toHaveLength(1);
  });
});

describe('a broken file', () => {
  const BROKEN = `protected: [raw, schemas.raw]\nrules: { rollbak: note, channel-changed: blocked, resource-deleted: note }\nconsent: { author-may-accept: true }`;

  test('in the change is invalid, with its line, and the policy in force stands', () => {
    const { policy, observations } = inForce({ deployed: STRICT, base: STRICT, head: '\nprotect: []' });
    expect(observations).toMatchObject([{ rule: 'policy-invalid', file: 'gate.yml', line: 2 }]);
    expect(policy.protected).toEqual(['schemas.raw']);
  });

  test('in force keeps what is valid and strict, and its repair is only a warning', () => {
    const head = `${STRICT}\nrules: { channel-changed: blocked }`;
    const { policy, observations } = inForce({ deployed: BROKEN, base: BROKEN, head });
    expect(observations).toMatchObject([{ rule: 'policy-unreadable' }]);
    expect(policy).toEqual({
      ...DEFAULT_POLICY,
      protected: ['schemas.raw'],
      levels: [
        { rule: 'resource-deleted', level: 'destructive' },
        { rule: 'channel-changed', level: 'blocked' },
      ],
    });
  });

  test('in force is no way to drop a protection unseen, even with a syntax error', () => {
    expect(said(`${STRICT}\nhide-fields: [`, '')).toEqual([
      expect.stringContaining('no longer protects'),
      expect.stringContaining('cannot be read'),
    ]);
  });
});
