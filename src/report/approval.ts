import { erases } from '../operation-kind.ts';
import { DEFAULT_POLICY } from '../policy/model.ts';
import type { ConsentPolicy } from '../policy/model.ts';
import type { Review } from '../review/model.ts';
import { blocks, fence, literal } from './markup.ts';
import { awaitsConsent } from './wording.ts';

export interface ApprovalOptions {
  /** The GitHub environment whose review counts, where it is not named after the target. */
  environment?: string;
  consent?: ConsentPolicy;
  digest?: string;
}

const MOST_CODES = 300;

export function howToApprove(review: Review, options: ApprovalOptions): string {
  if (review.verdict === 'blocked') {
    return 'A blocked plan cannot be applied, even with approval. Take the way out of each blocked finding, and plan again.';
  }
  const codes = [...new Set(review.findings.filter(awaitsConsent).map((finding) => finding.code))];
  const { environment = review.target, consent = DEFAULT_POLICY.consent } = options;
  const who = `someone with write permission${consent.authorMayAccept ? '' : ', other than the author,'}`;
  const reviewer = `a required reviewer of the ${environment ? literal(environment) : "target's"} environment`;
  if (erases(review.operation)) {
    return blocks(
      `If this is intended, ${reviewer} approves this run${consent.acceptEachFinding ? ', with the line below as the comment' : ''}. ` +
        `Or ${who} comments on the pull request that was merged last:`,
      fence(`/bundle-gate accept ${options.digest ?? 'PLAN_DIGEST'}`),
      "A finding's code is not enough for this operation, and the digest is good for this plan only.",
    );
  }
  if (codes.length === 0) return '';
  return blocks(
    `Approving the pull request is not enough. If this is intended, ${who} posts this comment on it:`,
    fence(`/bundle-gate accept ${codes.slice(0, MOST_CODES).join(' ')}`),
    codes.length > MOST_CODES && `The JSON report has the other ${codes.length - MOST_CODES} codes.`,
    'Post it again after any later push. ' +
      `Or, after the merge, ${reviewer} approves the deployment${consent.acceptEachFinding ? ' with that line as the comment' : ''}.`,
  );
}
