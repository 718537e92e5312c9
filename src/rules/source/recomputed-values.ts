// A refresh can bring back every row, and still not the values that those rows had.
import type { Dataset, Flow, PipelineGraph } from '../../lakeflow/model.ts';
import { holesIn, withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { code, series } from '../../prose.ts';

/** Functions whose result depends on when or where they run. With an argument, `unix_timestamp` only converts. */
const OF_THE_MOMENT =
  /(?<![\w.'])(?:(?:current_timestamp|current_date|localtimestamp|current_user|session_user)\b|(?:now|getdate|curdate|uuid|rand|randn|random|randstr|shuffle|monotonically_increasing_id|ai_query|ai_gen)(?=\()|unix_timestamp(?=\(\)))/;

/** What a full refresh of `now` cannot make as it was in `deployed`, a sentence for each cause. */
export function recomputedValues(now: Dataset, deployed = now, graphs: PipelineGraph[] = []): string[] {
  if (deployed.kind === 'materialized-view') return [];
  const inPython = (holes: string[]): string[] =>
    holes
      .flatMap((hole) => graphs.flatMap(({ unknowns }) => unknowns[hole]?.moment ?? []))
      .map((name) => `${name}()`);
  const flows = [...new Set([...deployed.flows, ...now.flows])];
  const stored = new Set(deployed.flows.flatMap(({ shape }) => [...shape.output.columns.keys()]));
  const columns = flows
    .flatMap(({ shape }) => [...shape.output.columns])
    .flatMap(([name, { text, holes }]) =>
      stored.has(name) ? [...momentIn(text), ...inPython(holes)].map((call) => ({ name, call })) : [],
    );
  const filters = now.flows
    .flatMap(({ shape }) => shape.steps)
    .flatMap((step) => [...momentIn(step), ...inPython(holesIn(step))]);
  const { selfFilled = [] } = deployed.layout;
  // The stored rows have no values from a table that only the new code joins.
  const lookups = deployed.flows.flatMap(lookupsOf);
  return [
    columns.length > 0 &&
      `The values of ${listed(columns.map(({ name }) => name))}: a refresh computes ${listed(columns.map(({ call }) => call))} anew.`,
    selfFilled.length > 0 &&
      `The values of ${listed(selfFilled)}: the table fills them in anew at a refresh.`,
    filters.length > 0 &&
      `Rows that passed its filter on ${listed(filters)} when they arrived, and would not pass today.`,
    lookups.length > 0 &&
      `What ${listed(lookups)} held when each row arrived: a refresh joins old rows with today's lookup data.`,
  ].filter((sentence) => sentence !== false);
}

function momentIn(text: string): string[] {
  const name = OF_THE_MOMENT.exec(text)?.[0];
  return name === undefined ? [] : [`${name}()`];
}

/** The tables that a stream reads in batch, as they are at that moment. */
function lookupsOf({ kind, sources, batchInputs }: Flow): string[] {
  return sources.length > 0 && kind !== 'snapshot-cdc' ? batchInputs : [];
}

function listed(names: string[]): string {
  return series([...new Set(names.map(withoutFingerprints))].map(code), 4);
}
