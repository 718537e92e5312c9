import { readFileSync } from 'node:fs';
import { reviewMarkdown } from '../../src/report/markdown.ts';
import { change, finding, inventoryRow, markdownIt, review, times } from './builders.js';

const { homepage } = JSON.parse(readFileSync('package.json', 'utf8'));
const links = {
  file: 'https://github.example/o/r/blob/abc',
  run: 'https://github.example/o/r/actions/runs/1',
};
const comment = (overrides, options) =>
  reviewMarkdown(review(overrides), { place: 'comment', links, ...options });
const summary = (overrides, options) => comment(overrides, { place: 'summary', ...options });
const firstScreen = (markdown) => markdown.split('<details>')[0];
const fieldsOf = (...fields) => comment({ changes: [change({ fields })] });
const fences = (markdown) => markdownIt.parse(markdown, {}).filter((token) => token.type === 'fence');
const codeOf = (index) => index.toString(16).padStart(12, '0');

test('a destructive review reads as a whole', () => {
  expect(
    comment(
      {
        baseline: 'deployed commit `9c1e4d2`',
        files: ['src/bronze.py'],
        changes: [
          change({ fields: [{ path: 'timeout_seconds', old: 60, new: 90, remote: 75, drifted: true }] }),
          change({ resource: 'pipelines.orders', action: 'skip', sourceChanged: true, destructive: true }),
        ],
        findings: [
          finding({
            spread: [['orders_bronze', 'orders_silver']],
            snippet: { language: 'sh', text: 'databricks bundle run orders --full-refresh orders_bronze' },
          }),
          finding({
            rule: 'channel-changed',
            level: 'warning',
            dataset: undefined,
            message: 'Its channel changes.',
          }),
        ],
      },
      { commit: 'abc1234def', environment: 'production' },
    ),
  ).toMatchSnapshot();
});

describe('the first screen', () => {
  test('is one line where nothing changes', () => {
    expect(comment({ files: [] }, { links: {} })).toBe('### ⚪ `orders` → `prod`: no changes\n');
  });

  test('does not say "no changes" of files that were not compared, or that changed', () => {
    expect(comment({})).toContain('no changes to resources');
    expect(comment({ files: ['src/a.py'] })).toMatch(/safe to deploy[^]*1 file changed/);
  });

  test('has the loss, its place, its rule and its code', () => {
    const screen = firstScreen(comment({ findings: [finding()] }));
    expect(screen).toContain('Every row.');
    expect(screen).toContain('(https://github.example/o/r/blob/abc/src/bronze.py#L14)');
    expect(screen).toContain(`(${homepage}/blob/main/docs/rules.md#stream-source-changed)`);
    expect(screen).toContain('7f3a9c21d0b4');
  });

  test('says how to approve, after the way out', () => {
    const snippet = { language: 'sh', text: 'refresh' };
    expect(firstScreen(comment({ findings: [finding({ snippet })] }))).toMatch(
      /Every row\.[^]*\nrefresh\n[^]*Approving the pull request is not enough[^]*\/bundle-gate accept 7f3a9c21d0b4/,
    );
  });

  test.each([
    [{ read: 5, inert: 0, unread: [] }, 'Every changed file, setting and package was checked (5).'],
    [{ read: 0, inert: 2, unread: [] }, 'and packages, 2 cannot affect a stream.'],
    [
      { read: 2, inert: 0, unread: [{ path: 'a.jar', reason: 'A JAR.' }] },
      'and packages, 2 were checked and 1 was not read.',
    ],
  ])('counts only the kinds of change that there are: %j', (coverage, sentence) => {
    expect(firstScreen(comment({ files: ['a'], coverage }))).toContain(sentence);
  });

  test('sets what happens in bold, up to the first stop outside code', () => {
    const message = '`a: b` needs a full refresh: its topic changes.';
    expect(comment({ findings: [finding({ message, dataset: 'a: b' })] })).toContain(
      '| <b>`a: b` needs a full refresh:</b> its topic changes.<br>',
    );
  });

  test('keeps readiness folded and out of the headline, unless a policy made it serious', () => {
    const readiness = finding({
      rule: 'table-unguarded',
      level: 'warning',
      readiness: true,
      message: 'Unguarded.',
    });
    const calm = comment({ files: [], findings: [readiness] });
    expect(firstScreen(calm)).toBe('### ⚪ `orders` → `prod`: no changes\n\n');
    expect(calm).toContain('Production readiness (1)');
    expect(firstScreen(comment({ findings: [{ ...readiness, level: 'blocked' }] }))).toContain('Unguarded.');
  });

  test('sets apart what was merged earlier', () => {
    const findings = [finding({ message: 'Theirs.', earlier: true }), finding({ message: 'Mine.' })];
    expect(comment({ findings })).toMatch(/Mine\.[^]*Merged earlier[^]*Theirs\./);
  });

  test('leads with what no pull request showed', () => {
    const screen = firstScreen(
      summary({
        findings: [
          finding({ message: 'Seen.' }),
          finding({ message: 'New loss.', unreviewed: true }),
          finding({ message: 'New warning.', level: 'warning', unreviewed: true }),
        ],
        changes: [change({ resource: 'jobs.pushed', unreviewed: true })],
      }),
    );
    expect(screen).toMatch(/No pull request[^]*New loss[^]*New warning[^]*jobs\.pushed[^]*Seen\./);
  });

  test('does not link a file outside the repository', () => {
    expect(comment({ findings: [finding({ file: '../../x.py' })] })).not.toContain('/blob/abc');
  });
});

describe('consent', () => {
  const accepted = finding({ code: codeOf(1), acceptedBy: 'reviewer' });

  test('the line to paste has only the codes that are still open', () => {
    const markdown = comment({
      findings: [accepted, finding({ code: codeOf(2) }), finding({ code: codeOf(3) })],
    });
    expect(fences(markdown).map((token) => token.content)).toEqual([
      `/bundle-gate accept ${codeOf(2)} ${codeOf(3)}\n`,
    ]);
    expect(markdown).toContain('accepted by `reviewer`');
    expect(markdown).toContain('2 still to accept');
  });

  test('nothing is asked for once all is accepted', () => {
    expect(comment({ findings: [accepted] })).not.toContain('How to approve');
  });

  test("follows the policy's terms", () => {
    const consent = { authorMayAccept: true, acceptEachFinding: true };
    const markdown = comment({ findings: [finding()] }, { consent });
    expect(markdown).not.toContain('other than the author');
    expect(markdown).toContain('with that line as the comment');
  });

  test('a blocked plan offers none', () => {
    const markdown = comment({ findings: [finding({ level: 'blocked' }), finding()] });
    expect(firstScreen(markdown)).toContain('cannot be approved');
    expect(markdown).not.toContain('/bundle-gate accept');
  });
});

test.each(['destructive', 'warning'])('the snippet of a %s finding is pasted as it was written', (level) => {
  const text = 'lifecycle:\n  prevent_destroy: true # <a> & `b` | ```\n\n\tlast';
  const [fence] = fences(comment({ findings: [finding({ level, snippet: { language: 'yaml', text } })] }));
  expect(fence).toMatchObject({ info: 'yaml', content: `${text}\n` });
});

test('only the summary has the digest and the inventory', () => {
  const [content, options] = [{ inventory: [inventoryRow()] }, { digest: 'd1'.repeat(32) }];
  expect(summary(content, options)).toMatch(/Kafka topic `orders`[^]*(d1){32}/);
  expect(comment(content, options)).not.toMatch(/Kafka|d1d1/);
});

describe('field changes', () => {
  test('tell an empty value from one that is not set, and name what forces a recreate', () => {
    expect(fieldsOf({ path: 'storage_root', new: '', forcesRecreate: true })).toContain(
      '# storage_root (forces the recreate)\n+ ""\n',
    );
  });

  test('show an edit that the deploy only undoes as a change from the live value', () => {
    expect(fieldsOf({ path: 'name', old: 'ours', new: 'ours', remote: 'theirs', drifted: true })).toContain(
      'outside the bundle)\n- theirs\n+ ours\n',
    );
  });

  test('show a long text by the stretch that differs', () => {
    const around = (word) => `${'a '.repeat(500)}${word}${' z'.repeat(500)}`;
    expect(fieldsOf({ path: 'query', old: around('before'), new: around('after') })).toMatch(
      /^- …[a ]+before[ z]+…\n\+ …[a ]+after[ z]+…$/m,
    );
  });

  test('show JSON in a string by the parts that differ', () => {
    const board = (title) => JSON.stringify({ pages: [{ text: 'x'.repeat(300) }, { title }] });
    expect(fieldsOf({ path: 'board', old: board('Sales'), new: board('Revenue') })).toContain(
      '# board.pages[1]\n- {"title":"Sales"}\n+ {"title":"Revenue"}\n',
    );
  });

  test('show an insertion into a long list as that one item', () => {
    const items = times(50, (index) => `item-${index}`);
    const markdown = fieldsOf({ path: 'list', old: items, new: ['first', ...items] });
    expect(markdown).toContain('# list[…]\n+ first\n');
    expect(markdown).not.toContain('item-');
  });
});

describe('the graph', () => {
  test('keeps tables of one name in two pipelines apart', () => {
    const spread = [['orders_bronze', 'silver']];
    const graph = fences(
      comment({ findings: [finding({ spread }), finding({ spread, resource: 'pipelines.b' })] }),
    ).find(({ info }) => info === 'mermaid');
    expect(graph.content.match(/t\d --> t\d/g)).toEqual(['t0 --> t1', 't2 --> t3']);
  });

  test('stays small, and says so', () => {
    const markdown = comment({ findings: [finding({ spread: times(200, (index) => ['a', `b${index}`]) })] });
    expect(markdown.match(/-->/g)).toHaveLength(30);
    expect(markdown).toContain('Not all are drawn');
  });
});

describe('a long review', () => {
  const jobs = times(5000, (index) =>
    change({
      resource: `jobs.j${index}`,
      fields: times(5, (n) => ({ path: `f${n}`, old: '古'.repeat(50), new: n })),
    }),
  );
  const losses = (amount) =>
    times(amount, (index) =>
      finding({ code: codeOf(index), dataset: `t${index}`, fix: 'Long advice. '.repeat(40) }),
    );

  test('gives up field values before anything of a destructive finding', () => {
    const markdown = comment({ changes: jobs, findings: losses(20) });
    expect(markdown.length).toBeLessThanOrEqual(55_000);
    expect(markdown.match(/Long advice\. \|/g)).toHaveLength(20);
    expect(markdown).toMatch(/5000 to update[^]*more not shown[^]*Shortened to fit/);
  });

  test.each([150, 600])('still lists each of %i destructive findings', (amount) => {
    const markdown = comment({ changes: jobs, findings: losses(amount) });
    expect(markdown.length).toBeLessThanOrEqual(55_000);
    expect(new Set(firstScreen(markdown).match(/`[\da-f]{12}`/g)).size).toBe(amount);
  });

  test('counts the findings that cannot be listed', () => {
    const markdown = comment({ findings: losses(5000) });
    const listed = markdown.match(/^- /gm).length;
    expect(markdown.length).toBeLessThanOrEqual(55_000);
    expect(markdown).toContain(`${5000 - listed} more not shown`);
  });

  test('fits a summary in bytes', () => {
    expect(Buffer.byteLength(summary({ changes: jobs, findings: losses(3000) }))).toBeLessThan(1024 * 1024);
  });
});

test('does not say that source changed where only a guard did', () => {
  const markdown = comment({ changes: [change({ action: 'skip', destructive: true, fields: [] })] });
  expect(markdown).toContain('1 with a change that the plan does not show');
  expect(markdown).not.toMatch(/source changes|changed source/);
});
