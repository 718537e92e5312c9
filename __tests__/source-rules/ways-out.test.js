import { alarms, stream } from '../support/jobs.js';
import { sides } from '../support/lakeflow.js';
import { judge, kafka, pipeline, python, table } from '../support/source-facts.js';

/** `«old|new»` marks what differs. */
async function findingsOn(text) {
  const [before, after] = sides(text.includes('CREATE') ? { 'p.sql': text } : python(text).files);
  return judge(await pipeline({ files: before }, { files: after }));
}

const union = (first, second) =>
  table('t', `STREAM(raw.${first}) UNION ALL SELECT * FROM STREAM(raw.${second})`);
const snapshots = (rows) => `@dp.temporary_view
def v():
    return ${rows}
dp.create_streaming_table("t")
dp.create_auto_cdc_from_snapshot_flow(target="t", source="v", keys=["id"], stored_as_scd_type=1)`;

test.each([
  ['sources in another order', union('«a|b»', '«b|a»'), /^Keep the sources in their old order\./],
  [
    'one source less',
    table('t', 'STREAM(raw.a) «UNION ALL SELECT * FROM STREAM(raw.b)|»'),
    /^Keep every source/,
  ],
  ['one topic less', table('t', kafka('a«,b|»')), /^Keep every source/],
  ['one topic more', table('t', kafka('a«|,b»')), /add a second flow/],
  [
    'a column less',
    table('t', 'STREAM(raw.a)', { select: 'id«, note|»' }),
    /^Keep the column, and leave it out/,
  ],
  [
    'a table made private',
    'CREATE «|PRIVATE» STREAMING TABLE t AS SELECT * FROM STREAM(raw.a);',
    /^Keep it published\.$/,
  ],
  [
    'another storage path',
    '@dp.table(path="/mnt/«a|b»")\ndef t():\n    return spark.readStream.table("raw.a")',
    /^Keep its storage path\./,
  ],
  ['other snapshots', snapshots('spark.read.table("raw.«a|b»")'), /each row that they lack is deleted/],
])('the way out fits %s', async (_, text, fix) => {
  expect(await findingsOn(text)).toMatchObject([{ fix: expect.stringMatching(fix) }]);
});

test('a source that is kept and filtered out is only a note', async () => {
  const text = table('t', 'STREAM(raw.a) UNION ALL SELECT * FROM STREAM(raw.b) «|WHERE false»');
  expect((await findingsOn(text)).filter(({ level }) => level !== 'note')).toEqual([]);
});

test("a job's stream that loses a source is not told to add a stream", async () => {
  const [before, after] = ['.union(spark.readStream.table("main.bronze.more"))', ''].map((steps) =>
    stream({ steps }),
  );
  expect(await alarms(before, after)).toMatchObject([{ fix: expect.stringMatching(/^Keep every source/) }]);
});

test('a filter on snapshots acts on the old rows too', async () => {
  const [{ message }] = await findingsOn(snapshots('spark.read.table("raw.a")«|.filter("paid")»'));
  expect(message).toMatch(/^`t` changes for all rows at its next snapshot/);
});

test('a refresh takes no row from a sink', async () => {
  const [{ loss }] = await findingsOn(`dp.create_sink("out", "delta", {"tableName": "main.out.orders"})
@dp.append_flow(target="out")
def feed():
    return spark.readStream.table("raw.«a|b»")`);
  expect(loss).toMatch(/^No stored row, but the sink is not emptied/);
});

test('a new join has no earlier lookups to lose', async () => {
  const text = table('t', 'STREAM(raw.a) «|LEFT JOIN raw.shops USING (shop)»', { select: 'id' });
  const [{ rule, loss }] = await findingsOn(text);

  expect(rule).toBe('static-join-changed');
  expect(loss).not.toContain('raw.shops');
});

test.each([
  ['gains a column', '«|, 1 AS origin»', 'include every column, and so gain `origin`'],
  ['loses a column', '«, 1 AS origin|»', 'include every column, and so lose `origin`'],
])('keys of all columns say so where the source %s', async (_, column, words) => {
  const findings = await findingsOn(
    table('bronze', 'STREAM(raw.a)', { select: `*${column}` }) +
      table('t', 'STREAM(bronze)', { select: 'DISTINCT *' }),
  );
  expect(findings.find(({ dataset }) => dataset === 't').message).toContain(words);
});
