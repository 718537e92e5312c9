import { DIFFERENCE_KINDS } from '../lakeflow/difference.ts';
import { JOB_DIFFERENCE_KINDS } from '../lakeflow/jobs/difference.ts';
import type { Check } from './check.ts';
import { judgeErasures } from './erasure/erasure.ts';
import { judgeSourceOptions } from './erasure/source-options.ts';
import { judgeJobStreams } from './jobs/judge-streams.ts';
import { judgeRefresh } from './operations/refresh.ts';
import { judgeOwed } from './operations/reminders.ts';
import { judgeReset } from './operations/reset-checkpoints.ts';
import { PLAN_CHECKS } from './plan-checks.ts';
import { judgeAdditions } from './settings/additions.ts';
import { judgeRelaxedExpectations } from './source/dropped-rows.ts';
import { judgeSource } from './source/judge-source.ts';
import { judgeOpenSettings, judgeOpenSources } from './source/open-inputs.ts';
import { judgeUnknownTables } from './source/unknown-tables.ts';
import { judgeWillRun } from './will-run/will-run.ts';

/** Among findings of one level, this is the order. */
export const CHECKS: readonly Check[] = [
  {
    ids: [...DIFFERENCE_KINDS, 'table-moved', 'break-reverted', 'reset-guard-removed'],
    run: judgeSource,
    onSource: true,
  },
  { ids: [...DIFFERENCE_KINDS, ...JOB_DIFFERENCE_KINDS], run: judgeJobStreams, onSource: true },
  { ids: ['source-unverified'], run: judgeOpenSources, onSource: true },
  { ids: ['source-unverified'], run: judgeOpenSettings },
  {
    ids: [
      'column-missing',
      'table-missing',
      'configuration-missing',
      'schema-mismatch',
      'table-owned-elsewhere',
      'legacy-name-qualified',
      'stream-source-rewritten',
      'stream-state-changed',
    ],
    run: judgeWillRun,
  },
  { ids: ['data-erased', 'refresh-triggered'], run: judgeErasures, onSource: true },
  { ids: ['source-loss-allowed'], run: judgeSourceOptions, onSource: true },
  ...PLAN_CHECKS,
  { ids: ['tables-unknown'], run: judgeUnknownTables },
  { ids: ['table-added', 'expectation-drops-rows'], run: judgeAdditions },
  { ids: ['stream-logic-changed'], run: judgeRelaxedExpectations },
  { ids: ['table-refreshed', 'source-unverified'], run: judgeRefresh, operations: ['refresh'] },
  { ids: ['checkpoint-reset'], run: judgeReset, operations: ['reset-checkpoints'] },
  { ids: ['refresh-owed', 'hand-over-pending'], run: judgeOwed },
];
