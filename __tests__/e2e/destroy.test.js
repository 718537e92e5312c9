import { editBundle, ROOT_PATH, shopBundle } from '../support/bundles.js';
import { expectOrderly, SWEEP_TIMEOUT, sweep, watchWorkspace } from '../support/faults.js';
import { succeeded } from '../support/process.js';
import { findingsOf } from '../support/proposal.js';
import { cliSince, describeWithCli } from '../support/real-cli.js';
import { releasedGate } from '../support/released.js';
import { approvedPlan } from '../support/saved-plan.js';
import { closeTeams, startTeam } from '../support/team.js';

afterEach(closeTeams);

const DESTROY = { inputs: { operation: 'destroy' } };
const POLICY = '.github/bundle-gate.yml';

const refused = (refusal) => ({ code: 1, outputs: { refusal }, writes: [] });
const inFolder = (files, value = (text) => text) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`shop/${path}`, value(text)]));
const remains = ({ workspace: { jobs, pipelines, schemas, volumes } }) =>
  [jobs, pipelines, volumes].reduce((sum, { size }) => sum + size, Number(schemas.has('main.sales_prod')));

describeWithCli('destroy', () => {
  test('deletes a bundle whose folder is gone, once, and only with consent to that plan', async () => {
    const files = shopBundle(({ resources }) => (resources.pipelines.orders.cascade_on_destroy = false));
    const team = await startTeam({
      files: { ...inFolder(files), [POLICY]: 'rules: { resource-deleted: note }\n' },
      inputs: { 'working-directory': 'shop' },
    });
    await team.deploy();
    const [stale, deploy] = [await approvedPlan(team, DESTROY), await approvedPlan(team)];
    expect(await team.apply(deploy, DESTROY)).toMatchObject(refused('digest'));
    succeeded(await team.apply(deploy));
    expect(await team.apply(stale)).toMatchObject(refused('changed'));

    team.workspace.files.write(`${ROOT_PATH}/notes.txt`, 'Not the bundle’s.');
    team.push(inFolder(files, () => null));
    const plan = succeeded(await team.plan(DESTROY));
    expect(findingsOf(plan)).toEqual(Array(4).fill('destructive resource-deleted'));
    const { loss } = plan.report.findings.find(({ resource }) => resource === 'pipelines.orders');
    // An older CLI drops `cascade_on_destroy`, so there the tables go with the pipeline itself.
    expect(loss).toMatch(
      cliSince('1.12.0')
        ? /`orders_bronze`.* deleted with `schemas.sales`/
        : /`orders_bronze`.* deleted with it/,
    );
    expect(loss).not.toContain('stay');

    expect(await team.apply(plan, { inputs: { approval: 'destructive' } })).toMatchObject(refused('consent'));
    team.approve(plan);
    const applied = succeeded(await team.apply(plan));
    expect(applied.summary).toMatch(/: deleted\n/);
    expect(remains(team)).toBe(0);
    expect(team.workspace.files.text(`${ROOT_PATH}/notes.txt`)).toBe('Not the bundle’s.');
    expect(team.workspace.files.text(`${ROOT_PATH}/files/src/bronze.py`)).toBeUndefined();
    expect(await team.apply(plan)).toMatchObject(refused('changed'));
    expect((await team.plan(DESTROY)).errors).toContain('nothing to destroy');

    team.push(inFolder(files));
    expect((await team.deploy()).plan.outputs).toMatchObject({ verdict: 'safe', creates: '4' });
    expect(remains(team)).toBe(4);
  });

  test('is blocked by a deployed guard, a merged one and the policy, and is never taken for a deploy', async () => {
    const guard = { prevent_destroy: true };
    const team = await startTeam({
      files: {
        ...shopBundle(({ resources }) => (resources.pipelines.orders.lifecycle = guard)),
        [POLICY]: 'protected: [volumes.landing]\n',
      },
    });
    await team.deploy();
    team.push({
      [POLICY]: null,
      ...editBundle(({ resources }) => {
        delete resources.pipelines.orders.lifecycle;
        resources.schemas.sales.lifecycle = guard;
      }),
    });
    const plan = await team.plan(DESTROY);
    const blocked = plan.report.findings.filter(({ level }) => level === 'blocked');
    expect(blocked.map(({ resource }) => resource).sort()).toEqual([
      'pipelines.orders',
      'schemas.sales',
      'volumes.landing',
    ]);
    team.approve(plan);
    expect(await team.apply(plan)).toMatchObject(refused('blocked'));
    expect(await team.apply(plan, { inputs: { operation: 'deploy' } })).toMatchObject(refused('digest'));
    expect(await team.apply(plan, { gate: releasedGate() })).toMatchObject(refused('digest'));
  });

  test('waits for what runs, and names what the workspace would not delete', async () => {
    const team = await startTeam();
    const { jobs, pipelines } = team.workspace;
    await team.deploy();
    const plan = await approvedPlan(team, DESTROY);
    const pipeline = pipelines.named('orders_prod');
    pipelines.update(pipeline, { state: 'RUNNING' });
    expect(await team.apply(plan)).toMatchObject(refused('active-runs'));
    pipelines.update(pipeline, { state: 'COMPLETED' });

    team.workspace.fail(/jobs\/delete/, { status: 403, code: 'PERMISSION_DENIED' });
    const apply = await team.apply(plan);
    expect(apply).toMatchObject({ code: 1, outputs: { applied: 'false' } });
    expect(apply.errors).toContain(`(id \`${jobs.idOf('nightly_prod')}\`) still exists`);
    expect(remains(team)).toBe(1);
  });

  test(
    'claims no delete that did not happen, whichever workspace request fails',
    async () => {
      let ready;
      async function prepare() {
        const files = shopBundle((bundle) => (bundle.resources = { jobs: { nightly: { name: 'nightly' } } }));
        const team = await startTeam({ files: { 'databricks.yml': files['databricks.yml'] } });
        succeeded(await team.bare(['bundle', 'deploy']));
        return { team, plan: await approvedPlan(team, DESTROY) };
      }
      async function applyWith(fault) {
        const { team, plan } = (ready ??= await prepare());
        const before = JSON.stringify(team.workspace.snapshot());
        const { names, stop } = watchWorkspace(team.workspace, fault);
        const apply = await team.apply(plan).finally(stop);
        if (JSON.stringify(team.workspace.snapshot()) !== before) ready = undefined;
        expectOrderly(apply);
        expect(apply.outputs.applied).toBe(String(apply.code === 0));
        if (apply.outputs.refusal) expect(apply.writes).toEqual([]);
        if (apply.code === 0 || !fault) expect([apply.code, remains(team)]).toEqual([0, 0]);
        else if (remains(team) > 0) expect(apply.errors).not.toContain('Applied:');
        return names;
      }
      await sweep([...(await applyWith())], applyWith);
    },
    SWEEP_TIMEOUT,
  );
});
