import { runOf } from '../../jobs/run.ts';
import { withoutFingerprints } from '../../unknowns.ts';
import { attempt } from '../branches.ts';
import { evaluate } from '../expressions.ts';
import type { Machine } from '../machine.ts';
import { assign } from '../statements.ts';
import type { Node } from '../syntax.ts';
import { is, type List, type Scope, type Unknown, type Value } from '../values.ts';

const IDLE_ROUNDS = 100;
const REASON = 'it depends on how often a loop runs';

/** The variables, attributes and entries that a condition tests directly. */
function testedIn(node: Node): Node[] {
  if (['identifier', 'attribute', 'subscript'].includes(node.type)) return [node];
  return /^(?:(?:not|boolean|comparison)_operator|parenthesized_expression)$/.test(node.type)
    ? node.children.flatMap(testedIn)
    : [];
}

/** The scope that holds a flag, which a function may read from its module. */
function holderOf(flag: Node, scope: Scope): Scope {
  const isFurther = flag.type === 'identifier' && !scope.variables.has(flag.text);
  return isFurther && scope.parent ? holderOf(flag, scope.parent) : scope;
}

/**
 * A task's loop that waits on a flag, as `while self.running:` does, which only a signal or another thread may clear.
 * The loop's own code may clear it too, so it is followed until many rounds in a row have done nothing new.
 */
export class Polling {
  readonly #machine: Machine;
  readonly #condition: Node;
  readonly #scope: Scope;
  readonly #done = new Set<string>();
  #seen = { effects: 0, streams: 0, doubts: 0 };
  #idle = 0;

  constructor(machine: Machine, condition: Node, scope: Scope) {
    this.#machine = machine;
    this.#condition = condition;
    this.#scope = scope;
  }

  /** Called after each round. */
  isIdle(): boolean {
    const { declared, doubts, inputs } = this.#machine;
    if (!inputs.fixed.task) return false;
    const [{ effects }, { streams }] = [declared, runOf(declared)];
    const known = this.#done.size;
    for (const { action, name } of effects.slice(this.#seen.effects))
      this.#done.add(withoutFingerprints(`${action} ${name}`));
    for (const { checkpoint = '', sink } of streams.slice(this.#seen.streams))
      this.#done.add(withoutFingerprints(`${checkpoint} ${sink.name}`));
    // A round that calls nothing unknown, not even `time.sleep`, only computes.
    const waits = doubts > this.#seen.doubts && this.#done.size === known;
    this.#seen = { effects: effects.length, streams: streams.length, doubts };
    this.#idle = waits ? this.#idle + 1 : 0;
    return this.#idle === IDLE_ROUNDS;
  }

  /** Follows all the remaining rounds at once, unless the condition has no flag. */
  finish(round: () => unknown): boolean {
    const [machine, scope] = [this.#machine, this.#scope];
    const flags = testedIn(this.#condition).filter((node) => {
      const value = evaluate(machine, node, scope);
      return value === null || typeof value === 'boolean';
    });
    for (const [index, flag] of flags.entries())
      assign(machine, flag, machine.unknown(REASON, `flag ${index}`, []), holderOf(flag, scope));
    if (flags.length > 0) followAnyRound(machine, round);
    return flags.length > 0;
  }
}

/** The later rounds of `while True`. Their streams would be those of the first round, with less known about them. */
export function followForErasures(machine: Machine, round: () => unknown): void {
  const { streams } = runOf(machine.declared);
  const started = streams.length;
  followAnyRound(machine, round);
  streams.length = started;
}

/** Whatever a round changes becomes unknown, until a round changes nothing else. That round stands for any other. */
function followAnyRound(machine: Machine, round: () => unknown): void {
  const { hole } = machine.unknown(REASON, 'later round', []);
  const blurred = (...values: Value[]): Unknown => machine.unknown(REASON, 'rounds', [null, ...values]);
  const blurredLists = new Set<List>();
  for (let isSettled = false; !isSettled;) {
    isSettled = true;
    const trial = attempt(machine, hole, round);
    for (const [cells, changed] of trial.cells)
      for (const [name, now = null] of changed) {
        const was = cells.get(name);
        if (was !== undefined && !isOutdated(machine, was, now)) continue;
        machine.set(cells, name, blurred(name, was ?? null, now));
        isSettled = false;
      }
    for (const [target, items] of trial.lists) {
      if (blurredLists.has(target)) continue;
      blurredLists.add(target);
      machine.alter(target).splice(0, Infinity, { ...blurred(...items), many: true });
      isSettled = false;
    }
  }
}

/** No condition is decided by a DataFrame, or by a value that is unknown already. */
function isOutdated(machine: Machine, was: Value, now: Value): boolean {
  if (is(was, 'frame') || (is(was, 'unknown') && !was.either)) return false;
  return machine.fingerprint(was) !== machine.fingerprint(now);
}
