import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, textAt } from '../../json.ts';
import { code } from '../../prose.ts';
import { isUpdated, resourceEntries, valueBefore } from '../entries/state.ts';
import type { Facts, StreamOwner } from '../facts.ts';

/** Delta's two retention properties, with their defaults. */
const TABLE_RETENTION = [
  ['delta.deletedFileRetentionDuration', '7 days'],
  ['delta.logRetentionDuration', '30 days'],
] as const;

/** By a unit's first letter. A bare number has its unit in the field's name, so it compares as it is. */
const SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const DURATION = /^(?:interval\s+)?(\d+(?:\.\d+)?)\s*(?:([smhdw])(?:econds?|inutes?|ours?|ays?|eeks?)?)?$/;

export function judgeRetention(facts: Facts): FindingDraft[] {
  const inPlan = resourceEntries(facts)
    .filter(isUpdated)
    .flatMap(({ resource, changes }) =>
      changes
        .filter(({ path }) => /retention/i.test(path))
        .flatMap((change) =>
          shortened(resource, change.path, textAt(valueBefore(change)), textAt(change.new)).map((found) => ({
            ...found,
            resource,
            field: change.path,
          })),
        ),
    );
  return [...inPlan, ...facts.pipelines.flatMap(judgeTables)];
}

function judgeTables({ resource, head, baselines }: StreamOwner): FindingDraft[] {
  const proposed = new Map(head?.datasets.map((dataset) => [dataset.id, dataset]));
  return baselines
    .flatMap(({ graph }) => graph.datasets)
    .flatMap((was) => {
      const now = proposed.get(was.id);
      if (!now) return [];
      return TABLE_RETENTION.flatMap(([property, usual]) =>
        shortened(now.name, property, was.properties[property] ?? usual, now.properties[property] ?? usual),
      ).map((found) => ({ ...found, resource, dataset: now.name, file: now.file, line: now.line }));
    });
}

function shortened(subject: string, setting: string, was = '', now = ''): FindingDraft[] {
  const [before, after] = [secondsIn(was), secondsIn(now)];
  if (before === undefined || after === undefined || after >= before) return [];
  return [
    {
      rule: 'retention-shortened',
      message: `${code(subject)} shortens ${code(setting)} from ${code(was)} to ${code(now)}.`,
      loss: 'History that is older than the new value. You can no longer read it or restore from it.',
      fix: 'Keep the retention, or first copy out what must last longer.',
      cause: canonical([setting, before, after]),
    },
  ];
}

function secondsIn(duration: string): number | undefined {
  const [, amount, unit = ''] = DURATION.exec(duration.trim().toLowerCase()) ?? [];
  return amount === undefined ? undefined : Number(amount) * (SECONDS[unit] ?? 1);
}
