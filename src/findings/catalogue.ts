import type { Level } from './levels.ts';

export interface Rule {
  /** Its usual level. */
  level: Level;
  /** Where its findings can go above the usual level, so that a policy which sets the usual one lowers them. */
  highest?: Level;
  /** No policy lowers it: the plan cannot be applied rightly, or the rule is what keeps the policy honest. */
  fixed?: true;
  /** It describes the bundle as it stands, rather than the change under review. */
  readiness?: true;
  /** No merge causes it, so it is never set apart as merged earlier. The same holds for readiness. */
  standing?: true;
  /** `protected` does not block it. A repair must deploy, and a rename can be bound again only once it has merged. */
  passesProtection?: 'always' | 'until-merged';
  /** For a rule on source: how to have the change without a refresh. */
  wayAround?: string;
}

export const NEW_TABLE = 'Keep this table as it is, and put the new query in a new table.';

/** An id is the same in code, in docs/rules.md and in a policy, and never changes. */
const DEFINITIONS = {
  // What the plan does to resources
  'resource-deleted': { level: 'destructive' },
  'resource-recreated': { level: 'destructive' },
  'members-removed': { level: 'destructive' },
  'resource-renamed': { level: 'warning' },
  'state-only': { level: 'note' },

  // Refreshes that the bundle causes
  'pipeline-destination-changed': { level: 'destructive' },
  'pipeline-not-migrated': { level: 'warning' },
  'refresh-triggered': { level: 'destructive' },
  'refresh-kept': { level: 'note', standing: true },
  'ingestion-changed': { level: 'destructive' },
  'job-run-on-deploy': { level: 'warning' },

  // Pipeline source
  'stream-source-changed': {
    level: 'destructive',
    wayAround: 'Keep this flow as it is, and add a second flow for the new source.',
  },
  'stream-connection-changed': {
    level: 'warning',
    wayAround:
      'Check that it still reads the same data, at the same offsets. If not, keep this flow as it is and add a second one.',
  },
  'stream-state-changed': { level: 'destructive', wayAround: NEW_TABLE },
  'stream-state-input-changed': { level: 'warning', wayAround: NEW_TABLE },
  'static-join-changed': {
    level: 'warning',
    wayAround: 'Try it on a copy of the pipeline first, or do the join in a new table downstream.',
  },
  'column-changed': {
    level: 'destructive',
    wayAround: 'Keep the column as it is, and add a new one beside it.',
  },
  'column-doubtful': {
    level: 'warning',
    wayAround: 'Keep the column as it is, and add a new one beside it.',
  },
  'partitioning-changed': {
    level: 'destructive',
    wayAround: 'Keep the partitioning, and give a new table the new layout.',
  },
  'flow-renamed': { level: 'destructive', wayAround: 'Keep the name of the flow.' },
  'flow-removed': { level: 'warning', wayAround: 'If the flow is ever to come back, give it the same name.' },
  'auto-cdc-changed': {
    level: 'destructive',
    wayAround: 'Keep this flow as it is, and apply the new settings to a new table.',
  },
  'dataset-type-changed': {
    level: 'destructive',
    wayAround: 'Keep this table, and give the new one another name.',
  },
  'table-orphaned': {
    level: 'destructive',
    wayAround: 'Keep its definition for as long as the table is needed.',
  },
  'table-moved': { level: 'destructive' },
  'stream-logic-changed': { level: 'note' },
  'source-unverified': {
    level: 'destructive',
    wayAround:
      'Check by hand that its sources, state and columns stay the same, or put the new code in a new table. The gate can check it if its names are written out and its code is in the repository.',
  },
  'tables-unknown': { level: 'note' },
  'break-reverted': { level: 'warning', highest: 'destructive', passesProtection: 'always' },

  // Code that erases
  'data-erased': { level: 'destructive' },
  'source-loss-allowed': { level: 'warning' },

  // Whether the next update runs
  'column-missing': { level: 'warning' },
  'table-missing': { level: 'warning' },
  'configuration-missing': { level: 'warning' },
  'schema-mismatch': { level: 'warning' },
  'table-owned-elsewhere': { level: 'warning' },
  'legacy-name-qualified': { level: 'warning' },
  'stream-source-rewritten': { level: 'warning' },

  // Quiet changes
  'table-added': { level: 'note' },
  'expectation-drops-rows': { level: 'warning' },
  'access-widened': { level: 'warning' },
  'schedule-paused': { level: 'warning' },
  'rewind-enabled': { level: 'warning' },

  // Streams in jobs
  'checkpoint-moved': { level: 'destructive' },
  'checkpoint-shared': { level: 'destructive' },
  'checkpoint-deleted': { level: 'destructive' },
  'stream-sink-changed': { level: 'destructive' },
  'output-mode-changed': { level: 'destructive' },
  'stream-removed': { level: 'warning' },

  // Refreshes that the gate runs, and what a deploy leaves to do
  'table-refreshed': { level: 'destructive', fixed: true },
  'checkpoint-reset': { level: 'destructive', fixed: true },
  'refresh-owed': { level: 'warning', standing: true },
  'hand-over-pending': { level: 'warning', standing: true },

  // Guards
  'guarded-resource-destroyed': { level: 'blocked', fixed: true },
  'guard-removed': { level: 'destructive' },
  'reset-guard-removed': { level: 'destructive' },
  'inactive-tables-dropped': { level: 'destructive' },

  // The deployment record
  'key-renamed': { level: 'destructive', passesProtection: 'until-merged' },
  'id-still-bound': { level: 'blocked', fixed: true },
  'key-moved': { level: 'note' },
  'resource-bound': { level: 'destructive', fixed: true, passesProtection: 'always' },
  'root-moved': { level: 'destructive', fixed: true },
  'move-impossible': { level: 'blocked', fixed: true },
  'deployment-moved': { level: 'destructive' },
  'name-taken': { level: 'destructive' },
  rollback: { level: 'destructive' },
  'hotfix-undone': { level: 'destructive' },
  'deployed-commit-unknown': { level: 'warning' },
  'workspace-unreadable': { level: 'destructive' },

  // Identity and settings
  'owner-changed': { level: 'destructive' },
  'two-owners': { level: 'blocked', fixed: true },
  'run-as-changed': { level: 'warning' },
  'access-revoked': { level: 'warning' },
  'access-unmanaged': { level: 'note' },
  'field-reset': { level: 'warning' },
  'edit-overwritten': { level: 'warning', standing: true },
  'channel-changed': { level: 'warning' },
  'retention-shortened': { level: 'warning' },

  // What runs continuously
  'always-running': { level: 'note' },
  'deploy-restarts': { level: 'note' },
  'old-code-running': { level: 'note' },

  // Applying a saved plan
  'action-unknown': { level: 'blocked', fixed: true },
  'plan-version-unknown': { level: 'blocked', fixed: true },
  'terraform-plan': { level: 'blocked', fixed: true },
  'plan-filtered': { level: 'blocked', fixed: true },
  'plan-partial': { level: 'warning' },
  'secret-redacted': { level: 'blocked', fixed: true },
  'immutable-folder': { level: 'blocked', fixed: true },
  'job-run-before-wheel': { level: 'blocked', fixed: true },
  'code-archive-lost': { level: 'blocked', fixed: true },
  'branch-mismatch': { level: 'blocked', fixed: true },
  'predeploy-script': { level: 'warning' },
  'postdeploy-before-wheel': { level: 'warning' },
  'secret-in-seal': { level: 'warning' },

  // The policy
  'policy-loosened': { level: 'destructive', fixed: true },
  'policy-invalid': { level: 'blocked', fixed: true },
  'policy-unreadable': { level: 'warning', fixed: true },
  'policy-ignored': { level: 'warning' },

  // Production readiness
  'run-as-person': { level: 'warning', readiness: true },
  'run-as-display-name': { level: 'warning', readiness: true },
  'root-path-exposed': { level: 'warning', readiness: true },
  'pipeline-unguarded': { level: 'warning', readiness: true },
  'table-unguarded': { level: 'warning', readiness: true },
  'terraform-engine': { level: 'warning', readiness: true },
  'parameter-read-as-configuration': { level: 'warning', readiness: true },
  'workflow-bypasses-gate': { level: 'warning', readiness: true },
} as const satisfies Record<string, Rule>;

export type RuleId = keyof typeof DEFINITIONS;

export const RULES: Readonly<Record<RuleId, Rule>> = DEFINITIONS;

export const RULE_IDS = Object.keys(RULES) as readonly RuleId[];
