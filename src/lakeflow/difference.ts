import type { Place } from '../tree.ts';
import type { Dataset } from './model.ts';

export type Outcome =
  'refresh' | 'silent' | 'replay' | 'drop' | 'orphan' | 'unverified' | 'doubtful' | 'forward';

/** Each is the id of the rule that reports it. */
export const DIFFERENCE_KINDS = [
  'stream-source-changed',
  'stream-connection-changed',
  'stream-state-changed',
  'stream-state-input-changed',
  'static-join-changed',
  'column-changed',
  'column-doubtful',
  'partitioning-changed',
  'flow-renamed',
  'flow-removed',
  'auto-cdc-changed',
  'dataset-type-changed',
  'table-orphaned',
  'stream-logic-changed',
  'source-unverified',
] as const;

export type DifferenceKind = (typeof DIFFERENCE_KINDS)[number];

/** What changed. These ids are frozen, as codes and break keys hash them. None is ever shown. */
export type Aspect =
  | 'source'
  | 'assigned-partitions'
  | 'file-format'
  | 'reader'
  | 'broker-list'
  | 'connection'
  | 'type-inference'
  | 'parsing'
  | 'view-query'
  | 'stateful-steps'
  | 'keys'
  | 'aggregates'
  | 'join-columns'
  | 'join-type'
  | 'join-condition'
  | 'state-schema'
  | 'state-timeout'
  | 'state-code'
  | 'rewritten-values'
  | 'watermark'
  | 'static-joins'
  | 'steps'
  | 'flow'
  | 'flow-name'
  | 'flow-kind'
  | 'cdc-keys'
  | 'cdc-key-inputs'
  | 'cdc-rules'
  | 'scd-type'
  | 'sequence-column'
  | 'sequence-type'
  | 'tracked-columns'
  | 'column'
  | 'column-name'
  | 'column-type'
  | 'column-list'
  | 'added-columns'
  | 'stated-types'
  | 'declared-schema'
  | 'name'
  | 'type'
  | 'partition-columns'
  | 'visibility'
  | 'storage-path'
  | 'destination'
  | 'condition'
  | 'unresolved-code'
  | 'unresolved-input'
  | 'unreadable-code'
  | 'uncalled-factory';

/** Its place is in the new source, or in the old one for what was removed. */
export interface SourceDifference extends Place {
  kind: DifferenceKind;
  outcome: Outcome;
  /** The dataset on each side. Neither is set for code that could not be read at all. */
  before?: Dataset;
  after?: Dataset;
  /** The flow's name on the old side. */
  flow?: string;
  /** A clause in the style of src/prose.ts: "its Kafka topic changes from `orders` to `orders_v2`". */
  detail: string;
  /** Comparing the two sides the other way round gives the same `aspect`, with `was` and `now` swapped. */
  aspect: Aspect;
  /** The column, source, view or stateful step that the aspect belongs to. */
  of?: string;
  /** Free of formatting and line numbers. They go into the finding's code, so their spelling is frozen too. */
  was: string;
  now: string;
  /** The code cannot be loaded, and every stream is still declared. */
  failsToLoad?: boolean;
  /** The stream may now keep rows of a kind that it has been dropping. */
  keepsMore?: true;
  /** Further breaks of the same stream. They need no remedy of their own, but make it another risk. */
  behind?: FurtherBreak[];
  /** The table that takes over from one that is no longer declared, and the name that a renamed flow takes. */
  heir?: Dataset;
  heirFlow?: string;
}

export type FurtherBreak = Pick<
  SourceDifference,
  'kind' | 'outcome' | 'detail' | 'aspect' | 'of' | 'was' | 'now'
>;
