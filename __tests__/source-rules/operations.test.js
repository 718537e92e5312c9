import { DEFAULT_POLICY } from '../../src/policy/model.ts';
import { looseningsOf } from '../../src/policy/loosening.ts';
import { readPolicy } from '../../src/policy/parse.ts';
import { judge } from '../../src/review/judge.ts';
import { refreshPlan } from '../../src/rules/operations/refresh.ts';
import { GUARD, kafka, pipeline, python, table } from '../support/source-facts.js';

const BRONZE = table('bronze', kafka('orders'));
const BACKUP = { warehouse: 'w1', schema: 'main.backups' };

/** Each source is one deployed pipeline: `p0`, `p1`… */
async function factsOf(sources, tables, { policy, operation = 'refresh', ...facts } = {}) {
  const pipelines = await Promise.all(
    sources.map((source, index) => pipeline(source, source, { key: `p${index}` })),
  );
  const entries = pipelines.map(({ resource }) => ({
    resource,
    owner: resource,
    type: 'pipelines',
    action: 'skip',
    changes: [],
    remoteState: { catalog: 'main', schema: 'shop' },
  }));
  const plan = { version: 2, entries };
  return {
    stage: 'deploy',
    operation,
    bundle: 'shop',
    target: 'prod',
    plan,
    pipelines,
    tables,
    policy: { ...DEFAULT_POLICY, ...policy },
    ...facts,
  };
}

const updatesOf = async (...request) =>
  refreshPlan(await factsOf(...request)).map((update) => update.map((each) => each.table.dataset.name));
const reviewOf = async (...request) => judge(await factsOf(...request));

describe('a refresh', () => {
  test('takes along the streams and materialized views below, and nothing else', async () => {
    const below = [
      table('silver', 'STREAM(bronze)'),
      'CREATE MATERIALIZED VIEW gold AS SELECT * FROM silver;',
      table('skipping', 'STREAM(bronze) WITH (SKIPCHANGECOMMITS)'),
      table('other', kafka('other')),
    ];
    expect(await updatesOf([BRONZE + below.join('\n')], ['Bronze'])).toEqual([['bronze', 'silver', 'gold']]);
  });

  test('updates each pipeline once, after all that it reads', async () => {
    const sources = [
      table('late', 'STREAM(middle)') + table('early', 'STREAM(bronze)'),
      table('middle', 'STREAM(bronze)'),
      BRONZE,
    ];
    expect(await updatesOf(sources, ['late', 'main.shop.bronze'])).toEqual([
      ['bronze'],
      ['middle'],
      ['late', 'early'],
    ]);
  });

  test('updates a pipeline twice where two feed each other', async () => {
    const sources = [BRONZE + table('back', 'STREAM(middle)'), table('middle', 'STREAM(bronze)')];
    expect(await updatesOf(sources, ['bronze'])).toEqual([['bronze'], ['middle'], ['back']]);
  });

  test('refuses a name that means two tables, or none', async () => {
    const sources = [BRONZE, { sql: BRONZE, schema: 'other' }];
    await expect(updatesOf(sources, ['bronze'])).rejects.toThrow(/main.shop.bronze .* and main.other.bronze/);
    await expect(updatesOf(sources, ['*'])).rejects.toThrow(/has a table "\*"/);
    expect(await updatesOf(sources, ['other.bronze'])).toEqual([['bronze']]);
  });

  test.each([
    ['a guard below', GUARD, {}, 'blocked'],
    ['a protected table below', '', { protected: ['tables.silver'] }, 'blocked'],
    ['a protected pipeline below', '', { protected: ['pipelines.p1'] }, 'blocked'],
    ['the protection of another table', '', { protected: ['tables.gold'] }, 'destructive'],
  ])('with %s', async (_, clauses, policy, verdict) => {
    const sources = [BRONZE, table('silver', 'STREAM(bronze)', { clauses })];
    expect((await reviewOf(sources, ['bronze'], { policy })).verdict).toBe(verdict);
  });

  test('says what a table loses through its source, and copies only what cannot come back', async () => {
    const sources = [BRONZE + table('silver', 'STREAM(bronze)')];
    const lossesOf = async (tables, facts) =>
      (await reviewOf(sources, tables, { policy: { backup: BACKUP }, ...facts })).findings.map(
        ({ loss }) => loss,
      );
    expect(await lossesOf(['bronze'])).toEqual([
      expect.stringMatching(/expired from Kafka topic `orders`.*first copied/),
      'Whatever it built from the rows that are lost from `main.shop.bronze`.',
    ]);
    expect(await lossesOf(['silver'])).toEqual(['Nothing but compute, as long as `bronze` is kept.']);
    const owed = [{ what: 'refresh', table: 'main.shop.silver', broken: 'main.shop.bronze' }];
    expect(await lossesOf(['silver'], { owed })).toEqual([
      expect.stringMatching(/lost in its own refresh.*first copied/),
    ]);
  });
});

describe('a checkpoint reset', () => {
  const reset = (sql, tables) => reviewOf([sql], tables, { operation: 'reset-checkpoints' });

  test.each([
    ['earliest', /repeats every row/],
    ['latest', /skips every row/],
    ['{"orders":{"0":7}}', /repeats rows if that position is before the last row/],
  ])('from %s says whether rows are repeated or skipped', async (start, loss) => {
    const { findings } = await reset(
      table('bronze', kafka('orders', start)) + table('silver', 'STREAM(bronze)'),
      ['bronze'],
    );
    expect(findings).toMatchObject([
      { rule: 'checkpoint-reset', level: 'destructive', loss: expect.stringMatching(loss) },
    ]);
  });

  test('names each stream in full, and leaves a backfill alone', async () => {
    const source = python(
      [
        'dp.create_streaming_table("events")',
        '@dp.append_flow(target="events")\ndef from_eu():\n    return spark.readStream.table("raw.eu")',
        '@dp.append_flow(target="events", once=True)\ndef history():\n    return spark.read.table("raw.old")',
      ].join('\n'),
    );
    expect((await reset(source, ['events'])).findings.map(({ message }) => message)).toEqual([
      expect.stringContaining('`main.shop.from_eu`'),
    ]);
  });

  test('refuses a table that has no checkpoint', async () => {
    await expect(reset('CREATE MATERIALIZED VIEW gold AS SELECT 1;', ['gold'])).rejects.toThrow(
      /no checkpoint/,
    );
  });
});

describe("the policy's backup", () => {
  test('needs both a warehouse and a schema', () => {
    const problemOf = (backup) => readPolicy(`backup: ${backup}`, 'prod').problem?.message;
    expect(problemOf('{ warehouse: w1, schema: main.backups }')).toBeUndefined();
    expect(problemOf('{ warehouse: w1 }')).toMatch(/`backup.schema` is missing/);
    expect(problemOf('{ warehouse: w1, schema: backups }')).toMatch(/must be written `catalog.schema`/);
  });

  test('is a loosening to remove, and none to add', () => {
    const backedUp = { ...DEFAULT_POLICY, backup: BACKUP };
    expect(looseningsOf(backedUp, DEFAULT_POLICY)).toMatchObject([{ change: 'no longer asks for a backup' }]);
    expect(looseningsOf(DEFAULT_POLICY, backedUp)).toEqual([]);
  });
});
