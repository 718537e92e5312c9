import { outcomes, python, sides } from '../support/lakeflow.js';

const breaks = async (added, step, from = 'bronze') =>
  (
    await outcomes(
      ...sides(
        python(`
@dp.table
def bronze():
    return spark.readStream.table("raw.orders")${added}
@dp.table
def silver():
    df = spark.readStream.table("${from}")
    return df.${step}`),
      ),
    )
  ).some((outcome) => !outcome.startsWith('forward'));

describe.each(['.select("id", "sku"«|, "new"»)', '«|.withColumn("new", F.lit(1))»'])(
  'upstream %s',
  (added) => {
    test.each([
      'dropDuplicates([c for c in df.columns if c != "new"])',
      'dropDuplicates([c for c in df.columns if c not in ("new", "other")])',
      'dropDuplicates([c for c in df.columns if not c.startswith("ne")])',
      'dropDuplicates(list(set(df.columns) - {"new"}))',
      'dropDuplicates(«df.columns|[c for c in df.columns if c != "new"]»)',
      'drop("new").distinct()',
      'drop("New").distinct()',
    ])('%s leaves the new column out of its state', async (step) => {
      expect(await breaks(added, step)).toBe(false);
    });

    test.each([
      'dropDuplicates([c for c in df.columns if c != "sku"])',
      'dropDuplicates([c for c in df.columns if c in ("new", "sku")])',
      'dropDuplicates([c for c in df.columns if not c.endswith("ne")])',
      'dropDuplicates(«df.columns|[c for c in df.columns if c not in ("new", "sku")]»)',
      'drop("sku").distinct()',
      'dropDuplicates([c for c in df.columns if c != "New"])',
      'dropDuplicates([c for c in df.columns if not c.startswith("NE")])',
      'dropDuplicates(list(set(df.columns) - {"NEW"}))',
    ])('%s has other keys', async (step) => {
      expect(await breaks(added, step)).toBe(true);
    });
  },
);

const without = (name) => `dropDuplicates([c for c in df.columns if c != "${name}"])`;

test.each([
  '«|.withColumn("New", F.lit(1))»',
  '.select("id"«|, F.col("a").alias("New")»)',
  '.selectExpr("id"«|, "a AS New"»)',
  '.selectExpr("id"«|, "New"»)',
  '«|.withColumn("New", F.lit(1)).fillna({"New": 0})»',
  '.select("id"«|, "a"»)«|.withColumnRenamed("a", "New")»',
])('after %s, only the same letter case leaves the column out', async (added) => {
  expect(await breaks(added, without('New'))).toBe(false);
  expect(await breaks(added, without('new'))).toBe(true);
});

test('a list of known columns has the letter case of the code that makes them', async () => {
  const source = (name) => `
@dp.table
def silver():
    df = spark.readStream.table("raw.orders").select("id"«|, "new"»)
    skipped = "${name}"
    return df.dropDuplicates([c for c in df.columns if c != skipped])`;
  const isBroken = async (name) =>
    (await outcomes(...sides(python(source(name))))).some((outcome) => !outcome.startsWith('forward'));
  expect([await isBroken('New'), await isBroken('new')]).toEqual([true, false]);
});

test('another letter case leaves out another column of an outside table', async () => {
  expect(await breaks('', without('«New|new»'), 'raw.orders')).toBe(true);
});

test('a column that an outside table may have had is no longer a key', async () => {
  const step = 'dropDuplicates(«df.columns|[c for c in df.columns if c != "new"]»)';
  expect(await breaks('', step, 'raw.orders')).toBe(true);
});
