import fc from 'fast-check';
import { annotationsOf } from '../../src/report/annotations.ts';
import { applyMarkdown } from '../../src/report/apply.ts';
import { driftMarkdown } from '../../src/report/drift.ts';
import { failureMarkdown } from '../../src/report/failure.ts';
import { inventoryReport } from '../../src/report/inventory.ts';
import { reviewJson } from '../../src/report/json.ts';
import { reviewMarkdown } from '../../src/report/markdown.ts';
import { literal, prose, row, tableHead } from '../../src/report/markup.ts';
import { reviewText } from '../../src/report/text.ts';
import { applyResult, change, finding, inventoryRow, markdownIt, review, times } from './builders.js';

const PRINTABLE = [
  ...'`|\\*_~[]()<>&#!@$:"\'-+=/.; x1é',
  ...[
    '```',
    '~~~',
    '**',
    '---',
    '1. ',
    '> ',
    '[^1]',
    '[a]: b',
    '[a](b)',
    '![a](b)',
    '&lt;',
    '&#64;',
    '\\|',
    '%%{',
  ],
  ...[
    '</details>',
    '<img src=x>',
    '<br>',
    '-->',
    '@reviewer',
    '#12',
    'GH-3',
    ':smile:',
    '$x$',
    '"]',
    '::error::',
  ],
  ...['https://a.example/b', 'www.a.example', 'a@b.example', 'a.com', '//a.com'],
];
const UNPRINTABLE = [
  '\n',
  '\r',
  '\n\n',
  '\t',
  '    ',
  '\0',
  '\u001b[31m',
  '\u0085',
  '\u202e',
  '\u200b',
  '\u2028',
  '\ud800',
];
const textOf = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(''));
const hostile = textOf([...PRINTABLE, ...UNPRINTABLE, '<!--', '##[error]', '\n::stop-commands::x']);
const holds = (arbitrary, check, numRuns = 300) =>
  fc.assert(fc.property(arbitrary, check), { seed: 11, numRuns });

const links = { file: 'https://github.example/blob', rules: 'https://github.example/rules' };
const fieldsWith = (text) => [{ path: text, old: text, new: [text], remote: text, drifted: true }];
const rowWith = (text) =>
  inventoryRow({
    table: text,
    file: text,
    roots: [text],
    retention: text,
    loss: text,
    guards: [text],
    dependents: [text],
  });

function reviewWith(text, copies = 1) {
  const texts = {
    resource: text,
    dataset: text,
    file: text,
    message: text,
    loss: text,
    fix: text,
    acceptedBy: text,
  };
  const extras = { snippet: { language: 'sh', text }, spread: [[text, `${text}2`]] };
  const kinds = [
    {},
    { earlier: true },
    { unreviewed: true },
    { level: 'warning' },
    { level: 'note', readiness: true },
  ];
  return review({
    bundle: text,
    target: text,
    baseline: text,
    files: times(copies, () => text),
    findings: times(copies, () => kinds.map((kind) => finding({ ...texts, ...extras, ...kind }))).flat(),
    changes: times(copies, () => change({ resource: text, action: text, fields: fieldsWith(text) })),
    inventory: [rowWith(text)],
  });
}

const REPORTS = {
  review: (text, copies) =>
    reviewMarkdown(reviewWith(text, copies), { place: 'comment', links, environment: text }),
  inventory: (text) => inventoryReport([rowWith(text)], 'markdown'),
  failure: (text) => failureMarkdown({ bundle: text, target: text, message: `m${text}`, output: `o${text}` }),
  apply: (text, copies = 1) => {
    const list = times(copies, () => text);
    const lists = { reasons: list, warnings: list, applied: list, notApplied: list, approvers: list };
    return applyMarkdown(
      applyResult({ status: 'failed', bundle: text, advice: text, output: `o${text}`, ...lists }),
    );
  },
  drift: (text, copies = 1) =>
    driftMarkdown({
      bundle: text,
      target: text,
      edited: times(copies, () => ({ resource: text, fields: fieldsWith(text) })),
      deleted: times(copies, () => text),
      pending: times(copies, () => change({ resource: text })),
    }),
};

const tokensOf = (markdown) =>
  markdownIt.parse(markdown, {}).flatMap((token) => [token, ...(token.children ?? [])]);

/** All but the words, and the links to files, which a path with `..` does not get. */
const structureOf = (markdown) =>
  tokensOf(markdown)
    .filter(({ type }) => !['text', 'code_inline', 'link_open', 'link_close'].includes(type))
    .map(({ type, info, content }) =>
      [type, type === 'fence' && info, type.startsWith('html') && content].join(),
    );

describe.each(Object.entries(REPORTS))('the %s report', (_, render) => {
  const framed = fc.tuple(hostile, hostile).map((ends) => ends.join('x'));

  test('has the same structure whatever the text', () => {
    const expected = structureOf(render('x'));
    holds(framed, (text) => void expect(structureOf(render(text))).toEqual(expected), 150);
  });

  test('links nowhere else, and has no mention, reference or address outside code', () => {
    holds(
      framed,
      (text) => {
        const tokens = tokensOf(render(text));
        const having = (type) => tokens.filter((token) => token.type === type);
        const urls = having('link_open').map((token) => token.attrGet('href'));
        expect(urls.filter((url) => !/^https:\/\/github\.example\/(blob\/|rules#)/.test(url))).toEqual([]);
        const words = having('text').map((token) => token.content);
        expect(words.join('\n')).not.toMatch(/[@$]|#\d|GH-\d|:\/\/|www\.|:smile:/);
      },
      150,
    );
  });

  test('opens no HTML comment, holds no workflow command and hides no character', () => {
    holds(framed, (text) => {
      expect(render(text)).not.toMatch(/<!--|##\[|^\s*::|(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}]/mu);
    });
  });
});

test.each(['review', 'failure', 'apply', 'drift'])('the %s report always fits a comment', (name) => {
  const sizes = fc.tuple(hostile, fc.constantFrom(1, 30, 5000), fc.constantFrom(1, 9, 400));
  holds(
    sizes,
    ([text, repeats, copies]) =>
      void expect(REPORTS[name](text.repeat(repeats), copies).length).toBeLessThanOrEqual(55_000),
    25,
  );
});

test.each([
  ['Post it on #4: now.', 'Post it on `#4`: now.'],
  ['Denied (for a@b.example).', 'Denied (for `a@b.example`).'],
  ['It is :100: now.', 'It is `:100:` now.'],
])('punctuation stays outside the code that disarms a word: %s', (text, markdown) => {
  expect(prose(text)).toBe(markdown);
});

test('a Mermaid graph has only nodes and edges', () => {
  holds(hostile, (text) => {
    const { content } = tokensOf(REPORTS.review(text)).find((token) => token.info === 'mermaid');
    expect(content).toMatch(
      /^flowchart LR\n( {2}t\d\["[\p{L}\d_.?…-]+"\](:::broken)?\n)+ {2}t0 --> t1\n {2}classDef .*\n$/u,
    );
  });
});

describe('what a table cell shows is what was written', () => {
  const shown = (cell) =>
    markdownIt
      .parse(`${tableHead('a')}\n${row(cell)}`, {})
      .findLast((token) => token.type === 'inline')
      .children.map((token) => token.content)
      .join('');
  const printable = textOf(PRINTABLE).filter((text) => text.trim() !== '' && !/<!--|##\[/.test(text));

  test('for a value', () => {
    holds(printable, (text) => void expect(shown(literal(text))).toBe(text), 1000);
  });

  test('for a sentence, less its backticks', () => {
    const squeeze = (text) => text.replace(/[` ]/g, '');
    holds(printable, (text) => void expect(squeeze(shown(prose(text)))).toBe(squeeze(text)), 1000);
  });
});

test('no text reaches a terminal or a log as a control character or a workflow command', () => {
  holds(hostile, (text) => {
    const content = reviewWith(text);
    const annotations = annotationsOf(content).map(({ title, message }) => `${title} ${message}`);
    const printed = reviewText(content, { colour: false }) + inventoryReport(content.inventory, 'text');
    expect(printed + annotations.join()).not.toMatch(/(?![\n\t])[\p{Cc}\p{Cf}]/u);
    expect(printed + reviewJson(content) + inventoryReport(content.inventory, 'json')).not.toMatch(
      /##\[|^\s*::/m,
    );
    expect(JSON.parse(reviewJson(content)).bundle).toBe(text);
  });
});
