import { liveSettings } from '../../bundle/pipeline-settings.ts';
import { GateError } from '../../errors.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { canonical, textAt } from '../../json.ts';
import type { Flow, StreamSource } from '../../lakeflow/model.ts';
import { qualify } from '../../lakeflow/names.ts';
import { withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { code, series } from '../../prose.ts';
import type { Facts } from '../facts.ts';
import { describeSource } from '../source/origins.ts';
import type { Table } from '../source/table-graph.ts';
import { about, obstacleTo } from './obstacles.ts';
import type { Obstacle } from './obstacles.ts';
import { inUpdates, namedTables } from './selection.ts';

const STARTS: Record<StreamSource['start'], { where: string; effect: string }> = {
  position: {
    where: 'at the position that the code states',
    effect:
      'The flow repeats rows if that position is before the last row that it read, and skips rows if it is after.',
  },
  earliest: { where: 'at the beginning', effect: 'It repeats every row that the source still has.' },
  latest: { where: 'at the end', effect: 'It skips every row that it has not read yet.' },
  unknown: { where: 'at an unknown position', effect: 'It may repeat rows or skip them.' },
};

/** The named tables, as one list for each update. Their rows stay, so nothing downstream goes with them. */
export function resetPlan(facts: Facts): Table[][] {
  const tables = namedTables(facts);
  const idle = tables.find((table) => streamsInto(table).length === 0);
  if (idle)
    throw new GateError(
      `No stream into ${idle.dataset.name} was found, so it has no checkpoint to reset. Take it out of "tables".`,
    );
  return inUpdates(tables);
}

/** A backfill that has run would run again, and a batch query has no checkpoint. */
export function streamsInto({ dataset }: Table): Flow[] {
  return dataset.flows.filter(({ kind }) => kind !== 'batch' && kind !== 'once');
}

/** The service takes only `catalog.schema.flow`, and a flow without a name has its table's. */
export function fullFlowName({ dataset, pipeline }: Table, { name }: Flow, { plan }: Facts): string {
  if (name.toLowerCase() === dataset.name.toLowerCase()) return dataset.id;
  const entry = plan.entries.find(({ resource }) => resource === pipeline.resource);
  const settings = entry && liveSettings(entry);
  return qualify(name, {
    catalog: textAt(settings, 'catalog'),
    schema: textAt(settings, 'schema') ?? textAt(settings, 'target'),
  });
}

export function judgeReset(facts: Facts): FindingDraft[] {
  return resetPlan(facts)
    .flat()
    .flatMap((table) => streamsInto(table).map((flow) => checkpointReset(table, flow, facts)));
}

function checkpointReset(table: Table, flow: Flow, facts: Facts): FindingDraft {
  const name = fullFlowName(table, flow, facts);
  const starts = flow.sources.map((source) => `in ${describeSource(source)} ${STARTS[source.start].where}`);
  const effects = new Set(flow.sources.map(({ start }) => STARTS[start].effect));
  const told = {
    rule: 'checkpoint-reset',
    message: `The checkpoint of the flow ${code(withoutFingerprints(name))} is reset: it starts again ${series(starts) || STARTS.unknown.where}.`,
    loss: [
      `The rows of ${code(table.dataset.name)} stay.`,
      ...(effects.size > 0 ? effects : [STARTS.unknown.effect]),
      flow.kind === 'auto-cdc' && 'AUTO CDC merges a repeated row by its keys.',
      flow.shape.state.length > 0 &&
        'Its state, such as open windows and the keys that it has seen, is lost.',
    ]
      .filter(Boolean)
      .join(' '),
    fix: flow.sources.every(({ start }) => start === 'position')
      ? 'Check that the position in the deployed code is where the flow stopped.'
      : `To go on where it stopped, first deploy that position as ${code('startingOffsets')}, ${code('startingVersion')} or ${code('modifiedAfter')}.`,
    cause: canonical([name]),
  } as const;
  return about(table, told, obstacleTo(table, facts) ?? unnameable(name));
}

function unnameable(flow: string): Obstacle | undefined {
  if (!flow.includes('${') && flow.split('.').length === 3) return undefined;
  return {
    why: `a reset needs the flow's name as ${code('catalog.schema.flow')}, which the deployed source and settings do not give`,
    fix: `Give the flow another name, which starts a new checkpoint, or use ${code('operation: refresh')}.`,
  };
}
