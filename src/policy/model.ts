import type { Move } from '../bundle/moves.ts';
import type { RuleId } from '../findings/catalogue.ts';
import type { Level } from '../findings/levels.ts';

/** A policy file, narrowed to one target. Resources and sources are globs. */
export interface Policy {
  /** The last one that matches wins. */
  levels: { rule: RuleId; level: Level; resources?: string[] }[];
  protected: string[];
  ignoreActiveRuns: string[];
  /** How long each topic, path or table keeps its data, in the user's words: "7 days". */
  retention: { source: string; keeps: string }[];
  hideFields: string[];
  consent: ConsentPolicy;
  /** Where a refresh first copies each table whose source cannot give its rows back. */
  backup?: { warehouse: string; schema: string };
  /** Always those of the change itself, whichever version of the rest is in force. */
  moves?: Move[];
}

export interface ConsentPolicy {
  /** An environment review counts only with each destructive finding accepted by its code. */
  acceptEachFinding: boolean;
  /** A pull request's author may accept its findings, for a team of one. */
  authorMayAccept: boolean;
  /** The logins, in lower case, of those who may accept their own plan by its digest, with a reason. */
  onCall?: string[];
}

export interface PolicyInForce {
  policy: Policy;
  policyFile?: PolicyFileFacts;
}

/** How the change's policy file stands, by itself and against the one in force. */
export interface PolicyFileFacts {
  path: string;
  isAbsent?: boolean;
  /** It has settings for this target that only a deploy puts in force. */
  awaitsDeploy?: boolean;
  /** `earlier`, here and below, means merged before the change under review. */
  invalid?: Problem & { earlier: boolean };
  loosenings?: (Loosening & { earlier: boolean })[];
  /** What is wrong with the file in force, and right in the change. */
  mended?: Problem & { commit: 'base' | 'deployed' };
  /** Files with a like name, which are not read. */
  misnamed?: string[];
  hasCarriageReturns?: boolean;
  entries?: PolicyEntry[];
}

export interface Problem {
  line: number;
  message: string;
}

/** One way in which a policy asks for less than another. */
export interface Loosening {
  /** Completes "The policy …". */
  change: string;
  loss: string;
}

/** A name or a glob in the file, which has to match something to have an effect. */
export interface PolicyEntry {
  kind: 'target' | 'resource' | 'table' | 'field';
  /** The keys that it stands under, joined by dots. */
  setting: string;
  text: string;
  line: number;
}

export const DEFAULT_POLICY: Policy = {
  levels: [],
  protected: [],
  ignoreActiveRuns: [],
  retention: [],
  hideFields: [],
  consent: { acceptEachFinding: false, authorMayAccept: false },
};

export const DEFAULT_POLICY_FILE = '.github/bundle-gate.yml';
