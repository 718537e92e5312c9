import { runOf } from '../../jobs/run.ts';
import { withoutFingerprints } from '../../unknowns.ts';
import type { Machine } from '../machine.ts';
import type { Node } from '../syntax.ts';
import type { Value } from '../values.ts';

const IDLE_ROUNDS = 100;

function counts({ type, text, children }: Node): boolean {
  return (type === 'operator' && /^[<>]=?$/.test(text)) || children.some(counts);
}

/**
 * Tells a task's loop that waits on a flag, as `while self.running:` does, which only a signal or another thread will
 * clear. The loop's own code may clear it too, so it is followed until many rounds in a row have done nothing new.
 */
export class Polling {
  readonly #machine: Machine;
  readonly #isFlag: boolean;
  readonly #done = new Set<string>();
  #seen = { effects: 0, streams: 0, doubts: 0 };
  #condition: Value = null;
  #idle = 0;

  constructor(machine: Machine, condition: Node) {
    this.#machine = machine;
    this.#isFlag = machine.inputs.fixed.task !== undefined && !counts(condition);
  }

  /** Called after each round, with the value of the condition that started it. */
  goesOnForEver(condition: Value): boolean {
    if (!this.#isFlag || typeof condition === 'object') return false;
    const { declared, doubts } = this.#machine;
    const [{ effects }, { streams }] = [declared, runOf(declared)];
    const known = this.#done.size;
    for (const { action, name } of effects.slice(this.#seen.effects))
      this.#done.add(withoutFingerprints(`${action} ${name}`));
    for (const { checkpoint = '', sink } of streams.slice(this.#seen.streams))
      this.#done.add(withoutFingerprints(`${checkpoint} ${sink.name}`));
    // A round that calls nothing unknown, not even `time.sleep`, only computes.
    const waits = doubts > this.#seen.doubts && condition === this.#condition && this.#done.size === known;
    this.#seen = { effects: effects.length, streams: streams.length, doubts };
    this.#condition = condition;
    this.#idle = waits ? this.#idle + 1 : 0;
    return this.#idle >= IDLE_ROUNDS;
  }
}
