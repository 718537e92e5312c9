import picomatch from 'picomatch';
import { isObject, textAt, valueAt } from '../json.ts';
import { stepsOf } from '../plan/field-path.ts';
import { unpacked } from './differences.ts';
import { isReference, isSecretName } from '../secret-names.ts';
import type { Mask } from './secret-text.ts';

/** Where a value is: the names that lead to it, joined by dots, and whether they make it a secret. */
export interface Position {
  trail: string;
  secret: boolean;
}

/** `whole` is given each value that is a secret by its position, and `text` every other string. */
export interface Masks {
  whole: Mask;
  text: (text: string) => string;
}

export const TOP: Position = { trail: '', secret: false };

const DEPENDS_ON_STATE = /\d\]|value|default/;
const VALUE_KEYS = new Set(['value', 'default']);
/** What an app's `secret` has: it names a secret in a scope, and holds none. */
const POINTER = /(?:^|\.)secret (?:scope|key|permission)$/;

/** Knows a secret by where it is: under a telling name, as the value of a pair, or after a flag. */
export class SecretFields {
  readonly #positions = new Map<string, Position>();
  readonly #isListed: (trail: string) => boolean;

  constructor(hideFields: string[]) {
    const globs = hideFields.flatMap((glob) => [glob, `*.${glob}`]);
    this.#isListed =
      globs.length > 0 ? picomatch(globs, { bash: true, dot: true, nocase: true }) : () => false;
  }

  /** `states` are the whole resource, before and after. Only they tell that `parameters[1]` comes after `--password`. */
  positionOf(path: string, states: unknown[]): Position {
    if (DEPENDS_ON_STATE.test(path)) {
      const positions = states.map((state) => this.#follow(path, state));
      const secret = positions.find((position) => position.secret);
      if (secret) return secret;
    }
    const position = this.#positions.get(path) ?? this.#follow(path, undefined);
    this.#positions.set(path, position);
    return position;
  }

  #follow(path: string, state: unknown): Position {
    let position = TOP;
    let holder = state;
    for (const step of stepsOf(path)) {
      const items: unknown[] = Array.isArray(holder) ? holder : [];
      if (typeof step === 'number') {
        position = this.#item(position, items, step);
        holder = items[step];
      } else if (typeof step === 'string') {
        position = this.#member(position, holder, step);
        holder = valueAt(holder, step);
      } else {
        holder = items.find((item) => textAt(item, step.field) === step.value) ?? {
          [step.field]: step.value,
        };
      }
    }
    return position;
  }

  mask(value: unknown, position: Position, masks: Masks): unknown {
    if (Array.isArray(value)) {
      return value.map((item, index) => this.mask(item, this.#item(position, value, index), masks));
    }
    if (isObject(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, inner]) => [
          masks.text(key),
          this.mask(inner, this.#member(position, value, key), masks),
        ]),
      );
    }
    if (typeof value !== 'string' && typeof value !== 'number') return value;
    const text = String(value);
    if (position.secret) return isReference(text) ? value : masks.whole(text);
    const inner = unpacked(value);
    if (inner !== value) {
      const masked = JSON.stringify(this.mask(inner, position, masks));
      if (masked !== JSON.stringify(inner)) return masks.text(masked);
    }
    const masked = masks.text(text);
    return masked === text ? value : masked;
  }

  #member(position: Position, holder: unknown, key: string): Position {
    const label = VALUE_KEYS.has(key) ? (textAt(holder, 'name') ?? textAt(holder, 'key')) : undefined;
    const inner = this.#named(position, key);
    return label === undefined
      ? inner
      : { ...inner, secret: inner.secret || this.#named(position, label).secret };
  }

  #item(position: Position, items: unknown[], index: number): Position {
    const [flag, item] = [items[index - 1], items[index]];
    const follows = typeof flag === 'string' && /^--?[\w.-]+$/.test(flag) && !/^--[a-z]/.test(String(item));
    return follows ? this.#named(position, flag.replace(/^--?/, '')) : position;
  }

  #named(position: Position, name: string): Position {
    const trail = position.trail ? `${position.trail}.${name}` : name;
    const byName = (position.secret || isSecretName(name)) && !POINTER.test(`${position.trail} ${name}`);
    return { trail, secret: byName || this.#isListed(trail) };
  }
}
