import { code } from '../../prose.ts';
import type { Place } from '../../tree.ts';
import { openOperations } from './effects/apis.ts';
import type { Machine } from './machine.ts';
import { openFile } from './paths.ts';
import { textOf } from './text.ts';
import { argument, type Arguments, type Cells, is, type Unknown, type Value } from './values.ts';

/** The functions of Python's library that change one of their arguments, and which. */
const CHANGES: [RegExp, number][] = [
  [/^(?:heapq\.heap|bisect\.insort|operator\.(?:setitem|delitem|iadd)|random\.shuffle)/, 0],
  [/^(?:\w+\.(?:safe_)?dump|shutil\.copyfileobj)$/, 1],
];
/** Methods that change their object, even where their result is kept. */
const STORES = /^(?:write|writelines|put|setdefault|register|insert)$/;

const packageOf = (path: string): string => path.split('.')[0] ?? '';

/** What code that is not followed may have done to the values that it was given, or may still see of them. */
export class Lent {
  readonly #machine: Machine;
  /** The containers that a call may have stored its other arguments in. */
  readonly #lent = new Map<Value, { at: Place; reason: string; change: Unknown }[]>();
  /** The objects that were made from a dictionary, and may hold on to it. */
  readonly #holders = new Map<Cells, Unknown[]>();
  /** For each package, the last call that was made for its effect. It stands for the earlier ones too. */
  readonly #told = new Map<string, Unknown>();
  /** The files that the code has opened for writing, by their paths. */
  readonly #written = new Map<string, Unknown>();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** What the files that the code has written hold by now. */
  get written(): string[] {
    return [...this.#written.values()].map(({ hole }) => hole);
  }

  /** A function that is not followed gave `result`. */
  call(callee: string, args: Arguments, result: Unknown): void {
    const given = [...args.positional, ...args.named.values()];
    const told = this.#told.get(packageOf(callee));
    if (told) result.hole = this.#machine.unknown('', 'after', [result, told]).hole;
    const changed = args.positional[CHANGES.find(([pattern]) => pattern.test(callee))?.[1] ?? -1];
    if (is(changed, 'unknown')) changed.hole = result.hole;
    const containers = given.filter((value) => is(value, 'dict') || is(value, 'list'));
    for (const container of containers) {
      const others = given.filter((value) => value !== container && !is(value, 'frame'));
      if (container === changed || result.foreign)
        this.lend(container, `${code(callee)} is not followed`, others);
      if (is(container, 'dict') && /\.[A-Z]\w*$/.test(callee))
        this.#holders.set(container.entries, [...(this.#holders.get(container.entries) ?? []), result]);
    }
  }

  /** A method that is not followed gave `result`. */
  method(owner: Value, name: string, result: Value): void {
    if (is(owner, 'unknown') && is(result, 'unknown') && STORES.test(name)) owner.hole = result.hole;
  }

  /** Code that is not followed, for this `reason`, may store something of `others` in the container. */
  lend(container: Value, reason: string, others: Value[]): void {
    if (others.length === 0) return;
    const loan = {
      at: this.#machine.at,
      change: this.#machine.unknown(reason, 'lend', [null, ...others]),
      reason,
    };
    this.#lent.set(container, [...(this.#lent.get(container) ?? []), loan]);
  }

  /** A container keeps its known contents, but once it is used again a change to such a call cannot be verified. */
  use(value: Value): Value {
    for (const { at, reason, change } of this.#lent.get(value) ?? [])
      this.doubt(at, `${reason}, and may change a value that is used later`, change);
    this.#lent.delete(value);
    return value;
  }

  /** Values in sight may not be what they seem, in a way that depends on `change`. */
  doubt(at: Place, reason: string, { hole }: Unknown): void {
    const { declared } = this.#machine;
    const gap = declared.gap(at, reason, hole, 'call');
    Object.assign(gap, { changesValues: true, intakes: declared.unknowns.get(hole)?.intakes });
  }

  /** A call on `owner` is made for its effect. A package, or an object of its class, may answer otherwise from now on. */
  told(owner: Value | undefined, result: Unknown): void {
    if (!result.foreign) return;
    if (is(owner, 'object') && owner.of) this.#machine.set(owner.attributes, '<told>', result);
    // In a pipeline, such a call is a gap already.
    if (is(owner, 'external') && this.#machine.inputs.fixed.task)
      this.#told.set(packageOf(owner.path), result);
  }

  /** An entry of a dictionary changes. */
  store(contents: Cells, change: Value[]): void {
    for (const holder of this.#holders.get(contents) ?? [])
      holder.hole = this.#machine.unknown('', 'store', [holder, ...change]).hole;
  }

  /** `open`. A file that the code has written holds what was written. */
  open(args: Arguments): Value {
    const machine = this.#machine;
    const [file, mode] = [argument(args, 0, 'file') ?? null, argument(args, 1, 'mode')];
    const path = is(file, 'file') ? '' : textOf(machine, file);
    machine.record(openOperations(machine, path, mode));
    const earlier = this.#written.get(path);
    const isWritten = typeof mode === 'string' && /^[wax]/.test(mode);
    if (earlier === undefined && !isWritten) return openFile(machine, file);
    const handle = machine.unknown('the code writes this file itself', 'open', [path, earlier ?? null]);
    if (isWritten) this.#written.set(path, handle);
    return handle;
  }
}
