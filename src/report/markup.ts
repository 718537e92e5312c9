// The only way from outside text to Markdown. `prose`, `literal` and `fence` take text; the rest take Markdown.
import { fileUrl } from './links.ts';
import type { Links } from './links.ts';
import { clip, visible, visibleLines } from './visible.ts';

/**
 * GitHub finds mentions, references, addresses, emoji and maths after it has undone escapes, so only a code span stops
 * them.
 */
const ACTIVE = /[@$]|#\d|gh-\d|\/\/|www\.|\.\p{L}{2}|:[\w+-]+:/iu;
/** Punctuation stays out of the span, but for a colon that may close an emoji. */
const WORD_BREAK = /( |^\(|(?:[.,;)]{1,2}|(?<=#\d+):)(?= |$))/;
const MARKUP = /[\\`*_[\]<>&~#!]/g;
const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };

/** A sentence in the style of src/prose.ts. */
export function prose(text: string, most = 1500): string {
  const parts = visible(clip(text.replace(/\s+/g, ' ').trim(), most)).split('`');
  const runs: { isCode: boolean; text: string }[] = [];
  const add = (isCode: boolean, piece: string): void => {
    const last = runs.at(-1);
    // Two code spans that touched would run their backticks together.
    if (last?.isCode === isCode) last.text += piece;
    else if (piece !== '') runs.push({ isCode, text: piece });
  };
  parts.forEach((part, index) => {
    if (index % 2 === 1 || !ACTIVE.test(part)) add(index % 2 === 1, part);
    else for (const piece of part.split(WORD_BREAK)) add(ACTIVE.test(piece), piece);
  });
  return runs
    .map((run) => (run.isCode ? span(run.text) : escape(run.text)))
    .join('')
    .replace(/^(\d*)([-+=.):|/])/, '$1\\$2')
    .replace(/^\\\|/, '&#124;');
}

/** A name or a value, as code. */
export function literal(text: string, most = 200): string {
  return span(visible(clip(text, most)) || '""');
}

export function fence(text: string, language = 'text'): string {
  const body = visibleLines(text).join('\n');
  const ticks = '`'.repeat(Math.max(3, longestTicks(body) + 1));
  return `${ticks}${language}\n${body}\n${ticks}`;
}

export function link(label: string, url: string | undefined): string {
  if (!url) return label;
  const percent = (character: string): string => `%${character.charCodeAt(0).toString(16)}`;
  return `[${label}](${url.replace(/[ ()<>|\\`]/g, percent)})`;
}

export function place(file: string, line: number | undefined, links: Links): string {
  const url = fileUrl(clip(file, 500), line, links);
  const name = url ? file.slice(file.lastIndexOf('/') + 1) : file;
  return link(literal(line ? `${name}:${line}` : name), url);
}

export function tableHead(...titles: string[]): string {
  return `${row(...titles)}\n${row(...titles.map(() => ':--'))}`;
}

export function row(...cells: string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

/** Nothing, if there is no body. The title is the report's own text. */
export function fold(title: string, body: string, open = false): string {
  return body && `<details${open ? ' open' : ''}><summary>${title}</summary>\n\n${body}\n\n</details>`;
}

type Piece = string | false | undefined;

export function blocks(...pieces: Piece[]): string {
  return pieces.filter(Boolean).join('\n\n');
}

export function dotted(...pieces: Piece[]): string {
  return pieces.filter(Boolean).join(' · ');
}

export function small(text: string): string {
  return text && `<sub>${text}</sub>`;
}

export function heading(icon: string, subject: { bundle: string; target: string }, says: string): string {
  const names = [subject.bundle, subject.target].filter(Boolean).map((name) => literal(name, 100));
  return `### ${icon} ${names.join(' → ') || 'Bundle Gate'}: ${says}`;
}

function escape(text: string): string {
  return text.replace(MARKUP, (character) => ENTITIES[character] ?? `\\${character}`);
}

function span(text: string): string {
  const longest = longestTicks(text);
  const ticks = '`'.repeat(longest + 1);
  // Markdown takes one space off each end of a span, so padding keeps those that belong to the text.
  const pad = longest > 0 || (text.startsWith(' ') && text.trim() !== '') ? ' ' : '';
  return `${ticks}${pad}${text}${pad}${ticks}`;
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce<number>((longest, run) => Math.max(longest, run.length), 0);
}
