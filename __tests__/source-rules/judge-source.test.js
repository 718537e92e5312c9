import { namedTables, withDependents } from '../../src/rules/operations/selection.ts';
import { GUARD, judge, kafka, pipeline, python, table } from '../support/source-facts.js';

const bronze = (topic, options) => table('bronze', kafka(topic), options);
const SILVER = table('silver', 'STREAM(bronze)');
const GOLD = table('gold', 'STREAM(silver)');
const RETENTION = [{ source: 'orders*', keeps: '7 days' }];

const findings = async (deployed, head, facts) => judge(await pipeline(deployed, head), facts);
const levels = (observations) => observations.map(({ rule, level = 'usual' }) => `${rule} ${level}`);
const planned = (action, changes = []) => ({ entries: [{ resource: 'pipelines.orders', action, changes }] });

describe('a change that needs a refresh', () => {
  test('says where, what is lost, what follows, and the way out', async () => {
    const rest = SILVER + GOLD;
    const [finding, ...others] = await findings(bronze('orders') + rest, bronze('sales') + rest, {
      retention: RETENTION,
    });

    expect(others).toEqual([]);
    expect(finding).toMatchObject({
      rule: 'stream-source-changed',
      level: 'destructive',
      resource: 'pipelines.orders',
      dataset: 'bronze',
      file: 'p.sql',
      line: 1,
      message: '`bronze` needs a full refresh: its Kafka topic changes from `orders` to `sales`.',
      loss: 'Every row from Kafka topic `orders` (retention 7 days), which is no longer read. `silver` and `gold` must refresh with it.',
      spread: [
        ['bronze', 'silver'],
        ['silver', 'gold'],
      ],
    });
    expect(finding.snippet.text).toContain('CREATE FLOW bronze_v2 AS INSERT INTO bronze BY NAME');
    expect(finding.snippet.text).toContain(
      'databricks bundle run orders --target prod --full-refresh bronze,silver,gold',
    );
  });

  test('loses only what has expired from a topic that is still read', async () => {
    const [{ loss }] = await findings(bronze('orders'), bronze('orders,sales'), { retention: RETENTION });
    expect(loss).toBe('Rows that have expired from Kafka topic `orders` (retention 7 days).');
  });

  test('says that a new topic brings no history if it starts from latest', async () => {
    const [{ loss }] = await findings(bronze('orders'), table('bronze', kafka('sales', 'latest')));
    expect(loss).toMatch(/^Every row from .*retention unknown.*`sales`: it starts from `latest`\.$/);
  });

  test('prints a way out that the gate lets through', async () => {
    const [{ snippet }] = await findings(bronze('orders'), bronze('sales'));
    const followed = bronze('orders') + snippet.text.replace('...', `* FROM ${kafka('sales')};`);

    expect(await findings(bronze('orders'), followed)).toEqual([]);
  });

  test('is simply to be run where a kept table holds the rows', async () => {
    const distinct = table('silver', 'STREAM(bronze)', { select: 'DISTINCT key' });
    const [finding] = await findings(bronze('orders') + SILVER, bronze('orders') + distinct);

    expect(finding.loss).toBe('Nothing but compute, as long as `bronze` is kept.');
    expect(finding.snippet).toEqual({
      language: 'sh',
      text: [
        `# Run the gate's refresh workflow from GitHub's Actions tab, with "tables: silver".`,
        '# You need no Databricks credentials for that.',
        "# Or, if you have credentials, run this. It skips the gate's approval and backup:",
        'databricks bundle run orders --target prod --full-refresh silver',
      ].join('\n'),
    });
  });

  test.each([
    ['its short name', '', 'silver'],
    [
      'its full name, where another pipeline has the short one too',
      table('silver', kafka('x')),
      'main.shop.silver',
    ],
  ])('gives the refresh workflow %s', async (_, sql, name) => {
    const distinct = table('silver', 'STREAM(bronze)', { select: 'DISTINCT key' });
    const other = { sql, schema: 'finance' };
    const pipelines = [
      await pipeline(bronze('orders') + SILVER + GOLD, bronze('orders') + distinct + GOLD),
      await pipeline(other, other, { key: 'finance' }),
    ];
    const [{ fix, snippet }] = judge(pipelines);

    expect(fix).toContain(`run the gate's refresh workflow with \`tables: ${name}\`.`);
    expect(snippet.text).toContain('It also refreshes the tables downstream.');
    const selected = withDependents(namedTables({ pipelines, tables: [name] }));
    expect(selected.map(({ dataset }) => dataset.id)).toEqual(['main.shop.silver', 'main.shop.gold']);
  });

  test('spreads to other pipelines, and to their own sources', async () => {
    const report = `${table('report', 'STREAM(main.shop.bronze)')}CREATE FLOW refunds AS INSERT INTO report BY NAME SELECT * FROM ${kafka('refunds')};`;
    const other = { sql: report, schema: 'finance' };
    const [finding] = judge([
      await pipeline(bronze('orders'), bronze('sales')),
      await pipeline(other, other, { key: 'finance' }),
    ]);

    expect(finding.spread).toEqual([['bronze', 'main.finance.report']]);
    expect(finding.loss).toContain('Rows that reach `main.finance.report` from elsewhere can be lost too.');
    expect(finding.snippet.text).toContain(
      'databricks bundle run finance --target prod --full-refresh report',
    );
  });

  test('does not spread past skipChangeCommits, to a batch reader, or to a new table', async () => {
    const version = (topic, extra = '') => ({
      files: {
        'p.sql': `${bronze(topic)}${GOLD}CREATE MATERIALIZED VIEW totals AS SELECT * FROM bronze;\n${extra}`,
        ...python(
          '@dp.table\ndef silver():\n    return spark.readStream.option("skipChangeCommits", "true").table("bronze")',
        ).files,
      },
    });
    const [finding] = await findings(
      version('orders'),
      version('sales', table('fresh', 'STREAM(bronze)', { clauses: GUARD })),
    );

    expect(finding).toMatchObject({ level: 'destructive', spread: undefined });
  });

  test('keeps its cause when lines move, and not when the risk changes', async () => {
    const causes = await Promise.all(
      [bronze('sales'), `\n\n${bronze('sales')}`, bronze('other')].map(
        async (head) => (await findings(bronze('orders'), head))[0].cause,
      ),
    );
    expect(causes[1]).toBe(causes[0]);
    expect(causes[2]).not.toBe(causes[0]);
  });
});

describe('other outcomes', () => {
  const flow = (name, pinned = '') =>
    python(`dp.create_streaming_table("bronze")
@dp.append_flow(target="bronze"${pinned})
def ${name}():
    return spark.readStream.format("kafka").option("subscribe", "orders").load()`);

  test('a renamed flow leaves a gap, and is mended by pinning its name', async () => {
    const [finding] = await findings(flow('old'), flow('new'));

    expect(finding).toMatchObject({
      rule: 'flow-renamed',
      level: 'destructive',
      loss: expect.stringMatching(/^A gap/),
    });
    expect(finding.snippet.text).toContain('@dp.append_flow(target="bronze", name="old")');
    expect(await findings(flow('old'), flow('new', ', name="old"'))).toEqual([]);
  });

  test('a filter is a note, and other brokers are a warning', async () => {
    const filtered = table('bronze', `${kafka('orders')} WHERE key IS NOT NULL`);
    expect(levels(await findings(bronze('orders'), filtered))).toEqual(['stream-logic-changed note']);
    expect(levels(await findings(bronze('orders'), bronze('orders').replace('k:9092', 'j:9092')))).toEqual([
      'stream-connection-changed warning',
    ]);
  });

  test('a table that becomes a materialized view has to be dropped', async () => {
    const view = 'CREATE MATERIALIZED VIEW silver AS SELECT * FROM bronze;';
    const [finding] = await findings(bronze('orders') + SILVER, bronze('orders') + view);

    expect(finding.rule).toBe('dataset-type-changed');
    expect(finding.snippet.text).toContain('DROP TABLE main.shop.silver;');
  });

  test.each([
    [{}, 'stops updating', 'The rows stay'],
    [{ 'pipelines.dropInactiveTables': 'true' }, 'is dropped at the next update', 'every row'],
    [{ 'pipelines.dropInactiveTables': ' True ' }, 'is dropped at the next update', 'every row'],
    [{ 'pipelines.dropInactiveTables': '${var.drop}' }, 'is dropped at the next update', 'every row'],
  ])('with %j, a removed table %s', async (configuration, happens, loss) => {
    expect(await findings(bronze('orders') + SILVER, { sql: bronze('orders'), configuration })).toMatchObject(
      [
        {
          rule: 'table-orphaned',
          message: expect.stringContaining(happens),
          loss: expect.stringContaining(loss),
        },
      ],
    );
  });

  test('a table that moves to another pipeline gets the statement that hands it over', async () => {
    const deployment = { resources: new Map([['pipelines.other', { id: 'abc' }]]) };
    const pipelines = [
      await pipeline(bronze('orders'), ''),
      await pipeline('', bronze('orders'), { key: 'other' }),
    ];

    expect(judge(pipelines, { deployment })).toMatchObject([
      {
        rule: 'table-moved',
        snippet: {
          text: 'ALTER STREAMING TABLE main.shop.bronze SET TBLPROPERTIES ("pipelines.pipelineId" = "abc");',
        },
      },
    ]);
  });
});

describe('the reset guard', () => {
  const guarded = (topic) => bronze(topic, { clauses: GUARD });
  const guardedSilver = table('silver', 'STREAM(bronze)', { clauses: GUARD });
  const configured = (topic) => ({
    sql: bronze(topic) + SILVER,
    configuration: { 'pipelines.reset.allowed': 'false' },
  });

  test.each([
    ['that stays', guarded('orders'), guarded('sales')],
    ['that the change adds', bronze('orders'), guarded('sales')],
    ['that the change removes', guarded('orders'), bronze('sales')],
    ['that only a failed deploy removed', [bronze('orders'), guarded('orders')], bronze('sales')],
    ['downstream', bronze('orders') + guardedSilver, bronze('sales') + guardedSilver],
    ['in the configuration', configured('orders'), configured('sales')],
  ])('%s blocks a refresh', async (_, deployed, head) => {
    const [finding] = await findings(deployed, head);
    expect(finding).toMatchObject({ level: 'blocked', fix: expect.stringContaining('To refresh anyway') });
    expect(finding.snippet.text).toContain('--full-refresh bronze');
  });

  test('lets the printed order through, one step at a time', async () => {
    expect(levels(await findings(guarded('orders'), bronze('orders')))).toEqual([
      'reset-guard-removed usual',
    ]);
    expect(levels(await findings(bronze('orders'), bronze('sales')))).toEqual([
      'stream-source-changed destructive',
    ]);
    expect(await findings(bronze('sales'), guarded('sales'))).toEqual([]);
  });

  test('upstream does not block a refresh downstream', async () => {
    const distinct = table('silver', 'STREAM(bronze)', { select: 'DISTINCT key' });
    expect(levels(await findings(guarded('orders') + SILVER, guarded('orders') + distinct))).toEqual([
      'stream-state-changed destructive',
    ]);
  });

  test('that is taken out of the configuration is said once for all its tables', async () => {
    expect(await findings(configured('orders'), bronze('orders') + SILVER)).toMatchObject([
      { rule: 'reset-guard-removed', loss: expect.stringContaining('`bronze` and `silver`') },
    ]);
  });
});

describe('baselines', () => {
  test('of two, the worse stands, and is said once', async () => {
    const typed = (type) => table('bronze', kafka('orders'), { select: `CAST(offset AS ${type}) AS n` });
    expect(levels(await findings([typed('INT'), typed('STRING')], typed('BIGINT')))).toEqual([
      'column-changed destructive',
    ]);
    expect(await findings([bronze('a'), bronze('b')], bronze('c'))).toHaveLength(1);
  });

  test('with none there is nothing to break, but a syntax error is a warning', async () => {
    expect(await findings([], bronze('orders'))).toEqual([]);
    expect(await findings([], python('\ndef broken(:\n'))).toMatchObject([
      { rule: 'source-unverified', level: 'warning', file: 'pipeline.py', line: 3 },
    ]);
  });

  test('one that cannot be read is unverified', async () => {
    const unread = await pipeline([], bronze('orders'), { unreadable: 'the export failed' });
    expect(judge(unread)).toMatchObject([
      { rule: 'source-unverified', message: expect.stringContaining('the export failed') },
    ]);
  });

  test('what the base commit already has is set apart', async () => {
    const deployed = bronze('orders') + table('other', kafka('a'));
    const base = await pipeline(deployed, bronze('sales') + table('other', kafka('b')));
    const head = await pipeline(deployed, bronze('sales') + table('other', kafka('c')), {
      earlier: base.baselines[0].differences,
    });

    expect(judge(head).map(({ dataset, earlier }) => [dataset, earlier])).toEqual([
      ['bronze', true],
      ['other', undefined],
    ]);
  });
});

describe("what the plan's rules already say is not said for each table:", () => {
  test('a recreate', async () => {
    expect(await findings(bronze('orders'), bronze('sales'), planned('recreate'))).toEqual([]);
  });

  test('a new default schema, though a table that is really removed still is', async () => {
    const view = 'CREATE MATERIALIZED VIEW totals AS SELECT * FROM bronze;\n';
    const versions = [bronze('orders') + view + SILVER, { sql: bronze('orders') + view, schema: 'moved' }];
    const names = async (facts) => (await findings(...versions, facts)).map(({ dataset }) => dataset);

    expect(await names(planned('update', [{ path: 'schema', old: 'shop', new: 'moved' }]))).toEqual([
      'silver',
    ]);
    expect(await names(planned('skip'))).toEqual(['bronze', 'totals', 'silver']);
  });
});

test('a computed name is shown without its fingerprint, and two such tables stay apart', async () => {
  const source = (topic) =>
    python(
      `import os\nfor key in "AB":\n    @dp.table(name=os.getenv(key))\n    def t(key=key): return spark.readStream.table(os.getenv(key) + "_${topic}")`,
    );
  const found = await findings(source('old'), source('new'));

  expect(found.map(({ message }) => message)).toEqual(
    Array(2).fill(
      'A table with a computed name needs a full refresh: its source table changes from `main.shop.…_old` to `main.shop.…_new`.',
    ),
  );
  expect(found[0].cause).not.toBe(found[1].cause);
  expect(JSON.stringify(found.map((finding) => ({ ...finding, cause: '' })))).not.toContain('unknown:');
});

test('a refresh that loses nothing still comes with a way to avoid it', async () => {
  const silver = (select) => bronze('orders') + table('silver', 'STREAM(bronze)', { select });
  const [{ fix }] = await findings(silver('key'), silver('DISTINCT key'));
  expect(fix).toMatch(
    /^Deploy, then run the gate's refresh workflow .* To avoid the refresh, .* a new table\.$/,
  );
});
