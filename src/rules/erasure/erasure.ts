import type { FindingDraft } from '../../findings/finding.ts';
import { canonical } from '../../json.ts';
import type { Effect } from '../../lakeflow/effects/model.ts';
import { nameParts } from '../../lakeflow/names.ts';
import { hasHole, isHole } from '../../lakeflow/unknowns.ts';
import type { Facts } from '../facts.ts';
import { FULL_REFRESH_LOSS } from '../refresh/refreshes.ts';
import { empties, type Gained, gainedErasures } from './gained.ts';
import { harms, isSevere, redefinesColumn, writesFiles } from './harm.ts';
import { overlapOf } from './overlap.ts';
import { nameOf, type Program, programsOf } from './programs.ts';
import { type Stake, stakesOf } from './stakes.ts';
import { deed, fixOf, lossOf, role } from './wording.ts';

const REBUILDS: readonly Effect['action'][] = ['replace', 'overwrite'];
const GUARDED = ' Whether this runs depends on a condition or a loop that the gate cannot work out.';
const DIFFERENCES = {
  name: ' A value in this statement has changed, and the gate cannot work out the result.',
  condition:
    ' The condition around this statement has changed, and the gate cannot tell whether it now runs more often.',
};

/** New or newly reached code, in pipelines and jobs, that erases stored data. */
export function judgeErasures(facts: Facts): FindingDraft[] {
  const programs = programsOf(facts);
  const gained = gainedErasures(programs).filter((each) => !onlyCreates(each) && !tidies(each));
  if (gained.length === 0) return [];
  const stakes = stakesOf(programs);
  const made = [...programs.deployed, ...programs.proposed].flatMap(({ effects }) =>
    effects.filter((it) => makes(it) || it.action === 'write-file'),
  );
  return gained.flatMap((each) => {
    const { action } = each.erasure;
    if (action === 'refresh' || action === 'reset-checkpoint') return refreshes(each);
    return atStake(each, stakes) ?? unclaimed(each, stakes, made);
  });
}

function makes({ action }: Effect): boolean {
  return action === 'create' || REBUILDS.includes(action);
}

/** The usual first load: the code asks whether the table exists, and overwrites it in one branch of the answer. */
function onlyCreates({ program, erasure }: Gained): boolean {
  const alike = program.effects.filter(({ name }) => name === erasure.name);
  const check = alike.find(({ action }) => action === 'check');
  return check !== undefined && makes(erasure) && erasure.guards.length > check.guards.length;
}

/** A folder that the code makes under a name that is not known, as `tempfile` does, is no source's. */
function tidies({ program, erasure }: Gained): boolean {
  const isMade = ({ action, on, name }: Effect): boolean =>
    action === 'create' && on === 'path' && isHole(name) && erasure.name.startsWith(name);
  return program.effects.some(isMade);
}

function finding({ program, erasure, differs }: Gained, more: string, isCertain: boolean): FindingDraft {
  const { action, on, name, part, file, line, guards } = erasure;
  const does = `${nameOf(program).replace(/^t/, 'T')} ${differs ? 'still' : 'now'} ${deed(erasure)}${more}.`;
  const caveat = differs ? DIFFERENCES[differs] : guards.length > 0 ? GUARDED : '';
  return {
    rule: 'data-erased',
    level: isCertain && !differs && !erasure.unsure ? undefined : 'warning',
    resource: program.resource,
    file,
    line,
    message: does + caveat,
    cause: canonical([action, on, name, part, differs && guards]),
  };
}

function refreshes(gained: Gained): FindingDraft {
  return {
    ...finding(gained, '', true),
    rule: 'refresh-triggered',
    loss:
      gained.erasure.action === 'refresh'
        ? FULL_REFRESH_LOSS
        : "The streams' positions. They start again, and repeat or skip rows.",
    fix: 'Remove it, and run a refresh that is needed once by hand, on the tables that need it.',
  };
}

function atStake(gained: Gained, stakes: Stake[]): FindingDraft | undefined {
  const { erasure } = gained;
  if (erasure.on === 'pipeline')
    return {
      ...finding(gained, '', true),
      loss: "The pipeline's checkpoints and its tables.",
      fix: fixOf(erasure),
    };
  const touched = stakes.filter((it) => harms(gained, it) !== 'no');
  const severe = touched.filter((it) => isSevere(erasure, it));
  // A stream that reads a table suffers most from a change to its columns.
  const readers = erasure.action.endsWith('-column') ? severe.filter(({ kind }) => kind === 'source') : [];
  const certain = [...readers, ...severe, ...touched].find((it) => harms(gained, it) === 'yes');
  const stake = certain ?? touched[0];
  if (!stake) return undefined;
  return {
    ...finding(
      gained,
      role(gained, stake, certain !== undefined),
      certain !== undefined && isSevere(erasure, stake),
    ),
    loss: lossOf(erasure, stake),
    fix: fixOf(erasure, stake),
  };
}

/** A pipeline leaves behind the tables that it no longer declares. */
function publisherOf({ on, name }: Effect, stakes: Stake[]): Program | undefined {
  const schema = (table: string): string => nameParts(table).slice(0, -1).join('.');
  if (on !== 'table' || hasHole(name) || schema(name) === '') return undefined;
  return stakes.find((it) => it.kind === 'owned' && !it.isNew && schema(it.name) === schema(name))?.holder;
}

/** What nothing in the bundle depends on may be rebuilt or tidied by the code that makes it. */
function unclaimed(gained: Gained, stakes: Stake[], made: Effect[]): FindingDraft[] {
  const { program, erasure, differs } = gained;
  if (writesFiles(erasure) || redefinesColumn(erasure)) return [];
  const refills = (it: Effect): boolean => it.action === 'append' && it.name === erasure.name;
  // Writing one file does not make the folder around it.
  const remakes = (it: Effect): boolean =>
    writesFiles(it) ? it.name === erasure.name : it.on === erasure.on && overlapOf(erasure, it) === 'yes';
  const isOwn = made.some(remakes) || program.effects.some(refills);
  if (isOwn || differs === 'condition') return [];
  const publisher = empties(erasure) ? publisherOf(erasure, stakes) : undefined;
  const more = publisher
    ? `. That table is in the schema that ${nameOf(publisher)} publishes to, and no code in the bundle creates it again`
    : '. The gate found no code in the bundle that creates it, so it cannot tell whether the data matters';
  return [{ ...finding(gained, more, publisher !== undefined), loss: lossOf(erasure), fix: fixOf(erasure) }];
}
