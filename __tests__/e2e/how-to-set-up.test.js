// Each page on setting up, adopting and rearranging a bundle is followed to its end, with its own commands and YAML.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { editBundle, shopBundle } from '../support/bundles.js';
import { editYaml, readFiles, replace } from '../support/changes.js';
import { blocksUnder, spansUnder } from '../support/how-to.js';
import { approvedRun, dispatchOf, paste, ship, startRun, stepOf } from '../support/operators.js';
import { PROJECT, succeeded } from '../support/process.js';
import { describeWithCli, testSince } from '../support/real-cli.js';
import { closeTeams, startTeam } from '../support/team.js';
import { IDENTITIES } from '../support/workspace/index.js';

afterEach(closeTeams);

const [DEPLOYER, PLANNER, PERSON] = ['deployer', 'planner', 'person'].map(
  (name) => IDENTITIES[name].userName,
);
const POLICY = '.github/bundle-gate.yml';
const ADMIN = { identity: 'admin' };
const NEW_TOPIC = replace('spark.conf.get("topic")', '"returns"');

const howTo = (name) => `docs/how-to/${name}.md`;
const idsIn = ({ workspace: { jobs, pipelines } }) => [...jobs.keys(), ...pipelines.keys()];
const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const seriousIn = ({ report }) =>
  report.findings.filter(({ level }) => ['destructive', 'blocked'].includes(level)).map(({ rule }) => rule);
/** A block whose first line is a comment with its path. */
const asFile = (block) => ({ [/^# (\S+)/.exec(block)[1]]: block });

const [PERMISSIONS] = blocksUnder('docs/setup.md', '3. Let GitHub sign in', 'yaml', {
  DEPLOYER_APPLICATION_ID: DEPLOYER,
  PLANNER_APPLICATION_ID: PLANNER,
}).map((block) => parse(block).permissions);

/** The shop's resources in a bundle with another name, and with names of their own in the workspace. */
function bundleNamed(name, edit = () => {}) {
  return shopBundle((config) => {
    const { schemas, pipelines, jobs } = config.resources;
    delete config.resources.volumes;
    for (const named of [config.bundle, schemas.sales, pipelines.orders, jobs.nightly]) named.name = name;
    edit(config);
  });
}

/** Pastes `lines`, and resolves to the files that the checkout then has. */
async function filesAfter(team, lines, options) {
  return readFiles(succeeded(await paste(team, lines, options)).job.checkout);
}

async function gatedTeam(files, init = 'bundle-gate init --target prod') {
  const team = await startTeam({ files });
  team.push(await filesAfter(team, init));
  return team;
}

/** Runs the commands that come with a finding of the JSON report. */
async function follow(team, { report }, rule, { folder = '.', ...options } = {}) {
  const [, commands] = report.findings.find((finding) => finding.rule === rule).fix.split('\n\n');
  succeeded(await paste(team, `cd ${folder}\n${commands}`, options));
}

function letRead({ workspace: { files, permissions } }, folder) {
  for (const name of [DEPLOYER, PLANNER]) {
    const entry = { service_principal_name: name, permission_level: 'CAN_READ' };
    permissions.add('directories', files.idOf(folder), entry);
  }
}

describe('the workflows that need no credentials', () => {
  const review = (team, pull) =>
    team.planPull(pull, {
      ...stepOf(team, 'review.yml', 'review'),
      env: { DATABRICKS_HOST: '', DATABRICKS_TOKEN: '' },
    });

  test("the README's comments on a pull request", async () => {
    const [workflow] = blocksUnder('README.md', 'Bundle Gate', 'yaml');
    const team = await startTeam({ files: { ...shopBundle(), ...asFile(workflow) } });
    const pull = team.openPull({ 'src/bronze.py': NEW_TOPIC });
    succeeded(await review(team, pull));
    expect(team.comments(pull)).toEqual([expect.stringContaining('stream-source-changed')]);
    expect(team.workspace.requests).toEqual([]);
  });

  test('the one for several bundles keeps a comment for each', async () => {
    const [workflow] = blocksUnder(howTo('several-bundles'), 'Review them all', 'yaml');
    const names = parse(workflow).jobs.review.strategy.matrix.bundle;
    const bundles = names.map((name) => inFolder(`bundles/${name}`, bundleNamed(name)));
    const team = await startTeam({ files: Object.assign({}, ...bundles) });
    const pull = team.openPull({ 'bundles/orders/src/bronze.py': NEW_TOPIC });
    for (const name of names) {
      team.push(asFile(replace('${{ matrix.bundle }}', name)(workflow)));
      succeeded(await review(team, pull));
    }
    expect(team.comments(pull)).toEqual([
      expect.stringContaining('stream-source-changed'),
      expect.stringMatching(/`billing` → `prod`: no changes/),
    ]);
  });
});

describeWithCli('set up a gated deploy', () => {
  testSince('1.13.0')(
    "the guide's guards, permissions and workflow deploy with nothing lacking",
    async () => {
      const page = 'docs/setup.md';
      const guards = '2. Pin the deployment and declare its guards';
      const [target] = blocksUnder(page, guards, 'yaml', { DEPLOYER_APPLICATION_ID: DEPLOYER });
      const [decorator] = blocksUnder(page, guards, 'python');
      const [workflow] = blocksUnder(page, '5. Add the workflows', 'yaml');
      const files = bundleNamed('orders', (config) => {
        for (const key of ['workspace', 'run_as']) delete config[key];
        delete config.resources.jobs;
        config.targets = { prod: { ...parse(target).targets.prod, permissions: PERMISSIONS } };
      });
      const team = await startTeam({ files: { ...files, ...asFile(workflow) } });
      team.push({ 'src/bronze.py': replace('@dp.table\n', decorator) });

      const { plan } = await approvedRun(team, { file: 'deploy.yml' });
      expect(plan.report.findings.filter(({ readiness }) => readiness)).toEqual([]);
      expect(team.workspace.permissions.of('pipelines', idsIn(team)[0])).toEqual({
        [DEPLOYER]: 'IS_OWNER',
        [PLANNER]: 'CAN_VIEW',
      });
    },
  );

  test("on Enterprise Server, the page's workflow deploys, and every link stays on the server", async () => {
    const page = howTo('enterprise-server');
    const [init] = blocksUnder(page, '1. Host the action', 'sh');
    const [workflow] = blocksUnder(page, '2. Adjust the workflows', 'yaml');
    const [policy] = blocksUnder(page, '3. Let Databricks trust your server', 'sh', {
      GITHUB_HOST: 'git.test',
      'OWNER/REPO': 'acme/data',
    });
    const team = await startTeam({ files: { ...shopBundle(), ...asFile(workflow) } });
    const { stdout } = succeeded(
      await paste(team, `git remote set-url origin git@git.test:acme/data\n${init}`),
    );
    expect(stdout).toContain(JSON.stringify(JSON.parse(/'(.*)'/s.exec(policy)[1])));

    succeeded(await team.bare(['bundle', 'deploy']));
    team.push({ 'src/bronze.py': NEW_TOPIC });
    const [, action, ref] = /--action (\S+)@(\S+)/.exec(init);
    const env = {
      GITHUB_SERVER_URL: 'https://git.test',
      GITHUB_ACTION_REPOSITORY: action,
      GITHUB_ACTION_REF: ref,
    };
    const plan = succeeded(await team.plan({ ...stepOf(team, 'deploy.yml', 'plan'), env }));
    for (const said of [plan.summary, plan.stdout]) {
      expect(said).toContain(`https://git.test/${action}/blob/${ref}/docs/rules.md#stream-source-changed`);
      expect(said).not.toContain('github.com');
    }
    team.approve(plan);
    const applied = await team.apply(plan, { ...stepOf(team, 'deploy.yml', 'apply'), env });
    expect(succeeded(applied).outputs.applied).toBe('true');
  });
});

describeWithCli('adopt an existing deployment', () => {
  const page = howTo('adopt-a-deployment');
  const [init] = blocksUnder(page, 'Finish the set-up', 'sh');

  test('a pipeline from the UI keeps its id, and is compared with the source that it runs', async () => {
    const heading = 'If the pipeline was made in the UI';
    const team = await startTeam({ files: asFile(blocksUnder(page, heading, 'yaml')[0]) });
    const { files, pipelines, permissions } = team.workspace;
    const folder = `/Workspace/Users/${PERSON}/orders`;
    files.write(`${folder}/bronze.py`, shopBundle()['src/bronze.py']);
    const { pipeline_id: id } = pipelines.add({
      name: 'orders',
      catalog: 'main',
      schema: 'sales',
      configuration: { topic: 'orders' },
      libraries: [{ file: { path: `${folder}/bronze.py` } }],
    });
    const [generate] = blocksUnder(page, heading, 'sh', { PIPELINE_ID: id });
    const [, bound] = blocksUnder(page, heading, 'yaml', { PIPELINE_ID: id });
    const listed = editBundle(({ targets }) => (targets.prod.permissions = PERMISSIONS));
    team.push(await filesAfter(team, generate + init, { changes: { ...asFile(bound), ...listed } }));
    letRead(team, folder);

    const first = succeeded(await startRun(team));
    expect(seriousIn(first).sort()).toEqual(['owner-changed', 'resource-bound']);
    await follow(team, first, 'owner-changed', ADMIN);
    expect(seriousIn((await approvedRun(team)).plan)).toEqual(['resource-bound']);
    expect(idsIn(team)).toEqual([id]);
    expect(JSON.stringify(pipelines.get(id).spec.libraries)).toContain('/Workspace/Deployments/orders/prod/');
    expect(permissions.of('pipelines', id)[DEPLOYER]).toBe('IS_OWNER');
  });

  describe("a person's bundle", () => {
    const HOME = `/Workspace/Users/${PERSON}/.bundle/orders/prod`;
    const listed = ({ targets }) => targets.prod.permissions.push(...PERMISSIONS);

    /** Steps 1 to 3. `runPrinted` has the administrator run what `doctor` printed for another rule. */
    async function handedOver() {
      const files = bundleNamed('orders', (config) => {
        delete config.run_as;
        const permissions = [{ user_name: PERSON, level: 'CAN_MANAGE' }];
        config.targets = { prod: { mode: 'production', workspace: { root_path: HOME }, permissions } };
      });
      const team = await startTeam({ files });
      succeeded(await team.bare(['bundle', 'deploy'], { identity: 'person' }));
      const [doctor] = blocksUnder(page, 'If a person deployed the bundle', 'sh');
      const { stdout, job } = await paste(team, doctor, { ...ADMIN, changes: editBundle(listed) });
      async function runPrinted(rule) {
        const checks = stdout.split('\n\n').filter((check) => check.endsWith(` ${rule}`));
        const commands = checks.flatMap((check) => check.match(/^ +databricks .*/gm));
        succeeded(await paste(team, commands.join('\n'), { ...ADMIN, job }));
      }
      await runPrinted('owner-changed');
      return { team, runPrinted, before: idsIn(team) };
    }

    /** Steps 5 and 6. Resolves to the deploy's plan. */
    async function finish(team, root, changes) {
      const moved = editBundle((config) => {
        listed(config);
        config.targets.prod.workspace.root_path = root;
      });
      const { plan } = await ship(team, await filesAfter(team, init, { changes: { ...moved, ...changes } }));
      team.workspace.files.remove(HOME);
      const next = await team.planPull(team.openPull({ 'src/silver.sql': (text) => `-- Silver\n${text}` }));
      expect(succeeded(next).report.findings.filter(({ readiness }) => !readiness)).toEqual([]);
      return plan;
    }

    test('is moved by the deploy', async () => {
      const { team, before } = await handedOver();
      const [policy] = blocksUnder(page, 'Let the deploy move it', 'yaml', { USER_NAME: PERSON });
      letRead(team, HOME);
      const plan = await finish(team, parse(policy)['moved-root'][0].to, asFile(policy));
      expect(seriousIn(plan)).toEqual(['root-moved']);
      expect(idsIn(team)).toEqual(before);
    });

    test('is copied by the administrator', async () => {
      const { team, runPrinted, before } = await handedOver();
      const [target] = blocksUnder(page, 'Or have the administrator copy it', 'yaml', {
        DEPLOYER_APPLICATION_ID: DEPLOYER,
      });
      await runPrinted('root-path-exposed');
      const plan = await finish(team, parse(target).targets.prod.workspace.root_path);
      expect(seriousIn(plan)).toEqual([]);
      expect(idsIn(team)).toEqual(before);
    });
  });
});

describeWithCli('rearrange a bundle', () => {
  test('a renamed key keeps its job, also where the entry is merged late', async () => {
    const [page, heading] = [howTo('rename-a-key'), "Rename a resource's key"];
    const [entry] = blocksUnder(page, heading, 'yaml');
    const [preview] = blocksUnder(page, heading, 'sh');
    const keyed = (key) => (config) =>
      (config.resources.jobs = { [key]: Object.values(config.resources.jobs)[0] });
    const team = await gatedTeam(bundleNamed('orders', keyed('hourly')));
    succeeded(await team.bare(['bundle', 'deploy']));
    const before = idsIn(team);
    const [rename, declare] = [editBundle(keyed('statements')), { [POLICY]: (text) => text + entry }];

    const { stdout } = succeeded(
      await paste(team, preview + preview, { changes: { ...rename, ...declare } }),
    );
    expect(stdout).toMatch(/key-moved[^]*Verdict: safe/);

    team.merge(team.openPull(rename));
    expect((await ship(team, declare)).plan.rules).toEqual(['key-moved']);
    expect(idsIn(team)).toEqual(before);
  });

  test("a moved table's deploy gives the page's statement, and the page's check shows the owner", async () => {
    const gold =
      'CREATE OR REFRESH STREAMING TABLE revenue_hourly AS SELECT * FROM STREAM(prod.sales.orders_silver);';
    const files = bundleNamed('orders', ({ resources: { schemas, pipelines } }) => {
      schemas.sales = { catalog_name: 'prod', name: 'sales' };
      pipelines.orders.catalog = 'prod';
      pipelines.revenue = {
        ...pipelines.orders,
        name: 'revenue',
        libraries: [{ glob: { include: 'revenue/**' } }],
      };
    });
    const view = 'CREATE OR REFRESH MATERIALIZED VIEW days AS SELECT 1 AS day;';
    const team = await gatedTeam({ ...files, 'src/gold.sql': gold, 'revenue/days.sql': view });
    succeeded(await team.bare(['bundle', 'deploy']));
    const { pipelines } = team.workspace;
    pipelines.update(pipelines.named('orders'), { tables: ['revenue_hourly'] });

    const { plan, summary } = await ship(team, { 'src/gold.sql': null, 'revenue/gold.sql': gold });
    expect(seriousIn(plan)).toEqual(['table-moved']);
    const page = howTo('move-a-table');
    const [statement] = blocksUnder(page, 'Move it', 'sql', { NEW_PIPELINE_ID: pipelines.idOf('revenue') });
    expect(summary).toContain(statement.replace('\n', ' '));
    const { stdout } = succeeded(await paste(team, blocksUnder(page, 'Move it', 'sh')[0]));
    expect(JSON.parse(stdout).pipeline_id).toBe(pipelines.idOf('orders'));
  });
});

describeWithCli('bundles in folders', () => {
  const [init] = blocksUnder(howTo('several-bundles'), 'Deploy them', 'sh');
  const folder = 'bundles/orders';
  const editOrders = (edit) => ({
    [`${folder}/databricks.yml`]: editYaml(({ resources }) => edit(resources)),
  });
  const bothBundles = (edit) => ({
    ...inFolder(folder, bundleNamed('orders', edit)),
    ...inFolder('bundles/billing', bundleNamed('billing')),
  });

  test('each has a deploy of its own, which has nothing to apply when only the other changed', async () => {
    const team = await gatedTeam(bothBundles(), init);
    const billing = { file: 'billing-prod-deploy.yml' };
    await approvedRun(team, billing);
    expect(team.workspace.pipelines.names()).toEqual(['billing']);
    team.push({ [`${folder}/src/bronze.py`]: NEW_TOPIC });
    expect((await startRun(team, billing)).outputs['has-changes']).toBe('false');
  });

  // Older CLIs have no `cascade_on_destroy`.
  testSince('1.13.0')(
    'a guarded one is retired, and the schema that it keeps still has its tables',
    async () => {
      const [page, heading] = [howTo('retire-a-bundle'), 'Retire a bundle'];
      const guarded = ({ resources }) => (resources.pipelines.orders.lifecycle = { prevent_destroy: true });
      const team = await gatedTeam(
        { ...bothBundles(guarded), [POLICY]: 'protected: [pipelines.orders]\n' },
        init,
      );
      succeeded(await paste(team, `cd ${folder} && databricks bundle deploy`, { identity: 'deployer' }));
      const { pipelines, tables } = team.workspace;
      pipelines.update(pipelines.named('orders'), { tables: ['orders_bronze'] });
      const [inventory, start] = blocksUnder(page, heading, 'sh');
      expect(succeeded(await paste(team, inventory)).stdout).toContain('orders_bronze');

      // The policy is outside the bundle's folder, and the apply job runs only for a plan that has changes.
      const { plan: lifted } = await ship(team, { [POLICY]: 'version: 1\n' });
      expect(lifted.outputs).toMatchObject({ verdict: 'destructive', 'has-changes': 'true' });
      await ship(
        team,
        editOrders(({ pipelines }) => delete pipelines.orders.lifecycle),
      );

      const [cascade] = spansUnder(page, 'Keep a schema and its tables', 'cascade_on_destroy');
      team.push(
        editOrders((resources) => {
          delete resources.schemas;
          Object.assign(resources.pipelines.orders, { schema: 'orders' }, parse(cascade));
        }),
      );
      await follow(team, await startRun(team), 'resource-deleted', { folder, identity: 'deployer' });
      expect((await approvedRun(team)).plan.outputs.deletes).toBe('0');

      const workflow = dispatchOf(succeeded(await paste(team, start)).gh[0]);
      const example = readFileSync(join(PROJECT, 'examples/workflows', workflow.file));
      team.push({ [folder]: null, [`.github/workflows/${workflow.file}`]: example });
      await approvedRun(team, workflow);
      expect(idsIn(team)).toEqual([]);
      expect([...tables.keys()]).toEqual(['main.orders.orders_bronze']);
    },
  );
});
