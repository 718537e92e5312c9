import { canonical, textAt } from '../../json.ts';
import { isEmpty } from '../../plan/edits.ts';
import { stepsOf } from '../../plan/field-path.ts';
import { code } from '../../prose.ts';
import { isSecretName } from '../../secret-names.ts';
import type { Facts } from '../facts.ts';

const LONGEST = 200;
/** A report finds a hidden value in a sentence only from this length on. */
const SHORTEST_HIDDEN = 4;

/** A value as someone can copy it into YAML. Undefined where a sentence would garble it, or fail to hide it. */
export function quotedValue(facts: Facts, path: string, value: unknown): string | undefined {
  const text = textAt(value) ?? canonical(value);
  if (mayEscapeHiding(facts, path, value, text)) return undefined;
  return text.length <= LONGEST && code(text) === `\`${text}\`` ? code(text) : undefined;
}

/** A report knows a short secret only by its place in a field, and a sentence has none. */
function mayEscapeHiding({ policy }: Facts, path: string, value: unknown, text: string): boolean {
  const isNested = /^\s*[[{]/.test(text);
  const isShort = text.trim().length < SHORTEST_HIDDEN;
  if (policy.hideFields.length > 0 && (isNested || isShort || typeof value === 'boolean')) return true;
  const steps = stepsOf(path);
  const names = steps.map((step) => (typeof step === 'object' ? step.value : String(step)));
  if ([...names, ...(isNested ? text.split('"') : [])].some(isSecretName)) return typeof value !== 'boolean';
  // Only its neighbours tell whether an item of a list is a secret, as after `--password`.
  return isShort && typeof value === 'string' && steps.some((step) => typeof step === 'number');
}

/** "set `a` to `b`" or "remove `a`". The value is the one that the workspace has. */
export function setTo(facts: Facts, path: string, value: unknown): string {
  if (isEmpty(value) && value !== false && value !== 0) return `remove ${code(path)}`;
  return `set ${code(path)} to ${quotedValue(facts, path, value) ?? 'its value in the workspace'}`;
}
