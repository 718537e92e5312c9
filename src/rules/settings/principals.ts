import { listAt, textAt } from '../../json.ts';
import type { JsonObject } from '../../json.ts';
import { principalOf } from '../../plan/access-lists.ts';
import { proposedConfig } from '../entries/state.ts';
import type { Facts } from '../facts.ts';

const APPLICATION_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** The built-in groups of a workspace's users, and of an account's. */
export function isEveryone(principal: string): boolean {
  return ['users', 'account users'].includes(principal.toLowerCase());
}

export function isApplicationId(name: string): boolean {
  return APPLICATION_ID.test(name);
}

export { principalOf };

export function levelOf(item: unknown): string | undefined {
  return textAt(item, 'level') ?? textAt(item, 'permission_level') ?? textAt(item, 'permission');
}

/** The workspace ignores the case of a user name. */
export function isSamePrincipal(one?: string, other?: string): boolean {
  return one?.toLowerCase() === other?.toLowerCase();
}

/** A user or a service principal, as a list of permissions names it. */
export function principalNamed(name: string): JsonObject {
  return isApplicationId(name) ? { service_principal_name: name } : { user_name: name };
}

/** The service principal that deploys this target or, by its YAML, is meant to. */
export function deployingPrincipal(facts: Facts): string | undefined {
  const { raw } = proposedConfig(facts) ?? {};
  const managers = listAt(raw, 'permissions').filter((item) => levelOf(item) === 'CAN_MANAGE');
  return [
    facts.stage === 'deploy' ? facts.config?.identity : undefined,
    facts.deployment?.identity,
    ...managers.map(principalOf),
    principalOf(raw?.run_as),
  ].find((name) => name !== undefined && isApplicationId(name));
}
