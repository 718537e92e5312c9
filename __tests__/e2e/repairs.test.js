// Breaking a guarded stream on purpose, and going back on a break.
import { ROOT_PATH, shopBundle } from '../support/bundles.js';
import { replace } from '../support/changes.js';
import { succeeded } from '../support/process.js';
import { findingOf, findingsOf, moveTopic, propose } from '../support/proposal.js';
import { describeWithCli } from '../support/real-cli.js';
import { closeTeams, startTeam } from '../support/team.js';

afterEach(closeTeams);

const GUARD = '@dp.table(table_properties={"pipelines.reset.allowed": "false"})';
const guard = replace('@dp.table', GUARD);
const unguard = replace(GUARD, '@dp.table');
const guarded = () => ({ ...shopBundle(), 'src/bronze.py': guard(shopBundle()['src/bronze.py']) });
const forward = moveTopic('orders', 'orders_v2');
const back = moveTopic('orders_v2', 'orders');

const update = ({ workspace }, state) =>
  workspace.pipelines.update(workspace.pipelines.named('orders_prod'), { state });

describeWithCli('a guarded table', () => {
  test('blocks a break, also one that removes the guard, until the printed steps are followed', async () => {
    const team = await startTeam({ files: guarded() });
    await team.deploy();
    const together = await propose(team, {
      'src/bronze.py': (text) => unguard(forward['src/bronze.py'](text)),
    });
    expect(findingsOf(together)).toContain('blocked stream-source-changed');

    team.push(forward);
    const blocked = await team.plan();
    team.approve(blocked);
    expect(await team.apply(blocked)).toMatchObject({ outputs: { refusal: 'blocked' }, writes: [] });
    const steps = findingOf(blocked, 'stream-source-changed').fix;
    expect(steps).toMatch(
      /1\. .*revert[^]*2\. Remove[^]*3\. Deploy this change[^]*4\. Put the property back/,
    );

    team.push(back);
    team.push({ 'src/bronze.py': unguard });
    expect(findingsOf((await team.deploy()).plan)).toEqual(['destructive reset-guard-removed']);
    team.push(forward);
    expect(findingsOf((await team.deploy()).plan)).toEqual(['destructive stream-source-changed']);
    succeeded(await team.bare(/^databricks (.*)$/m.exec(steps)[1].split(' ')));
    expect(team.workspace.requests.findLast(({ line }) => /^POST .*updates$/.test(line)).body).toMatchObject({
      full_refresh_selection: ['orders_bronze', 'orders_silver'],
    });
    team.push({ 'src/bronze.py': guard });
    expect((await team.deploy()).plan.report.verdict).toBe('safe');

    // The refresh succeeded, so the old topic is no longer a way back.
    expect(findingsOf(await propose(team, back))).toEqual(['blocked stream-source-changed']);
  });
});

describeWithCli('the revert of a break that failed to run', () => {
  test('is a warning after a gated deploy, and going forward again is a break', async () => {
    const team = await startTeam();
    await team.deploy();
    update(team, 'COMPLETED');
    team.push(forward);
    await team.deploy();
    update(team, 'FAILED');

    const revert = await propose(team, guarded());
    expect(findingsOf(revert)).toEqual(['warning break-reverted']);
    const allow = team.workspace.fail(/^GET .*updates/, { status: 403, times: Infinity });
    expect(findingsOf(await team.planPull(revert.pull))).toEqual(['destructive break-reverted']);
    allow();

    team.merge(revert.pull);
    await team.deploy();
    expect(team.workspace.files.text(`${ROOT_PATH}/files/src/bronze.py`)).not.toContain('orders_v2');
    update(team, 'FAILED');
    expect(findingsOf(await propose(team, forward))).toEqual(['blocked stream-source-changed']);
  });

  test('is a warning after one deploy without the gate, and deploys', async () => {
    const team = await startTeam({ files: guarded() });
    await team.deploy();
    update(team, 'COMPLETED');
    team.push(forward);
    succeeded(await team.bare(['bundle', 'deploy']));
    update(team, 'FAILED');

    team.push(back);
    expect(findingsOf((await team.deploy()).plan)).toEqual(['warning break-reverted']);
    expect(findingsOf(await propose(team, forward))).toEqual(['blocked stream-source-changed']);
  });

  test('needs consent, and is not blocked, where the gate has never deployed', async () => {
    const team = await startTeam({ files: guarded() });
    succeeded(await team.bare(['bundle', 'deploy']));
    update(team, 'COMPLETED');
    team.push(forward);
    succeeded(await team.bare(['bundle', 'deploy']));
    update(team, 'FAILED');

    const revert = await propose(team, back);
    expect(findingsOf(revert)).toEqual(['destructive break-reverted']);
    update(team, 'COMPLETED');
    expect(findingsOf(await team.planPull(revert.pull))).toEqual(['blocked stream-source-changed']);
  });
});
