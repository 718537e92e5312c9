import { stringify } from 'yaml';
import { replace } from '../support/changes.js';
import { folderOf, removeFolders, reportOf } from '../support/desk.js';
import { runGate } from '../support/process.js';

afterAll(removeFolders);

const table = (name, query) => `import dlt\n@dlt.table\ndef ${name}():\n    return ${query}\n`;
const STREAM = table('orders', 'spark.readStream.table("main.raw.orders")');
const VIEW = table('totals', 'spark.read.table("orders")');
const THROUGH_PACKAGE = `import vendor\n${table('orders', 'vendor.clean(spark.readStream.table("main.raw.orders"))')}`;
const FRAMEWORK = 'import vendor\nvendor.run(spark)\n';
const WARNS = ['warning source-unverified'];
const ASKS = ['destructive source-unverified'];

function yaml({ sync, jobs, mode, ...pipeline } = {}) {
  const shop = { name: 'shop', catalog: 'main', schema: 's', libraries: [{ glob: { include: 'src/**' } }] };
  return {
    'databricks.yml': stringify({
      bundle: { name: 'shop' },
      workspace: { root_path: '/Workspace/deploy/shop' },
      sync,
      resources: { pipelines: { shop: { ...shop, ...pipeline } }, jobs },
      targets: { prod: { default: true, mode } },
    }),
  };
}

const installing = (...dependencies) => yaml({ environment: { dependencies } });

async function diff(files, change) {
  const sides = [folderOf(yaml(), files), folderOf(yaml(), files, change)];
  const { findings, coverage } = await reportOf(['diff', ...sides]);
  return {
    ...coverage,
    findings,
    told: findings.filter(({ level }) => level !== 'note').map(({ level, rule }) => `${level} ${rule}`),
    unread: coverage.unread.map(({ path }) => path),
    printed: async (format = 'text') => (await runGate(['diff', ...sides, '--format', format])).stdout,
  };
}

describe('every change is in one class', () => {
  test('a library is read, a document and an unused setting are inert, and line ends are no change', async () => {
    const result = await diff(
      { 'src/a.py': STREAM, 'src/b.py': VIEW, 'README.md': 'a', 'old.csv': '1' },
      {
        ...yaml({ configuration: { unused: 'x' } }),
        'src/a.py': `${STREAM}# a remark\n`,
        'src/b.py': VIEW.replaceAll('\n', '\r\n'),
        'README.md': 'b',
        'old.csv': null,
      },
    );
    expect(result).toMatchObject({ read: 2, inert: 3, unread: [], told: [] });
    expect(await result.printed()).toMatch(/2 were checked and 3 cannot affect a stream\.[^]*safe to deploy/);
  });

  test('a file that a path with an unknown part may mean is unread, and one beyond it is inert', async () => {
    const files = {
      'src/a.py': `import os\n${table('orders', 'spark.readStream.table(open(f"../conf/{os.environ[\'ENV\']}.txt").read())')}`,
      'conf/prod.txt': 'a',
      'other/prod.txt': 'a',
    };
    expect(await diff(files, { 'conf/prod.txt': 'b' })).toMatchObject({
      unread: ['conf/prod.txt'],
      told: ASKS,
    });
    expect(await diff(files, { 'other/prod.txt': 'b' })).toMatchObject({ inert: 1, unread: [], told: [] });
  });
});

describe('a pipeline whose tables cannot be seen', () => {
  const files = { ...yaml({ configuration: { group: 'a' } }), 'src/a.py': FRAMEWORK, 'conf/t.json': '[]' };

  test('is named whatever changes, and the headline is not a bare "safe to deploy"', async () => {
    const tuned = yaml({ configuration: { group: 'a', 'spark.sql.shuffle.partitions': '8' } });
    const result = await diff(files, { ...tuned, 'README.md': 'a', 'tests/data.json': '1' });
    expect(result).toMatchObject({ inert: 2, unread: ['pipelines.shop'], told: [] });
    for (const format of ['text', 'markdown']) {
      const printed = await result.printed(format);
      expect(printed).toMatch(/Not read[^]*no source of .*pipelines\.shop.* was read/);
      expect(printed).toContain('safe, with 1 item not read');
      expect(printed).not.toContain('safe to deploy');
    }
  });

  test('needs consent for its own configuration, under a code for that value', async () => {
    const [b, c] = await Promise.all(
      ['b', 'c'].map((group) => diff(files, yaml({ configuration: { group } }))),
    );
    expect(b).toMatchObject({ told: ASKS, unread: ['pipelines.shop', 'pipelines.shop.configuration.group'] });
    expect(b.findings[0].code).not.toBe(c.findings[0].code);
  });

  test.each([
    ['changes', { 'conf/t.json': '[1]' }],
    ['goes', { 'conf/t.json': null }],
    ['is new, with any extension', { 'conf/u.hocon': 'a' }],
  ])('warns when a file that it may be made from %s', async (_, change) => {
    expect(await diff(files, change)).toMatchObject({
      told: WARNS,
      unread: ['pipelines.shop', ...Object.keys(change)],
    });
  });

  test.each([
    ['Scala', { notebook: { path: 'code/a.scala' } }, 'code/a.scala'],
    ['only its name is the same', { notebook: { path: '/Workspace/Repos/shop/a' } }, 'a.py'],
  ])('needs consent for a file that may be its library: %s', async (_, library, file) => {
    const before = { ...yaml({ libraries: [library] }), [file]: 'a', 'tools/a.py': 'a' };
    expect((await diff(before, { [file]: 'b' })).told).toEqual(ASKS);
    expect((await diff(before, { 'tools/a.py': 'b' })).told).toEqual(WARNS);
  });
});

describe('code that runs from a Git folder or a Git source', () => {
  const WRITER =
    'spark.readStream.table("main.raw.orders").writeStream.option("checkpointLocation", "/c").toTable("main.s.t")';
  const task = { task_key: 'run', spark_python_task: { python_file: 'code/a.py', source: 'GIT' } };
  const job = {
    name: 'load',
    git_source: { git_url: 'https://example.com/shop', git_branch: 'main' },
    tasks: [task],
  };

  test('is not taken to be the same at another such path', async () => {
    const from = (path) => yaml({ libraries: [{ file: { path } }] });
    const files = { ...from('/Repos/shop/code/a.py'), 'code/a.py': STREAM };
    expect((await diff(files, from('/Repos/other/code/a.py'))).told).toEqual(ASKS);
    expect((await diff(files, from('code/a.py'))).told).toEqual(WARNS);
  });

  test.each([
    [
      '/Workspace/Repos/shop/code/a',
      yaml({ libraries: [{ notebook: { path: '/Workspace/Repos/shop/code/a' } }] }),
      STREAM,
    ],
    ['/Repos/shop/code/**', yaml({ libraries: [{ glob: { include: '/Repos/shop/code/**' } }] }), STREAM],
    ['code/a.py', { ...yaml({ jobs: { load: job } }), 'src/a.py': STREAM }, WRITER],
  ])('is judged by the file that its path ends in, and still named: %s', async (path, bundle, text) => {
    const files = { ...bundle, 'code/a.py': text };
    expect(await diff(files, { 'code/a.py': `# a remark\n${text}` })).toMatchObject({
      told: [],
      unread: [path],
    });
    expect((await diff(files, { 'code/a.py': replace('raw.orders', 'raw.sales') })).told).toEqual([
      'destructive stream-source-changed',
    ]);
  });
});

test('beside a framework, only a setting that no code in sight reads needs consent', async () => {
  const settings = (group, size) => yaml({ configuration: { group, size } });
  const own = table(
    'orders',
    'spark.readStream.option("maxFilesPerTrigger", spark.conf.get("size")).table("t")',
  );
  const files = { ...settings('a', '1'), 'src/a.py': FRAMEWORK, 'src/b.py': own };
  expect((await diff(files, settings('b', '1'))).told).toEqual(ASKS);
  expect(await diff(files, settings('a', '2'))).toMatchObject({ told: [], unread: [] });
});

describe('a package that a stream goes through', () => {
  const NOTEBOOK =
    '# Databricks notebook source\n# MAGIC %pip install "vendor==1" --quiet\n# COMMAND ----------\n';
  const PROJECT = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["vendor==1"]\n';
  const bump = replace('vendor==1', 'vendor==2');

  test.each([
    ['the environment', installing('vendor==1'), { 'databricks.yml': bump }],
    ['%pip', { 'src/a.py': NOTEBOOK + THROUGH_PACKAGE }, { 'src/a.py': bump }],
    [
      'nested requirements',
      { ...installing('-r requirements.txt'), 'requirements.txt': '-r base.txt', 'base.txt': 'vendor==1' },
      { 'base.txt': bump },
    ],
    ['an editable project', { ...installing('-e .'), 'pyproject.toml': PROJECT }, { 'pyproject.toml': bump }],
    [
      'a kept wheel',
      { ...installing('./whl/*.whl'), 'whl/vendor-1-py3-none-any.whl': 'a' },
      { 'whl/vendor-1-py3-none-any.whl': 'b' },
    ],
  ])('warns when it changes in %s', async (_, files, change) => {
    const result = await diff({ 'src/a.py': THROUGH_PACKAGE, ...files }, change);
    expect(result.told).toEqual(WARNS);
    expect(result.unread).toHaveLength(1);
  });

  test('is not one that no stream uses, another spelling, or the version of a wheel that the bundle builds', async () => {
    const files = {
      'src/a.py': THROUGH_PACKAGE,
      ...installing('Vendor == 1', 'plots==1', './dist/shop-1-py3-none-any.whl'),
    };
    const change = installing('plots==2', 'vendor==1', './dist/shop-2-py3-none-any.whl');
    expect(await diff(files, change)).toMatchObject({ told: [], unread: [], inert: 1 });
    const unused = { 'src/a.py': STREAM, ...installing('vendor==1') };
    expect(await diff(unused, installing('vendor==2'))).toMatchObject({ told: [], unread: [] });
  });
});

describe('a library that is no longer uploaded', () => {
  const files = { 'src/a.py': STREAM, 'src/b.py': table('other', 'spark.read.table("main.raw.other")') };

  test.each([
    ['sync.exclude', yaml({ sync: { exclude: ['a.*'] } })],
    ['.gitignore', { 'src/.gitignore': '/a.py' }],
    ['sync.paths', yaml({ sync: { paths: ['src/b.py'] } })],
  ])('by %s stops its tables', async (_, change) => {
    expect((await diff(files, change)).told).toEqual(['destructive table-orphaned']);
  });

  test('is not one that sync.include brings back', async () => {
    expect(
      (await diff(files, { '.gitignore': 'a.py', ...yaml({ sync: { include: ['src/a.py'] } }) })).told,
    ).toEqual([]);
  });
});

describe('code that cannot load', () => {
  const broken = (text) => `${text}oops(`;
  const files = { 'src/a.py': STREAM, 'src/b.py': VIEW };

  test('is a warning that the update will fail, while every stream is still declared', async () => {
    const result = await diff(files, { 'src/b.py': broken });
    expect(result).toMatchObject({ told: WARNS, unread: ['src/b.py'] });
    expect(result.findings[0].message).toContain('the next update will fail');
    expect((await diff({ ...files, 'src/b.py': broken(VIEW) }, files)).told).toEqual(WARNS);
  });

  test('needs consent where a stream may be gone', async () => {
    expect((await diff(files, { 'src/a.py': broken })).told).toEqual(ASKS);
    expect((await diff({ ...files, 'src/c.py': FRAMEWORK }, { 'src/c.py': 'import vendor\n' })).told).toEqual(
      ASKS,
    );
  });

  test('is not a glob with no files, unless a build may fill it', async () => {
    const libraries = [{ glob: { include: 'src/**' } }, { glob: { include: 'more/**' } }];
    expect((await diff(files, yaml({ libraries }))).told).toEqual([]);
    expect((await diff({ ...files, ...yaml({ libraries }) }, yaml())).told).toEqual([]);
    expect((await diff({ ...files, ...yaml({ libraries }), '.gitignore': 'more/' }, yaml())).told).toEqual(
      ASKS,
    );
  });
});

test('only the readiness warnings that a change brings are shown, and the JSON has them all', async () => {
  const kafka = (name) =>
    table(name, `spark.readStream.format("kafka").option("subscribe", "${name}").load()`);
  const files = { ...yaml({ mode: 'production' }), 'src/a.py': kafka('orders') };
  const harmless = await diff(files, { 'README.md': 'a' });
  expect(harmless.told).toContain('warning table-unguarded');
  expect(await harmless.printed()).not.toContain('readiness');
  expect(await harmless.printed('markdown')).not.toContain('readiness');
  const printed = await (await diff(files, { 'src/b.py': kafka('refunds') })).printed();
  expect(printed.match(/^ {2}- .*/gm)).toEqual([expect.stringMatching(/refunds.*table-unguarded/)]);
});

describe('a job whose code cannot be read', () => {
  const jar = (topic, more) =>
    yaml({
      jobs: {
        load: {
          name: 'load',
          ...more,
          tasks: [{ task_key: 'run', spark_jar_task: { main_class_name: 'shop.Main', parameters: [topic] } }],
        },
      },
    });
  const CONTINUOUS = { continuous: { pause_status: 'UNPAUSED' } };
  const files = { 'src/a.py': STREAM };

  test('is named where it streams, and its parameters need consent', async () => {
    const result = await diff({ ...files, ...jar('a', CONTINUOUS) }, jar('b', CONTINUOUS));
    expect(result).toMatchObject({
      told: ASKS,
      unread: ['jobs.load.tasks.run', 'jobs.load.tasks.run.parameters.arguments'],
    });
  });

  test('needs consent where a continuous task calls a package in another way', async () => {
    const job = (more) =>
      yaml({
        jobs: {
          load: {
            name: 'load',
            ...more,
            tasks: [{ task_key: 'run', spark_python_task: { python_file: 'run.py' } }],
          },
        },
      });
    const change = { 'run.py': replace('(spark)', '(spark, "b")') };
    expect((await diff({ ...files, ...job(CONTINUOUS), 'run.py': FRAMEWORK }, change)).told).toEqual(ASKS);
    expect(await diff({ ...files, ...job(), 'run.py': FRAMEWORK }, change)).toMatchObject({
      told: [],
      unread: [],
    });
  });

  test('is quiet where nothing shows a stream, until streaming code changes that it may run', async () => {
    expect(await diff({ ...files, ...jar('a') }, jar('b'))).toMatchObject({ told: [], unread: [] });
    const scala = { ...files, ...jar('a'), 'app/Main.scala': 'rows.writeStream.toTable("a")' };
    expect(await diff(scala, { 'app/Main.scala': replace('"a"', '"b"') })).toMatchObject({
      told: WARNS,
      unread: ['app/Main.scala'],
    });
  });
});
