import { code, shellWord } from '../prose.ts';
import { isReference } from '../secret-names.ts';

export const HIDDEN = '[hidden]';

/** A shorter value would be found all over a report, and the gaps would give it away. */
const SHORTEST = 4;
/** From this length on, a value is hidden inside a longer word too, and where only its start is quoted. */
const DISTINCT = 8;
const ALPHANUMERIC = /[A-Za-z\d]/;

/** A longer value is a document, such as a key file, of which much is ordinary text. */
const LONGEST_SLICED = 200;

/** Values that are known to be secret, wherever they turn up, and also after code has changed or cut them. */
export class SecretValues {
  /** By their first characters, so that a search does not slow down with their number. */
  readonly #spellings = new Map<string, Set<string>>();
  /** Where each stretch that no ordinary word could be is found in a secret. */
  readonly #slices = new Map<string, { secret: string; offset: number }>();

  add(secret: string): void {
    if (secret.trim().length < SHORTEST || isReference(secret)) return;
    for (const spelling of spellingsOf(secret.trim()).map(fold)) {
      const start = spelling.slice(0, SHORTEST);
      this.#spellings.set(start, (this.#spellings.get(start) ?? new Set<string>()).add(spelling));
    }
    if (secret.length <= LONGEST_SLICED && !/\s|:\/\//.test(secret)) this.#addSlices(fold(secret));
  }

  #addSlices(secret: string): void {
    for (let offset = 0; offset + DISTINCT <= secret.length; offset++) {
      const slice = secret.slice(offset, offset + DISTINCT);
      if (/\d[a-z]/.test(slice)) this.#slices.set(slice, { secret, offset });
    }
  }

  isIn(value: unknown): boolean {
    if (this.#spellings.size === 0 || value === undefined) return false;
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return this.hide(text) !== text;
  }

  hide(text: string): string {
    if (this.#spellings.size === 0) return text;
    let hidden = '';
    let done = 0;
    const folded = fold(text);
    for (let index = 0; index + SHORTEST <= text.length; index++) {
      const [start, sliceEnd] = this.#sliceAt(folded, index);
      const end = Math.max(sliceEnd, index + this.#lengthAt(folded, index));
      if (end === index || end <= done) continue;
      // Secrets that overlap are hidden as one.
      if (index >= done) hidden += text.slice(done, Math.max(done, start)) + HIDDEN;
      done = end;
    }
    return hidden + text.slice(done);
  }

  /** The whole of the part of a secret that is found at `index`. Empty where none is. */
  #sliceAt(text: string, index: number): [start: number, end: number] {
    const found = this.#slices.get(text.slice(index, index + DISTINCT));
    let [start, end] = [index, index];
    if (!found) return [start, end];
    const agrees = (at: number): boolean =>
      text[at] !== undefined && text[at] === found.secret[found.offset + at - index];
    while (agrees(start - 1)) start--;
    while (agrees(end)) end++;
    return [start, end];
  }

  #lengthAt(text: string, index: number): number {
    let longest = 0;
    for (const secret of this.#spellings.get(text.slice(index, index + SHORTEST)) ?? []) {
      let length = SHORTEST;
      while (length < secret.length && secret[length] === text[index + length]) length++;
      const neighbours = (text[index - 1] ?? '') + (text[index + length] ?? '');
      const isMatch =
        length === secret.length
          ? length >= DISTINCT || !ALPHANUMERIC.test(neighbours)
          : length >= DISTINCT && text[index + length] === '…';
      if (isMatch) longest = Math.max(longest, length);
    }
    return longest;
  }
}

/** Without what `upper()` or `replace("-", "_")` would change. Every character keeps its place. */
function fold(text: string): string {
  return text
    .replaceAll('İ', 'i')
    .toLowerCase()
    .replace(/[-./: ]/g, '_');
}

/** As it is, as JSON (Go's too), a URL, a shell word and a code span would spell it, and as code may turn it. */
function spellingsOf(secret: string): string[] {
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  const json = escaped(secret);
  return [
    secret,
    json,
    escaped(json),
    json.replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`),
    encodeURIComponent(secret.replace(/\p{Cs}/gu, '')),
    shellWord(secret).replace(/^'|'$/g, ''),
    code(secret).slice(1, -1),
    code(json).slice(1, -1),
    ...[
      secret.replace(/[^\p{L}\p{N}]/gu, ''),
      secret.split('').reverse().join(''),
      Buffer.from(secret).toString('base64').replace(/=+$/, ''),
      Buffer.from(secret).toString('hex'),
    ].filter((turned) => secret.length >= DISTINCT && turned.length >= DISTINCT),
  ];
}
