// Every way in which a value reaches a task's code. Each bundle puts its argument at the end of the checkpoint's path.
import {
  alarms,
  CHECKPOINTS,
  fileTask,
  jobBundle,
  NOTEBOOK,
  notebookTask,
  rulesOf,
  stream,
} from '../support/jobs.js';

const at = (expression) => stream({ checkpoint: `"${CHECKPOINTS}/" + ${expression}` });
const widget = at('dbutils.widgets.get("name")');
const script = (code, parameters) => jobBundle(code, { tasks: [fileTask(parameters)] });
const parameter = (value) => ({ parameters: [{ name: 'name', default: value }] });
const PARSER = 'import argparse\nparser = argparse.ArgumentParser()\n';
const MAIN = `import argparse
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--name")
    args, _ = parser.parse_known_args()
    ${at('args.name')}
`;
const wheel = (files, settings, job) =>
  jobBundle('', {
    tasks: [
      {
        task_key: 'stream',
        python_wheel_task: { package_name: 'shop_jobs', entry_point: 'ingest', ...settings },
      },
    ],
    job,
    artifacts: { wheel: { type: 'whl', path: 'lib' } },
    files: { 'lib/src/shop/__init__.py': '', 'lib/src/shop/cli.py': MAIN, ...files },
  });
const PYPROJECT = {
  'lib/pyproject.toml': '[project]\nname = "shop-jobs"\n[project.scripts]\ningest = "shop.cli:main"\n',
};
const onJobCluster = (code, cluster) =>
  jobBundle(code, {
    tasks: [{ ...notebookTask(), job_cluster_key: 'main' }],
    job: { job_clusters: [{ job_cluster_key: 'main', new_cluster: cluster }] },
  });
const forEach = (inputs, reference) =>
  jobBundle(widget, {
    tasks: [{ task_key: 'each', for_each_task: { inputs, task: notebookTask({ name: reference }) } }],
  });
const afterSetup = (value, code, task) =>
  jobBundle(code, {
    tasks: [
      { ...task, depends_on: [{ task_key: 'setup' }] },
      { task_key: 'setup', notebook_task: { notebook_path: 'src/setup.py' } },
    ],
    files: {
      'src/setup.py': `${NOTEBOOK}dbutils.jobs.taskValues.set(key="name", value=${JSON.stringify(value)})`,
    },
  });
const CELL = '\n# COMMAND ----------\n';

const ROADS = {
  "a task's parameter": (v) =>
    jobBundle(`dbutils.widgets.text("name", "x")\n${widget}`, { tasks: [notebookTask({ name: v })] }),
  "a widget's default": (v) => jobBundle(`dbutils.widgets.dropdown("name", "${v}", [])\n${widget}`),
  'a missing widget': (v) =>
    jobBundle(
      `try:\n    name = dbutils.widgets.get("name")\nexcept Exception:\n    name = "${v}"\n${at('name')}`,
    ),
  "a job's parameter, over the task's": (v) =>
    jobBundle(widget, { tasks: [notebookTask({ name: 'x' })], job: parameter(v) }),
  'all widgets at once': (v) => jobBundle(at('dbutils.widgets.getAll()["name"]'), { job: parameter(v) }),
  '`{{job.parameters}}`': (v) =>
    jobBundle(at('sys.argv[1]'), { tasks: [fileTask(['{{job.parameters.name}}'])], job: parameter(v) }),
  '`{{task.name}}`': (v) => jobBundle(widget, { tasks: [notebookTask({ name: '{{task.name}}' }, v)] }),
  '`sys.argv` under `__main__`': (v) =>
    script(`from sys import argv\nif __name__ == "__main__":\n    ${at('argv[2]')}`, ['x', v]),
  "argparse's default": (v) =>
    script(
      `${PARSER}parser.add_argument("-n", "--the-name", default="${v}")\n${at('vars(parser.parse_args())["the_name"]')}`,
    ),
  "argparse's positional, after a switch": (v) =>
    script(
      `${PARSER}parser.add_argument("--once", action="store_true")\nparser.add_argument("name")\n${at('parser.parse_args().name')}`,
      ['--once', v],
    ),
  "argparse's subcommand": (v) =>
    script(
      `${PARSER}def run(args):\n    ${at('args.names[1]')}\nsub = parser.add_subparsers().add_parser("run")\nsub.add_argument("--names", nargs="+")\nsub.set_defaults(func=run)\nargs = parser.parse_args()\nargs.func(args)`,
      ['run', '--names', 'x', v],
    ),
  click: (v) =>
    script(
      `import click\n@click.command()\n@click.option("--name", default="x")\ndef main(name):\n    ${at('name')}\nmain(standalone_mode=False)`,
      ['--name', v],
    ),
  "click's group": (v) =>
    script(
      `import click\n@click.group()\ndef cli(): pass\n@cli.command("run")\n@click.argument("name")\ndef main(name):\n    ${at('name')}\ncli()`,
      ['run', v],
    ),
  typer: (v) =>
    script(
      `import typer\napp = typer.Typer()\n@app.command()\ndef main(the_name: str = typer.Option("x")):\n    ${at('the_name')}\napp()`,
      [`--the-name=${v}`],
    ),
  'a wheel by pyproject.toml': (v) => wheel(PYPROJECT, { named_parameters: { name: v } }),
  "a wheel, with the job's parameter": (v) => wheel(PYPROJECT, {}, parameter(v)),
  'a wheel by setup.py': (v) =>
    wheel(
      { 'lib/setup.py': 'setup(name="shop_jobs", entry_points={"packages": ["ingest=shop.cli:main"]})' },
      { parameters: ['--name', v] },
    ),
  'a wheel by setup.cfg': (v) =>
    wheel(
      {
        'lib/setup.cfg':
          '[metadata]\nname = shop_jobs\n[options.entry_points]\nconsole_scripts =\n    ingest = shop.cli:main\n',
      },
      { parameters: ['--name', v] },
    ),
  "a wheel's own function": (v) =>
    wheel(
      { 'lib/src/shop/__init__.py': 'from .cli import main' },
      { package_name: 'shop', entry_point: 'main', parameters: ['--name', v] },
    ),
  "a job cluster's variable": (v) => onJobCluster(at('os.environ["NAME"]'), { spark_env_vars: { NAME: v } }),
  "a variable's default": (v) => onJobCluster(at(`os.getenv("NAME", "${v}")`), {}),
  "a job cluster's setting": (v) => onJobCluster(at('spark.conf.get("name")'), { spark_conf: { name: v } }),
  "a bundle cluster's setting": (v) =>
    jobBundle(at('spark.conf.get("name", "x")'), {
      tasks: [{ ...notebookTask(), existing_cluster_id: '${resources.clusters.shared.id}' }],
      resources: { clusters: { shared: { spark_conf: { name: v } } } },
    }),
  "the session's folder for checkpoints": (v) =>
    script(
      `from pyspark.sql import SparkSession\nspark = SparkSession.builder.config("spark.sql.streaming.checkpointLocation", "${CHECKPOINTS}").getOrCreate()\nspark.readStream.table("a").writeStream.queryName("${v}").toTable("b")`,
    ),
  '`%run`': (v) =>
    jobBundle(`${CELL}# MAGIC %run ../shared/names $name="${v}"${CELL}${at('name')}`, {
      files: { 'shared/names.py': `${NOTEBOOK}name = dbutils.widgets.get("name")` },
    }),
  '`dbutils.notebook.run`': (v) =>
    jobBundle(`dbutils.notebook.run("./child", 0, {"name": "${v}"})`, {
      files: { 'src/child.py': NOTEBOOK + widget },
    }),
  'a Jupyter notebook': (v) =>
    jobBundle('', {
      tasks: [{ task_key: 'stream', notebook_task: { notebook_path: 'src/jupyter.ipynb' } }],
      files: {
        'src/jupyter.ipynb': JSON.stringify({
          cells: ['%md # Orders', '%run ./names', at('name')].map((source) => ({
            cell_type: 'code',
            source,
          })),
        }),
        'src/names.py': `${NOTEBOOK}name = "${v}"`,
      },
    }),
  '`for_each_task`': (v) => forEach(JSON.stringify([{ name: v }]), '{{input.name}}'),
  "a task's value": (v) => afterSetup(v, at('dbutils.jobs.taskValues.get("setup", "name")'), notebookTask()),
  "`for_each_task` over a task's value": (v) =>
    afterSetup([v], widget, {
      task_key: 'each',
      for_each_task: { inputs: '{{tasks.setup.values.name}}', task: notebookTask({ name: '{{input}}' }) },
    }),
  '`run_job_task`': (v) =>
    jobBundle(widget, {
      resources: {
        jobs: {
          ingest: { tasks: [notebookTask()], ...parameter('x') },
          nightly: {
            tasks: [
              {
                task_key: 'run',
                run_job_task: { job_id: '${resources.jobs.ingest.id}', job_parameters: { name: v } },
              },
            ],
          },
        },
      },
    }),
  '`raise SystemExit(main())`': (v) =>
    script(`def main():\n    ${at('sys.argv[1]')}\nraise SystemExit(main())`, [v]),
  'a cell under `%%time`': (v) => jobBundle(`${CELL}# MAGIC %%time\n# MAGIC ${at(`"${v}"`)}`),
  'a pool of threads': (v) =>
    jobBundle(
      `from concurrent.futures import ThreadPoolExecutor\ndef run(name):\n    ${at('name')}\nwith ThreadPoolExecutor(4) as pool:\n    pool.map(run, ["${v}"])`,
    ),
  'a loop that retries for ever': (v) =>
    jobBundle(
      `while True:\n    try:\n        ${at(`"${v}"`)}.awaitTermination()\n    except Exception:\n        print("again")`,
    ),
  'a loop that polls until a signal clears its flag': (v) =>
    jobBundle(
      `import time\nclass Worker:\n    running = True\n    def run(self):\n        while self.running:\n            ${at(`"${v}"`)}.awaitTermination()\n            time.sleep(5)\nWorker().run()`,
    ),
  'code after a loop that waits for a thread': (v) =>
    jobBundle(
      `import time\ndone, polls = False, 0\nwhile not done:\n    polls += 1\n    time.sleep(5)\n${at(`"${v}"`)}`,
    ),
  'the last round of a long loop that clears its own flag': (v) =>
    jobBundle(
      `done, n = False, 0\nwhile not done:\n    n += 1\n    dbutils.fs.mkdirs(f"/mnt/{n}")\n    done = n == 150\n    if done:\n        ${at(`"${v}"`)}`,
    ),
  'the last round of a long loop that counts': (v) =>
    jobBundle(
      `import time\nn = 0\nwhile n < 150:\n    n += 1\n    time.sleep(1)\n    if n == 150:\n        ${at(`"${v}"`)}`,
    ),
};

test.each(Object.entries(ROADS))('%s', async (_, bundleWith) => {
  expect(await alarms(bundleWith('one'), bundleWith('one'))).toEqual([]);
  const found = await alarms(bundleWith('one'), bundleWith('two'));
  expect(rulesOf(found)).toEqual(['destructive checkpoint-moved']);
  expect(found[0].message).toContain(`from \`${CHECKPOINTS}/one\` to \`${CHECKPOINTS}/two\``);
});

test("a task's parameter that the job's beats changes nothing", async () => {
  const bundleWith = (name) => jobBundle(widget, { tasks: [notebookTask({ name })], job: parameter('x') });
  expect(await alarms(bundleWith('one'), bundleWith('two'))).toEqual([]);
});

test("a variable's default is not trusted on a cluster that a policy sets up", async () => {
  const bundleWith = (name) => onJobCluster(at(`os.getenv("NAME", "${name}")`), { policy_id: '1' });
  expect(rulesOf(await alarms(bundleWith('one'), bundleWith('two')))).toEqual([
    'destructive source-unverified',
  ]);
});

test('`{{job.id}}` is another path in another job, and `{{job.run_id}}` at each run', async () => {
  const inJob = (key, name) =>
    jobBundle(widget, {
      resources: { jobs: { ingest: { tasks: [] }, [key]: { tasks: [notebookTask({ name })] } } },
    });
  expect(rulesOf(await alarms(inJob('ingest', '{{job.id}}'), inJob('other', '{{job.id}}')))).toEqual([
    'destructive checkpoint-moved',
  ]);
  expect(await alarms(inJob('ingest', 'one'), inJob('other', 'one'))).toEqual([]);
  const moves = [{ kind: 'key', from: 'jobs.ingest', to: 'jobs.other' }];
  expect(await alarms(inJob('ingest', '{{job.id}}'), inJob('other', '{{job.id}}'), { moves })).toEqual([]);
  const [eachRun] = await alarms(inJob('ingest', 'one'), inJob('ingest', '{{job.run_id}}'));
  expect(eachRun.message).toContain('no checkpoint that outlives a run');
});

test("a SQL task's streaming table is known by its name", async () => {
  const bundleWith = (source) =>
    jobBundle('', {
      tasks: [{ task_key: 'sql', sql_task: { file: { path: 'src/orders.sql' }, parameters: { source } } }],
      job: { parameters: [{ name: 'catalog', default: 'main' }] },
      files: {
        'src/orders.sql':
          'USE CATALOG {{catalog}};\nCREATE OR REFRESH STREAMING TABLE silver.orders AS SELECT * FROM STREAM IDENTIFIER(:source)',
      },
    });
  const [finding] = await alarms(bundleWith('bronze.one'), bundleWith('bronze.two'));
  expect(finding).toMatchObject({
    level: 'destructive',
    rule: 'stream-source-changed',
    dataset: 'main.silver.orders',
  });
});

test('a view from a `%sql` cell is part of the stream', async () => {
  const bundleWith = (key) =>
    jobBundle(
      `spark.readStream.table("a").createOrReplaceTempView("raw")${CELL}# DBTITLE 1,Totals\n# MAGIC %sql\n# MAGIC CREATE OR REPLACE TEMP VIEW totals AS SELECT ${key}, count(*) AS n FROM raw GROUP BY ${key}${CELL}${stream({ source: 'spark.table("totals")' })}`,
    );
  expect(rulesOf(await alarms(bundleWith('a'), bundleWith('a, b')))).toEqual([
    'destructive stream-state-changed',
  ]);
});
