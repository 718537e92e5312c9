import { code } from '../../prose.ts';
import { BadSyntax, within } from '../limits.ts';

export interface Token {
  /** `name` is an identifier in backticks, and `broken` a quote or comment that never ends. */
  kind: 'word' | 'name' | 'string' | 'number' | 'symbol' | 'broken' | 'end';
  /** Without quotes. */
  text: string;
  /** Lower-cased, for a word or a symbol; otherwise empty. */
  key: string;
  line: number;
  start: number;
  end: number;
}

const TOKEN =
  /(\s+|--(?:\\\n|[^\n])*|\/\*)|(r'[^']*'|r"[^"]*"|'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"|\$\$[^]*?\$\$)|(`[^`]*(?:``[^`]*)*`)|((?:\d+(?:\.\d*)?|(?<![\w`)\]}])\.\d+)(?:e[+-]?\d+)?(?:bd|[lsydf])?(?![\w$]))|((?:[\p{L}\p{N}_]|\$\{[^{}\n]*\})+)|(['"`][^]*)|(\|>|<=>|<>|!=|<=|>=|==|=>|->|\|\||\??::|[^])/giuy;

/** Spark's comments nest, but a hint inside one opens nothing. */
function commentEnd(text: string, start: number): number | undefined {
  const marks = /\/\*(?!\+)|\*\//g;
  marks.lastIndex = start + 2;
  let depth = 1;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}

export function tokenize(text: string, firstLine: number): Token[] {
  const tokens: Token[] = [];
  let line = firstLine;
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const [found, blank, string, name, number, word, unclosed] = match;
    const end = found === '/*' ? commentEnd(text, match.index) : TOKEN.lastIndex;
    const whole = found === '/*' ? text.slice(match.index, end) : found;
    const broken = end === undefined ? whole : unclosed;
    TOKEN.lastIndex = end ?? text.length;
    const add = (kind: Token['kind'], content: string, key = ''): void => {
      tokens.push({ kind, text: content, key, line, start: match.index, end: match.index + whole.length });
    };
    if (string) add('string', unquote(string));
    else if (name) add('name', name.slice(1, -1).replaceAll('``', '`'));
    else if (number) add('number', number.toLowerCase());
    else if (broken) add('broken', broken);
    else if (!blank) add(word ? 'word' : 'symbol', whole, whole.toLowerCase());
    for (let at = whole.indexOf('\n'); at >= 0; at = whole.indexOf('\n', at + 1)) line += 1;
  }
  return tokens;
}

function unquote(text: string): string {
  if (text.startsWith('$')) return text.slice(2, -2);
  return /^r/i.test(text) ? text.slice(2, -1) : text.slice(1, -1).replace(/\\(['"\\])/g, '$1');
}

export function spelling(tokens: Token[]): string {
  return tokens
    .map(({ kind, key, text }) => key || (kind === 'string' ? `'${text}'` : text.toLowerCase()))
    .join(' ');
}

/** The unqualified tables in SQL that cannot be parsed, any of which may be a view of the pipeline. */
export function tablesIn(tokens: Token[]): string[] {
  const reads = spelling(tokens).matchAll(
    /\b(?:from|join|stream) (?:stream )?(?:\( )?(?:live \. )?(?!select\b)(\w+)\b(?! \.)/g,
  );
  return [...new Set([...reads].map(([, name = '']) => name))];
}

export class Cursor {
  index = 0;
  private depth = 0;
  private readonly tokens: Token[];
  private readonly end: Token;

  constructor(tokens: Token[]) {
    this.tokens = tokens;
    this.end = { kind: 'end', text: '', key: '', line: tokens.at(-1)?.line ?? 1, start: 0, end: 0 };
  }

  peek(ahead = 0): Token {
    return this.tokens[this.index + ahead] ?? this.end;
  }

  /** The token that was taken last. */
  get last(): Token {
    return this.peek(-1);
  }

  get done(): boolean {
    return this.index >= this.tokens.length;
  }

  next(): Token {
    const token = this.peek();
    if (token.kind === 'end' || token.kind === 'broken') this.fail();
    this.index += 1;
    return token;
  }

  sees(...keys: string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  take(...keys: string[]): boolean {
    const found = this.sees(...keys);
    if (found) this.index += keys.length;
    return found;
  }

  takeAny(...keys: string[]): string | undefined {
    return keys.includes(this.peek().key) ? this.next().key : undefined;
  }

  expect(...keys: string[]): void {
    for (const key of keys) if (!this.take(key)) this.fail();
  }

  fail(): never {
    const { kind, key, line } = this.peek();
    const reason =
      kind === 'broken'
        ? 'a quote or comment is not closed'
        : kind === 'end'
          ? 'the statement ends too early'
          : `${key ? code(key) : `a ${kind}`} is not expected here`;
    throw new BadSyntax(`its SQL has a syntax error or unknown syntax (${reason})`, line);
  }

  seesName(ahead = 0): boolean {
    return ['word', 'name'].includes(this.peek(ahead).kind);
  }

  identifier(): string {
    if (!this.seesName()) this.fail();
    return this.next().text.toLowerCase();
  }

  list<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.take(',')) items.push(item());
    return items;
  }

  /** A list in parentheses, which may be empty. */
  group<Item>(item: () => Item): Item[] {
    this.expect('(');
    const items = this.sees(')') ? [] : this.list(item);
    this.expect(')');
    return items;
  }

  /** Passes over tokens, and whatever they hold in parentheses, up to the end of the enclosing group. */
  skipUntil(stop: () => boolean): Token[] {
    const start = this.index;
    for (let depth = 0; depth > 0 || !(this.done || this.sees(')') || stop());) {
      const { key } = this.next();
      if (key === '(') depth += 1;
      if (key === ')') depth -= 1;
    }
    return this.tokens.slice(start, this.index);
  }

  skipGroup(): Token[] {
    this.expect('(');
    const tokens = this.skipUntil(() => false);
    this.expect(')');
    return tokens;
  }

  nested<Result>(parse: () => Result): Result {
    this.depth += 1;
    within('sqlDepth', this.depth, 'levels of nesting in SQL');
    const result = parse();
    this.depth -= 1;
    return result;
  }
}
