import { LIMITS } from '../limits.ts';
import { lambdaParameters } from '../types/collections.ts';
import { readType, unknown, VOID } from '../types/data-type.ts';
import { callType } from '../types/functions.ts';
import { always, byMode, type Inferred, type Mode } from '../types/inferred.ts';
import { isNumber } from '../types/promotion.ts';
import type { Operand } from '../types/rule.ts';
import { fingerprintOf, hasHole } from '../unknowns.ts';
import { type Call, type Expression, NO_COLUMNS, STAR, unaliased } from './expression.ts';
import { allTerms, type Column, type Frame, NO_ROWS, passedThrough, type Qualifier, rest } from './frame.ts';
import { caseOf } from './letter-case.ts';
import type { Relation } from './relation.ts';
import { ANY_TYPE, builtType } from './released-types.ts';
import { EMPTY_SPAN, spanOf } from './span.ts';
import { usualCall } from './spelling.ts';
import { callTerm, eitherTerm, fieldTerm, leaf, term, type Term } from './term.ts';
import { fieldsOf } from './types.ts';

export type Columns = Pick<Frame, 'columns' | 'rests'>;

/** What the names in an expression can refer to. */
export interface Scope extends Columns {
  subquery?: (query: Relation) => Frame;
  /** How many parameters the enclosing lambdas have. */
  parameters?: number;
  /** The types of the parameters of the lambda in hand. */
  parameterType?: (index: number) => Inferred;
  /** Lets an aggregation take over the calls that it keeps in its state. */
  intercept?: (call: Call) => Term | undefined;
}

function under(scope: Columns, qualifier: Qualifier | undefined): Columns | undefined {
  if (qualifier === undefined) return undefined;
  const columns = scope.columns.filter(({ qualifiers }) => qualifiers.includes(qualifier));
  const rests = scope.rests.filter(({ qualifiers }) => qualifiers.includes(qualifier));
  return columns.length + rests.length > 0 ? { columns, rests } : undefined;
}

/** Takes any table name off the front of a path. `spare` is how many parts must be left. */
export function narrow(scope: Columns, path: string[], spare: number, of?: Relation): [Columns, string[]] {
  for (let index = 0; index < Math.min(path.length - spare, 3); index += 1) {
    const narrowed = under(scope, path[index]);
    if (narrowed) return [narrowed, path.slice(index + 1)];
    if (scope.columns.some(({ name }) => name === path[0])) break;
  }
  return [under(scope, of) ?? scope, path];
}

export function findColumn({ columns, rests }: Columns, name: string): Term {
  const listed = columns.find((column) => column.name === name);
  if (listed) return listed.term;
  const candidates = rests.filter(({ except }) => !except.includes(name));
  const streams = candidates.filter(({ streaming }) => streaming);
  const found = (streams.length > 0 ? streams : candidates).map(({ find }) => find(name));
  if (found.length === 0) return leaf(name);
  const either = eitherTerm(found);
  if (candidates.length === 1) return either;
  const holder = candidates.find(({ known }) => known.has(name));
  return {
    ...either,
    inferred: (holder?.find(name) ?? either).inferred,
    parts: found,
    slot: undefined,
    guessed: true,
    leaves: either.leaves.map((entry) => ({ ...entry, side: '?' })),
  };
}

function pathTerm(scope: Columns, [name = '', ...fields]: string[]): Term {
  return fields.reduce(fieldTerm, findColumn(scope, name));
}

export function termOf(expression: Expression, scope: Scope): Term {
  switch (expression.kind) {
    case 'alias':
      return termOf(expression.operand, scope);
    case 'column':
      return pathTerm(...narrow(scope, expression.path, 1, expression.of));
    case 'literal':
      return literalTerm(expression);
    case 'star': {
      const terms = allTerms(expand(expression, scope));
      return term(terms.map(({ text }) => text).join(', '), terms);
    }
    case 'unknown': {
      if (expression.inferred?.kind === 'literal')
        return term(expression.hole, [], { inferred: literalTerm(expression.inferred).inferred });
      const value = term(expression.hole);
      if (expression.inferred === NO_COLUMNS)
        return { ...value, inferred: { ...value.inferred, span: EMPTY_SPAN } };
      if (expression.inferred?.kind !== 'star') return value;
      const passed = scope.rests.flatMap((entry) => passedThrough(entry) ?? []);
      const covers = [termOf(STAR, scope).text, ...passed].join(', ');
      return {
        ...value,
        inferred: { ...value.inferred, covers, span: spanOf(scope, expression.inferred.except) },
      };
    }
    case 'subquery': {
      const frame = scope.subquery?.(expression.query);
      const inferred = frame?.columns[0]?.term.inferred;
      const value = term(`(subquery…#${fingerprintOf(expression.query)})`, [], { inferred });
      return { ...value, reads: frame?.history.batchSources.map(({ name }) => name) };
    }
    case 'call':
      return scope.intercept?.(expression) ?? termOfCall(expression, scope);
  }
}

function literalTerm({ value, type, inferred: exact }: Extract<Expression, { kind: 'literal' }>): Term {
  const known = exact ?? (type ? readType(type) : unknown(value));
  const isHidden = known.kind === 'interval' || (isNumber(known) && known.text !== 'int');
  const inferred = { ...always(known), stated: isHidden ? [`${value} ${known.text}`] : undefined };
  return term(type === 'string' ? `'${value}'` : value, [], { type, inferred });
}

export function termOfCall(written: Call, scope: Scope): Term {
  const { name, args, type } = usualCall(written);
  const [first, second] = args;
  if (name === 'count' && first?.kind === 'star') return term('count(*)', [], { type: 'bigint' });
  if (name === 'field' && first && second?.kind === 'literal')
    return fieldTerm(termOf(first, scope), second.value);
  if (name === 'lambda' && first && second) return lambdaTerm(first, second, scope);
  const terms = argumentTerms(name, args, name === 'over' ? { ...scope, intercept: undefined } : scope);
  const inferred = type
    ? always(readType(type))
    : byMode((mode) => callType(name, operandsOf(args, terms, mode), mode === 'ansi'));
  const types = terms.map((each) => each.type ?? each.outline ?? ANY_TYPE);
  const built = builtType(name, types, () => fieldNames(name, args));
  if (built === undefined || built.length > LIMITS.typeCharacters)
    return callTerm(name, terms, inferred, type);
  return built.includes(ANY_TYPE)
    ? { ...callTerm(name, terms, inferred), outline: built }
    : callTerm(name, terms, inferred, built);
}

/** A lambda's parameters take their types from the arguments before it. */
function argumentTerms(name: string, args: Expression[], scope: Scope): Term[] {
  const terms: Term[] = [];
  const parameterType = (index: number): Inferred =>
    byMode(
      (mode) =>
        lambdaParameters(
          name,
          terms.map(({ inferred }) => inferred[mode]),
        )[index] ?? VOID,
    );
  for (const arg of args) {
    const code = (arg.kind === 'unknown' && arg.inferred) || arg;
    if (code.kind !== 'call' || code.name !== 'lambda') terms.push(termOf(arg, scope));
    else if (code === arg) terms.push(termOf(arg, { ...scope, parameterType }));
    else {
      // Python's lambda is compared as code, and followed only for its type.
      const { ansi, legacy } = termOf(code, { ...scope, parameterType, intercept: undefined }).inferred;
      terms.push({ ...termOf(arg, scope), inferred: { ansi, legacy } });
    }
  }
  return terms;
}

function operandsOf(args: Expression[], terms: Term[], mode: Mode): Operand[] {
  return args.map((arg, index) => {
    const value = unaliased(arg);
    return {
      type: terms[index]?.inferred[mode] ?? VOID,
      constant: value.kind === 'literal' ? value.value : undefined,
      name: ['star', 'unknown', 'subquery'].includes(arg.kind) ? undefined : operandName(arg, index),
    };
  });
}

/** Spark puts a column of its own in the place of a window. */
function operandName(arg: Expression, index: number): string {
  return arg.kind === 'call' && arg.name.endsWith('window') ? arg.name : fieldName(arg, index);
}

/** A lambda's parameters are numbered, so that their names do not count. */
function lambdaTerm(parameters: Expression, body: Expression, scope: Scope): Term {
  const columns = (parameters.kind === 'call' ? parameters.args : [parameters]).map((parameter, index) => ({
    name: nameOf(parameter),
    term: term(`_${(scope.parameters ?? 0) + index + 1}`, [], { inferred: scope.parameterType?.(index) }),
    qualifiers: [],
  }));
  const result = termOf(body, {
    ...scope,
    columns: [...columns, ...scope.columns],
    parameters: (scope.parameters ?? 0) + columns.length,
    parameterType: undefined,
  });
  return callTerm('lambda', [result], result.inferred);
}

function fieldNames(name: string, args: Expression[]): string[] | undefined {
  if (name === 'struct') return args.some(({ kind }) => kind === 'star') ? undefined : args.map(fieldName);
  return args
    .filter((_, index) => index % 2 === 0)
    .map((arg) => (arg.kind === 'literal' ? arg.value : nameOf(arg)));
}

/** Spark numbers the fields of a struct that have no name. */
function fieldName(arg: Expression, index: number): string {
  const isComputed = arg.kind === 'literal' || (arg.kind === 'call' && arg.name !== 'field');
  return isComputed ? `col${index + 1}` : nameOf(arg);
}

/** An expression as written, with no regard to where its columns come from. */
export function writtenText(expression: Expression): string {
  return termOf(expression, NO_ROWS).text;
}

export function nameOf(expression: Expression): string {
  if (expression.kind === 'alias') return expression.name;
  if (expression.kind === 'column') return expression.path.at(-1) ?? '';
  if (expression.kind === 'call') {
    const [first, second] = expression.args;
    if (expression.name === 'window' || expression.name === 'session_window') return expression.name;
    if (expression.name.startsWith('explode')) return 'col';
    if (expression.name === 'field' && second?.kind === 'literal') return second.value;
    if (expression.name === 'cast' && first && unaliased(first) !== first) return nameOf(first);
    if (expression.name === 'cast' && first?.kind === 'column') return nameOf(first);
  }
  return writtenText(expression);
}

export function without({ columns, rests }: Columns, names: string[]): Columns {
  // A column that the query itself made up is not one that the source loses.
  const made = columns.filter((column) => !column.term.leaves.some(({ name }) => name === column.name));
  const lost = names.filter((name) => !made.some((column) => column.name === name));
  return {
    columns: columns.filter(({ name }) => !names.includes(name)),
    rests: rests.map((entry) => ({ ...entry, except: [...new Set([...entry.except, ...lost])] })),
  };
}

function expand(star: Extract<Expression, { kind: 'star' }>, scope: Columns): Columns {
  const [narrowed, path] = narrow(scope, star.path, 0, star.of);
  if (path.length === 0) return without(narrowed, star.except);
  const struct = pathTerm(narrowed, path);
  const fields = fieldsOf(struct.type);
  if (fields) {
    const columns = [...fields.keys()].map((name) => ({
      name,
      term: fieldTerm(struct, name),
      qualifiers: [],
    }));
    return without({ columns, rests: [] }, star.except);
  }
  const all = term(`${struct.text}.*`, [struct, term(struct.type ?? '')]);
  return without({ columns: [], rests: [rest(all, true, (name) => fieldTerm(struct, name))] }, star.except);
}

/** The columns that one item of a select list gives. */
export function select(item: Expression, scope: Scope): Columns {
  if (item.kind === 'star') return expand(item, scope);
  const value = termOf(item, scope);
  const name = nameOf(item);
  // An unknown item can be any number of columns.
  if (item.kind === 'unknown') {
    const all = term(name, allTerms(scope));
    return { columns: [], rests: [rest(all, true, (inner) => term(`${name}.${inner}`, [all]))] };
  }
  const from = item.kind === 'column' && !hasHole(name) ? narrow(scope, item.path, 1, item.of)[0] : NO_ROWS;
  const origin = from.columns.find((column) => column.name === name) ?? from.rests[0];
  const column: Column = {
    name,
    cased: caseOf(item, name),
    term: value,
    qualifiers: origin?.qualifiers ?? [],
  };
  return { columns: [column], rests: [] };
}
