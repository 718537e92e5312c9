import { stringify } from 'yaml';
import { diff } from '../../src/commands/offline.ts';
import { folderOf, removeFolders } from '../support/desk.js';
import { sides } from '../support/lakeflow.js';

afterAll(removeFolders);

const PIPELINE = `import dlt
@dlt.table
def bronze():
    return spark.readStream.format("cloudFiles").load("/Volumes/main/raw/in/orders")
@dlt.table
def rates():
    return spark.readStream.table("main.raw.rates")
@dlt.table
def people():
    return spark.readStream.option("skipChangeCommits", "true").table("main.raw.people")
`;
const STANDING = `spark.table("a").write.mode("append").saveAsTable("main.log.history")
spark.readStream.table("main.raw.b").writeStream.option("checkpointLocation", "/Volumes/main/ops/state/b").toTable("main.log.copy")
`;
const notebook = (text) => `# Databricks notebook source\n${text}\n`;
const task = (key, parameters, more) => ({
  task_key: key,
  notebook_task: { notebook_path: `${key.replace(/\d/, '')}.py`, base_parameters: parameters },
  ...more,
});

/** The findings of a change in which `«old|new»` marks what differs. `job` may be a pair, for before and after. */
async function findings(text, { job = { tasks: [task('work')] }, pipeline = PIPELINE } = {}) {
  const files = { 'work.py': notebook(text), 'standing.py': notebook(STANDING), 'p.py': pipeline };
  const folders = sides(files).map((side, index) => {
    const resources = {
      pipelines: {
        p: { name: 'p', catalog: 'main', schema: 'shop', libraries: [{ file: { path: 'p.py' } }] },
      },
      jobs: { standing: { tasks: [task('standing')] }, j: Array.isArray(job) ? job[index] : job },
    };
    const bundle = { bundle: { name: 'shop' }, resources, targets: { prod: { default: true } } };
    return folderOf({ ...side, 'databricks.yml': stringify(bundle) });
  });
  return (await diff({ operands: folders })).findings.filter(({ readiness }) => !readiness);
}

const levels = async (...change) => (await findings(...change)).map(({ level, rule }) => `${level} ${rule}`);
const sql = (statement) => `spark.sql(f"${statement}")`;
const overwrite = (table) => `spark.table("a").write.mode("overwrite").saveAsTable(${table})`;
const [DESTRUCTIVE, WARNING] = [['destructive data-erased'], ['warning data-erased']];
const DROP = sql('DROP TABLE main.shop.bronze');

test.each([
  [DROP, 'drops `main.shop.bronze`, which `pipelines.p` owns.'],
  [
    sql('TRUNCATE TABLE log.history'),
    'That affects `main.log.history`, which task `standing` of `jobs.standing` adds rows to.',
  ],
  [sql('DELETE FROM main.log.copy WHERE a < 1'), 'deletes rows from `main.log.copy`, which task'],
  [overwrite('"main.raw.rates"'), 'overwrites `main.raw.rates`, which `pipelines.p` streams from.'],
  [sql('DROP SCHEMA main.raw CASCADE'), 'drops the schema `main.raw`. That affects'],
  [sql('DROP VOLUME main.ops.state'), "keeps a stream's checkpoint."],
  [sql('DROP TABLE main.shop.retired'), 'in the schema that `pipelines.p` publishes to'],
  ['dbutils.fs.rm("dbfs:/Volumes/Main/ops/state/b/offsets", True)', "keeps a stream's checkpoint."],
  ['import shutil; shutil.rmtree("/Volumes/main/raw/in")', 'That affects `/Volumes/main/raw/in/orders`'],
  ['# COMMAND ----------\n# MAGIC %sql\n# MAGIC TRUNCATE TABLE main.shop.bronze', 'truncates'],
  ['# COMMAND ----------\n# MAGIC %fs rm -r /Volumes/main/ops/state', 'deletes `/Volumes/main/ops/state`'],
  ['# COMMAND ----------\n# MAGIC %sh\n# MAGIC rm /Volumes/main/raw/in/orders/*.json', 'streams from'],
  [`import vendor\nif vendor.asked(): ${DROP}`, 'Whether this runs depends on a condition'],
])('%s is destructive', async (statement, words) => {
  expect(await findings(`«|${statement}»`)).toMatchObject([
    { level: 'destructive', rule: 'data-erased', file: 'work.py', message: expect.stringContaining(words) },
  ]);
});

test.each([
  sql('DROP TABLE main.other.t'),
  sql('DROP TABLE {vendor.name()}'),
  sql('DROP TABLE bronze'),
  sql('DELETE FROM main.raw.people WHERE id = 1'),
  overwrite('f"main.shop.{vendor.name()}"'),
  'spark.table("a").write.mode(vendor.mode()).saveAsTable("main.log.history")',
  'dbutils.fs.rm("/Volumes/main/other/v", True)',
  'dbutils.fs.rm(vendor.root() + "/state", True)',
])('%s is a warning', async (statement) => {
  expect(await levels(`import vendor\n«|${statement}»`)).toEqual(WARNING);
});

test.each([
  ['a rebuilt table', `«|${overwrite('"main.shop.report"')}»`],
  ['a rebuilt table of a partly known name', `«|${overwrite('f"main.mart.{vendor.name()}"')}»`],
  [
    'a scratch table',
    `«|${sql('CREATE TABLE main.shop.tmp AS SELECT 1')}\n${sql('DROP TABLE main.shop.tmp')}»`,
  ],
  [
    'a table that is emptied and filled',
    `${sql('«TRUNCATE|DROP» TABLE m.s.t')}\n${sql('INSERT INTO m.s.t SELECT 1')}`,
  ],
  ['a temporary folder', '«|import shutil, tempfile\nshutil.rmtree(tempfile.mkdtemp())»'],
  [
    'a moved and reformatted statement',
    `«${DROP}|def f(t):\n    spark.sql("drop  table if exists " + t)\nf("Main.shop.bronze")»`,
  ],
  [
    'another spelling of an overwrite',
    `«${overwrite('"main.raw.rates"')}|${sql('INSERT OVERWRITE main.raw.rates SELECT 1')}»`,
  ],
  ['a function that nothing calls', `«|def reset():\n    ${DROP}»`],
  [
    'a first load',
    `«|if not spark.catalog.tableExists("main.log.history"):\n    ${overwrite('"main.log.history"')}»`,
  ],
  ['a removed statement', `«${DROP}|»`],
])('%s raises nothing', async (_, text) => {
  expect(await levels(`import vendor\n${text}`)).toEqual([]);
});

const cell = (magic) => `# COMMAND ----------\n# MAGIC ${magic}`;

describe('writing over files', () => {
  const STATE = '/Volumes/main/ops/state';
  const added = (statement) => `import os, shutil, vendor\nfrom pathlib import Path\n«|${statement}»`;

  test.each([
    `dbutils.fs.cp("/mnt/backup", "${STATE}/b", True)`,
    `dbutils.fs.cp("/mnt/backup/7", to="dbfs:${STATE}/b/offsets/7")`,
    `dbutils.fs.put("${STATE}/b/metadata", "{}", True)`,
    `shutil.copytree("/tmp/b", "${STATE}/b", dirs_exist_ok=True)`,
    `shutil.move("/tmp/7", "${STATE}/b/commits/7")`,
    `import tarfile\ntarfile.open("/tmp/b.tgz").extractall("${STATE}/b")`,
    `from zipfile import ZipFile\nwith ZipFile("/tmp/b.zip") as z:\n    z.extractall(path="${STATE}/b")`,
    `open("${STATE}/b/offsets/7", "w").write("v1")`,
    `Path("${STATE}/b/offsets/7").write_text("v1")`,
    `Path("${STATE}/b/offsets/7").open("wb")`,
    `vendor.client().files.upload("${STATE}/b/metadata", vendor.text(), overwrite=True)`,
    cell(`%fs cp -r /mnt/backup ${STATE}/b`),
    cell(`%fs put ${STATE}/b/metadata "a/b"`),
    cell(`%sh rsync -a /tmp/b/ ${STATE}/b/ --exclude tmp`),
    cell(`%sh rsync -a /tmp/b/ ${STATE}/b/ --exclude "tmp/*" 2>&1`),
    cell(`%sh cp -r -t ${STATE}/b /tmp/b/offsets`),
    cell(`%sh echo v1 > ${STATE}/b/offsets/7`),
  ])('%s replaces a checkpoint', async (statement) => {
    expect(await findings(added(statement))).toMatchObject([
      { level: 'destructive', rule: 'data-erased', loss: expect.stringContaining('what the new files say') },
    ]);
  });

  test('an archive that is packed or unpacked elsewhere raises nothing', async () => {
    const statements = `import zipfile
with zipfile.ZipFile("/tmp/report.zip", "w") as z:
    z.writestr("a.txt", "x")
zipfile.ZipFile("/tmp/in.zip").extractall("/Volumes/main/raw/landing")`;
    expect(await levels(added(statements))).toEqual([]);
  });

  test('a move onto a checkpoint is judged at both ends', async () => {
    const found = await levels(added(`dbutils.fs.mv("/mnt/backup", "${STATE}/b", True)`));
    expect(found.toSorted()).toEqual([...DESTRUCTIVE, ...WARNING]);
  });

  test('a copy into the folder that holds a checkpoint warns', async () => {
    expect(await levels(added(`dbutils.fs.cp("/mnt/backup", "${STATE}", recurse=True)`))).toEqual(WARNING);
  });

  test.each([
    `shutil.copy("README.md", "${STATE}/b")`,
    `open(f"${STATE}/{vendor.name()}/offsets/7", "w")`,
    `dbutils.fs.cp("/mnt/backup", f"${STATE}/{vendor.name()}", True)`,
  ])('%s may miss the checkpoint, and warns', async (statement) => {
    expect(await levels(added(statement))).toEqual(WARNING);
  });

  test('a checkpoint whose place is not known is harmed only by a copy to that same place', async () => {
    const stream = `import vendor\nplace = vendor.place()
spark.readStream.table("m.s.t").writeStream.option("checkpointLocation", place).toTable("m.s.u")\n`;
    const copy = (to) => levels(`${stream}«|dbutils.fs.cp("/mnt/a", ${to}, True)»`);
    expect(await copy('"/mnt/exports"')).toEqual([]);
    expect(await copy('place')).toEqual(DESTRUCTIVE);
  });

  test.each([
    ['open("/dbfs/mnt/kept/run.log", "a")', '/mnt/kept', WARNING],
    ['dbutils.fs.mv("/mnt/in", "/mnt/kept", True)', '/mnt/kept', WARNING],
    ['open("/dbfs/mnt/kept/run.log", "a")', '/mnt/kept/run.log', []],
  ])('after %s, deleting %s gives %j', async (write, path, expected) => {
    expect(await levels(`${write}\n«|dbutils.fs.rm("${path}", True)»`)).toEqual(expected);
  });

  test("a copy into a table's log is destructive", async () => {
    const filled = 'spark.table("a").write.mode("append").save("/mnt/t")\n';
    const copy = (to) => levels(filled + added(`dbutils.fs.cp("/mnt/old", "${to}", True)`));
    expect(await copy('/mnt/t/_delta_log')).toEqual(DESTRUCTIVE);
    expect(await copy('/mnt/t/day=1')).toEqual([]);
  });

  test.each([
    `dbutils.fs.cp("${STATE}/b", "${STATE}/b_backup", True)`,
    `dbutils.fs.cp("/mnt/notes.txt", "${STATE}")`,
    `dbutils.fs.put("${STATE}/b/README", "ours")`,
    'dbutils.fs.cp("/mnt/new", "/Volumes/main/raw/in/orders", True)',
    'dbutils.fs.cp("/mnt/new", vendor.place(), True)',
    `open("${STATE}/b/offsets/7").read()`,
    cell(`%sh cp -r ${STATE}/b /tmp/b > /dev/null`),
    cell(`%sh cp -r ${STATE}/b/offsets ${STATE}/b/commits .`),
    cell(`%sh cp -r -t /tmp/backup ${STATE}/b`),
    cell(`%sh rsync -a --exclude a/b ${STATE}/b backup`),
    cell(`%sh echo "checkpoint -> ${STATE}/b/offsets"`),
    cell(`%sh tee /tmp/a < ${STATE}/b/metadata`),
    `open(f"${STATE}/{vendor.name()}", "w")`,
    'dbutils.fs.cp("/mnt/new", f"{vendor.place()}/{vendor.name()}", True)',
  ])('%s raises nothing', async (statement) => {
    expect(await levels(added(statement))).toEqual([]);
  });
});

describe('a change to the columns of a table', () => {
  const altered = (change) => `«|${sql(`ALTER TABLE ${change}`)}»`;

  test.each([
    ['main.raw.b RENAME COLUMN a TO b', "`allowSourceColumnRename` on the stream's reader"],
    ['main.raw.b DROP COLUMN a', 'allowSourceColumnDrop'],
    ["main.raw.b ALTER COLUMN c COMMENT 'x', a.b TYPE DECIMAL(20, 2)", 'allowSourceColumnTypeChange'],
    ['main.raw.people RENAME a TO b', "streaming.allowSourceColumnRename` in the pipeline's configuration"],
    ['main.log.copy RENAME COLUMN a TO b', 'Leave the column as it is'],
    ['main.log.copy RENAME TO main.log.old', "Keep the table's name"],
  ])('%s is destructive', async (change, words) => {
    expect(await findings(altered(change))).toMatchObject([
      { level: 'destructive', rule: 'data-erased', fix: expect.stringContaining(words) },
    ]);
  });

  test.each([
    ['main.log.history RENAME COLUMN a TO b', WARNING],
    ['main.shop.bronze RENAME COLUMN a TO b', WARNING],
    ['main.raw.b REPLACE COLUMNS (a INT)', WARNING],
    ['main.other.t RENAME COLUMN a TO b', []],
    ['main.log.copy ALTER COLUMN a TYPE BIGINT', []],
    ["main.raw.b ALTER COLUMN type COMMENT 'a type'", []],
    ['main.raw.b ADD COLUMN a INT', []],
  ])('%s gives %j', async (change, expected) => {
    expect(await levels(altered(change))).toEqual(expected);
  });

  test('a stream that tracks its schema gets a warning, and one that is new gets nothing', async () => {
    const stream = (option) =>
      `spark.readStream${option}.table("m.s.t").writeStream.option("checkpointLocation", "/mnt/c").toTable("m.s.u")\n`;
    const rename = altered('m.s.t RENAME COLUMN a TO b');
    expect(await levels(stream('.option("schemaTrackingLocation", "/mnt/c")') + rename)).toEqual(WARNING);
    expect(await levels(`«|${stream('')}»${rename}`)).not.toContainEqual(expect.stringContaining('erased'));
  });
});

describe.each([
  [
    's3a://lake',
    'import boto3\nclient = boto3.client("s3")\nbucket = boto3.Session().resource("s3").Bucket("lake")',
    [
      'client.delete_object(Bucket="lake", Key="FOLDER/offsets/7")',
      'client.delete_objects(Bucket="lake", Delete={"Objects": [{"Key": "FOLDER/metadata"}]})',
      'bucket.objects.filter(Prefix="FOLDER").delete()',
      'bucket.Object("FOLDER/metadata").delete()',
      'import s3fs; s3fs.S3FileSystem().rm("lake/FOLDER", recursive=True)',
      'import fsspec; fsspec.filesystem("s3").rm("s3://lake/FOLDER", recursive=True)',
      'import awswrangler as wr; wr.s3.delete_objects("s3://lake/FOLDER/")',
      'import awswrangler as wr; wr.s3.delete_objects(path=["s3://lake/FOLDER/metadata"])',
      'for each in bucket.objects.filter(Prefix="FOLDER/"): each.delete()',
      'for each in client.list_objects_v2(Bucket="lake", Prefix="FOLDER").get("Contents", []): client.delete_object(Bucket="lake", Key=each["Key"])',
      'for page in client.get_paginator("list_objects_v2").paginate(Bucket="lake", Prefix="FOLDER/"): client.delete_objects(Bucket="lake", Delete={"Objects": [{"Key": it["Key"]} for it in page["Contents"]]})',
    ],
  ],
  [
    'abfss://lake@shop.dfs.core.windows.net',
    'from azure.storage.blob import BlobServiceClient, ContainerClient\nfrom azure.storage.filedatalake import DataLakeServiceClient\nlake = BlobServiceClient("https://shop.blob.core.windows.net", credential=vendor.key()).get_container_client("lake")',
    [
      'lake.delete_blob("FOLDER/metadata")',
      'dbutils.fs.rm("wasbs://lake@shop.blob.core.windows.net/FOLDER", True)',
      'lake.get_blob_client("FOLDER/metadata").delete_blob()',
      'for each in lake.list_blobs(name_starts_with="FOLDER"): lake.delete_blob(each.name)',
      'lake.delete_blobs(*lake.list_blobs(name_starts_with="FOLDER/"))',
      'ContainerClient.from_connection_string(vendor.key(), "lake").delete_blob("FOLDER/metadata")',
      'DataLakeServiceClient(account_url="https://shop.dfs.core.windows.net").get_file_system_client(file_system="lake").get_directory_client("FOLDER").delete_directory()',
    ],
  ],
  [
    'gs://lake',
    'from google.cloud import storage\nclient = storage.Client()\nbucket = client.bucket("lake")',
    [
      'bucket.blob("FOLDER/metadata").delete()',
      'storage.Blob.from_uri("gs://lake/FOLDER/metadata", client=client).delete()',
      'for each in client.list_blobs("lake", prefix="FOLDER/"): each.delete()',
      'bucket.delete_blobs(list(bucket.list_blobs(prefix="FOLDER")))',
    ],
  ],
])('a client of %s', (root, prelude, statements) => {
  const stream = `spark.readStream.table("m.s.t").writeStream.option("checkpointLocation", "${root}/state/t").start("${root}/tables/u")`;
  const run = (statement, folder) =>
    levels(`import vendor\n${prelude}\n${stream}\n«|${statement.replace('FOLDER', folder)}»`);

  test.each(statements)('%s', async (statement) => {
    expect(await run(statement, 'state/t')).toEqual(DESTRUCTIVE);
    expect(await run(statement, 'tables/u')).toEqual(DESTRUCTIVE);
    expect(await run(statement, 'exports')).toEqual(WARNING);
  });
});

test.each([
  ['bucket.objects.all().delete()', DESTRUCTIVE],
  ['client.put_object(Bucket="lake", Key="state/t/metadata", Body="")', DESTRUCTIVE],
  ['client.upload_file("/tmp/7", "lake", "state/t/offsets/7")', DESTRUCTIVE],
  ['for each in bucket.objects.all():\n    if each.key.endswith(".csv"): each.delete()', WARNING],
  ['client.delete_object(Bucket="other", Key="state/t/metadata")', WARNING],
  ['bucket.upload_file("/tmp/a", "out/a")\nbucket.Object("out/a").delete()', []],
  ['bucket.upload_file("/tmp/a", "out/a")\nbucket.objects.filter(Prefix="out/").delete()', WARNING],
  ['import vendor; bucket.objects.filter(**vendor.request()).delete()', WARNING],
  ['import vendor; client.delete_object(**vendor.request())', WARNING],
  ['import vendor; client.put_object(Bucket="lake", Key=vendor.key(), Body="")', []],
  ['import fsspec; fsspec.filesystem("file").rm("/tmp/a")', []],
  ['from azure.storage.fileshare import ShareClient; ShareClient("a", "lake").delete_directory("state")', []],
  ['print(list(bucket.objects.filter(Prefix="state/t")))', []],
  ['bucket.Policy().delete()\nboto3.resource("dynamodb").Table("lake").delete()', []],
])('with a checkpoint in S3, %s gives %j', async (statement, expected) => {
  const text = `import boto3
client, bucket = boto3.client("s3"), boto3.resource("s3").Bucket("lake")
spark.readStream.table("m.s.t").writeStream.option("checkpointLocation", "s3://lake/state/t").toTable("m.s.u")
«|${statement}»`;
  expect(await levels(text)).toEqual(expected);
});

describe('a loop that polls', () => {
  const polling = (start, condition, body, after = '') =>
    `import time\non, n, seen = True, 0, []\n${start}\nwhile ${condition}:\n    time.sleep(5)\n    ${body.join('\n    ')}\n${after}`;
  const NEW = `«pass|${DROP}»`;
  const WORKER = `class Worker:
    on, n = True, 0
    def tick(self):
        self.n += 1
        self.on = self.n < 120
w = Worker()`;

  test.each([
    ['in a late round', polling('', 'on', ['n += 1', `if n % 1440 == 0: ${NEW}`])],
    ['in a late round of `while True`', polling('', 'True', ['n += 1', `if n == 5: ${NEW}`])],
    ['in the last round of a count', polling('', 'n != 200', ['n += 1', `if n == 200: ${NEW}`])],
    ['once a list has grown', polling('', 'on', ['seen.append(1)', `if len(seen) > 300: ${NEW}`])],
    [
      'in the round after a late one',
      polling('old = False', 'on', [`if old: ${NEW}`, 'n += 1', 'if n > 300: old = True']),
    ],
    ['after a counter has cleared the flag', polling(WORKER, 'w.on', ['w.tick()'], `if w.n == 120: ${NEW}`)],
    ['after a signal has cleared the flag', polling('', 'on', [], `if not on: ${NEW}`)],
    [
      "after a signal has cleared the module's flag",
      `import time\non = True\ndef wait():\n    while on: time.sleep(5)\nwait()\nif not on: ${NEW}`,
    ],
  ])('a new statement %s is found', async (_, text) => {
    expect(await levels(text)).toEqual(DESTRUCTIVE);
  });

  test('a table that is added to the list which `while True` works through raises nothing', async () => {
    const start =
      'spark.readStream.table(t).writeStream.option("checkpointLocation", f"/mnt/{t}").toTable(f"m.s.{t}")';
    const body = ['if not todo: break', 't = todo.pop()', start];
    expect(await levels(polling('todo = [«|"c", »"a", "b"]', 'True', body))).toEqual([]);
  });

  test.each(['on', 'True'])('an edit beside a late statement in `while %s` raises nothing', async (flag) => {
    const body = ['n += 1', 'seen.append(n)', 'print("«a|b»")', `if n % 1440 == 0: ${DROP}`];
    expect(await levels(polling('', flag, body))).toEqual([]);
  });
});

describe('a statement that was there already', () => {
  const pair = (make, ...values) => ({ job: values.map(make) });

  test('counts when a parameter selects it', async () => {
    const text = `if dbutils.widgets.get("mode") == "reset":\n    ${DROP}`;
    const job = (mode) => ({ tasks: [task('work', { mode })] });
    expect(await levels(text, pair(job, 'load', 'reset'))).toEqual(DESTRUCTIVE);
    expect(await levels(text, pair(job, 'load', 'other'))).toEqual([]);
  });

  test('counts when a second task runs it, and not when its task is renamed', async () => {
    const job = (keys) => ({ tasks: keys.map((key) => task(key)) });
    expect(await levels(DROP, pair(job, ['work'], ['work', 'work2']))).toEqual(DESTRUCTIVE);
    expect(await levels(DROP, pair(job, ['work'], ['work2']))).toEqual([]);
  });

  test("counts when its task's condition is turned on", async () => {
    const job = (reset) => ({
      parameters: [{ name: 'reset', default: reset }],
      tasks: [
        {
          task_key: 'asked',
          condition_task: { op: 'EQUAL_TO', left: '{{job.parameters.reset}}', right: 'y' },
        },
        task('work', {}, { depends_on: [{ task_key: 'asked', outcome: 'true' }] }),
      ],
    });
    expect(await levels(DROP, pair(job, 'n', 'y'))).toEqual(DESTRUCTIVE);
  });

  test('counts when it loses its condition, and warns when that is rewritten', async () => {
    expect(await levels(`import vendor\n«if vendor.asked(): |»${DROP}`)).toEqual(DESTRUCTIVE);
    expect(await levels(`import vendor\nif vendor.asked(«1|2»): ${DROP}`)).toEqual(WARNING);
  });

  test('counts when it deletes other rows', async () => {
    expect(await levels(sql('DELETE FROM main.log.history WHERE age > «90|7»'))).toEqual(DESTRUCTIVE);
  });
});

test('a pipeline that drops a table is judged like a job', async () => {
  const pipeline = `${PIPELINE}«|${sql('DROP TABLE main.log.history')}»`;
  expect(await levels('', { pipeline })).toEqual(DESTRUCTIVE);
});

test('a full refresh from code is destructive, and a parameter that asks for one warns', async () => {
  const start = 'from databricks.sdk import WorkspaceClient\nWorkspaceClient().pipelines.start_update("1"';
  expect(await levels(`${start}, full_refresh=«False|True»)`)).toEqual(['destructive refresh-triggered']);
  expect(await levels(`«|${start})»`)).toEqual([]);
  const job = (...values) => values.map((full_refresh) => ({ tasks: [task('work', { full_refresh })] }));
  expect(await levels('', { job: job('false', 'true') })).toEqual(['warning refresh-triggered']);
  expect(await levels('', { job: job('true', 'false') })).toEqual([]);
});

test.each([
  ['cloudFiles.cleanSource', 'OFF', 'DELETE', true],
  ['cloudFiles.cleanSource', 'MOVE', 'DELETE', true],
  ['cloudFiles.cleanSource', 'DELETE', 'MOVE', false],
  ['failOnDataLoss', 'true', 'False', true],
  ['failOnDataLoss', 'false', 'true', false],
])('%s from %s to %s warns: %s', async (option, was, now, warns) => {
  const format = option.startsWith('cloud') ? 'cloudFiles' : 'kafka';
  const pipeline = PIPELINE.replace('"cloudFiles")', `"${format}").option("${option}", "«${was}|${now}»")`);
  expect(await levels('', { pipeline })).toEqual(warns ? ['warning source-loss-allowed'] : []);
});
