// Findings on settings, read from the real CLI's plans, and what happens when someone follows them.
import { editBundle, shopBundle } from '../support/bundles.js';
import { findingOf, findingsOf, propose } from '../support/proposal.js';
import { describeWithCli, testSince } from '../support/real-cli.js';
import { closeTeams, startTeam } from '../support/team.js';

afterEach(closeTeams);

const RUNNER = '7d1e4c52-0a3b-4f68-b9d2-5c8e1f7a3b40';

async function deployedTeam(edit, options) {
  const team = await startTeam({ files: shopBundle(edit), ...options });
  await team.deploy();
  return team;
}

describeWithCli('removing', () => {
  test.each([
    ['the top level', (bundle) => [bundle]],
    ['the target', (bundle) => [bundle.targets.prod]],
    ['each resource', ({ resources }) => [resources.jobs.nightly, resources.pipelines.orders]],
  ])('run_as from %s says that the identity stays', async (_, holders) => {
    const team = await deployedTeam((bundle) => {
      delete bundle.run_as;
      for (const holder of holders(bundle)) holder.run_as = { service_principal_name: RUNNER };
    });
    const removal = editBundle((bundle) => holders(bundle).forEach((holder) => delete holder.run_as));
    const review = await propose(team, removal);
    team.merge(review.pull);
    for (const { report } of [review, await team.plan()]) {
      const told = report.findings.filter(({ message }) =>
        message.includes(`goes on running as \`${RUNNER}\``),
      );
      expect(told.map(({ resource }) => resource)).toEqual(['jobs.nightly', 'pipelines.orders']);
    }
  });

  testSince('1.13.0')('a full refresh and a finished run needs no approval', async () => {
    const team = await deployedTeam(
      ({ resources }) => {
        resources.jobs.nightly.tasks[0].pipeline_task.full_refresh = true;
        resources.job_runs = { backfill: { job_id: '${resources.jobs.nightly.id}' } };
      },
      { inputs: { approval: 'destructive' } },
    );
    const cleanUp = editBundle(({ resources }) => {
      delete resources.jobs.nightly.tasks[0].pipeline_task.full_refresh;
      delete resources.job_runs;
    });
    const review = await propose(team, cleanUp);
    expect(findingsOf(review)).toEqual(['note resource-deleted']);
    team.merge(review.pull);
    const plan = await team.plan();
    expect(findingsOf(plan)).toEqual(['note resource-deleted']);
    expect(await team.apply(plan)).toMatchObject({ code: 0 });
  });
});

describeWithCli('a recreate that drift causes', () => {
  const editPipeline = (edit) => editBundle(({ resources }) => edit(resources.pipelines.orders));

  async function driftedTeam(settings) {
    const team = await deployedTeam((bundle) => {
      const orders = {
        name: 'orders',
        storage: 'dbfs:/declared',
        libraries: [{ glob: { include: 'src/**' } }],
      };
      bundle.resources = {
        pipelines: { orders: { ...orders, configuration: { topic: 'orders' }, ...settings } },
      };
    });
    team.workspace.pipelines.named('orders').spec.storage = 'dbfs:/edited';
    return team;
  }

  // Older CLIs have no `cascade_on_destroy`.
  testSince('1.13.0')(
    'is avoided by the value in the finding, beside which the tables can be protected',
    async () => {
      const team = await driftedTeam();
      const { message, fix } = findingOf(await team.plan(), 'resource-recreated');
      expect(message).toContain('Someone changed `storage` outside the bundle');
      expect(fix).toMatch(/set `storage` to `dbfs:\/edited`.*also add `cascade_on_destroy: false`/);

      team.push(
        editPipeline((orders) =>
          Object.assign(orders, { storage: 'dbfs:/edited', cascade_on_destroy: false }),
        ),
      );
      expect(findingsOf((await team.deploy()).plan)).toEqual([]);
      team.push(editPipeline((orders) => (orders.storage = 'dbfs:/declared')));
      expect(findingOf(await team.plan(), 'resource-recreated').loss).toContain('stay, but stop updating');
    },
  );

  test('is unblocked by removing prevent_destroy only together with that value', async () => {
    const team = await driftedTeam({ lifecycle: { prevent_destroy: true } });
    team.push(editPipeline((orders) => delete orders.lifecycle));
    expect(findingOf(await team.plan(), 'guarded-resource-destroyed').fix).toMatch(
      /set `storage` to `dbfs:\/edited`.*also remove `lifecycle.prevent_destroy`/,
    );

    team.push(editPipeline((orders) => (orders.storage = 'dbfs:/edited')));
    expect(findingsOf((await team.deploy()).plan)).toEqual(['destructive guard-removed']);
    team.push(editPipeline((orders) => (orders.storage = 'dbfs:/declared')));
    expect(findingsOf(await team.plan())).toEqual(['destructive resource-recreated']);
  });
});
