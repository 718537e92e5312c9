import { canonical, textAt } from '../../json.ts';
import { isEmpty } from '../../plan/edits.ts';
import { code } from '../../prose.ts';
import type { Facts } from '../facts.ts';

const LONGEST = 200;
/** A report finds a hidden value in a sentence only from this length on. */
const SHORTEST_HIDDEN = 4;

/** A value as someone can copy it into YAML. Undefined where a sentence would garble it, or fail to hide it. */
export function quotedValue({ policy }: Facts, value: unknown): string | undefined {
  const text = textAt(value) ?? canonical(value);
  const canBeHidden = ['string', 'number'].includes(typeof value) && text.length >= SHORTEST_HIDDEN;
  if (policy.hideFields.length > 0 && !canBeHidden) return undefined;
  return text.length <= LONGEST && code(text) === `\`${text}\`` ? code(text) : undefined;
}

/** "set `a` to `b`" or "remove `a`". The value is the one that the workspace has. */
export function setTo(facts: Facts, path: string, value: unknown): string {
  if (isEmpty(value) && value !== false && value !== 0) return `remove ${code(path)}`;
  return `set ${code(path)} to ${quotedValue(facts, value) ?? 'its value in the workspace'}`;
}
