import { distance } from 'fastest-levenshtein';
import picomatch from 'picomatch';
import { renamesIn } from '../../bundle/moves.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { lastPart } from '../../lakeflow/names.ts';
import { ownerOf } from '../../plan/field-path.ts';
import { withParts } from '../../policy/globs.ts';
import type { PolicyEntry, PolicyFileFacts } from '../../policy/model.ts';
import { tableGlobIn, tableProtection } from '../../policy/protected-tables.ts';
import { code, series } from '../../prose.ts';
import type { Facts } from '../facts.ts';

/** An entry that has no effect. Without a `fault`, it may be meant for another bundle. */
interface Miss {
  entry: PolicyEntry;
  /** Completes a sentence that starts with the entry. */
  fault?: string;
  nearest?: string;
}

const MOST_TYPOS = 2;
const SEVERAL = 'can match nothing: each name needs an entry of its own';
const ALTERNATIVES = /\{[^}]*\}|\([^)]*\)|\[[^\]]*\]/g;

/** Entries that match nothing. One file can serve several bundles, so only a likely mistake is a warning. */
export function judgeEntries(facts: Facts, { path, entries = [] }: PolicyFileFacts): FindingDraft[] {
  if (entries.length === 0) return [];
  const [resources, targets] = [resourcesOf(facts), facts.head?.targets ?? []];
  const misses = entries.flatMap((entry): Miss[] => {
    if (entry.kind === 'target') return missedTarget(entry, targets, facts.target);
    if (entry.kind === 'resource' || (entry.kind === 'table' && startsWithType(entry, resources)))
      return missedResource(entry, resources);
    if (entry.kind === 'table' && !isList(entry.text)) return missedTable(entry, facts);
    return isList(entry.text) ? [{ entry, fault: SEVERAL }] : [];
  });
  const foreign = misses.filter(({ fault }) => fault === undefined);
  return [
    ...misses.filter(({ fault }) => fault !== undefined).map((miss) => mistaken(path, miss)),
    ...(foreign.length > 0 ? [notInBundle(path, foreign)] : []),
  ];
}

/** Of both sides, since an entry is at work when its resource is deleted, and follows a renamed key. */
function resourcesOf({ plan, config, head, base, policy }: Facts): string[] {
  const declared = [config, head?.config, base?.config].flatMap((it) => [...(it?.resources.keys() ?? [])]);
  const renamed = renamesIn(policy.moves ?? [], new Set(declared)).keys();
  return [...new Set([...plan.entries.map(({ resource }) => ownerOf(resource)), ...declared, ...renamed])];
}

function missedTarget(entry: PolicyEntry, declared: string[], own: string): Miss[] {
  const targets = declared.length > 0 ? declared : [own].filter(Boolean);
  const written = entry.text.toLowerCase();
  const alike = targets.find(
    (name) => written.startsWith(name.toLowerCase()) || name.toLowerCase().startsWith(written),
  );
  const nearest = alike ?? nearestTo(written, targets);
  if (nearest === undefined || targets.includes(entry.text)) return [];
  // A plan shows only its own target, and the bundle may have others with a like name.
  if (declared.length === 0)
    return written === nearest.toLowerCase()
      ? [{ entry, nearest, fault: 'is not the name of this target' }]
      : [];
  const isMistake = alike !== undefined || isTypo(written, nearest.toLowerCase()) || /[*,]/.test(written);
  return [{ entry, nearest, fault: isMistake ? 'is not a target of this bundle' : undefined }];
}

function missedResource(entry: PolicyEntry, resources: string[]): Miss[] {
  const { text } = entry;
  const matches = picomatch(text, { dot: true });
  if (resources.some((resource) => withParts(resource).some((name) => matches(name)))) return [];

  const { isGlob } = picomatch.scan(text);
  // A glob is compared by its start, with as much of each name.
  const stem = text.split(/[*?[{(,]/, 1)[0]?.trim() ?? '';
  const partOf = (name: string): string => (isGlob ? name.slice(0, stem.length) : name);
  const nearest = nearestTo(stem, resources, partOf);
  const fault = malformed(text);
  if (fault !== undefined) return [{ entry, nearest, fault }];
  if (nearest === undefined) return [];
  if (isMisspelt(stem, partOf(nearest)))
    return [{ entry, nearest, fault: 'matches no resource of this target' }];
  // A glob may well be waiting for resources to come.
  return isGlob ? [] : [{ entry, nearest }];
}

/** `jobs.nightly.tasks` has the three parts of a table's name, and is meant for a resource. */
function startsWithType({ text }: PolicyEntry, resources: string[]): boolean {
  return resources.some((resource) => resource.split('.')[0] === text.split('.')[0]);
}

/** The table may be another bundle's or a job's, so only a name that is a slip away from a pipeline's table is told. */
function missedTable(entry: PolicyEntry, { pipelines }: Facts): Miss[] {
  const graphs = pipelines.flatMap(({ head, baselines }) => [head, ...baselines.map(({ graph }) => graph)]);
  const tables = graphs.flatMap((graph) => graph?.datasets.map(({ id }) => id) ?? []);
  const written = tableGlobIn(entry.text) ?? '';
  if (picomatch.scan(written).isGlob || tables.some(tableProtection({ protected: [entry.text] }))) return [];
  const partOf = (name: string): string => (written.includes('.') ? name : lastPart(name));
  const nearest = nearestTo(written, tables, partOf);
  const isSlip = nearest !== undefined && isTypo(written, partOf(nearest));
  return isSlip ? [{ entry, nearest, fault: 'matches no table of this target' }] : [];
}

function isList(glob: string): boolean {
  return glob.replace(ALTERNATIVES, '').includes(',');
}

/** What keeps a glob from matching a resource of any bundle. */
function malformed(glob: string): string | undefined {
  const plain = glob.replace(ALTERNATIVES, '');
  if (isList(glob)) return SEVERAL;
  if (/[\s/:]/.test(glob))
    return `can match nothing: a resource is written ${code('type.key')}, with no space`;
  return /^[^.*]*[A-Z-]/.test(plain)
    ? 'can match nothing: a type is written in lower case, with no hyphen'
    : undefined;
}

/** The type and the key are judged apart, or a long type would make all short keys look alike. */
function isMisspelt(written: string, meant: string): boolean {
  const partsOf = (name: string): string[] => name.toLowerCase().split('.');
  const [[type = '', key = ''], [meantType = '', meantKey = '']] = [partsOf(written), partsOf(meant)];
  // A glob's start is cut at the same length as the name, which a missing letter in its type then overruns.
  return written !== meant && isTypo(type, meantType) && (key === '' || isTypo(key, meantKey));
}

function isTypo(written: string, meant: string): boolean {
  return distance(written, meant) <= Math.min(MOST_TYPOS, Math.floor(meant.length / 3));
}

function nearestTo(
  text: string,
  names: string[],
  partOf = (name: string): string => name,
): string | undefined {
  const gaps = names.map((name) => ({ name, gap: distance(text.toLowerCase(), partOf(name).toLowerCase()) }));
  return gaps.sort((one, other) => one.gap - other.gap)[0]?.name;
}

function mistaken(file: string, { entry, fault = '', nearest }: Miss): FindingDraft {
  const { kind, setting, text, line } = entry;
  const hint = nearest === undefined ? '' : ` The nearest ${kind} is ${code(nearest)}.`;
  return {
    rule: 'policy-ignored',
    file,
    line,
    message: `${code(text)} under ${code(setting)} in the policy ${fault}.${hint}`,
    loss: kind === 'target' ? 'No setting under it has any effect.' : 'That entry has no effect.',
    fix: 'Correct the entry, or remove it.',
    cause: `${setting} ${text}`,
  };
}

function notInBundle(file: string, misses: Miss[]): FindingDraft {
  const names = misses.map(({ entry, nearest = '' }) => `${code(entry.text)} (nearest: ${code(nearest)})`);
  return {
    rule: 'policy-ignored',
    level: 'note',
    file,
    line: misses[0]?.entry.line,
    message: `These names in the policy match nothing in this bundle and target: ${series([...new Set(names)])}.`,
    fix: 'Correct each name that is not meant for another bundle or target.',
    cause: misses.map(({ entry }) => entry.text).join(),
  };
}
