import {
  changing,
  created,
  declared,
  deleted,
  deploymentOf,
  found,
  from,
  graphOf,
  pipelineOf,
  review,
  skipped,
  updated,
} from '../support/judging.js';

const PIPELINE = { pipeline_id: 'p1', name: 'orders', storage: 'a' };

describe('a delete or recreate', () => {
  test.each([
    ['schemas', {}, /Every table, volume/],
    ['volumes', { volume_type: 'MANAGED' }, /Every file/],
    ['volumes', { volume_type: 'EXTERNAL' }, /files stay/],
    ['postgres_branches', {}, /All the data/],
    ['secret_scopes', {}, /Every secret/],
    ['jobs', {}, /run history/],
    ['cluster_policies', {}, /Its id/],
    ['constructor', {}, /Its id/],
  ])('says what %s %j lose', (type, live, loss) => {
    expect(review({ [`${type}.x`]: deleted(live) }).findings).toMatchObject([
      {
        rule: 'resource-deleted',
        level: 'destructive',
        resource: `${type}.x`,
        loss: expect.stringMatching(loss),
      },
    ]);
  });

  test('names the field that forces it, and not its value', () => {
    const entry = updated(
      {},
      {},
      {
        storage_root: { ...from('s3://a', 's3://b'), action: 'recreate' },
        comment: { ...from('a', 'b'), action: 'update' },
      },
      'recreate',
    );
    const { findings, changes } = review({ 'schemas.raw': entry });
    expect(findings[0].message).toBe(
      '`schemas.raw` is deleted and created again: `storage_root` cannot change in place.',
    );
    expect(changes[0].fields.map(({ forcesRecreate }) => forcesRecreate)).toEqual([true, undefined]);
  });

  test('is one finding with its permissions', () => {
    const { findings, changes } = review({ 'jobs.a': deleted({}), 'jobs.a.permissions': deleted({}) });
    expect(findings).toHaveLength(1);
    expect(changes.map(({ destructive }) => destructive)).toEqual([true, false]);
  });

  test.each([
    { action: 'delete', gone: true },
    { action: 'delete', state_only: true },
    { action: 'update', state_only: true },
  ])('loses nothing as %j, even under a guard', (entry) => {
    const deployment = deploymentOf({}, { guarded: [{ resource: 'schemas.raw' }] });
    expect(found({ 'schemas.raw': entry }, { deployment })).toEqual(['note state-only']);
  });

  test('is not excused by a flag that belongs to another action', () => {
    expect(found({ 'schemas.raw': { action: 'recreate', gone: true, state_only: true } })).toEqual([
      'destructive resource-recreated',
    ]);
  });

  test("loses nothing of the CLI's snapshot of files", () => {
    expect(found({ 'internal_immutable_snapshots.files': { action: 'recreate' } })).toEqual([]);
  });

  test.each(['create', 'update', 'resize', 'skip'])('is not seen in %s of an unknown type', (action) => {
    expect(found({ 'model_services.x': { action } })).toEqual([]);
  });
});

describe("a pipeline's tables", () => {
  const lossOf = (entry, more) => review({ 'pipelines.orders': entry }, more).findings[0].loss;
  const stored = (state) => ({ deployment: deploymentOf({ 'pipelines.orders': { id: 'p1', state } }) });

  test('go with it, and are named', () => {
    const pipelines = [
      pipelineOf({ deployed: graphOf({ name: 'bronze' }, { name: 'scratch', kind: 'view' }) }),
    ];
    expect(lossOf(deleted(PIPELINE), { ...stored({}), pipelines })).toMatch(
      'Its tables (`bronze`) are deleted with it.',
    );
  });

  test('stay where cascade_on_destroy: false is deployed', () => {
    expect(lossOf(deleted(PIPELINE), stored({ cascade_on_destroy: false }))).toMatch('stay');
    const base = declared({ resources: { pipelines: { orders: { cascade_on_destroy: false } } } });
    expect(lossOf(deleted(PIPELINE), { base })).toMatch('stay');
  });

  test('are not saved by a guard that the same change adds', () => {
    const entry = changing(PIPELINE, { storage: 'b', cascade_on_destroy: false }, 'recreate');
    expect(lossOf(entry)).toMatch('only once it has been deployed');
    expect(lossOf(entry, stored({}))).toMatch('only once it has been deployed');
  });

  test('are in doubt where the stored state is unknown', () => {
    expect(lossOf(deleted(PIPELINE))).toMatch('could not be read');
  });
});

describe("a pipeline's destination", () => {
  const live = { pipeline_id: 'p1', catalog: 'main', target: 'sales' };
  const after = (fields, others) => found({ 'pipelines.orders': changing(live, fields), ...others });

  test.each([
    { catalog: 'lake' },
    { target: 'other' },
    { target: undefined, schema: 'other' },
    { target: '${resources.schemas.gone.name}' },
  ])('changes with %j', (fields) =>
    expect(after(fields)).toEqual(['destructive pipeline-destination-changed']),
  );

  test('stays when `target` becomes `schema`, which takes a migration', () => {
    expect(after({ target: undefined, schema: 'sales' })).toEqual(['warning pipeline-not-migrated']);
  });

  test.each([
    ['LEGACY_PUBLISHING_MODE', ['warning pipeline-not-migrated']],
    ['DEFAULT_PUBLISHING_MODE', []],
  ])('moves to `schema` in %s', (mode, expected) => {
    const pipeline = { catalog: 'main', target: 'sales', effective_publishing_mode: mode };
    const entry = changing(pipeline, { target: undefined, schema: 'sales' });
    expect(found({ 'pipelines.orders': entry })).toEqual(expected);
  });

  test.each([{ catalog: 'MAIN' }, { name: 'other' }])('stays with %j', (fields) =>
    expect(after(fields)).toEqual([]),
  );

  test('stays behind a reference to a schema of the same name', () => {
    const schema = { 'schemas.sales': skipped({ name: 'sales' }) };
    expect(after({ target: '${resources.schemas.sales.name}' }, schema)).toEqual([]);
  });

  test('is judged from the live value', () => {
    const entry = updated({ ...live, catalog: 'lake' }, live, {
      catalog: { old: 'main', new: 'main', remote: 'lake' },
    });
    expect(review({ 'pipelines.orders': entry }).findings[0].message).toMatch(
      '`main.sales` instead of `lake.sales`',
    );
  });

  test('is nothing to a new pipeline', () => {
    expect(found({ 'pipelines.orders': created(live) })).toEqual([]);
  });
});

describe('a materialization set', () => {
  const [a, b] = [{ name: 'a' }, { name: 'b' }];
  const after = (changes) => found({ 'materialization_sets.x': updated({}, {}, changes) });

  test.each([
    { members: from([a, b], [a]) },
    { "members[name='b']": from(b, undefined) },
    { 'members[1].name': from('b', 'c') },
  ])('loses a member in %j', (changes) => expect(after(changes)).toEqual(['destructive members-removed']));

  test.each([
    { members: from([a], [b, a]) },
    { "members[name='b']": { new: b } },
    { comment: from('a', 'b') },
  ])('loses none in %j', (changes) => expect(after(changes)).toEqual([]));
});
