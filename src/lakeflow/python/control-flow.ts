import { opposite } from '../guards.ts';
import { capturesOf, forgetRounds } from './bindings.ts';
import { bothWays, merge } from './branches.ts';
import { itemsOf } from './collections.ts';
import { conditionOf, evaluate } from './expressions.ts';
import { followForErasures, Polling } from './jobs/polling.ts';
import { reaches } from './listing.ts';
import { type Machine, Raised } from './machine.ts';
import { binary } from './operators.ts';
import { assign, type Jump, runBlock } from './statements.ts';
import { child, type Node, optional } from './syntax.ts';
import { is, list, type Scope, truth, type Value } from './values.ts';

/** Follows the side that a condition picks, or both where it is not known. */
function branch(machine: Machine, condition: Value, sides: [() => Jump, () => Jump], scope: Scope): Jump {
  const known = truth(condition);
  if (known !== undefined) return sides[known ? 0 : 1]();
  const test = conditionOf(machine, condition);
  const jumps = bothWays(machine, test, sides, (jump) =>
    jump?.kind === 'return' ? scope.variables : undefined,
  );
  const [first, second] = jumps;
  if (jumps.length < 2) return first;
  if (first?.kind === 'return' && second?.kind === 'return')
    return { kind: 'return', value: merge(machine, test, first.value, second.value) };
  if (first?.kind === second?.kind) return first;
  // One side jumps. What follows runs only on the other, and so under that side's guard.
  machine.guards.push(first ? opposite(test) : test);
  const returned = jumps.find((jump) => jump?.kind === 'return');
  if (returned) machine.returns.push({ test, value: returned.value });
  else machine.skips?.push(test);
  return undefined;
}

export function runIf(machine: Machine, [clause, ...rest]: Node[], scope: Scope): Jump {
  if (!clause) return undefined;
  if (clause.type === 'else_clause') return runBlock(machine, child(clause, 'body'), scope);
  const condition = evaluate(machine, child(clause, 'condition'), scope);
  machine.moveTo(clause);
  return branch(
    machine,
    condition,
    [() => runBlock(machine, child(clause, 'consequence'), scope), () => runIf(machine, rest, scope)],
    scope,
  );
}

export function runMatch(machine: Machine, subject: Value, [clause, ...rest]: Node[], scope: Scope): Jump {
  if (!clause) return undefined;
  const pattern = child(clause, 0).children[0];
  const options = pattern?.type === 'union_pattern' ? pattern.children : pattern ? [pattern] : [];
  const simple =
    clause.children.length === 2 &&
    options.every(({ type }) => ['string', 'true', 'false', 'none'].includes(type));
  const matches = simple
    ? options.length === 0 ||
      binary(machine, 'in', subject, list(options.map((option) => evaluate(machine, option, scope))))
    : machine.unknown('its pattern is not followed', 'case', [
        subject,
        machine.unknownCode('', { ...clause, children: clause.children.slice(0, -1) }, scope),
      ]);
  const matched = (): Jump => {
    for (const [index, name] of capturesOf(child(clause, 0)).entries())
      machine.set(scope.variables, name, machine.unknown('', `capture ${index}`, [matches]));
    return runBlock(machine, child(clause, 'consequence'), scope);
  };
  return branch(machine, matches, [matched, () => runMatch(machine, subject, rest, scope)], scope);
}

export function runFor(machine: Machine, node: Node, scope: Scope): Jump {
  for (const item of itemsOf(machine, evaluate(machine, child(node, 'right'), scope))) {
    const guards = machine.guards.length;
    const conditions = reaches(machine, item);
    if (!conditions) continue;
    machine.guards.push(...conditions);
    const many = is(item, 'unknown') && item.many;
    if (many) machine.guards.push(item.hole);
    assign(machine, child(node, 'left'), item, scope);
    const jump = runBlock(machine, child(node, 'body'), scope);
    machine.guards.length = guards;
    if (jump?.kind === 'return') return jump;
    if (jump?.kind === 'break') return undefined;
    if (many) forgetRounds(machine, child(node, 'body'), scope, item);
  }
  return runIf(
    machine,
    node.children.filter(({ field }) => field === 'alternative'),
    scope,
  );
}

export function runWhile(machine: Machine, node: Node, scope: Scope): Jump {
  const polling = new Polling(machine, child(node, 'condition'), scope);
  const round = (): Jump => runBlock(machine, child(node, 'body'), scope);
  for (;;) {
    const condition = evaluate(machine, child(node, 'condition'), scope);
    if (truth(condition) === false) return undefined;
    const guards = machine.guards.length;
    const { doubts } = machine;
    const jump = branch(machine, condition, [round, () => undefined], scope);
    if (jump?.kind === 'return') return jump;
    if (jump?.kind === 'break') return undefined;
    // A job may poll or retry for ever.
    if (machine.inputs.fixed.task && child(node, 'condition').type === 'true' && machine.doubts > doubts) {
      followForErasures(machine, round);
      return undefined;
    }
    // A loop that ends on something unknown is followed once.
    if (truth(condition) === undefined || machine.guards.length > guards) {
      forgetRounds(machine, child(node, 'body'), scope, condition);
      return undefined;
    }
    if (polling.isIdle() && polling.finish(round)) return undefined;
  }
}

function bindException(machine: Machine, statement: Node, scope: Scope, { source }: Raised): void {
  const clause = statement.children.find(({ type }) => type === 'except_clause');
  const alias = clause && optional(child(clause, 'value'), 'alias');
  if (alias && source)
    assign(
      machine,
      child(alias, 0),
      machine.unknownCode('it comes from an exception', source.node, source.scope),
      scope,
    );
}

export function runTry(machine: Machine, node: Node, scope: Scope): Jump {
  const blocks = (type: string): Node[] =>
    node.children.filter((each) => each.type === type).map((each) => child(each, -1));
  const [handler] = blocks('except_clause');
  const { doubts, catchers } = machine;
  let jump: Jump;
  machine.catchers += handler ? 1 : 0;
  try {
    jump = runBlock(machine, child(node, 'body'), scope);
    machine.catchers = catchers;
    for (const block of blocks('else_clause')) jump ??= runBlock(machine, block, scope);
    // What is not known may fail, so each handler counts as another branch.
    for (const block of machine.doubts > doubts ? blocks('except_clause') : []) {
      const ended = jump;
      jump = branch(
        machine,
        machine.unknown('it depends on whether a `try` block fails', 'try', []),
        [() => ended, () => runBlock(machine, block, scope)],
        scope,
      );
    }
  } catch (error) {
    machine.catchers = catchers;
    if (!(error instanceof Raised) || !handler) throw error;
    bindException(machine, node, scope, error);
    jump = runBlock(machine, handler, scope);
  }
  for (const block of blocks('finally_clause')) jump = runBlock(machine, block, scope) ?? jump;
  return jump;
}
