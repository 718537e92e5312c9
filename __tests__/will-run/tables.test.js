import { draftsOf, obstacles, pipelineIn, py } from '../support/will-run.js';

const stream = (name, from) =>
  `CREATE OR REFRESH STREAMING TABLE ${name} AS SELECT * FROM STREAM(${from});\n`;
const ORDERS = stream('orders', 'main.raw.orders');
const adding = (text, before = ORDERS) => ({ 'a/p.sql': `${before}«|${text}»` });
const LEGACY = { pipelines: { a: pipelineIn('a', { schema: undefined, target: 'shop' }) } };
const live = (found = {}, unknown = {}) => ({
  liveTables: { found: new Map(Object.entries(found)), unknown: new Map(Object.entries(unknown)) },
});

describe('a table that is read', () => {
  test('and renamed is missed, with its new name', async () => {
    const files = { 'a/p.sql': stream('«orders|orders_raw»', 'main.raw.orders') + stream('late', 'orders') };
    expect(await draftsOf('table-missing', files)).toMatchObject([
      {
        line: 2,
        message:
          '`late` reads `orders`, which the pipeline no longer declares. The nearest name is `orders_raw`.',
      },
    ]);
  });

  test.each([
    ['ordres', {}, ['table-missing late ordres']],
    ['LIVE.returns', LEGACY, ['table-missing late returns']],
    ['LIVE.returns', {}, []],
    ['orders2', {}, []],
    ['main.other.ordres', {}, []],
    ['ordres', { schemas: { ordres: { id: 'INT' } } }, []],
    ['ordres', live({}, { 'main.shop.ordres': 'denied' }), []],
  ])('as %s with %j', async (name, options, found) => {
    expect(await obstacles(adding(stream('late', name)), options)).toEqual(found);
  });

  test.each([
    ['VIEW', []],
    ['TEMPORARY VIEW', ['table-missing late ordres']],
  ])("may be another pipeline's %s", async (kind, found) => {
    const files = {
      ...adding(stream('late', 'ordres')),
      'b/p.sql': `CREATE ${kind} ordres AS SELECT 1 AS id;`,
    };
    const pipelines = { a: pipelineIn('a'), b: pipelineIn('b') };
    expect(await obstacles(files, { pipelines })).toEqual(found);
  });

  test('may be declared by code that cannot be read', async () => {
    expect(await obstacles(adding(stream('late', 'ordres'), `${ORDERS}CREATE NONSENSE;`))).toEqual([]);
  });
});

describe('a configuration key', () => {
  const removed = (more) => ({
    pipelines: [{ a: pipelineIn('a', { configuration: { source: 'raw' } }) }, { a: pipelineIn('a', more) }],
  });
  const MISSING = ['configuration-missing source'];

  test.each([
    ['a/p.py', 'x = spark.conf.get("source")', MISSING],
    ['a/p.sql', stream('t', 'main.${source}.orders'), MISSING],
    ['a/p.py', 'x = spark.conf.get("source", "raw")', []],
    ['a/p.py', 'try:\n    x = spark.conf.get("source")\nexcept Exception:\n    x = "raw"', []],
    ['a/p.py', 'spark.conf.set("source", "raw")\nx = spark.conf.get("source")', []],
    ['a/p.py', 'x = spark.conf.get("other")', []],
    ['a/p.sql', `-- \${source}\n${ORDERS}`, []],
  ])('that is removed, and %s with %j', async (file, text, found) => {
    expect(await obstacles({ [file]: text }, removed())).toEqual(found);
  });

  test('may move to the cluster', async () => {
    const moved = removed({ clusters: [{ spark_conf: { source: 'raw' } }] });
    expect(await obstacles({ 'a/p.py': 'x = spark.conf.get("source")' }, moved)).toEqual([]);
  });

  test('that new code needs must be set, unless the platform sets it', async () => {
    const text = '«|spark.conf.get("source")\nspark.conf.get("pipelines.id")»';
    expect(await obstacles({ 'a/p.py': text })).toEqual(MISSING);
  });
});

describe('the owner of a table', () => {
  const two = (more) => ({ pipelines: { a: pipelineIn('a'), b: pipelineIn('b', more) } });

  test('is the pipeline that had it first', async () => {
    const files = { 'a/p.sql': `«|${ORDERS}»`, 'b/p.sql': ORDERS };
    expect(await draftsOf('table-owned-elsewhere', files, two())).toMatchObject([
      { resource: 'pipelines.a', message: expect.stringContaining('also declared by `pipelines.b`') },
    ]);
    expect(await obstacles(files, two({ schema: 'other' }))).toEqual([]);
  });

  test.each([
    ['a move', `«${ORDERS}|»`, `«|${ORDERS}»`],
    ['a clash that is deployed', ORDERS, ORDERS],
    ['a private table', ORDERS, `«|${ORDERS.replace('STREAMING', 'PRIVATE STREAMING')}»`],
  ])('is not in doubt for %s', async (_, a, b) => {
    expect(await obstacles({ 'a/p.sql': a, 'b/p.sql': b }, two())).toEqual([]);
  });

  test.each([
    [{ pipelineId: 'theirs' }, ['table-owned-elsewhere late main.shop.late']],
    [{ kind: 'MANAGED' }, ['table-owned-elsewhere late main.shop.late']],
    [{ pipelineId: 'ours' }, []],
    [{ kind: 'STREAMING_TABLE' }, []],
  ])('that the workspace has as %j', async (table, found) => {
    const deployment = { resources: new Map([['pipelines.a', { id: 'ours' }]]) };
    const known = { ...live({ 'main.shop.late': table }), deployment };
    expect(await obstacles(adding(stream('late', 'orders')), known)).toEqual(found);
  });
});

test.each([
  ['other.late', LEGACY, ['legacy-name-qualified other.late other.late']],
  ['LIVE.late', LEGACY, []],
  ['other.late', {}, []],
])('a table named %s with %j', async (name, options, found) => {
  expect(await obstacles(adding(stream(name, 'main.raw.late')), options)).toEqual(found);
});

test('a pipeline with `target` that has qualified names already is not warned of one more', async () => {
  const files = adding(stream('other.late', 'main.raw.late'), stream('other.orders', 'main.raw.orders'));
  expect(await obstacles(files, LEGACY)).toEqual([]);
  const rekeyed = [LEGACY.pipelines, { b: LEGACY.pipelines.a }];
  expect(await obstacles(files, { pipelines: rekeyed })).toEqual([]);
});

describe('a stream from a table that is rewritten', () => {
  const CDC = `${ORDERS}CREATE STREAMING TABLE latest;
CREATE FLOW f AS AUTO CDC INTO latest FROM STREAM(orders) KEYS (id) SEQUENCE BY at;\n`;
  const FOUND = ['stream-source-rewritten late main.shop.latest'];
  const reader = (options) =>
    py(`«|@dp.table\ndef late():\n    return spark.readStream${options}.table("latest")»`);

  test.each([
    ['', FOUND],
    ['.option("skipChangeCommits", "false")', FOUND],
    ['.option("skipChangeCommits", "true")', []],
    ['.option("readChangeFeed", "true")', []],
  ])('by AUTO CDC, with %j', async (options, found) => {
    expect(await obstacles({ 'a/p.sql': CDC, 'a/late.py': reader(options) })).toEqual(found);
  });

  test('is not new where it is deployed, and a batch read is no stream', async () => {
    const files = adding(
      'CREATE MATERIALIZED VIEW v AS SELECT * FROM latest',
      CDC + stream('late', 'latest'),
    );
    expect(await obstacles(files)).toEqual([]);
  });

  test('by its own refresh', async () => {
    const view = 'CREATE MATERIALIZED VIEW latest AS SELECT * FROM main.raw.orders;';
    expect(await obstacles(adding(stream('late', 'latest'), view))).toEqual(FOUND);
  });

  test.each([
    ['SCD_TYPE_2', FOUND],
    ['APPEND_ONLY', []],
  ])('by a connector with %s', async (scd_type, found) => {
    const table = { source_table: 'latest', destination_catalog: 'main', destination_schema: 'shop' };
    const crm = {
      name: 'crm',
      ingestion_definition: { objects: [{ table }], table_configuration: { scd_type } },
    };
    const pipelines = { a: pipelineIn('a'), crm };
    expect(await obstacles(adding(stream('late', 'latest')), { pipelines })).toEqual(found);
  });
});
