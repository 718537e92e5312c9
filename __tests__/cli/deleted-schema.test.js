import { editBundle, shopBundle } from '../support/bundles.js';
import { folderOf, removeFolders, reportOf } from '../support/desk.js';

afterAll(removeFolders);

const shop = shopBundle(({ resources }) => {
  resources.pipelines.orders.cascade_on_destroy = false;
  resources.schemas.other = { catalog_name: 'main', name: 'sales' };
  delete resources.volumes;
  delete resources.jobs;
});

async function lossOn(rule, edit, before = {}) {
  const change = editBundle(({ resources }) => edit(resources));
  const { findings } = await reportOf(['diff', folderOf(shop, before), folderOf(shop, before, change)]);
  return findings.find((it) => it.rule === rule && it.resource === 'pipelines.orders').loss;
}

const without = (schema) => (resources) => {
  delete resources.pipelines;
  delete resources.schemas[schema];
};

test("a deleted pipeline's tables stay only if their schema does", async () => {
  expect(await lossOn('resource-deleted', without('other'))).toContain('stay, but stop updating');
  expect(await lossOn('resource-deleted', without('sales'))).toMatch(
    /Its tables \(.*\) are deleted with `schemas.sales`/,
  );
});

test('a table in another schema goes with that one', async () => {
  const elsewhere = { 'src/copy.sql': 'CREATE MATERIALIZED VIEW main.sales.copy AS SELECT 1;' };
  expect(await lossOn('resource-deleted', without('other'), elsewhere)).toContain(
    'that are in `schemas.other` are deleted too',
  );
});

test('the old tables of a renamed schema are deleted, and do not just stop', async () => {
  const loss = await lossOn('pipeline-destination-changed', ({ schemas }) => (schemas.sales.name = 'retail'));
  expect(loss).toContain('the old ones are deleted with `schemas.sales`');
});
