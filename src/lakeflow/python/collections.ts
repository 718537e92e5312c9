import { code } from '../../prose.ts';
import { attributeOf, findAttribute, isEnum } from './attributes.ts';
import { forEither } from './branches.ts';
import { callValue } from './calls.ts';
import { columnItem } from './columns.ts';
import { frameItem } from './frames.ts';
import { asListed } from './effects/trail.ts';
import type { Machine } from './machine.ts';
import { isModelled } from './objects.ts';
import { getVariable, isEnvironment } from './settings.ts';
import {
  type Arguments,
  type Dict,
  dict,
  is,
  isKnownText,
  isPartial,
  isVague,
  type List,
  list,
  pairsOf,
  positional,
  type Value,
} from './values.ts';

function keyOf(machine: Machine, key: Value): string {
  if (typeof key === 'string') return key;
  return isVague(key) ? machine.holeOf(key) : `\0${machine.fingerprint(key)}`;
}

export function store(machine: Machine, target: Dict, key: Value, value: Value): void {
  const text = keyOf(machine, key);
  if (typeof key !== 'string') target.keys.set(text, key);
  machine.set(target.entries, text, value);
}

export function update(machine: Machine, target: Dict, given: Value): Dict {
  const state = isModelled(given) ? given.attributes.get('<state>') : undefined;
  const source = is(state, 'dict') ? state : given;
  if (is(source, 'dict')) machine.step(source.entries.size);
  const pairs = is(source, 'dict')
    ? pairsOf(source)
    : itemsOf(machine, source).map((pair) => unpack(machine, pair, 2));
  for (const [key = null, value = null] of pairs) store(machine, target, key, value);
  return target;
}

/** What a loop over a value sees. An unknown collection has one item that stands for all. */
export function itemsOf(machine: Machine, value: Value): Value[] {
  const items = knownItems(value);
  machine.step(items?.length ?? 1);
  return (
    items ?? [
      asListed(
        { ...machine.unknown('it loops over something that is not known', 'item', [value]), many: true },
        value,
      ),
    ]
  );
}

function knownItems(value: Value): Value[] | undefined {
  if (is(value, 'list')) return [...value.items];
  if (is(value, 'dict')) return pairsOf(value).map(([key]) => key);
  if (isModelled(value)) return knownItems(value.attributes.get('<items>') ?? null);
  if (is(value, 'class') && isEnum(value))
    return [...value.attributes.values()].filter((member) => is(member, 'object'));
  if (
    is(value, 'object') &&
    value.of?.bases.some((base) => is(base, 'external') && base.path.endsWith('NamedTuple'))
  )
    return [...value.attributes.values()];
  if (is(value, 'file')) return linesOf(value.text);
  return isKnownText(value) ? Array.from(value) : undefined;
}

const iterators = new WeakSet<List>();

/** A list from which `next` takes the items away. */
export function iterator(items: Value[]): List {
  const made = list(items);
  iterators.add(made);
  return made;
}

export function nextOf(machine: Machine, source: Value): Value | undefined {
  return is(source, 'list') && iterators.has(source)
    ? machine.alter(source).shift()
    : itemsOf(machine, source)[0];
}

export function linesOf(text: string): string[] {
  return text ? text.split(/(?<=\n)/) : [];
}

export function unpack(machine: Machine, value: Value, count: number): Value[] {
  const items = knownItems(value);
  return items?.length === count
    ? items
    : Array.from({ length: count }, (_, index) => itemOf(machine, value, index));
}

const factories = new WeakMap<Dict, Value>();

/** `collections.defaultdict`. */
export function defaultDict(factory: Value): Dict {
  const made = dict();
  factories.set(made, factory);
  return made;
}

function entryOf(machine: Machine, owner: Dict, key: Value): Value | undefined {
  const [text, factory] = [keyOf(machine, key), factories.get(owner)];
  if (factory && !owner.entries.has(text))
    store(machine, owner, key, callValue(machine, factory, positional()));
  return owner.entries.get(text);
}

export function itemOf(machine: Machine, owner: Value, key: Value): Value {
  if (is(owner, 'frame')) return frameItem(machine, owner.relation, key);
  if (is(owner, 'column')) return columnItem(machine, owner.expression, key);
  if (is(owner, 'class') && isEnum(owner) && isKnownText(key)) return attributeOf(machine, owner, key);
  if (is(owner, 'object') && (isModelled(owner) || (owner.of && findAttribute(owner.of, '__getitem__')))) {
    return callValue(machine, attributeOf(machine, owner, '__getitem__'), positional(key));
  }
  let found: Value | undefined;
  if (isEnvironment(owner)) found = getVariable(machine, positional(key));
  else if (is(owner, 'dict')) found = entryOf(machine, owner, key);
  else if (typeof key === 'number') found = (is(owner, 'list') ? owner.items : knownItems(owner))?.at(key);
  if (found !== undefined) return found;
  const reason = isKnownText(key)
    ? `the key ${code(key)} is not known`
    : 'it looks up something that is not known';
  return (
    forEither(machine, owner, (each) => itemOf(machine, each, key)) ??
    asListed(machine.unknown(reason, 'index', isVague(key) ? [key, owner] : [owner, key]), owner)
  );
}

export function sliceOf(machine: Machine, owner: Value, bounds: Value[]): Value {
  const [start, end, stride] = bounds.map((bound) => (typeof bound === 'number' ? bound : undefined));
  const items = bounds.every((bound) => bound === null || typeof bound === 'number')
    ? knownItems(owner)
    : undefined;
  const reversed = stride === -1 && start === undefined && end === undefined;
  if (!items || (stride !== undefined && stride < 1 && !reversed))
    return machine.unknown('its slice is not followed', 'slice', [owner, ...bounds]);
  machine.step(items.length >> 3);
  const taken = reversed
    ? items.reverse()
    : items.slice(start, end).filter((_, index) => index % (stride ?? 1) === 0);
  return typeof owner === 'string' ? taken.filter((item) => typeof item === 'string').join('') : list(taken);
}

/** Python's `==`, or undefined where it is not known. */
export function equal(machine: Machine, left: Value, right: Value): boolean | undefined {
  machine.step();
  if (left === right) return true;
  if (left === null || right === null)
    return typeof (left ?? right) === 'string' || !isVague(left ?? right) ? false : undefined;
  if (isVague(left) || isVague(right)) return undefined;
  const plain = (value: Value): Value =>
    is(value, 'float')
      ? value.value
      : is(value, 'object')
        ? (value.attributes.get('_value_') ?? value)
        : value;
  const [first, second] = [plain(left), plain(right)];
  if (typeof first !== 'object' || typeof second !== 'object') return first === second;
  if (machine.fingerprint(first) === machine.fingerprint(second)) return true;
  return is(first, 'list') &&
    is(second, 'list') &&
    ![...first.items, ...second.items].some((item) => typeof item === 'object' || isVague(item)) &&
    first.type !== 'set'
    ? false
    : undefined;
}

export function contains(machine: Machine, owner: Value, item: Value): boolean | undefined {
  if (typeof owner === 'string') {
    return isKnownText(item)
      ? aroundText(owner).includes(item) || (isVague(owner) ? undefined : false)
      : undefined;
  }
  if (is(owner, 'dict') && isKnownText(item))
    return owner.entries.has(item) || (isPartial(owner) ? undefined : false);
  const results = knownItems(owner)?.map((each) => equal(machine, each, item));
  return results?.includes(true) === true || (!results || results.includes(undefined) ? undefined : false);
}

function aroundText(text: string): string {
  return text.replace(/\$\{[^{}]*\}/g, '\0');
}

export function sorted(machine: Machine, items: Value[], { named }: Arguments): Value[] | undefined {
  const by = named.get('key') ?? null;
  const keyed = items.map((item) => {
    const key = by === null ? item : callValue(machine, by, positional(item));
    return { item, key: is(key, 'list') ? key.items[0] : is(key, 'path') ? key.path : key };
  });
  const comparable = keyed.flatMap(({ item, key }) =>
    isKnownText(key) || typeof key === 'number' ? [{ item, key }] : [],
  );
  if (comparable.length < items.length) return undefined;
  const direction = named.get('reverse') === true ? -1 : 1;
  return comparable
    .sort((a, b) => (a.key === b.key ? 0 : a.key < b.key ? -direction : direction))
    .map(({ item }) => item);
}

export function listMethod(machine: Machine, owner: List, name: string, args: Arguments): Value | undefined {
  const [first = null, second = null] = args.positional;
  const position = (): number => owner.items.findIndex((item) => equal(machine, item, first));
  const replace = (items: Value[]): null => {
    machine.alter(owner);
    owner.items = list(items, owner.type).items;
    return null;
  };
  if (name === 'copy') return list([...owner.items], owner.type);
  if (name === 'union')
    return list(
      [owner, ...args.positional].flatMap((each) => itemsOf(machine, each)),
      'set',
    );
  if (name === 'index') return position() < 0 ? undefined : position();
  if (name === 'append') {
    machine.alter(owner).push(first);
    return null;
  }
  if (name === 'add') return replace([...itemsOf(machine, owner), first]);
  if (name === 'extend' || name === 'update')
    return replace([...itemsOf(machine, owner), ...itemsOf(machine, first)]);
  if (name === 'insert' && typeof first === 'number') return replace(owner.items.toSpliced(first, 0, second));
  if (name === 'pop' && (first === null || typeof first === 'number'))
    return machine.alter(owner).splice(first ?? -1, 1)[0];
  if (name === 'reverse') return replace(owner.items.toReversed());
  if (name === 'clear') return replace([]);
  if (!['remove', 'discard', 'sort', 'insert', 'pop'].includes(name)) return undefined;
  const items =
    name === 'sort'
      ? sorted(machine, owner.items, args)
      : position() >= 0
        ? owner.items.toSpliced(position(), 1)
        : undefined;
  return replace(
    items ?? [
      ...owner.items,
      {
        ...machine.unknown('a list is changed in a way that is not followed', name, args.positional),
        many: true,
      },
    ],
  );
}

export function dictMethod(machine: Machine, owner: Dict, name: string, args: Arguments): Value | undefined {
  const [first = null, fallback = null] = args.positional;
  if (['keys', 'values', 'items'].includes(name)) {
    machine.step(owner.entries.size);
    return list(
      pairsOf(owner).map((pair) => (name === 'items' ? list(pair, 'tuple') : pair[name === 'keys' ? 0 : 1])),
    );
  }
  if (name === 'copy') return update(machine, dict(), owner);
  if (name === 'update') {
    for (const source of [...args.positional, dict(args.named)]) update(machine, owner, source);
    return null;
  }
  if (!['get', 'pop', 'setdefault'].includes(name)) return undefined;
  const key = keyOf(machine, first);
  const found = owner.entries.get(key);
  if (found === undefined && ((isVague(first) && owner.entries.size > 0) || isPartial(owner)))
    return undefined;
  if (name === 'pop') machine.set(owner.entries, key, undefined);
  if (name === 'setdefault' && found === undefined) store(machine, owner, first, fallback);
  return found === undefined ? fallback : found;
}
