import type { FindingDraft } from '../../findings/finding.ts';
import type { SourceDifference } from '../../lakeflow/difference.ts';
import { nameParts } from '../../lakeflow/names.ts';
import { RESET_ALLOWED } from '../../lakeflow/pipeline-properties.ts';
import { withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { code, series } from '../../prose.ts';
import { shellLine } from '../commands.ts';
import type { Facts } from '../facts.ts';
import { tableNames, unreadBundlesSentence } from './downstream.ts';
import { hadGuard, isGuarded } from './guards.ts';
import { spreadLoss } from './loss.ts';
import type { Retention } from './origins.ts';
import { mayResetInstead, refreshesOwed } from './owes.ts';
import { wayAround } from './remedies.ts';
import type { Remedy } from './remedies.ts';
import { BY_HAND, dropStatement, refreshCommand, refreshesOf, withComments } from './snippets.ts';
import type { Snippet } from './snippets.ts';
import { isInJob, isOwn, nameFrom, spreadFrom } from './table-graph.ts';
import type { Table } from './table-graph.ts';

export type Consequences = Pick<
  FindingDraft,
  'level' | 'loss' | 'fix' | 'snippet' | 'spread' | 'tables' | 'stake' | 'owes'
> & {
  /** A sentence to follow the message. */
  remark?: string;
};

/** What follows when `table` has to be built again from its sources, by a refresh or after a drop. */
export function refreshConsequences(
  difference: SourceDifference,
  table: Table,
  {
    retention,
    target,
    otherBundles,
    deployment,
    pipelines,
  }: Pick<Facts, 'target' | 'otherBundles' | 'deployment' | 'pipelines'> & { retention: Retention },
): Consequences {
  const { tables: followers, edges } = spreadFrom(table);
  const loss = spreadLoss(table, followers, retention, difference.before);
  const named = (one: Table): string => nameFrom(table.pipeline, one);
  const spread =
    edges.length > 0 ? edges.map(([from, to]): [string, string] => [named(from), named(to)]) : undefined;
  const input = tablesInput(table, pipelines);
  const drop =
    difference.outcome === 'drop' && difference.before ? dropStatement(difference.before) : undefined;
  const refresh = [
    ...(drop ? [`# First, the table's owner runs in SQL: ${drop.replace(/\s+/g, ' ')}`] : []),
    ...workflowLines(input, followers),
    ...refreshLines([table, ...followers], target),
  ];
  const around = withReset(wayAround(difference), mayResetInstead(difference, table));

  const reach: Consequences = {
    loss: [loss.text, ...unreadBundlesSentence(otherBundles)].join(' '),
    stake: loss.recoverable ? 'compute' : 'rows',
    tables: [table, ...followers].map(({ dataset }) => withoutFingerprints(dataset.id)),
    spread,
    ...(deployment && { owes: refreshesOwed(difference, table) }),
  };
  const guarded = [table, ...followers].filter(isGuarded);
  if (guarded.length === 0)
    return {
      ...reach,
      ...unguardedRemedy(around, refresh, {
        input,
        recoverable: loss.recoverable,
        drops: drop !== undefined,
      }),
    };

  const names = tableNames(table.pipeline, guarded);
  const removed = guarded.every(({ dataset }) => dataset.resetAllowed !== false);
  return {
    level: 'blocked',
    remark: `${code(`${RESET_ALLOWED} = false`)} forbids a full refresh of ${names}${removed ? ', until its removal is deployed' : ''}.`,
    ...reach,
    ...guardedRemedy(around, refresh, guarded),
  };
}

/** What to give the refresh workflow, which refuses a name that two of the bundle's tables end in. */
export function tablesInput({ dataset }: Table, pipelines: Facts['pipelines']): string {
  const ending = `.${nameParts(dataset.name).join('.')}`;
  const isShared = pipelines.some(({ head }) =>
    head?.datasets.some(({ id, kind }) => kind !== 'view' && id !== dataset.id && id.endsWith(ending)),
  );
  return `tables: ${isShared ? withoutFingerprints(dataset.id) : dataset.name}`.replace(/\s+/g, ' ');
}

/** The workflow's file has a name of the team's choosing, so there is no command to paste. */
function workflowLines(input: string, followers: Table[]): string[] {
  return [
    `# Run the gate's refresh workflow from GitHub's Actions tab, with "${input}".`,
    `# You need no Databricks credentials for that.${followers.some(isOwn) ? ' It also refreshes the tables downstream.' : ''}`,
    BY_HAND,
  ];
}

/** This bundle's tables first. Another bundle's commands run in its own folder. */
function refreshLines(tables: Table[], target: string): string[] {
  const linesOf = (some: Table[], to: string): string[] =>
    refreshesOf(some).map((each) => shellLine(refreshCommand(each, to)));
  const bundles = new Set(tables.flatMap(({ bundle }) => bundle ?? []));
  const elsewhere = [...bundles].flatMap((bundle) =>
    linesOf(
      tables.filter((table) => table.bundle === bundle && !isInJob(table)),
      bundle.target,
    ).map((line) => `# Then, in the folder ${bundle.folder || '.'}: ${line}`.replace(/\s+/g, ' ')),
  );
  return [...linesOf(tables.filter(isOwn), target), ...elsewhere];
}

function withReset(around: Remedy, isOffered: boolean): Remedy {
  const reset = `Since the code states where the stream starts, you can also deploy and run the gate's refresh workflow with ${code('operation: reset-checkpoints')}, which keeps the rows.`;
  return isOffered ? { ...around, fix: `${around.fix ?? ''} ${reset}` } : around;
}

function lowered(sentence: string): string {
  return sentence.charAt(0).toLowerCase() + sentence.slice(1);
}

function unguardedRemedy(
  around: Remedy,
  refresh: string[],
  { input, recoverable, drops }: { input: string; recoverable: boolean; drops: boolean },
): Remedy {
  const then = `${drops ? "have the table's owner drop it, and" : 'then'} run the gate's refresh workflow with ${code(input)}. If ${code('bundle-gate init')} wrote your workflows, it starts by itself and waits for approval.`;
  const commands: Snippet = { language: 'sh', text: refresh.join('\n') };
  if (recoverable)
    return { fix: `Deploy, ${then} To avoid the refresh, ${lowered(around.fix ?? '')}`, snippet: commands };
  if (!around.snippet) return { fix: `${around.fix ?? ''} Or deploy, ${then}`, snippet: commands };
  return {
    ...around,
    snippet: withComments(around.snippet, ['Or, to accept the loss, deploy and then refresh.', ...refresh]),
  };
}

function guardedRemedy(around: Remedy, refresh: string[], guarded: Table[]): Remedy {
  const names = series(guarded.map(({ dataset }) => dataset.name)).replace(/\s+/g, ' ');
  const deployed = guarded.some(hadGuard);
  const order = deployed
    ? 'remove that property in a deploy of its own (revert this change first if it is merged), deploy this change, refresh, and put the property back'
    : 'deploy this change without that property, refresh, and then add the property';
  const steps = deployed
    ? [
        '# 1. If this change is merged, revert it.',
        `# 2. Remove ${RESET_ALLOWED} = false from ${names}, and deploy that alone.`,
        '# 3. Deploy this change, then refresh:',
        ...refresh,
        '# 4. Put the property back, and deploy.',
      ]
    : [
        `# 1. Deploy this change without ${RESET_ALLOWED} = false on ${names}, then refresh:`,
        ...refresh,
        '# 2. Add the property, and deploy.',
      ];
  return {
    fix: `${around.fix ?? ''} To refresh anyway, ${order}.`,
    snippet: { language: 'sh', text: steps.join('\n') },
  };
}
