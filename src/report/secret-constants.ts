import { isSecretName } from '../secret-names.ts';
import { maskText } from './secret-text.ts';

const LITERAL = String.raw`[rbuf]{0,2}(?:"""([^]{0,4000}?)"""|'''([^]{0,4000}?)'''|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)')`;
/** `NAME = `, `NAME: str = `, `"name": `, and a lookup's default: `getenv("NAME", `. */
const NAMED =
  /(?<![\w.-])([\w.-]+)(?:(?:["']\]|: ?[\w[\]. |]{1,40}?)?[ \t]*=(?!=)|["'][ \t]*:|["'],(?<=(?:get|getenv|option|set|setdefault)\(["'][\w.-]+["'],))/g;
/** What can stand between a name and its literal: brackets, and a lookup that falls back on it. */
const LEAD =
  /[\s(\\]*(?:[\w.]*(?:getenv|environ\.get|conf\.get)\(\s*["'][^"'\n]*["'](?:,\s*(?:default\s*=\s*)?|\)\s*or\s+))?/y;
const PART = new RegExp(String.raw`${LITERAL}(?:[ \t]*\+\s*|\s*(?=["']))?`, 'iy');
/** A column that is called `token` has one of these, and no secret. */
const TYPE_NAME = /^(?:string|binary|(?:big)?int|long|double|boolean)$/i;

/**
 * The secrets that a pipeline's files spell out. A finding quotes the path, name or filter that one went into, with no
 * name beside it. In code only a literal counts, since `token = row.id` holds none.
 */
export function secretsInFile(path: string, text: string): string[] {
  const found: string[] = [];
  const keep = (secret: string): string => {
    found.push(secret);
    return '';
  };
  if (/\.ipynb$/i.test(path)) return secretsInFile('.py', text.replace(/\\(["\\])/g, '$1'));
  if (!/\.py$/i.test(path)) maskText(text, keep, { bare: !/\.sql$/i.test(path) });
  else {
    for (const { 0: lead, 1: name = '', index } of text.matchAll(NAMED)) {
      if (isSecretName(name)) found.push(...literalsAt(text, index + lead.length));
    }
    maskText(text, keep, { assignments: false });
  }
  return [...new Set(found)].filter((secret) => !TYPE_NAME.test(secret));
}

/** The parts of a literal that is written in pieces, and the whole. */
function literalsAt(text: string, index: number): string[] {
  LEAD.lastIndex = index;
  PART.lastIndex = index + (LEAD.exec(text)?.[0].length ?? 0);
  const parts: string[] = [];
  for (let part = PART.exec(text); part; part = PART.exec(text)) parts.push(part.slice(1).join(''));
  return [...parts, parts.join('')].map((part) => part.replace(/\\(["'\\])/g, '$1'));
}
