import { RULES } from '../findings/catalogue.ts';
import type { RuleId } from '../findings/catalogue.ts';
import { atLeast } from '../findings/levels.ts';
import type { Level } from '../findings/levels.ts';
import { code } from '../prose.ts';
import { covers, mayOverlap } from './globs.ts';
import type { Loosening, Policy } from './model.ts';
import { protectsAllOf } from './protected-tables.ts';

/** The level that a rule has for the resources of a glob, or for all that it may be about. */
interface Setting {
  level: Level;
  glob?: string;
}

function defaultOf(rule: RuleId): Level {
  return RULES[rule].highest ?? RULES[rule].level;
}

export function looseningsOf(before: Policy, after: Policy): Loosening[] {
  const rules = new Set([...before.levels, ...after.levels].map(({ rule }) => rule));
  const beyond = (globs: string[], others: string[], includes = covers): string[] =>
    globs.filter((glob) => !others.some((other) => includes(other, glob)));
  return [
    ...[...rules].flatMap((rule) => loweredLevels(rule, settingsOf(before, rule), settingsOf(after, rule))),
    ...beyond(before.protected, after.protected, protectsAllOf).map((glob) => ({
      change: `no longer protects ${code(glob)}`,
      loss: 'A later destructive change to it is no longer blocked, and needs only approval.',
    })),
    ...beyond(before.hideFields, after.hideFields).map((glob) => ({
      change: `no longer hides ${code(glob)}`,
      loss: 'Later comments show its values to all who can read the repository.',
    })),
    ...beyond(after.ignoreActiveRuns, before.ignoreActiveRuns).map((glob) => ({
      change: `now ignores the active runs of ${code(glob)}`,
      loss: 'A later deploy can replace its code in the middle of a run.',
    })),
    ...loosenedConsent(before, after),
    ...(before.backup && !after.backup
      ? [
          {
            change: 'no longer asks for a backup',
            loss: 'A later refresh keeps no copy of the rows that it loses.',
          },
        ]
      : []),
  ];
}

/** A policy without whatever makes it looser than having none. */
export function strictPartOf(policy: Policy): Policy {
  return {
    ...policy,
    levels: policy.levels.map((entry) =>
      atLeast(entry.level, defaultOf(entry.rule)) ? entry : { ...entry, level: defaultOf(entry.rule) },
    ),
    ignoreActiveRuns: [],
    consent: { acceptEachFinding: policy.consent.acceptEachFinding, authorMayAccept: false },
  };
}

function settingsOf(policy: Policy, rule: RuleId): Setting[] {
  const own = policy.levels
    .filter((entry) => entry.rule === rule)
    .flatMap(({ level, resources }): Setting[] => resources?.map((glob) => ({ level, glob })) ?? [{ level }]);
  return [{ level: defaultOf(rule) }, ...own];
}

/** A level is lowered where an old setting and a lower new one can both be the last to match some resource. */
function loweredLevels(rule: RuleId, before: Setting[], after: Setting[]): Loosening[] {
  const includes = (outer: Setting, inner: Setting): boolean =>
    outer.glob === undefined || (inner.glob !== undefined && covers(outer.glob, inner.glob));
  const changes = before.flatMap((was, wasIndex) =>
    after.flatMap((now, nowIndex) => {
      if (atLeast(now.level, was.level) || (was.glob && now.glob && !mayOverlap(was.glob, now.glob)))
        return [];
      const later = [...before.slice(wasIndex + 1), ...after.slice(nowIndex + 1)];
      if (later.some((setting) => includes(setting, was) || includes(setting, now))) return [];
      const { glob } = includes(now, was) ? was : now;
      return `lowers ${code(rule)} from ${was.level} to ${now.level}${glob ? ` for ${code(glob)}` : ''}`;
    }),
  );
  return [...new Set(changes)].map((change) => ({
    change,
    loss: 'Later findings of this rule get the lower level.',
  }));
}

function loosenedConsent({ consent: before }: Policy, { consent: after }: Policy): Loosening[] {
  const loosenings: Loosening[] = [];
  if (before.acceptEachFinding && !after.acceptEachFinding) {
    loosenings.push({
      change: 'no longer asks for each finding to be accepted',
      loss: 'One approval of the GitHub environment covers every destructive finding of a plan.',
    });
  }
  if (!before.authorMayAccept && after.authorMayAccept) {
    loosenings.push({
      change: 'now lets an author accept their own findings',
      loss: 'A destructive change no longer needs a second person.',
    });
  }
  for (const login of after.onCall?.filter((each) => !before.onCall?.includes(each)) ?? []) {
    loosenings.push({
      change: `now lets ${code(login)} accept their own plan when on call`,
      loss: 'A destructive change of theirs can be deployed before a second person has seen it.',
    });
  }
  return loosenings;
}
