// The how-to pages on running a deployed pipeline, followed with their own commands, code and policy.
import { join } from 'node:path';
import { parse } from 'yaml';
import { editYaml, readFiles, replace } from '../support/changes.js';
import { blocksUnder, spansUnder } from '../support/how-to.js';
import {
  approvedRun,
  dispatchOf,
  operatingTeam,
  paste,
  ship,
  startRun,
  stepOf,
} from '../support/operators.js';
import { PROJECT, succeeded } from '../support/process.js';
import { describeWithCli } from '../support/real-cli.js';
import { copiesIn, startsIn } from '../support/refreshes.js';
import { closeTeams, startTeam } from '../support/team.js';
import { IDENTITIES } from '../support/workspace/identities.js';

afterEach(closeTeams);

const POLICY = '.github/bundle-gate.yml';
const [BRONZE, SILVER, GOLD] = ['bronze.py', 'silver.py', 'gold.sql'].map((name) => `src/pipeline/${name}`);
const NEW_KEYS = replace('["order_id"]', '["order_id", "store_id"]');
const FROM_SILVER = ['orders_silver', 'revenue_hourly', 'revenue_daily'].map((name) => `prod.sales.${name}`);

const append = (block) => (text) => `${text}\n\n${block}`;
const rowsOf = ({ workspace }, table) => workspace.tables.get(`prod.sales.${table}`).rows;
const deployed = ({ workspace }, path) =>
  String(workspace.files.bytes(`/Workspace/Deployments/orders/prod/files/${path}`));
const seriousIn = ({ report }) =>
  report.findings.filter(({ level }) => ['destructive', 'blocked'].includes(level)).map(({ rule }) => rule);
const ghCalls = async (team, lines) => succeeded(await paste(team, lines)).gh;

describe('change-a-stream.md', () => {
  const PAGE = 'docs/how-to/change-a-stream.md';
  const CHECK = 'Check an edit before you push it';
  const [check] = blocksUnder(PAGE, CHECK, 'sh');
  const [flow] = blocksUnder(PAGE, 'Add a source', 'python');
  const exampleTeam = () => startTeam({ files: readFiles(join(PROJECT, 'examples/orders')) });

  /** The verdict on `changes`, and the rules of the findings that stand in their way. */
  async function review(team, changes) {
    const { stdout } = await paste(team, check, { changes });
    const rules = [...stdout.matchAll(/^(?:destructive|blocked): [^]*?^ {2}Rule .*?([\w-]+)$/gm)];
    return [/^Verdict: (\w+)/m.exec(stdout)[1], ...rules.map(([, rule]) => rule)];
  }

  test('the check can be made again after the clean-up', async () => {
    const [cleanUp] = spansUnder(PAGE, CHECK, 'git worktree');
    const { stdout } = succeeded(await paste(await exampleTeam(), [check, cleanUp, check].join('\n')));
    expect(stdout.match(/^Verdict: safe/gm)).toHaveLength(2);
  });

  test('another topic is blocked, and the second flow is safe', async () => {
    const team = await exampleTeam();
    expect(await review(team, { 'databricks.yml': replace('orders.v1', 'orders.v2') })).toEqual([
      'blocked',
      'stream-source-changed',
    ]);
    expect(await review(team, { [BRONZE]: append(flow) })).toEqual(['safe']);
  });

  const cdc = (table, key) => `dp.create_streaming_table("${table}")
dp.create_auto_cdc_flow(target="${table}", source="orders_silver", keys=["${key}"], sequence_by="placed_at")
`;
  const stream = (table, key) =>
    `spark.readStream.table("prod.sales.orders_silver").dropDuplicates(["${key}"]).writeStream` +
    `.option("checkpointLocation", "/Volumes/prod/sales/statements/${table}").toTable("prod.sales.${table}")\n`;
  const renamedColumn = 'F.col("event.store_id").alias("shop_id")';

  test.each([
    {
      rule: 'auto-cdc-changed',
      file: SILVER,
      first: cdc('latest', 'order_id'),
      edit: replace('keys=["order_id"]', 'keys=["store_id"]'),
      instead: append(cdc('latest_v2', 'store_id')),
    },
    {
      rule: 'column-changed',
      file: SILVER,
      first: '',
      edit: replace('"event.store_id"', renamedColumn),
      instead: replace('"event.store_id"', `"event.store_id", ${renamedColumn}`),
    },
    {
      rule: 'flow-renamed',
      file: BRONZE,
      first: replace(', name="orders_v2"', '')(flow),
      edit: replace('def orders_v2', 'def orders_eu'),
      instead: replace(')\ndef orders_v2', ', name="orders_v2")\ndef orders_eu'),
    },
    {
      rule: 'stream-state-changed',
      file: 'src/jobs/write_statement.py',
      first: stream('firsts', 'order_id'),
      edit: replace('["order_id"]', '["store_id"]'),
      instead: append(stream('firsts_v2', 'store_id')),
    },
  ])('the table has a safe way around $rule in $file', async ({ rule, file, first, edit, instead }) => {
    const team = await exampleTeam();
    team.push({ [file]: append(first) });
    expect(await review(team, { [file]: edit })).toEqual(['destructive', rule]);
    expect(await review(team, { [file]: instead })).toEqual(['safe']);
  });

  test('of the three steps of a stateful change, only the last needs approval', async () => {
    const team = await exampleTeam();
    const [silver, gold] = [SILVER, GOLD].map((path) => `${team.origin.git('show', `main:${path}`)}\n`);
    const inV2 = (text) => text.replace(/orders_silver|revenue_hourly/g, '$&_v2');
    const [newSilver, oldHourly] = [NEW_KEYS(inV2(silver)), gold.slice(0, gold.indexOf(';') + 1)];
    const steps = [
      [{ [SILVER]: append(newSilver) }, ['safe']],
      [{ [GOLD]: `${oldHourly}\n${inV2(gold)}` }, ['safe']],
      [{ [SILVER]: newSilver, [GOLD]: inV2(gold) }, ['destructive', 'table-orphaned', 'table-orphaned']],
    ];
    for (const [changes, outcome] of steps) {
      expect(await review(team, changes)).toEqual(outcome);
      team.push(changes);
    }
  });
});

describeWithCli('the pages that need a workspace', () => {
  const REFRESH = 'docs/how-to/run-a-refresh.md';
  const ROLL_BACK = 'docs/how-to/roll-back.md';
  const REWIND = 'docs/how-to/rewind.md';
  const RECOVER = 'docs/how-to/recover-a-table.md';
  const HOTFIX = 'docs/how-to/hotfix.md';

  const workflowUnder = async (team, heading) =>
    dispatchOf((await ghCalls(team, blocksUnder(REFRESH, heading, 'sh')[0]))[0]);

  test("run-a-refresh: a colleague's comment approves the chosen tables", async () => {
    const { team } = await operatingTeam();
    team.github.addEnvironment('prod');
    const pull = team.openPull({ 'README.md': 'Orders\n' });
    team.merge(pull);
    const run = await startRun(team, await workflowUnder(team, 'Refresh the tables that you choose'));
    const [body] = /\/bundle-gate accept \w+/.exec((await run.apply()).errors);
    expect(startsIn(team)).toEqual([]);

    team.github.addComment(pull.number, { body });
    succeeded(await run.apply());
    expect(startsIn(team)).toEqual([{ full_refresh_selection: FROM_SILVER }]);
    expect([rowsOf(team, 'orders_bronze'), rowsOf(team, 'orders_silver')]).toEqual([42, 0]);
  });

  test('run-a-refresh: a guard is lifted, and its table backed up and refreshed', async () => {
    const [policy] = blocksUnder(REFRESH, 'Back up the rows first', 'yaml');
    const { team } = await operatingTeam({ [POLICY]: append(policy) });
    const { warehouse, schema } = parse(policy).backup;
    team.workspace.schemas.add(schema);
    team.workspace.warehouses.set(warehouse, [IDENTITIES.deployer.userName]);

    const lifted = await ship(team, { [BRONZE]: replace('"pipelines.reset.allowed": "false"', '') });
    expect(seriousIn(lifted.plan)).toEqual(['reset-guard-removed']);
    const changed = await ship(team, { [BRONZE]: replace('"timestamp")', '"timestamp AS received_at")') });
    expect(changed.outputs['refresh-owed']).toContain('prod.sales.orders_bronze');

    const refresh = await approvedRun(
      team,
      await workflowUnder(team, 'Refresh after a deploy that needs it'),
    );
    expect([refresh.outputs['refresh-owed'], rowsOf(team, 'orders_bronze')]).toEqual(['', 0]);
    expect(copiesIn(team)).toMatchObject([{ name: expect.stringContaining('orders_bronze'), rows: 42 }]);
    expect(refresh.summary).toContain(`spark.read.table("${copiesIn(team)[0].full_name}")`);
  });

  test('run-a-refresh: a reset starts at a position that can then be taken out', async () => {
    const HEADING = 'Keep the rows and reset only the checkpoint';
    const [plain, placed] = [
      'spark.readStream.table("orders_bronze")',
      blocksUnder(REFRESH, HEADING, 'python')[0].trim(),
    ];
    const { team } = await operatingTeam();
    expect(seriousIn((await ship(team, { [SILVER]: replace(plain, placed) })).plan)).toEqual([]);

    const { plan } = await approvedRun(team, await workflowUnder(team, HEADING));
    expect(plan.summary).toContain('the position that the code states');
    expect(startsIn(team)).toEqual([{ reset_checkpoint_selection: ['prod.sales.orders_silver'] }]);
    expect(rowsOf(team, 'orders_silver')).toBe(42);

    team.push({ [SILVER]: replace(placed, plain) });
    expect(seriousIn(await startRun(team))).toEqual([]);
  });

  test('roll-back: a break that has not run is reverted with no refresh', async () => {
    const { team } = await operatingTeam();
    // This clone has yet to fetch the bad commit.
    const job = team.checkout({ depth: 0 });
    const bad = await ship(team, { [SILVER]: NEW_KEYS });
    expect(bad.outputs['refresh-owed']).not.toBe('');

    const [revert] = blocksUnder(ROLL_BACK, 'Roll back code', 'sh', {
      BAD_COMMIT: `--mainline 1 ${bad.merge}`,
    });
    expect(succeeded(await paste(team, revert, { job })).gh).toEqual([['pr', 'create', '--fill']]);
    const [ask] = blocksUnder(ROLL_BACK, 'Why this does not roll back data', 'sh');
    expect(succeeded(await paste(team, ask, { job })).stdout).toMatch(/break-reverted[^]*^Verdict: safe/m);

    const [branch, head] = ['revert-orders', team.origin.tip('revert-orders')];
    team.merge({ branch, number: team.github.openPull({ branch, head, baseCommit: bad.merge }) });
    expect((await approvedRun(team)).outputs['refresh-owed']).toBe('');
    expect(deployed(team, SILVER)).toContain('(["order_id"])');
  });

  test('rewind: its deploy undoes a pause, and the requests arrive whole', async () => {
    const { team, pipeline } = await operatingTeam();
    const [job] = team.workspace.jobs.all();
    job.settings.schedule.pause_status = 'PAUSED';
    const { channel, configuration } = parse(blocksUnder(REWIND, 'Turn it on', 'yaml')[0]).resources.pipelines
      .orders;
    const { plan } = await ship(team, {
      'resources/pipeline.yml': editYaml(({ resources: { pipelines } }) => {
        pipelines.orders.channel = channel;
        Object.assign(pipelines.orders.configuration, configuration);
      }),
    });
    expect([plan.outputs.verdict, plan.rules]).toEqual(['safe', expect.arrayContaining(['rewind-enabled'])]);
    expect(job.settings.schedule.pause_status).toBe('UNPAUSED');

    const id = pipeline.pipeline_id;
    const [summary] = spansUnder(REWIND, 'Rewind', 'databricks bundle');
    expect(succeeded(await paste(team, summary)).stdout).toContain(`/pipelines/${id}`);
    const [list, dryRun] = blocksUnder(REWIND, 'Rewind', 'sh', { PIPELINE_ID: id, POINT_ID: 'point-1' });
    succeeded(await paste(team, list));
    expect(team.workspace.requests.at(-1).query).toEqual({
      filter: "event_type in ('rewind_summary')",
      max_results: '250',
    });

    const runner = { user_name: IDENTITIES.person.userName, permission_level: 'CAN_RUN' };
    team.workspace.permissions.add('pipelines', id, runner);
    succeeded(await paste(team, dryRun));
    const datasets = [{ identifier: 'prod.sales.orders_silver', cascade: true, reset_checkpoints: true }];
    expect(startsIn(team)).toEqual([
      { rewind_spec: { rewind_point_id: 'point-1', datasets, dry_run: true } },
    ]);
  });

  test('recover-a-table: protecting a table blocks the loss of its schema', async () => {
    const HEADING = 'Keep it from happening again';
    const { team } = await operatingTeam({
      [POLICY]: append(blocksUnder(RECOVER, HEADING, 'yaml')[0]),
      'resources/storage.yml': editYaml(({ resources }) => delete resources.schemas.sales.lifecycle),
    });
    const { stdout } = succeeded(await paste(team, blocksUnder(RECOVER, HEADING, 'sh')[0]));
    expect(stdout).toMatch(/^Table orders_bronze .*\n(?: .*\n)*.*Rows that have expired/m);

    team.push({ 'resources/storage.yml': replace('name: sales', 'name: sales_eu') });
    const run = await startRun(team);
    expect(run.report.findings).toContainEqual(
      expect.objectContaining({ rule: 'resource-recreated', resource: 'schemas.sales', level: 'blocked' }),
    );
    team.approve(run);
    expect((await run.apply()).outputs.refusal).toBe('blocked');
    expect(rowsOf(team, 'orders_bronze')).toBe(42);
  });

  async function driftIssue(team) {
    succeeded(await team.drift(stepOf(team, 'orders-prod-drift.yml', 'drift')));
    return team.github.issues().at(-1);
  }

  /** Steps 2 and 3 of the night. Resolves to the digest. */
  async function acceptAlone(team, pull, run) {
    const [, DIGEST] = /accept (\w+) REASON/.exec((await run.apply()).errors);
    const [lines] = blocksUnder(HOTFIX, 'At night', 'sh', {
      PULL_NUMBER: pull.number,
      DIGEST,
      RUN_ID: run.runId,
    });
    const [[, , number, , body], rerun] = await ghCalls(team, lines);
    team.github.addComment(Number(number), { user: 'author', body });
    expect(rerun).toEqual(['run', 'rerun', String(run.runId), '--failed']);
    succeeded(await run.apply());
    return DIGEST;
  }

  test('hotfix: one person deploys and refreshes, and a colleague confirms both', async () => {
    const [policy] = blocksUnder(HOTFIX, 'Prepare, by day', 'yaml', {
      FIRST_LOGIN: 'author',
      SECOND_LOGIN: 'reviewer',
    });
    const { team } = await operatingTeam({ [POLICY]: append(policy) });
    team.github.addEnvironment('prod');
    const pull = team.openPull({ [SILVER]: NEW_KEYS });
    team.merge(pull);
    const digests = [
      await acceptAlone(team, pull, await startRun(team)),
      await acceptAlone(team, pull, await startRun(team, { file: 'orders-prod-refresh.yml', inputs: {} })),
    ];
    expect(deployed(team, SILVER)).toContain('"store_id"])');
    expect(startsIn(team)).toEqual([{ full_refresh_selection: FROM_SILVER }]);

    const { body: reminder } = await driftIssue(team);
    for (const DIGEST of digests) {
      const [body] = spansUnder(HOTFIX, 'The next morning', '/bundle-gate', { DIGEST });
      expect(reminder).toContain(body);
      team.github.addComment(pull.number, { body });
    }
    expect((await driftIssue(team)).state).toBe('closed');
  });

  test('hotfix: a deploy from a laptop is committed and handed back', async () => {
    const { team } = await operatingTeam();
    const changes = { 'resources/job.yml': replace('1800', '3600') };
    succeeded(await paste(team, 'databricks bundle deploy --target prod', { changes, identity: 'admin' }));
    team.merge(team.openPull(changes));

    const { report } = await startRun(team);
    const handOvers = report.findings.filter(({ rule }) => rule === 'owner-changed');
    const commands = handOvers.map(({ fix }) => /^databricks .*/m.exec(fix)[0]);
    expect(commands).toHaveLength(2);
    succeeded(await paste(team, commands.join('\n'), { identity: 'admin' }));

    expect(seriousIn((await approvedRun(team)).plan)).toEqual([]);
    expect(team.workspace.jobs.all()[0].settings.timeout_seconds).toBe(3600);
    expect(await driftIssue(team)).toBeUndefined();
  });
});
