import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { editBundle, ROOT_PATH, shopBundle } from '../support/bundles.js';
import { replace } from '../support/changes.js';
import { describeWithCli } from '../support/real-cli.js';
import { approvedPlan } from '../support/saved-plan.js';
import { closeTeams, startTeam } from '../support/team.js';
import { startWorkspace } from '../support/workspace/index.js';

afterEach(closeTeams);

const WHEEL = 'vendor/pricing-1.0-py3-none-any.whl';

const files = {
  ...shopBundle((bundle) => {
    bundle.variables.unused = { default: 'a' };
    bundle.resources.jobs.nightly.environments = [
      { environment_key: 'default', spec: { environment_version: '4', dependencies: [`./${WHEEL}`] } },
    ];
  }),
  [WHEEL]: 'the approved wheel',
};

describeWithCli('apply refuses when a sealed thing differs', () => {
  let otherWorkspace;
  beforeAll(async () => (otherWorkspace = await startWorkspace()));
  afterAll(() => otherWorkspace.close());

  test.each([
    [
      'a source file edited',
      () => ({ changes: { 'src/bronze.py': replace('9092', '9093') } }),
      /src\/bronze\.py` was changed/,
    ],
    [
      'a source file added',
      () => ({ changes: { 'src/extra.sql': 'SELECT 1' } }),
      /src\/extra\.sql` was added/,
    ],
    [
      'a source file removed',
      () => ({ changes: { 'src/silver.sql': null } }),
      /src\/silver\.sql` was removed/,
    ],
    ['a wheel', () => ({ changes: { [WHEEL]: 'another wheel' } }), /pricing-1\.0.*was changed/],
    ['a variable that the plan uses', () => ({ inputs: { variables: 'topic: other' } }), /variable `topic`/],
    ['a variable that it does not', () => ({ env: { BUNDLE_VAR_unused: 'b' } }), /variable `unused`/],
    ['the target', () => ({ inputs: { target: 'staging', environment: 'prod' } }), /target is `staging`/],
    ['the identity', () => ({ identity: 'admin' }), /identity is `admin@example\.com`/],
    ['the host', () => ({ env: otherWorkspace.env() }), /host is/],
    ['the commit', (team) => ({ commit: team.push({}, { message: 'Nothing' }) }), /commit is/],
    [
      // The deployer may write there, as an older CLI makes the folder even to list its files.
      'the root path',
      () => ({
        changes: editBundle((bundle) => (bundle.workspace.root_path = '/Workspace/Deployments/other')),
      }),
      /root path is `\/Workspace\/Deployments\/other`/,
    ],
    [
      "the root folder's permissions",
      () => ({
        changes: editBundle(
          (bundle) => (bundle.permissions = [{ group_name: 'users', level: 'CAN_MANAGE' }]),
        ),
      }),
      /bundle's `permissions` is different/,
    ],
    [
      'the CLI version',
      (team) => void team.cli.reply(/^--version/, { code: 0, stdout: 'Databricks CLI v9.0.0\n' }),
      /CLI version is `9\.0\.0`/,
    ],
    [
      'an edit in the UI',
      (team) => void (team.workspace.pipelines.named('orders_prod').spec.configuration.topic = 'edited'),
      /pipelines\.orders.*topic/,
    ],
    ['a resource deleted in the UI', (team) => team.workspace.jobs.clear(), /jobs\.nightly.*now `create`/],
    [
      'a deploy of source alone in between',
      async (team) => void (await team.bare(['bundle', 'deploy'], { changes: { 'notes.txt': 'hotfix' } })),
      /deployed after this plan/,
    ],
  ])('%s', async (name, change, reason) => {
    const team = await startTeam({ files, intercept: name === 'the CLI version' });
    await team.deploy();
    const plan = await approvedPlan(team);
    const options = await change(team);
    const before = team.workspace.snapshot();

    const apply = await team.apply(plan, options);
    expect(apply.errors).toMatch(reason);
    expect(apply).toMatchObject({ code: 1, outputs: { applied: 'false', refusal: 'changed' }, writes: [] });
    expect(team.workspace.snapshot()).toEqual(before);
    expect(otherWorkspace.requests).toEqual([]);
  });

  test('a second apply of a first deploy', async () => {
    const team = await startTeam({ files });
    const pull = team.openPull({ 'README.md': 'Shop\n' });
    team.merge(pull);
    const { plan } = await team.deploy();
    expect((await team.apply(plan)).errors).toMatch(/already deployed/);
    expect(team.comments(pull)).toEqual([expect.stringContaining('🚀')]);

    team.workspace.files.remove(`${ROOT_PATH}/state/bundle-gate.json`);
    const apply = await team.apply(plan);
    expect(apply.errors).toMatch(/from no deployment to serial/);
    expect(apply).toMatchObject({ outputs: { refusal: 'changed' }, writes: [] });
  });

  test('a deploy that slips in while apply is planning again', async () => {
    const team = await startTeam({ intercept: true });
    await team.deploy();
    const plan = await approvedPlan(team);
    team.cli.override(/^bundle plan/, async (usual) => {
      const reply = await usual();
      await team.bare(['bundle', 'deploy'], { changes: { 'notes.txt': 'hotfix' } });
      return reply;
    });
    expect((await team.apply(plan)).outputs.refusal).toBe('changed');
    expect(team.workspace.files.has(`${ROOT_PATH}/files/notes.txt`)).toBe(true);
  });
});

describeWithCli('apply sees no difference in', () => {
  test('run states, timestamps and the order of grants', async () => {
    const grants = ['analysts', 'engineers'].map((principal) => ({
      principal,
      privileges: ['SELECT', 'USE_SCHEMA'],
    }));
    const team = await startTeam({
      files: shopBundle((bundle) => (bundle.resources.schemas.sales.grants = grants)),
    });
    const { workspace } = team;
    await team.deploy();
    team.push(editBundle((bundle) => (bundle.resources.pipelines.orders.photon = true)));
    const plan = await approvedPlan(team);

    workspace.pipelines.update(workspace.pipelines.named('orders_prod'), { state: 'FAILED' });
    workspace.pipelines.named('orders_prod').last_modified += 1000;
    workspace.runs.finish(workspace.runs.start(workspace.jobs.named('nightly_prod')));
    workspace.fail(/^GET .*unity-catalog\/permissions\/schema/, {
      status: 200,
      body: {
        privilege_assignments: grants
          .toReversed()
          .map((grant) => ({ ...grant, privileges: grant.privileges.toReversed() })),
      },
    });
    expect(await team.apply(plan)).toMatchObject({ errors: '', outputs: { applied: 'true' } });
  });

  test('files that a build makes anew, and deploys those that were approved', async () => {
    const prebuild =
      'mkdir -p built; node -p "Math.random()" > built/stamp.txt; touch "built/run-$$.txt"; echo $$ > version.txt';
    const team = await startTeam({
      files: {
        ...shopBundle((bundle) => (bundle.experimental = { scripts: { prebuild } })),
        'version.txt': 'dev\n',
      },
    });
    const plan = await approvedPlan(team);
    const approved = (path) => readFileSync(join(plan.job.checkout, path), 'utf8');

    expect((await team.apply(plan)).outputs.applied).toBe('true');
    const { files: deployed } = team.workspace;
    expect(deployed.list(`${ROOT_PATH}/files/built`).map((path) => path.split('/').pop())).toEqual([
      `run-${approved('version.txt').trim()}.txt`,
      'stamp.txt',
    ]);
    for (const path of ['built/stamp.txt', 'version.txt']) {
      expect(deployed.text(`${ROOT_PATH}/files/${path}`)).toBe(approved(path));
    }
  });
});
