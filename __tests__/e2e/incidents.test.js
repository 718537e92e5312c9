// What happens around the gate: hotfixes, refreshes by hand, and an acceptance at night.
import { editBundle, ROOT_PATH, shopBundle } from '../support/bundles.js';
import { replace } from '../support/changes.js';
import { succeeded } from '../support/process.js';
import { findingOf, findingsOf, propose } from '../support/proposal.js';
import { describeWithCli } from '../support/real-cli.js';
import { closeTeams, startTeam } from '../support/team.js';
import { IDENTITIES } from '../support/workspace/index.js';

afterEach(closeTeams);

const kindsOf = ({ report }) => report.incidents.map(({ kind }) => kind);
const HOTFIX = { 'src/silver.sql': replace(';', "\nWHERE key <> 'poison';") };

describeWithCli('drift', () => {
  test('sees a refresh by hand, a failed update, and files that were edited, deleted or added', async () => {
    const team = await startTeam({
      files: { ...shopBundle(), 'jobs/report.py': '# Databricks notebook source\nprint(1)\n' },
    });
    await team.deploy();
    const { pipelines, files } = team.workspace;
    const pipeline = pipelines.named('orders_prod');
    pipelines.update(pipeline, { full_refresh: true, creation_time: Date.now() - 8 * 86_400_000 });
    pipelines.update(pipeline, { state: 'FAILED' });
    pipelines.update(pipeline);
    expect((await team.drift()).outputs.drifted).toBe('false');

    const refresh = JSON.stringify({ full_refresh_selection: ['orders_bronze'] });
    succeeded(
      await team.bare(['pipelines', 'start-update', pipeline.pipeline_id, '--json', refresh], {
        identity: 'admin',
      }),
    );
    pipelines.update(pipeline, { state: 'FAILED' });
    files.write(`${ROOT_PATH}/files/src/silver.sql`, 'SELECT 1');
    files.write(`${ROOT_PATH}/files/src/extra.sql`, 'SELECT 2');
    files.remove(`${ROOT_PATH}/files/src/bronze.py`);
    const drift = await team.drift();
    expect(drift.outputs.drifted).toBe('true');
    expect(kindsOf(drift)).toEqual([
      'files-edited',
      'files-missing',
      'files-added',
      'refresh-ungated',
      'update-failed',
    ]);
    expect(drift.report.incidents[3].message).toMatch(
      new RegExp(
        `${IDENTITIES.admin.userName}. started a full refresh of .orders_bronze. .* on \\d{4}-.* UTC`,
      ),
    );
    expect(team.github.issues()[0].body).toContain('started a full refresh');
  });

  test("sees a laptop's hotfix, which the next pull request may not undo as safe", async () => {
    const team = await startTeam();
    await team.deploy();
    succeeded(await team.bare(['bundle', 'deploy'], { changes: { ...HOTFIX, 'scratch.py': 'print(1)\n' } }));
    const drift = await team.drift();
    expect(kindsOf(drift)).toEqual(['deploy-ungated', 'hotfix']);
    expect(drift.report.pending).toEqual([]);

    const unrelated = await propose(team, { 'README.md': 'Shop\n' });
    expect(findingsOf(unrelated)).toContain('destructive hotfix-undone');
    expect(findingOf(unrelated, 'hotfix-undone').fix).toContain("- WHERE key <> 'poison';");
    const kept = await propose(team, {
      'src/silver.sql': (text) => `-- Fixed\n${HOTFIX['src/silver.sql'](text)}`,
    });
    expect(kept.report.verdict).toBe('safe');
  });
});

describeWithCli("an edit of the YAML in a laptop's deploy that failed", () => {
  const longerTimeout = ({ resources }) => (resources.jobs.nightly.timeout_seconds = 7200);

  async function reviewAfter(alsoEdit) {
    const team = await startTeam();
    await team.deploy();
    team.workspace.fail(/^POST .*jobs\/create/, { status: 400, code: 'INVALID_PARAMETER_VALUE' });
    const changes = editBundle((bundle) => [longerTimeout(bundle), alsoEdit(bundle)]);
    expect((await team.bare(['bundle', 'deploy'], { changes })).code).toBe(1);
    const isLive = team.workspace.jobs.named('nightly_prod').settings.timeout_seconds === 7200;
    return { isLive, findings: findingsOf(await propose(team, { 'README.md': 'Shop\n' })) };
  }

  test('may not be undone as safe if the deploy applied it', async () => {
    const { isLive, findings } = await reviewAfter(
      ({ resources }) => (resources.jobs.extra = { name: 'extra' }),
    );
    expect(isLive).toBe(true);
    expect(findings).toContain('destructive hotfix-undone');
  });

  test('raises no alarm if the CLI refused the deploy', async () => {
    const { isLive, findings } = await reviewAfter(({ resources }) => delete resources.volumes);
    expect(isLive).toBe(false);
    expect(findings).not.toContain('destructive hotfix-undone');
  });
});

describeWithCli('someone on call', () => {
  test('accepts their own plan with a reason, and drift asks for a second person', async () => {
    const onCall = (...logins) => ({ '.github/bundle-gate.yml': `consent:\n  on-call: [${logins}]\n` });
    const team = await startTeam({ files: { ...shopBundle(), ...onCall('Author') } });
    await team.deploy();
    const pull = team.openPull({
      ...editBundle((bundle) => delete bundle.resources.jobs),
      ...onCall('author', 'reviewer'),
    });
    team.merge(pull);
    const plan = await team.plan();
    expect(plan.rules).toEqual(expect.arrayContaining(['resource-deleted', 'policy-loosened']));
    const accept = (user, reason = '') =>
      team.github.addComment(pull.number, {
        user,
        body: `/bundle-gate accept ${plan.outputs['plan-digest']} ${reason}`,
      });

    // The reviewer is on call only once this change is deployed.
    const early = accept('reviewer', 'I am on call too');
    accept('author');
    const refused = await team.apply(plan);
    expect(refused).toMatchObject({ outputs: { refusal: 'consent' }, writes: [] });
    expect(refused.errors).toMatch(/author. is on call, but gave no reason/);
    team.github.deleteComment(early);

    accept('author', '- the job floods the topic');
    const allow = team.workspace.fail(/^POST .*on-call\.json/, { status: 403, times: Infinity });
    expect((await team.apply(plan)).outputs.applied).toBe('false');
    expect(team.workspace.jobs.named('nightly_prod')).toBeDefined();
    allow();
    expect((await team.apply(plan)).outputs.applied).toBe('true');

    const drift = await team.drift();
    expect(drift.outputs.drifted).toBe('true');
    expect(drift.report.incidents).toMatchObject([
      { kind: 'on-call', message: expect.stringContaining('`the job floods the topic`') },
    ]);
    accept('reviewer');
    expect((await team.drift()).outputs.drifted).toBe('false');
  });
});
