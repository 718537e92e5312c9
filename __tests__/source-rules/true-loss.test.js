import { stringify } from 'yaml';
import { resolveBundle } from '../../src/bundle/resolve.ts';
import { compareSides } from '../../src/facts/from-folders.ts';
import { schemasOf } from '../../src/lakeflow/types/schemas.ts';
import { DEFAULT_POLICY } from '../../src/policy/model.ts';
import { judge } from '../../src/review/judge.ts';
import { treeOf } from '../../src/tree.ts';
import { jobBundle, stream } from '../support/jobs.js';
import { GUARD, kafka, table } from '../support/source-facts.js';

/** A bundle in the folder `name`, with a pipeline for each piece of SQL. */
function bundle(name, sources, { settings, targets = { prod: { default: true } }, ...resources } = {}) {
  const pipeline = (key) => ({
    name: key,
    catalog: 'main',
    schema: 'shop',
    libraries: [{ file: { path: `${key}.sql` } }],
    ...settings,
  });
  const pipelines = Object.fromEntries(Object.keys(sources).map((key) => [key, pipeline(key)]));
  return {
    [`${name}/databricks.yml`]: stringify({
      bundle: { name },
      targets,
      resources: { pipelines, ...resources },
    }),
    ...Object.fromEntries(Object.entries(sources).map(([key, sql]) => [`${name}/${key}.sql`, sql])),
  };
}

const shop = (sql, others, options) => bundle('shop', { orders: sql, ...others }, options);
const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

/** The findings on the change to the bundle `shop`, above a note. */
async function findings(before, after, { policy, schemas, ...facts } = {}) {
  const [base, head] = [before, after].map(treeOf).map((tree) => ({
    folder: '.',
    tree,
    declared: resolveBundle(tree, 'shop', { identity: 'deployer' }),
  }));
  const compared = await compareSides(base, head, schemas && schemasOf(schemas));
  const scope = {
    stage: 'offline',
    bundle: 'shop',
    target: 'prod',
    policy: { ...DEFAULT_POLICY, ...policy },
  };
  return judge({ ...compared, ...scope, ...facts }).findings.filter(
    ({ level, readiness }) => level !== 'note' && !readiness,
  );
}

const BRONZE = table('bronze', kafka('orders'));
const silver = (options, from = 'STREAM(bronze)') => table('silver', from, options);
const PARTITIONED = { clauses: 'PARTITIONED BY (topic)' };
const gold = (options) => table('gold', 'STREAM(main.shop.silver)', options);

/** Breaks `silver`, which alone could be computed again. */
const breakSilver = (around = {}, facts) =>
  findings(
    { ...shop(BRONZE + silver()), ...around },
    { ...shop(BRONZE + silver(PARTITIONED)), ...around },
    facts,
  );

describe('downstream', () => {
  test('a guarded table in another bundle blocks the refresh, under the same code', async () => {
    const [alone] = await breakSilver();
    const [finding] = await breakSilver(bundle('finance', { ledger: gold({ clauses: GUARD }) }));
    expect(alone).toMatchObject({
      level: 'destructive',
      loss: expect.stringMatching(/^Nothing but compute/),
    });
    expect(finding).toMatchObject({ level: 'blocked', code: alone.code });
    expect(finding.message).toContain('forbids a full refresh of `main.shop.gold` in the bundle `finance`');
    expect(finding.loss).not.toContain('Nothing but compute');
    expect(finding.snippet.text).toContain(
      '# Then, in the folder finance: databricks bundle run ledger --target prod --full-refresh gold',
    );
  });

  test('a guard that the same change takes from the other bundle still counts', async () => {
    const [finding] = await findings(
      { ...shop(BRONZE + silver()), ...bundle('finance', { ledger: gold({ clauses: GUARD }) }) },
      { ...shop(BRONZE + silver(PARTITIONED)), ...bundle('finance', { ledger: gold() }) },
    );
    expect(finding.level).toBe('blocked');
  });

  test('a bundle with other targets is read, one that cannot be is named, and a copy of this one is no reader', async () => {
    const [{ level, loss }] = await breakSilver({
      ...bundle('finance', { ledger: gold() }, { targets: { dev: {}, production: {} } }),
      ...bundle('copy', { orders: BRONZE + silver({ clauses: GUARD }) + table('twin', 'STREAM(silver)') }),
      'broken/databricks.yml': 'bundle: [',
    });
    expect(level).toBe('destructive');
    expect(loss).toContain('`main.shop.gold` in the bundle `finance` must refresh with it.');
    expect(loss).toContain('The streams in `broken` are not counted');
    expect(loss).not.toMatch(/twin|from elsewhere/);
  });

  test("a job's stream is named, and no refresh is offered for it", async () => {
    const code = stream({ source: 'spark.readStream.table("main.shop.silver")' });
    const [{ loss, snippet }] = await breakSilver(inFolder('exports', jobBundle(code)));
    expect(loss).toMatch(/into `main.silver.orders` of `jobs.ingest`.* fails until it has a new checkpoint/);
    expect(snippet.text).not.toContain('ingest');
  });

  test.each([
    [{ full_refresh: true }, true],
    [{ full_refresh_selection: ['silver'] }, true],
    [{ full_refresh_selection: ['other'] }, false],
  ])("a job's %j breaks the other pipeline: %s", async (asked, breaks) => {
    const withTask = (task) => {
      const pipeline_task = { pipeline_id: '${resources.pipelines.orders.id}', ...task };
      const jobs = { nightly: { name: 'nightly', tasks: [{ task_key: 'update', pipeline_task }] } };
      return shop(BRONZE + silver() + table('other', kafka('other')), { ledger: gold() }, { jobs });
    };
    const [{ rule, loss }] = await findings(withTask(), withTask(asked));
    expect(rule).toBe('refresh-triggered');
    expect(/rewrites `main.shop.silver`.* `main.shop.gold` fails/.test(loss)).toBe(breaks);
  });

  test('a table that is removed, and a pipeline that is deleted, name the streams that they strand', async () => {
    const before = shop(BRONZE + silver(), { ledger: gold() });
    const [orphan] = await findings(before, shop(BRONZE, { ledger: gold() }));
    const [deleted] = await findings(before, bundle('shop', { ledger: gold() }));
    expect(orphan.loss).toContain('`main.shop.gold` gets no more rows.');
    expect(deleted.loss).toContain('`main.shop.gold` fails.');
  });

  test('a rename under column mapping names the streams that it stops, and not a view', async () => {
    const clauses = "TBLPROPERTIES ('delta.columnMapping.mode' = 'name')";
    const readers = `${table('copy', 'STREAM(silver)')}CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM silver;`;
    const named = (name) => shop(BRONZE + silver({ clauses, select: `key AS ${name}` }) + readers);
    const [{ level, message }] = await findings(named('id'), named('order_id'));
    expect(level).toBe('warning');
    expect(message).toContain('so `copy` may fail until refreshed.');
  });

  test.each([
    [false, ['table-moved', 'table-moved']],
    [true, []],
  ])('a split pipeline with cascade_on_destroy %s has %j', async (cascade, rules) => {
    const settings = { cascade_on_destroy: cascade };
    const [first, second] = [table('a', kafka('a')), table('b', kafka('b'))];
    const found = await findings(
      shop(first + second, {}, { settings }),
      bundle('shop', { first, second }, { settings }),
    );
    expect(found.flatMap(({ rule }) => (rule === 'table-moved' ? rule : []))).toEqual(rules);
  });
});

describe('what a refresh loses', () => {
  const lossOf = async (options, from) => {
    const [before, after] = [options, { ...options, ...PARTITIONED }].map((each) =>
      shop(BRONZE + silver(each, from)),
    );
    return (await findings(before, after))[0].loss;
  };

  test.each([
    ['key, current_timestamp() AS seen', undefined, /^The values of `seen`.*`current_timestamp\(\)`/],
    ['key, CAST(current_date AS STRING) AS seen', undefined, /^The values of `seen`.*`current_date\(\)`/],
    ['key, uuid() AS id', undefined, /^The values of `id`/],
    ['*', 'STREAM(bronze) WHERE timestamp > now() - INTERVAL 1 DAY', /^Rows that passed its filter on/],
    [
      'b.key, r.rate',
      'STREAM(bronze) b JOIN main.ref.rates r ON b.key = r.key',
      /^What `main.ref.rates` held/,
    ],
    ['unix_timestamp(timestamp) AS at', undefined, /^Nothing but compute/],
    ["'now()' AS label, snow(key) AS depth", undefined, /^Nothing but compute/],
  ])('%s from %s', async (select, from, loss) => {
    expect(await lossOf({ select }, from)).toMatch(loss);
  });

  test.each([
    ['STREAM(main.raw.a)', 'main.raw.a', /^Rows since deleted from table `main.raw.a`/],
    ['STREAM(bronze)', 'bronze', /^Nothing but compute/],
    [
      "STREAM read_files('/Volumes/a')",
      "read_files('/Volumes/a')",
      /^Rows of files in `\/Volumes\/a`.* removed/,
    ],
    ['STREAM(main.raw.a)', 'main.raw.b', /^Every row from table `main.raw.a`/],
  ])('a stream of %s that becomes a view of %s', async (was, now, loss) => {
    const view = `CREATE MATERIALIZED VIEW silver AS SELECT * FROM ${now};`;
    expect((await findings(shop(BRONZE + silver({}, was)), shop(BRONZE + view)))[0].loss).toMatch(loss);
  });

  test.each([
    ['7 days', 'earliest', '`bronze` is 400 days old, so about 393 days of its history cannot come back.'],
    ['2w', 'earliest', 'so about 386 days of its history cannot come back.'],
    ['2 years', 'earliest', '`bronze` is 400 days old.'],
    ['forever', 'earliest', '`bronze` is 400 days old.'],
    ['7 days', 'latest', '`bronze` is 400 days old.'],
  ])('its age, against a retention of %s from %s', async (keeps, start, ending) => {
    const found = new Map([['main.shop.bronze', { ageInDays: 400, columns: {} }]]);
    const [before, after] = [{}, PARTITIONED].map((each) =>
      shop(table('bronze', kafka('orders', start), each)),
    );
    const [{ loss }] = await findings(before, after, {
      policy: { retention: [{ source: 'orders', keeps }] },
      liveTables: { found, unknown: new Map(), readers: new Map() },
    });
    expect(loss.slice(-ending.length)).toBe(ending);
  });

  test('rows that cannot come back stand above compute', async () => {
    const both = (options) => shop(BRONZE + silver(options) + table('raw', kafka('raw'), options));
    expect((await findings(both(), both(PARTITIONED))).map(({ dataset }) => dataset)).toEqual([
      'raw',
      'silver',
    ]);
  });
});

describe('protected', () => {
  const withGold = (options) => shop(BRONZE + silver(options), { ledger: gold() });

  test.each([
    ['tables.silver', 'blocked'],
    ['tables.Main.Shop.*', 'blocked'],
    ['main.shop.silver', 'blocked'],
    ['main.shop.gold', 'blocked'],
    ['main.shop.bronze', 'destructive'],
    ['*.silver', 'destructive'],
    ['pipelines.ledger', 'destructive'],
  ])('%s makes a break of silver %s', async (entry, level) => {
    const [finding] = await findings(withGold(), withGold(PARTITIONED), { policy: { protected: [entry] } });
    expect(finding.level).toBe(level);
    expect(finding.message.includes('The policy protects `main.shop.')).toBe(level === 'blocked');
  });

  test('a table blocks the delete of its pipeline, and of its schema', async () => {
    const schemas = { raw: { catalog_name: 'main', name: 'raw' } };
    const found = await findings(
      shop(BRONZE, { ledger: gold() }, { schemas }),
      bundle('shop', { ledger: gold() }),
      {
        policy: { protected: ['tables.bronze', 'main.raw.clicks'] },
      },
    );
    expect(found.map(({ level, resource }) => `${level} ${resource}`).sort()).toEqual([
      'blocked pipelines.orders',
      'blocked schemas.raw',
    ]);
  });
});

test('a break of state keeps its code where the columns clear another in front of it', async () => {
  const counted = (key, value) =>
    shop(
      table('totals', 'STREAM(main.raw.orders) GROUP BY 1', { select: `${key} AS id, ${value} AS total` }),
    );
  const sides = [counted('id', 'sum(amount)'), counted('CAST(id AS STRING)', 'sum(amount), count(*)')];
  const codes = async (schemas) => (await findings(...sides, { schemas })).map(({ code }) => code);
  const plain = await codes();
  expect(plain).toHaveLength(1);
  expect(await codes({ 'main.raw.orders': { id: 'string', amount: 'int' } })).toEqual(plain);
});
