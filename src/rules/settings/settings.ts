import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, textAt, valueAt } from '../../json.ts';
import { isEdited, isEmpty } from '../../plan/edits.ts';
import { isWithin } from '../../plan/field-path.ts';
import type { FieldChange, PlanEntry } from '../../plan/model.ts';
import { code, series } from '../../prose.ts';
import { isUpdated, liveState, proposedState, valueBefore } from '../entries/state.ts';
import { quotedValue, setTo } from '../entries/values.ts';
import type { Facts } from '../facts.ts';
import { DESTINATION_FIELDS } from '../refresh/destination.ts';
import { principalOf } from './access.ts';

/** Removing one of these has a rule of its own, or changes no behaviour. */
const NOT_A_RESET = [
  ...DESTINATION_FIELDS,
  ...[
    'run_as',
    'channel',
    'cascade_on_destroy',
    'ingestion_definition',
    'etag',
    'lifecycle',
    'deployment',
    'tags',
  ],
];
/** To take a refresh out is what the rules on refreshes advise. */
const REFRESH = /\.(full[-_]refresh(_selection)?|reset_checkpoint_selection)(\[\d+\])?$/;
/** Ways to say one thing: the one that goes is replaced by the one that comes, and takes no default. */
const ALTERNATIVES = [
  ['num_workers', 'autoscale'],
  ['node_type_id', 'instance_pool_id'],
  ['schedule', 'trigger', 'continuous'],
  ['existing_cluster_id', 'job_cluster_key', 'new_cluster', 'environment_key'],
];
const MOST_VALUES = 2;
const COSMETIC_OR_REPLACED = /(^|\.)(description|comment|\w+_task|configuration|\w*parameters|\w+_params)$/;

/** Settings that an update changes more than its diff suggests. */
export function judgeSettings(facts: Facts): FindingDraft[] {
  return facts.plan.entries.flatMap((entry) => {
    if (entry.action === 'create') return recreatedAfterDeletion(facts, entry) ?? [];
    if (!isUpdated(entry)) return [];
    if (entry.part) return editsOverwritten(facts, entry) ?? [];
    return [
      runAs(facts, entry),
      channel(entry),
      fieldsReset(facts, entry),
      editsOverwritten(facts, entry),
    ].filter((found) => found !== undefined);
  });
}

function runAs(facts: Facts, entry: PlanEntry): FindingDraft | undefined {
  const change = entry.changes.find(({ path }) => isWithin(path, 'run_as'));
  if (!change) return undefined;
  const live = liveState(facts, entry);
  const now = principalOf(valueAt(proposedState(facts, entry), 'run_as'));
  const differs = (name?: string): boolean => name?.toLowerCase() !== now?.toLowerCase();
  const deployed = textAt(change, 'old') ?? principalOf(change.old);
  const running = principalOf(live.run_as) ?? textAt(live, 'run_as_user_name');
  // The CLI does not trust the `run_as` that a pipeline reads back, so the deployed one counts too.
  const was = entry.type === 'pipelines' && !differs(running) ? (deployed ?? running) : (running ?? deployed);
  if (!differs(was)) return undefined;
  return {
    rule: 'run-as-changed',
    resource: entry.resource,
    field: 'run_as',
    ...(now === undefined ? identityKept(entry.resource, was) : identityChanged(entry.resource, was, now)),
    cause: canonical([was, now]),
  };
}

type Wording = Pick<FindingDraft, 'message' | 'loss' | 'fix'>;

/** The workspace takes an update without `run_as` to leave the identity as it is. */
function identityKept(resource: string, was: string | undefined): Wording {
  const who = was === undefined ? 'the same identity' : code(was);
  return {
    message: `${code(resource)} loses its ${code('run_as')}, but goes on running as ${who}: removing the setting does not reset it.`,
    loss: 'Nothing, but the bundle no longer shows who it runs as.',
    fix: `Keep ${code('run_as')}. To change the identity, name the new one there.`,
  };
}

function identityChanged(resource: string, was: string | undefined, now: string): Wording {
  return {
    message: `${code(resource)} ${was === undefined ? `now runs as ${code(now)}` : `runs as ${code(now)} instead of ${code(was)}`}.`,
    loss: 'Access to the tables, secrets and storage that only the former identity has.',
    fix: 'Give the new identity the same grants before this deploys.',
  };
}

function channel({ resource, type, changes }: PlanEntry): FindingDraft | undefined {
  const change = changes.find(({ path }) => isWithin(path, 'channel'));
  if (!change || !['pipelines', 'sql_warehouses'].includes(type)) return undefined;
  const nameOf = (value: unknown): string =>
    (textAt(value) ?? textAt(value, 'name') ?? 'CURRENT').toUpperCase().replace('CHANNEL_NAME_', '');
  const [was, now] = [nameOf(valueBefore(change)), nameOf(change.new)];
  if (was === now) return undefined;
  return {
    rule: 'channel-changed',
    resource,
    field: 'channel',
    message: `${code(resource)} moves from the ${code(was)} channel to ${code(now)}.`,
    loss: 'The runtime that it is known to work on. An older one may not read what a newer one wrote.',
    fix: 'Try the channel on another target first.',
    cause: canonical([was, now]),
  };
}

function fieldsReset(facts: Facts, entry: PlanEntry): FindingDraft | undefined {
  const resets = entry.changes.filter((change) => isReset(entry, change));
  const [first] = resets;
  if (!first || entry.type === 'job_runs') return undefined;
  const paths = resets.map(({ path }) => path);
  const value = resets.length === 1 ? quotedValue(facts, first.path, first.old) : undefined;
  return {
    rule: 'field-reset',
    resource: entry.resource,
    field: paths[0],
    message: `${code(entry.resource)} no longer sets ${series(paths.map(code), 4)}, and a removed field returns to its default.`,
    loss: resets.length > 1 ? 'The deployed values.' : `The deployed value${value ? `, ${value}` : ''}.`,
    fix: `If that is not meant, declare ${resets.length > 1 ? 'the fields' : 'the field'} again.`,
    cause: canonical(paths.toSorted()),
  };
}

function isReset(entry: PlanEntry, { path, old, new: proposed }: FieldChange): boolean {
  if (proposed !== undefined || path.endsWith(']') || Array.isArray(old) || isEmpty(old)) return false;
  // An id that waits for another resource is missing from the plan, not from the bundle.
  if (path.endsWith('_id') && entry.references) return false;
  if (isReplaced(entry, path) || REFRESH.test(path)) return false;
  return !COSMETIC_OR_REPLACED.test(path) && !NOT_A_RESET.some((field) => isWithin(path, field));
}

function isReplaced({ changes }: PlanEntry, path: string): boolean {
  const field = path.slice(path.lastIndexOf('.') + 1);
  const holder = path.slice(0, -field.length);
  const others = ALTERNATIVES.find((fields) => fields.includes(field)) ?? [];
  return others.some((other) => changes.some((it) => it.path === holder + other && it.new !== undefined));
}

function editsOverwritten(facts: Facts, entry: PlanEntry): FindingDraft | undefined {
  const edits = entry.changes.filter(
    (change) => isEdited(entry, change) && canonical(change.remote) !== canonical(change.new),
  );
  if (edits.length === 0) return undefined;
  const paths = edits.map(({ path }) => path);
  const what = paths.map((path) => (path === 'etag' ? 'its content' : code(path)));
  return {
    rule: 'edit-overwritten',
    resource: entry.resource,
    field: paths[0] === 'etag' || entry.part ? undefined : paths[0],
    message: `${code(entry.resource)} was changed outside the bundle, and the deploy overwrites ${series(what, 4)}.`,
    loss: 'That edit.',
    fix: `To keep it, copy it into the bundle first${howToCopy(facts, entry, edits)}.`,
    cause: canonical(paths.toSorted()),
  };
}

function howToCopy(facts: Facts, { type, key, part }: PlanEntry, edits: FieldChange[]): string {
  if (type === 'dashboards' && !part)
    return `, with ${code(`databricks bundle generate dashboard --resource ${key} --force`)}`;
  // The list of changes shows a long edit better, and a part's paths are not those of the YAML.
  if (part || edits.length > MOST_VALUES || edits.some(({ path }) => path === 'etag')) return '';
  // The CLI leaves out a live `false`, which need not be the default.
  const steps = edits.map(({ path, old, remote }) =>
    setTo(facts, path, remote ?? (old === true ? false : undefined)),
  );
  return `: ${series(steps)}`;
}

/** The state still holds it, and the workspace does not. */
export function wasDeletedOutside(facts: Facts, entry: PlanEntry): boolean {
  if (entry.action !== 'create' || entry.part || entry.type === 'job_runs') return false;
  // Only a resource that the CLI has a state for gets field changes.
  return (
    facts.deployment?.resources.has(entry.resource) === true ||
    entry.changes.some(({ old }) => old !== undefined)
  );
}

function recreatedAfterDeletion(facts: Facts, entry: PlanEntry): FindingDraft | undefined {
  if (!wasDeletedOutside(facts, entry)) return undefined;
  const deployer = facts.deployment?.identity;
  const doubt =
    facts.stage === 'proposal' && deployer !== facts.config?.identity
      ? ' Or it is only hidden from the identity that made this plan. The plan after the merge will tell.'
      : '';
  return {
    rule: 'edit-overwritten',
    resource: entry.resource,
    message: `${code(entry.resource)} was deleted outside the bundle, and the deploy creates it again.${doubt}`,
    loss: 'Nothing more, but what it held does not come back with it.',
    fix: 'If it was meant to go, remove it from the bundle.',
    cause: 'deleted',
  };
}
