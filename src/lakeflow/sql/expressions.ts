import {
  alias,
  between,
  call,
  cast,
  column,
  duration,
  type Expression,
  field,
  literal,
  numeral,
} from '../query/expression.ts';
import { withCase } from '../query/letter-case.ts';
import type { Relation } from '../query/relation.ts';
import { simpleType } from '../query/types.ts';
import { intervalType, sqlNumberType } from '../types/literals.ts';
import { isHole } from '../unknowns.ts';
import { Cursor, spelling } from './tokens.ts';
import { parseType, typeFromText } from './types.ts';

const words = (text: string): Set<string> => new Set(text.split(' '));

/** Words that end an expression or a table, so that they are never taken for an alias. */
const CLAUSES = words(
  'from where group having order limit offset union intersect except minus qualify window on using join inner left right full cross natural semi anti lateral pivot unpivot tablesample watermark cluster distribute sort select when then else end and or as with keys',
);
const NEVER_A_COLUMN = words('from where select having union join on when then else and or as');
const UNITS = /^(?:year|month|week|day|hour|minute|second|millisecond|microsecond)s?$/;
const CAST_FUNCTIONS = words(
  'string int bigint smallint tinyint double float boolean date timestamp binary decimal',
);
const SUFFIX_TYPES: Record<string, string> = {
  l: 'bigint',
  s: 'smallint',
  y: 'tinyint',
  d: 'double',
  f: 'float',
};
const BINARY = [['|'], ['^'], ['&'], ['+', '-', '||'], ['*', '/', '%', 'div']];

/** A call, where `from_json` and its like take their type from the schema that they are given. */
export function functionCall(name: string, args: Expression[]): Expression {
  const [first, schema] = args;
  if (first && args.length === 1 && CAST_FUNCTIONS.has(name)) return cast(first, simpleType(name));
  if (first && /^from_(?:json|csv|xml)$/.test(name)) {
    if (schema?.kind === 'literal') return call(name, [first], typeFromText(schema.value));
    if (schema?.kind === 'unknown') return call(name, [first], schema.hole);
  }
  const target = name.endsWith('variant_get') ? args[2] : undefined;
  if (target?.kind === 'literal') return call(name, args.slice(0, 2), typeFromText(target.value));
  return call(name, args);
}

export function generatedColumns(generator: Expression, names: string[]): Expression[] {
  return names.map((name, index) =>
    alias(names.length > 1 ? call('part', [generator, numeral(String(index))]) : generator, name),
  );
}

export abstract class ExpressionParser extends Cursor {
  abstract query(): Relation;
  protected abstract parameter(name: string): string;

  protected seesQuery(ahead = 0): boolean {
    let skip = ahead;
    while (this.peek(skip).key === '(') skip += 1;
    return ['select', 'with', 'values', 'from'].includes(this.peek(skip).key);
  }

  protected optionalAlias(): string | undefined {
    if (this.take('as'))
      return this.peek().kind === 'string' ? this.next().text.toLowerCase() : this.identifier();
    return this.seesAlias() ? this.identifier() : undefined;
  }

  protected seesAlias(): boolean {
    return this.seesName() && !CLAUSES.has(this.peek().key);
  }

  /** An item of a select list. A generator with several aliases gives several. */
  items(): Expression[] {
    const value = this.expression();
    if (this.sees('as', '(') && this.take('as')) {
      return generatedColumns(
        value,
        this.group(() => this.identifier()),
      );
    }
    const name = this.optionalAlias();
    return [name === undefined ? value : withCase(alias(value, name), this.last.text)];
  }

  expression(): Expression {
    return this.nested(() => this.chain(['or'], () => this.chain(['and'], () => this.negation())));
  }

  private chain(operators: string[], operand: () => Expression): Expression {
    let value = operand();
    for (let name = this.takeAny(...operators); name; name = this.takeAny(...operators)) {
      value = call(name, [value, operand()]);
    }
    return value;
  }

  private negation(): Expression {
    if (this.takeAny('not', '!')) return call('not', [this.nested(() => this.negation())]);
    return this.predicate(
      this.chain(['=', '==', '<>', '!=', '<', '<=', '>', '>=', '<=>'], () => this.binary()),
    );
  }

  private predicate(value: Expression): Expression {
    if (this.take('is')) {
      const negated = this.take('not');
      if (this.take('null')) return call(negated ? 'isnotnull' : 'isnull', [value]);
      const distinct = this.take('distinct', 'from');
      const same = call('<=>', [value, this.binary()]);
      return negated === distinct ? same : call('not', [same]);
    }
    const tests = ['in', 'between', 'like', 'ilike', 'rlike', 'regexp'];
    const negated = tests.includes(this.peek(1).key) && this.take('not');
    const test = this.takeAny(...tests);
    if (!test) return value;
    const result = this.test(test, value);
    return negated ? call('not', [result]) : result;
  }

  private test(name: string, value: Expression): Expression {
    if (name === 'in')
      return call(name, [
        value,
        ...(this.seesQuery() ? [this.primary()] : this.group(() => this.expression())),
      ]);
    this.takeAny('any', 'all', 'some');
    const operand = this.binary();
    if (name !== 'between')
      return call(name, [value, operand, ...(this.take('escape') ? [this.primary()] : [])]);
    this.expect('and');
    return between(value, operand, this.binary());
  }

  private binary(level = 0): Expression {
    const operators = BINARY[level];
    if (operators) return this.chain(operators, () => this.binary(level + 1));
    const sign = this.takeAny('-', '+', '~');
    if (!sign) return this.postfix(this.primary());
    if (sign === '-' && /^[\d.]+$/.test(this.peek().text) && this.peek().kind === 'number') {
      const written = `-${this.next().text}`;
      return this.postfix(numeral(written, sqlNumberType(written)));
    }
    const operand = this.nested(() => this.binary(level));
    return sign === '+' ? operand : call(sign === '-' ? 'negative' : sign, [operand]);
  }

  private postfix(start: Expression): Expression {
    let value = start;
    for (;;) {
      if (this.takeAny('::', '?::')) value = cast(value, parseType(this));
      else if (this.take('.')) value = field(value, this.take('*') ? '*' : this.identifier());
      else if (this.take('collate')) value = call('collate', [value, literal(this.identifier())]);
      else if (this.take(':')) value = call('json_path', [value, literal(this.jsonPath())]);
      else if (this.take('[')) {
        const key = this.expression();
        this.expect(']');
        value =
          key.kind === 'literal' && key.type === 'string'
            ? field(value, key.value)
            : call('item', [value, key]);
      } else return value;
    }
  }

  private jsonPath(): string {
    let path = this.sees('[') ? '' : this.identifier();
    for (let step = this.takeAny('.', '[', ':'); step; step = this.takeAny('.', '[', ':')) {
      path += `.${this.next().text}`;
      if (step === '[') this.expect(']');
    }
    return path;
  }

  protected primary(): Expression {
    const { kind, key } = this.peek();
    if (kind === 'number') return this.number();
    if (kind === 'string') return literal(this.text(), 'string');
    if (this.take(':')) return literal(this.parameter(this.next().text), 'string');
    if (key === '(') return this.parenthesised();
    if (key === '*') return this.reference();
    if (this.take('null')) return literal('null', 'void');
    if (this.takeAny('true', 'false')) return literal(key, 'boolean');
    if (this.take('case')) return this.conditional();
    if (
      key === 'interval' &&
      (['string', 'number'].includes(this.peek(1).kind) ||
        this.peek(1).key === '-' ||
        isHole(this.peek(1).key))
    )
      return this.interval();
    if (['date', 'timestamp', 'timestamp_ntz', 'x'].includes(key) && this.peek(1).kind === 'string') {
      return cast(literal((this.next(), this.text()), 'string'), key);
    }
    if (NEVER_A_COLUMN.has(key)) this.fail();
    return this.reference();
  }

  protected text(): string {
    let text = this.next().text;
    while (this.peek().kind === 'string') text += this.next().text;
    return text;
  }

  private number(): Expression {
    const written = this.next().text;
    const [, digits = '', suffix] = /^(.*?)(bd|[lsydf])?$/.exec(written) ?? [];
    const type = sqlNumberType(written);
    if (!suffix && !digits.includes('.')) return numeral(digits, type);
    return literal(String(Number(digits)), SUFFIX_TYPES[suffix ?? ''], type);
  }

  private parenthesised(): Expression {
    if (this.peek(1).key !== '(' && this.seesQuery()) {
      this.expect('(');
      const query = this.query();
      this.expect(')');
      return { kind: 'subquery', query };
    }
    const [first, ...others] = this.group(() => this.items()).flat();
    if (!first) this.fail();
    return others.length === 0 ? first : call('struct', [first, ...others]);
  }

  private conditional(): Expression {
    const subject = this.sees('when') ? undefined : this.expression();
    const args: Expression[] = [];
    while (this.take('when')) {
      const test = this.expression();
      this.expect('then');
      args.push(subject ? call('=', [subject, test]) : test, this.expression());
    }
    if (this.take('else')) args.push(this.expression());
    this.expect('end');
    return call('case', args);
  }

  protected interval(): Expression {
    this.take('interval');
    const parts: string[] = [];
    do {
      parts.push((this.takeAny('-') ?? '') + this.next().text);
      if (UNITS.test(this.peek().key)) parts.push(this.next().key);
      if (this.take('to')) parts.push('to', this.identifier());
    } while (this.peek().kind === 'number');
    const written = parts.join(' ');
    return literal(`interval ${duration(written)}`, 'interval', intervalType(written));
  }

  private reference(): Expression {
    const path: string[] = [];
    do {
      if (this.take('*')) {
        const excepts = this.sees('except', '(') && !this.seesQuery(1) && this.take('except');
        return { kind: 'star', path, except: excepts ? this.group(() => this.path().at(-1) ?? '') : [] };
      }
      path.push(this.identifier());
    } while (this.take('.'));
    const name = path.join('.');
    if (this.sees('(')) return this.windowed(this.call(name));
    if (/^current_(?:date|timestamp|user)$/.test(name)) return call(name, []);
    return isHole(name)
      ? { kind: 'unknown', hole: name }
      : withCase({ kind: 'column', path }, this.last.text);
  }

  protected path(): string[] {
    const path = [this.identifier()];
    while (this.take('.')) path.push(this.identifier());
    return path;
  }

  private call(name: string): Expression {
    if (name === 'exists' && this.seesQuery()) return call(name, [this.primary()]);
    this.expect('(');
    if (name === 'cast' || name === 'try_cast') {
      const operand = this.expression();
      this.expect('as');
      const type = parseType(this);
      this.expect(')');
      return cast(operand, type);
    }
    const distinct = this.takeAny('distinct', 'all') === 'distinct';
    const args: Expression[] = [];
    if (name === 'trim')
      args.push(...[this.takeAny('both', 'leading', 'trailing') ?? []].flat().map((end) => literal(end)));
    while (!this.take(')')) {
      if (args.length > 0 && !this.takeAny(',', 'from', 'for', 'placing') && name !== 'trim') this.fail();
      args.push(this.argument(name));
      if (this.take('ignore', 'nulls')) args.push(literal('true', 'boolean'));
    }
    const [first] = args;
    if (name === 'identifier' && first?.kind === 'literal') return column(first.value);
    return functionCall(distinct ? `${name}_distinct` : name, args);
  }

  protected argument(of: string): Expression {
    if (this.peek(1).key === '=>') {
      const name = this.identifier();
      this.expect('=>');
      return alias(this.expression(), name);
    }
    if (this.seesQuery() && !this.sees('(') && !this.sees('values'))
      return { kind: 'subquery', query: this.query() };
    if (of === 'position')
      return this.take('in')
        ? this.binary()
        : call('find', [this.binary(), ...(this.take('in') ? [this.binary()] : [])]);
    const value = this.expression();
    if (this.take('->')) return call('lambda', [value, this.expression()]);
    const name = this.sees('as') || of === 'struct' ? this.optionalAlias() : undefined;
    return name === undefined ? value : alias(value, name);
  }

  private windowed(start: Expression): Expression {
    let value = start;
    if (this.take('within', 'group')) value = call('filtered', [value, literal(spelling(this.skipGroup()))]);
    if (this.take('filter', '(', 'where')) {
      value = call('filtered', [value, this.expression()]);
      this.expect(')');
    }
    if (this.peek(1).key === 'nulls' && this.takeAny('ignore', 'respect')) this.next();
    if (!this.take('over')) return value;
    return call('over', [value, literal(this.sees('(') ? spelling(this.skipGroup()) : this.identifier())]);
  }
}
