// What a reader copies from a page of the manual, so that a test runs the page's own text.
import { PAGES } from './manual.js';

/** The tokens after `heading`, up to the next heading of any level. */
function section(page, heading) {
  const tokens = PAGES[page];
  if (!tokens) throw new Error(`The manual has no page ${page}.`);
  const opensHeading = ({ type }) => type === 'heading_open';
  const start = tokens.findIndex((token, at) => opensHeading(token) && tokens[at + 1].content === heading);
  if (start < 0) throw new Error(`${page} has no heading "${heading}".`);
  const rest = tokens.slice(start + 1);
  const end = rest.findIndex(opensHeading);
  return end < 0 ? rest : rest.slice(0, end);
}

/** Throws where a placeholder is missing, so that a page cannot lose one unnoticed. */
function fill(texts, values) {
  return Object.entries(values).reduce((filled, [name, value]) => {
    const placeholder = new RegExp(`\\b${name}\\b`, 'g');
    if (!filled.some((text) => text.match(placeholder)))
      throw new Error(`There is no ${name} in:\n${texts.join('\n')}`);
    return filled.map((text) => text.replace(placeholder, () => value));
  }, texts);
}

/**
 * The code blocks in `language` under a heading of a page, in order, with `values` in place of their placeholders:
 * `const [command] = blocksUnder('docs/how-to/rewind.md', 'Rewind', 'sh', { PIPELINE_ID: id })`.
 */
export function blocksUnder(page, heading, language, values = {}) {
  const blocks = section(page, heading)
    .filter(({ type, info }) => type === 'fence' && info.split(' ')[0] === language)
    .map(({ content }) => content);
  if (blocks.length === 0) throw new Error(`${page} has no ${language} block under "${heading}".`);
  return fill(blocks, values);
}

/** The same for the code spans in that section's sentences and tables. Only those that begin with `start` count. */
export function spansUnder(page, heading, start, values = {}) {
  const spans = section(page, heading)
    .flatMap(({ children }) => children ?? [])
    .filter(({ type, content }) => type === 'code_inline' && content.startsWith(start))
    .map(({ content }) => content);
  if (spans.length === 0) throw new Error(`${page} has no \`${start}\` under "${heading}".`);
  return fill(spans, values);
}
