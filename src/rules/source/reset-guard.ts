import type { FindingDraft } from '../../findings/finding.ts';
import { widenedCause } from '../../findings/identity.ts';
import type { Dataset } from '../../lakeflow/model.ts';
import { RESET_ALLOWED } from '../../lakeflow/pipeline-properties.ts';
import { code, series } from '../../prose.ts';
import { readingGrowth } from './growth.ts';
import type { Growth } from './growth.ts';
import { hadGuard } from './guards.ts';
import { possibleLoss } from './loss.ts';
import type { Retention } from './origins.ts';
import type { Table } from './table-graph.ts';

/** Each table that loses its guard. Those that lose the one in their pipeline's configuration are said together. */
export function removedGuards(tables: Table[], retention: Retention): FindingDraft[] {
  const unguarded = tables.filter(
    (table) => hadGuard(table) && table.dataset.resetAllowed !== false && holdsHistory(table.dataset),
  );
  const isOwn = ({ pipeline, dataset, deployed }: Table): boolean =>
    pipeline.baselines.some(
      ({ moved, graph }) => moved && deployed.some((was) => graph.datasets.includes(was)),
    ) ||
    dataset.resetAllowed === 'unknown' ||
    [dataset, ...deployed].some(({ properties }) => RESET_ALLOWED in properties);
  const shared = unguarded.filter((table) => !isOwn(table));
  return [
    ...unguarded.filter(isOwn).map((table) => tableGuardRemoved(table, retention)),
    ...(shared.length > 0 ? [pipelineGuardRemoved(shared)] : []),
  ];
}

function growthIn({ deployed: [was], dataset }: Table): Growth[] {
  return was ? readingGrowth(was, dataset) : [];
}

function holdsHistory({ kind }: Dataset): boolean {
  return kind !== 'materialized-view' && kind !== 'view';
}

function tableGuardRemoved(table: Table, retention: Retention): FindingDraft {
  const { name, file, line, resetAllowed } = table.dataset;
  const change = resetAllowed === 'unknown' ? 'can no longer be resolved' : `is no longer ${code('false')}`;
  return {
    rule: 'reset-guard-removed',
    dataset: name,
    file,
    line,
    message: `${code(name)} loses its guard against a full refresh: ${code(RESET_ALLOWED)} ${change}.`,
    loss: possibleLoss('At the next full refresh', table, retention),
    fix: 'Keep the property. If a refresh is planned, put the property back straight after it.',
    cause: widenedCause(`${RESET_ALLOWED} ${String(resetAllowed)}`, growthIn(table)),
  };
}

function pipelineGuardRemoved(tables: Table[]): FindingDraft {
  const ids = tables.map(({ dataset }) => dataset.id).sort();
  const names = series(
    tables.map(({ dataset }) => code(dataset.name)),
    3,
  );
  return {
    rule: 'reset-guard-removed',
    field: `configuration['${RESET_ALLOWED}']`,
    message: `The pipeline loses its guard against a full refresh: ${code(RESET_ALLOWED)} is no longer ${code('false')}.`,
    loss: `At the next full refresh: whatever the sources of ${names} no longer hold.`,
    fix: 'Keep that setting, or set the property on each table that holds history.',
    cause: widenedCause(`${RESET_ALLOWED} ${ids.join(' ')}`, tables.flatMap(growthIn)),
  };
}
