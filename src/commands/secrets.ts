import type { BundleChoice, BundleInGit, Checkout } from '../checkout/checkout.ts';
import { variablesIn } from '../checkout/variables.ts';
import { CliError, GateError } from '../errors.ts';
import type { Plan } from '../plan/model.ts';
import { isSecretName } from '../secret-names.ts';
import { findSecrets } from '../report/secrets.ts';
import type { Secrets, Sources } from '../report/secrets.ts';
import { describeFailure } from './failure.ts';

/** The shell's own names for folders, which read like "password". */
const FOLDERS = ['PWD', 'OLDPWD'];

/** Nothing masks a comment, so the job's own credentials are hidden along with the bundle's. */
export function secretsOf(choice: BundleChoice, known: Omit<Sources, 'variables' | 'known'>): Secrets {
  const credentials = Object.entries(process.env).flatMap(([name, value]) =>
    isSecretName(name) && !FOLDERS.includes(name) ? (value ?? []) : [],
  );
  return findSecrets({
    ...known,
    variables: { ...variablesIn(process.env), ...choice.variables },
    known: [...choice.secrets, ...credentials].filter(Boolean),
  });
}

/** The CLI and a script can print any setting, changed or not, with no field name beside it. */
export function outputSecrets(
  { choice, declared: { config } }: BundleInGit,
  known: { plan?: Plan; hideFields?: string[] } = {},
): Secrets {
  const planned = known.plan?.entries.map(({ newState }) => newState) ?? [];
  return secretsOf(choice, { ...known, config, settings: [...config.resources.values(), ...planned] });
}

/** The runner masks only the repository's own secrets, and a laptop none. */
export function hidingIn(checkout: Checkout, secrets: Secrets): Checkout {
  const log = (text: string): void => {
    checkout.choice.log(secrets.hide(text));
  };
  return { ...checkout, cli: { ...checkout.cli, log } };
}

/** For a command that leaves its failure to be printed by a caller who knows none of the bundle's secrets. */
export function rethrowHidden(checkout: Checkout): (error: unknown) => never {
  return (error) => {
    const { message, output } = describeFailure(error, outputSecrets(checkout));
    throw output === undefined ? new GateError(message) : new CliError(message, output);
  };
}
