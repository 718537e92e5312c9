import { shellOperations } from '../../src/lakeflow/effects/shell.ts';
import { withoutFingerprints } from '../../src/lakeflow/unknowns.ts';
import { python, read, sql } from '../support/lakeflow.js';

const told = ({ action, on, name, part, unsure }) =>
  withoutFingerprints(
    [unsure && 'may', action, on !== 'table' && on, name, part && `(${part})`].filter(Boolean).join(' '),
  );

async function effects(files, settings) {
  const graph = await read(files, { catalog: 'c', schema: 's', ...settings });
  return graph.effects.map(told).join('; ');
}

describe('what SQL does to stored data', () => {
  test.each([
    ['DROP TABLE IF EXISTS `Raw`.Orders', 'drop c.raw.orders'],
    ['USE CATALOG x; USE SCHEMA y; TRUNCATE TABLE t', 'truncate x.y.t'],
    ["TRUNCATE TABLE t PARTITION (d = '1')", "truncate c.s.t (( d = '1' ))"],
    ['CREATE OR REPLACE TABLE t AS SELECT replace(a, b) FROM u', 'replace c.s.t'],
    ['CREATE OR REPLACE TABLE t DEEP CLONE u', 'replace c.s.t'],
    ['CREATE TABLE IF NOT EXISTS t (a INT)', 'create c.s.t'],
    ['WITH x AS (SELECT 1) INSERT OVERWRITE TABLE t SELECT * FROM x', 'overwrite c.s.t'],
    ['INSERT INTO t REPLACE WHERE d > 1 SELECT * FROM u', 'overwrite c.s.t (where d > 1)'],
    ['INSERT INTO t SELECT 1; COPY INTO u FROM "/a"', 'append c.s.t; append c.s.u'],
    ['DELETE FROM t WHERE 1=1', 'delete c.s.t'],
    ['DELETE FROM delta.`dbfs:/mnt/T/` WHERE a < :age', 'delete path /mnt/T (a < 7)'],
    ["DELETE FROM IDENTIFIER('x.t' || :age)", 'delete c.x.t7'],
    ['UPDATE t AS x SET a = 1', 'update c.s.t'],
    ['MERGE INTO t USING u ON a WHEN MATCHED THEN UPDATE SET * WHEN MATCHED THEN DELETE', 'merge c.s.t'],
    [
      'MERGE INTO t USING u ON a WHEN NOT MATCHED BY SOURCE THEN DELETE',
      'merge c.s.t; delete c.s.t (not matched by source then delete)',
    ],
    [
      'DROP SCHEMA raw CASCADE; DROP SCHEMA empty; DROP CATALOG k CASCADE',
      'drop schema c.raw; drop catalog k',
    ],
    ['DROP VOLUME v', 'drop path /Volumes/c/s/v'],
    ['RESTORE TABLE t TO VERSION AS OF 3', 'restore c.s.t'],
    ['VACUUM t RETAIN 0 HOURS; VACUUM u; VACUUM v RETAIN 168 HOURS', 'vacuum c.s.t (0)'],
    ['VACUUM t RETAIN 0 HOURS DRY RUN', ''],
    ['ALTER TABLE t DROP COLUMN a; ALTER TABLE u RENAME TO v', 'drop-column c.s.t (a); rename c.s.u'],
    ['ALTER TABLE t DROP CONSTRAINT a', ''],
    ['REFRESH STREAMING TABLE t FULL; REFRESH TABLE u; REFRESH MATERIALIZED VIEW v FULL', 'refresh c.s.t'],
    ["BEGIN IF x THEN EXECUTE IMMEDIATE 'DROP TABLE t'; END IF; END", 'drop c.s.t'],
    ["SELECT 'DROP TABLE t', vacuum, restore FROM u -- DROP TABLE v", ''],
    ['EXPLAIN DELETE FROM t; DROP VIEW v', ''],
    ['CREATE FLOW f AS INSERT INTO t BY NAME SELECT * FROM STREAM u', ''],
  ])('%s', async (text, expected) => {
    expect(await effects(sql(text), { parameters: { age: '7' } })).toBe(expected);
  });
});

describe('what Python does to stored data', () => {
  const PRELUDE = `import os, shutil, subprocess, requests, json, vendor
from pathlib import Path
from delta.tables import DeltaTable
from databricks.sdk import WorkspaceClient
df = spark.table("u")
w = WorkspaceClient()
`;
  test.each([
    ['for t in ["a", "b"]: spark.sql(f"DROP TABLE {t}")', 'drop c.s.a; drop c.s.b'],
    ['def unused(): spark.sql("DROP TABLE t")\nif False: unused()', ''],
    ['spark.sql("DROP TABLE a" if vendor.x() else "DROP TABLE b")', 'drop c.s.a; drop c.s.b'],
    ['vendor.session().sql("DROP TABLE t")', 'drop c.s.t'],
    ['df.write.format("delta").mode("Overwrite").saveAsTable("t")', 'overwrite c.s.t'],
    ['df.write.saveAsTable("t", mode="append"); df.write.saveAsTable("v")', 'append c.s.t; create c.s.v'],
    ['x = df.write\nx.mode("overwrite")\nx.save("/mnt/t")', 'overwrite path /mnt/t'],
    [
      'x = df.write.mode("append")\nif vendor.x(): x.mode("overwrite")\nx.saveAsTable("t")',
      'overwrite c.s.t; append c.s.t',
    ],
    ['df.write.mode(vendor.mode()).saveAsTable("t")', 'may overwrite c.s.t'],
    ['vendor.load().write.parquet("/mnt/t", "overwrite")', 'overwrite path /mnt/t'],
    [
      'df.write.mode("overwrite").option("replaceWhere", "d=1").saveAsTable("t")',
      'overwrite c.s.t ((d = 1))',
    ],
    ['df.write.insertInto("t"); df.write.insertInto("v", overwrite=True)', 'append c.s.t; overwrite c.s.v'],
    [
      'df.writeTo("t").using("delta").createOrReplace(); df.writeTo("v").append()',
      'replace c.s.t; append c.s.v',
    ],
    ['df.writeTo("t").overwrite(F.lit(True))', 'overwrite c.s.t'],
    ['DeltaTable.forName(spark, "t").delete(F.col("a") < 1)', 'delete c.s.t ((a < 1))'],
    ['t = DeltaTable.forPath(spark, "/mnt/t")\nt.vacuum()\nt.vacuum(1)', 'vacuum path /mnt/t (1)'],
    ['DeltaTable.forName(spark, "t").restoreToVersion(1)', 'restore c.s.t'],
    ['DeltaTable.createOrReplace(spark).tableName("t").execute()', 'replace c.s.t'],
    ['DeltaTable.forName(spark, "t").alias("t").merge(df, "a").whenMatchedDelete().execute()', 'merge c.s.t'],
    ['df.mergeInto("t", F.col("a")).whenMatched().delete().merge()', 'merge c.s.t'],
    [
      'DeltaTable.forName(spark, "t").alias("t").merge(df, "a").whenNotMatchedBySourceDelete().execute()',
      'delete c.s.t (not matched by source); merge c.s.t',
    ],
    ['dbutils.fs.rm("dbfs:/Volumes/a/b/c/", True)', 'drop path /Volumes/a/b/c'],
    ['w.dbutils.fs.mv("/mnt/a", "/mnt/b")', 'rename path /mnt/a; write-file path /mnt/b'],
    ['shutil.rmtree("/dbfs/mnt/a"); shutil.rmtree("/tmp/a"); os.remove("x.csv")', 'drop path /mnt/a'],
    ['(Path("/Volumes/a/b/c") / "f").unlink()', 'drop path /Volumes/a/b/c/f'],
    ['subprocess.run(["rm", "-rf", "/Volumes/a/b/c"])', 'drop path /Volumes/a/b/c'],
    ['w.tables.delete(full_name="a.b.t"); w.schemas.delete("a.b")', 'drop a.b.t; drop schema a.b'],
    ['w.statement_execution.execute_statement(statement="DROP TABLE t")', 'drop c.s.t'],
    ['w.pipelines.start_update("1", full_refresh=True)', 'refresh pipeline 1'],
    ['w.pipelines.start_update("1", full_refresh=False); w.pipelines.start_update("1")', ''],
    ['requests.post("u", json={"full_refresh_selection": ["t"]})', "refresh pipeline (['t'])"],
    ['requests.post("u", data=json.dumps({"full_refresh": True}))', 'refresh pipeline'],
    ['w.api_client.do("POST", "u", body={"full_refresh": vendor.x()})', 'may refresh pipeline'],
  ])('%s', async (text, expected) => {
    expect(await effects(python(PRELUDE + text))).toBe(expected);
  });
});

test.each([
  ['cd x && rm -rf "/Volumes/a/b/c/*" /tmp/x 2>/dev/null', 'drop path /Volumes/a/b/c'],
  ['aws s3 rm --recursive s3://b/k', 'drop path s3://b/k'],
  ['find /dbfs/mnt/a -mtime +3 -delete; find /dbfs/mnt/b', 'drop path /mnt/a'],
  ['databricks pipelines start-update 1 \\\n --full-refresh', 'refresh pipeline'],
  ['echo rm /Volumes/a/b/c # rm /Volumes/a/b/d', ''],
])('the shell runs %s', (script, expected) => {
  expect(shellOperations(script).map(told).join('; ')).toBe(expected);
});
