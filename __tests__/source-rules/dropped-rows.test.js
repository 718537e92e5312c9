import { jobBundle, reviewOfJobs, stream } from '../support/jobs.js';
import { sides } from '../support/lakeflow.js';
import { GUARD, kafka, table } from '../support/source-facts.js';
import { pipelineIn, py } from '../support/will-run.js';

const STAYS_LOST = /The rows that the old \w+ dropped do not come back by themselves\.$/;
const READ = 'spark.readStream.table("main.raw.orders")';
const RAW = 'STREAM(main.raw.orders)';

/** `«old|new»` marks what differs. */
async function findingsOn(files) {
  const { findings } = await reviewOfJobs(...sides(files));
  return findings.filter(({ readiness }) => !readiness);
}
const inPipeline = (text) =>
  findingsOn(
    jobBundle('', {
      resources: { pipelines: { a: pipelineIn('a') } },
      files: text.includes('CREATE') ? { 'a/p.sql': text } : { 'a/p.py': py(text) },
    }),
  );
const inJob = (code) => findingsOn(jobBundle(code));
const python = (steps, decorator = '') => `@dp.table\n${decorator}\ndef t():\n    return ${READ}${steps}`;
const expecting = (constraint) => table('t', RAW, { clauses: `(id INT${constraint})` });
const viewed = (steps, decorator = '') => `${decorator}
@dp.temporary_view
def v():
    return ${READ}${steps}
@dp.table
def t():
    return spark.readStream.table("v")`;
const inBatches = (steps) => `def write(batch, id):
    batch${steps}.write.mode("append").saveAsTable("main.silver.orders")\n`;
const BATCHES = '.foreachBatch(write).start()';

test.each([
  ['a removed WHERE', table('t', `${RAW} «WHERE paid|»`)],
  ['a loosened WHERE', table('t', `${RAW} WHERE amount > «10|0»`)],
  ['a WHERE that loses a part', table('t', `${RAW} WHERE paid «AND amount > 0|»`)],
  [
    'a WHERE in a view',
    `CREATE TEMPORARY VIEW v AS SELECT * FROM ${RAW} «WHERE paid|»; ${table('t', 'STREAM(v)')}`,
  ],
  ['a removed filter', python('«.filter("paid")|»')],
  ['a loosened where', python('.where(F.col("country").isin("DE"«|, "FR"»))')],
  ['a removed dropna', python('«.dropna(subset=["id"])|»')],
  ['a removed na.drop', python('«.na.drop()|»')],
  ['a filter in a view', viewed('«.filter("paid")|»')],
  ['a removed constraint', expecting('«, CONSTRAINT c EXPECT (id > 0) ON VIOLATION DROP ROW|»')],
  ['a constraint that only warns', expecting(', CONSTRAINT c EXPECT (id > 0) «ON VIOLATION DROP ROW|»')],
  ['a loosened constraint', expecting(', CONSTRAINT c EXPECT (id > «9|0») ON VIOLATION DROP ROW')],
  ['a removed expectation', python('', '«@dp.expect_or_drop("c", "id > 0")|»')],
  ['one expectation of two', python('', '@dp.expect_all_or_drop({"c": "id > 0"«, "d": "paid"|»})')],
  ['an expectation on a view', viewed('', '@dp.expect«_or_drop|»("c", "id > 0")')],
])('in a pipeline, %s is a note on the dropped rows and the way to them', async (_, text) => {
  expect(await inPipeline(text)).toMatchObject([
    {
      level: 'note',
      rule: 'stream-logic-changed',
      dataset: 't',
      message: expect.stringMatching(STAYS_LOST),
      fix: expect.stringContaining('add a flow that runs once'),
    },
  ]);
});

test.each([
  ['a table', 'rules_from("main.ops.rules")'],
  ['a package', '{"c": vendor.positive("id")}'],
])('expectations that are now taken from %s are not said to be gone', async (_, rules) => {
  const text = `import vendor\n${python('', `@dp.expect_all_or_drop(«{"c": "id > 0"}|${rules}»)`)}`;
  expect((await inPipeline(text)).filter(({ message }) => STAYS_LOST.test(message))).toEqual([]);
});

test.each([
  ['a removed filter', stream({ steps: '«.filter("paid")|»' })],
  ['a loosened where', stream({ steps: '.where("amount > «10|0»")' })],
  [
    'a filter in a view',
    `${READ}«.where("paid")|».createOrReplaceTempView("v")\n${stream({ source: 'spark.sql("SELECT * FROM v")' })}`,
  ],
  ['a filter in foreachBatch', inBatches('«.filter("paid")|»') + stream({ sink: BATCHES })],
  ['a filter before foreachBatch', inBatches('') + stream({ steps: '«.filter("paid")|»', sink: BATCHES })],
])('in a job, %s is one such note, which advises no full refresh', async (_, code) => {
  expect(await inJob(code)).toMatchObject([
    {
      level: 'note',
      message: expect.stringMatching(STAYS_LOST),
      fix: expect.stringMatching(/one-time batch run\.$/),
    },
  ]);
});

test.each([
  [
    'a new watermark column',
    python('«.filter("paid")|».withWatermark("«a|b»", "1 hour").dropDuplicates(["id"])'),
  ],
  [
    'an inner join that becomes a left one',
    python('.join(spark.table("main.raw.shops"), "shop", "«inner|left»")'),
  ],
  ['a removed anti join', python('«.join(spark.table("main.raw.banned"), "id", "left_anti")|»')],
  [
    'the condition of a join of streams',
    table('t', `${RAW} o JOIN STREAM(main.raw.payments) p ON o.id = p.id «AND o.amount > p.amount|»`, {
      select: 'o.id, o.amount, p.amount AS paid',
    }),
  ],
])('the warning on %s does not hide them', async (_, text) => {
  const findings = await inPipeline(text);

  expect(findings[0].level).toBe('warning');
  expect(findings.filter(({ message }) => STAYS_LOST.test(message))).toMatchObject([
    { fix: expect.stringContaining('To get back the dropped rows') },
  ]);
});

test.each([
  ['a new filter', python('«|.filter("paid")»')],
  ['a renamed expectation', python('', '@dp.expect_or_drop("«c|d»", "id > 0")')],
  ['a removed expectation that only warned', python('', '«@dp.expect("c", "id > 0")|»')],
  [
    'a materialized view',
    'CREATE MATERIALIZED VIEW t (id INT«, CONSTRAINT c EXPECT (id > 0) ON VIOLATION DROP ROW|») AS SELECT id FROM main.raw.orders «WHERE paid|»;',
  ],
  [
    'totals that are written anew',
    table('t', `${RAW} GROUP BY id «HAVING sum(amount) > 9|»`, { select: 'id, sum(amount) AS total' }),
  ],
  [
    'snapshots',
    `@dp.temporary_view
def v():
    return spark.read.table("main.raw.orders")«.filter("paid")|»
dp.create_streaming_table("t")
dp.create_auto_cdc_from_snapshot_flow(target="t", source="v", keys=["id"], stored_as_scd_type=1)`,
  ],
])('no rows stay lost with %s', async (_, text) => {
  expect((await inPipeline(text)).filter(({ message }) => /dropped/.test(message))).toEqual([]);
});

describe('the way to the dropped rows', () => {
  const silver = (clauses) =>
    table('bronze', kafka('orders')) + table('t', 'STREAM(bronze) «WHERE paid|»', { clauses });

  test('is a refresh only where that loses nothing and is allowed', async () => {
    expect((await inPipeline(silver('')))[0].fix).toMatch(/refresh workflow with `tables: t`\.$/);
    expect((await inPipeline(silver(GUARD)))[0].fix).toContain('add a flow that runs once');
  });

  test('raises no alarm when it is followed', async () => {
    const backfill =
      'CREATE FLOW backfill AS INSERT INTO ONCE t BY NAME SELECT * FROM bronze WHERE NOT paid;';
    expect(await inPipeline(`${silver(GUARD)}«|${backfill}»`)).toMatchObject([{ level: 'note' }]);
  });
});
