// The comments and JSON that the manual shows, against the code that reads or writes them.
import { join } from 'node:path';
import { acceptedCodes, reasonFor } from '../../src/consent/command.ts';
import { readState } from '../../src/github/review-state.ts';
import { folderOf, removeFolders } from '../support/desk.js';
import { blocksUnder } from '../support/how-to.js';
import { blocksIn } from '../support/manual.js';
import { PROJECT, runGate } from '../support/process.js';

afterAll(removeFolders);

const DIGEST = 'd'.repeat(64);
const textsThatStart = (start) => blocksIn('text').filter(([, text]) => text.startsWith(start));

test.each(textsThatStart('/bundle-gate'))('the comment at %s accepts what it names', (_, text) => {
  const comment = text.replace('<digest>', DIGEST);
  expect(acceptedCodes(comment)).toEqual(comment.match(/\b[\da-f]{12,}\b/g));
  if (comment.includes(`${DIGEST} `)) expect(reasonFor(DIGEST, comment)).not.toBe('');
});

test.each(textsThatStart('<!-- bundle-gate:state'))('the hidden state at %s is read whole', (_, text) => {
  expect(readState(`\n${text}`)).toEqual(JSON.parse(/\{.*\}/.exec(text)[0]));
});

test.each(blocksIn('json'))('%s is JSON', (_, text) => {
  expect(() => JSON.parse(text)).not.toThrow();
});

test('the file for --schemas is taken, with every type understood', async () => {
  const [schemas] = blocksUnder('docs/analyser.md', 'The columns of tables', 'json');
  const cwd = folderOf({ 'schemas.json': schemas });
  const args = ['inventory', join(PROJECT, 'examples/orders'), '--schemas', 'schemas.json'];
  expect(await runGate([...args, '--target', 'prod'], { cwd })).toMatchObject({ code: 0, stderr: '' });
});
