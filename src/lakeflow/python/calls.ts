import { code } from '../../prose.ts';
import { attributeOf, bind, findAttribute, instantiate } from './attributes.ts';
import { forEither, merge } from './branches.ts';
import { callExternal } from './builtins.ts';
import { action, isAction } from './collect.ts';
import { dictMethod, listMethod } from './collections.ts';
import { columnMethod, expressionOf, typeMethod } from './columns.ts';
import { noticeCall } from './effects/notice.ts';
import { trailOf } from './effects/trail.ts';
import { evaluate, YIELDED } from './expressions.ts';
import { frameMethod, groupedMethod, isFrameMethod, relationOf } from './frames.ts';
import { noticeHandedOn } from './jobs/stream-writer.ts';
import type { Machine } from './machine.ts';
import { fileMethod, pathMethod } from './paths.ts';
import { readerMethod } from './session.ts';
import { runBlock } from './statements.ts';
import { child, type Node } from './syntax.ts';
import { textMethod } from './text.ts';
import {
  type Arguments,
  Cells,
  dict,
  type Func,
  is,
  isVague,
  list,
  native,
  type Scope,
  type Value,
  valuesOf,
} from './values.ts';

export function defineFunction(machine: Machine, node: Node, scope: Scope): Func {
  const defaults = child(node, 'parameters').children.filter(({ type }) => type === 'default_parameter');
  return {
    kind: 'function',
    node,
    scope,
    firstLine: machine.firstLine,
    defaults: new Map(
      defaults.map((each) => [child(each, 'name').text, evaluate(machine, child(each, 'value'), scope)]),
    ),
    attributes: new Cells([['__name__', child(node, 'name').text || '<lambda>']]),
  };
}

function parametersOf(machine: Machine, callee: Func, args: Arguments): Cells {
  const variables = new Cells();
  const [positional, named] = [[...args.positional], new Map(args.named)];
  // An unknown `*args` or `**kwargs` may fill any parameter.
  const spreads = [
    ...positional.filter((value) => is(value, 'unknown') && value.many && positional.length > 1),
    ...[...named.keys()].filter((name) => name.startsWith('${')),
  ];
  for (const parameter of child(callee.node, 'parameters').children) {
    const name = parameter.text || child(parameter, 0).text;
    const [given] = parameter.type.endsWith('splat')
      ? []
      : positional.length > 0
        ? positional.splice(0, 1)
        : [named.get(name)];
    const fallback = callee.defaults.get(name);
    named.delete(name);
    if (parameter.type === 'list_splat') variables.set(name, list(positional.splice(0), 'tuple'));
    else if (parameter.type === 'dictionary_splat') variables.set(name, dict(named));
    else if (given !== undefined) variables.set(name, given);
    else if (fallback !== undefined && !spreads.some((spread) => typeof spread === 'string'))
      variables.set(name, fallback);
    else
      variables.set(
        name,
        machine.unknown(`the argument ${code(name)} is not known`, `argument ${variables.size}`, [
          ...spreads,
          fallback ?? null,
        ]),
      );
  }
  return variables;
}

const generators = new WeakMap<Node, boolean>();

function yields(node: Node): boolean {
  return node.type === 'yield' || (node.type !== 'function_definition' && node.children.some(yields));
}

function callFunction(machine: Machine, callee: Func, args: Arguments): Value {
  const { node, owner, scope: parent } = callee;
  const method = owner && { owner, self: args.positional[0] ?? null };
  const scope: Scope = {
    variables: parametersOf(machine, callee, args),
    parent,
    module: parent.module,
    method: method ?? parent.method,
  };
  machine.entered.add(node);
  const name = (owner ?? callee).attributes.get('__name__');
  if (!machine.inputs.standsAlone && typeof name === 'string')
    machine.declared.called.add(`${parent.module.file} ${name}`);
  const body = child(node, 'body');
  if (!generators.has(node)) generators.set(node, yields(body));
  const yielded = generators.get(node) ? list([]) : undefined;
  if (yielded) scope.variables.set(YIELDED, yielded);
  return machine.visit(parent.module.file, callee.firstLine, () => {
    if (node.type === 'lambda') return evaluate(machine, body, scope);
    const jump = runBlock(machine, body, scope);
    const last = jump?.kind === 'return' ? jump.value : null;
    return (
      yielded ??
      machine.returns.reduceRight((later, { test, value }) => merge(machine, test, value, later), last)
    );
  });
}

/**
 * A function that calls itself under a condition that is not known, as over a source's schema, would never end. Two
 * levels show all that it does, and the rest is unknown.
 */
function callUnlessEndless(machine: Machine, callee: Func, args: Arguments): Value {
  const levels = machine.running.get(callee.node) ?? [];
  const guards = machine.guards.length;
  if (
    levels.length > 1 &&
    new Set([...levels, guards]).size > 2 &&
    [...args.positional, ...args.named.values()].some((value) => isVague(value) || is(value, 'frame'))
  )
    return machine.unknown('it calls itself on something that is not known', 'recursion', [
      null,
      callee,
      ...valuesOf(args),
    ]);
  machine.running.set(callee.node, [...levels, guards]);
  try {
    return callFunction(machine, callee, args);
  } finally {
    machine.running.set(callee.node, levels);
  }
}

export function callValue(machine: Machine, callee: Value, args: Arguments): Value {
  machine.step();
  if (is(callee, 'function')) return callUnlessEndless(machine, callee, args);
  if (is(callee, 'native')) return callee.call(args);
  if (is(callee, 'class')) return instantiate(machine, callee, args);
  if (is(callee, 'external')) return callExternal(machine, callee.path, args);
  if (is(callee, 'object') && callee.of && findAttribute(callee.of, '__call__'))
    return callMethod(machine, callee, '__call__', args);
  return (
    forEither(machine, callee, (each) => callValue(machine, each, args)) ??
    machine.unknownCall('it calls something that is not known', 'call', callee, args)
  );
}

function knownMethod(machine: Machine, owner: Value, name: string, args: Arguments): Value | undefined {
  if (typeof owner === 'string') return textMethod(machine, owner, name, args);
  if (owner === null || typeof owner !== 'object') return undefined;
  switch (owner.kind) {
    case 'list':
      return listMethod(machine, owner, name, args);
    case 'dict':
      return dictMethod(machine, owner, name, args);
    case 'frame':
      return (isAction(name) ? action : frameMethod)(machine, owner.relation, name, args);
    case 'grouped':
      return groupedMethod(machine, owner, name, args);
    case 'reader':
      return readerMethod(machine, owner, name, args);
    case 'column':
      return isFrameMethod(name)
        ? frameMethod(machine, relationOf(machine, owner), name, args)
        : columnMethod(machine, owner.expression, name, args);
    case 'type':
      return typeMethod(machine, owner, name, args);
    case 'external':
      // `getAll` is a property in some versions, and a method in others.
      return owner.path === 'spark.conf'
        ? callExternal(machine, `${owner.path}.${name}`, args)
        : callValue(machine, attributeOf(machine, owner, name), args);
    case 'path':
      return pathMethod(machine, owner.path, name, args);
    case 'file':
      return fileMethod(owner, name);
    case 'unknown':
      if (owner.either) return forEither(machine, owner, (each) => callMethod(machine, each, name, args));
      // What is done with an unknown value tells what it is.
      if (isFrameMethod(name) || (owner.inputs.length > 0 && name === 'alias'))
        return frameMethod(machine, relationOf(machine, owner), name, args);
      return name === 'alias' || name === 'cast'
        ? columnMethod(machine, expressionOf(machine, owner), name, args)
        : undefined;
    default:
      return callValue(machine, attributeOf(machine, owner, name), args);
  }
}

export function callMethod(machine: Machine, owner: Value, name: string, args: Arguments): Value {
  const known = knownMethod(machine, owner, name, args);
  const result =
    known === undefined
      ? machine.unknownCall(`the method ${code(name)} is not followed`, name, owner, args)
      : known;
  if (known === undefined) machine.lent.method(owner, name, result);
  if (known === undefined && is(result, 'unknown')) noticeHandedOn(machine, result);
  if (known === undefined || is(known, 'column') || trailOf(owner).cloud)
    noticeCall(machine, owner, name, args, result);
  return result;
}

/** `super()`: the bases' methods, bound to the same instance. */
export function superOf(machine: Machine, { method }: Scope): Value {
  const attributes = new Cells([['__init__', native('object', [], () => null)]]);
  if (is(method?.self, 'class'))
    attributes.set(
      '__init_subclass__',
      native('object', [], () => null),
    );
  const inherit = (base: Value): void => {
    machine.step();
    if (!is(base, 'class')) return;
    base.bases.toReversed().forEach(inherit);
    for (const [name, value] of base.attributes) {
      if (!is(value, 'function') || value.binding !== 'property')
        attributes.set(name, bind(machine, value, method?.self ?? null));
    }
  };
  method?.owner.bases.toReversed().forEach(inherit);
  return { kind: 'object', attributes };
}
