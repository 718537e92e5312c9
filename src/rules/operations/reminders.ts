import { refreshesIn, tablesToRefresh } from '../../bundle/owed.ts';
import type { Owed, OwedHandOver, OwedRefresh } from '../../bundle/owed.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { canonical } from '../../json.ts';
import { withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { code, series } from '../../prose.ts';
import { shellLine } from '../commands.ts';
import type { Facts } from '../facts.ts';
import { BY_HAND, moveSnippet, refreshCommand } from '../source/snippets.ts';
import { stillOwed } from './owed.ts';

/** Reminds a review of what earlier deploys owe. */
export function judgeOwed(facts: Facts): FindingDraft[] {
  return remindersOf(stillOwed(facts), facts.target);
}

/** What is owed and how to do it, as a deploy's result, later reviews and `drift` all say it. */
export function remindersOf(owed: Owed[], target: string): FindingDraft[] {
  const refreshes = refreshesIn(owed);
  return [
    ...owed.filter((each) => each.what === 'hand-over').map(handOverPending),
    ...(refreshes.length > 0 ? [refreshOwed(refreshes, target)] : []),
  ];
}

function refreshOwed(owed: OwedRefresh[], target: string): FindingDraft {
  const tables = tablesToRefresh(owed);
  const drops = new Set(owed.flatMap(({ drop }) => drop ?? []));
  const commands = [...new Set(owed.map(({ resource }) => resource))].map((resource) => {
    const own = tablesToRefresh(owed.filter((each) => each.resource === resource)).map(withoutFingerprints);
    return shellLine(refreshCommand({ pipeline: resource.slice('pipelines.'.length), tables: own }, target));
  });
  const orReset = owed.every((each) => each.orReset)
    ? ` To keep the rows, run it with ${code('operation: reset-checkpoints')} instead, and name ${names(owed.map(({ broken }) => broken))} in ${code('tables')}.`
    : '';
  return {
    rule: 'refresh-owed',
    resource: owed[0]?.resource,
    message: `A full refresh of ${names(tables)} is owed: a deployed change needs it, and none has succeeded since.`,
    loss: 'Until then, these tables fail to update or hold wrong rows.',
    fix: `${drops.size > 0 ? "First have the tables' owner run each DROP statement below. " : ''}Run the gate's refresh workflow with ${code('operation: refresh')} and no ${code('tables')}, or revert the change.${orReset}`,
    snippet: {
      language: 'sh',
      text: [
        ...[...drops].map((drop) => `# First, the table's owner runs in SQL: ${drop.replace(/\s+/g, ' ')}`),
        `# Run the gate's refresh workflow from GitHub's Actions tab, and leave "tables" empty.`,
        BY_HAND,
        ...commands,
      ].join('\n'),
    },
    cause: canonical(tables),
  };
}

function handOverPending({ table, resource, pipeline, kind }: OwedHandOver): FindingDraft {
  return {
    rule: 'hand-over-pending',
    resource,
    message: `${names([table])} is to be handed over to ${code(resource)}, and Unity Catalog does not show that done.`,
    loss: 'Until then, that pipeline cannot update the table.',
    fix: 'Stop both pipelines, and run this statement as the identity that owns and runs both.',
    snippet: moveSnippet({ id: table, kind }, pipeline ?? `ID of ${resource}`),
    cause: table,
  };
}

function names(tables: string[]): string {
  return series(
    [...new Set(tables)].map((table) => code(withoutFingerprints(table))),
    25,
  );
}
