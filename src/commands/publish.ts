// What `review` and `plan` both say on GitHub.
import { writeFileSync } from 'node:fs';
import { nameOfBrokenBundle } from '../checkout/bundle-name.ts';
import type { BundleInGit } from '../checkout/checkout.ts';
import { commitsToDeploy } from '../checkout/history.ts';
import { GateError } from '../errors.ts';
import { withPullRequests } from '../github/annotate-review.ts';
import type { AnnotatedReview } from '../github/annotate-review.ts';
import { postReview } from '../github/review-comment.ts';
import { erases } from '../operation-kind.ts';
import type { ConsentPolicy } from '../policy/model.ts';
import { count } from '../prose.ts';
import { annotationsOf } from '../report/annotations.ts';
import { countActions } from '../report/counts.ts';
import { failureMarkdown } from '../report/failure.ts';
import { reviewJson } from '../report/json.ts';
import { reviewMarkdown } from '../report/markdown.ts';
import type { Secrets } from '../report/secrets.ts';
import { reviewText } from '../report/text.ts';
import type { Review } from '../review/model.ts';
import { failingFindings } from '../review/threshold.ts';
import { jobFile } from '../runner/action-run.ts';
import type { ActionRun } from '../runner/action-run.ts';
import { annotate, fail, log, setOutputs, warn, writeSummary } from '../runner/step.ts';
import { describeFailure } from './failure.ts';
import { outputSecrets, secretsOf } from './secrets.ts';

/** What a review was made from. */
export interface Occasion {
  bundle: BundleInGit;
  commit: string;
  baseCommit?: string;
  deployedCommit?: string;
  /** Of the sealed plan, if there is one. */
  digest?: string;
  consent: ConsentPolicy;
  secrets: Secrets;
}

/** Writes the report, the outputs, the log, the annotations, the summary and the comment, and obeys `fail-on`. */
export async function publishReview(action: ActionRun, judged: Review, occasion: Occasion): Promise<void> {
  const { inputs, github, links } = action;
  const { commit, digest, consent, secrets } = occasion;
  const { unshown = [], ...review } = await withHistory(action, judged, occasion);
  const reportFile = jobFile(review, 'json');
  writeFileSync(reportFile, reviewJson(review));
  setOutputs({ verdict: review.verdict, 'report-file': reportFile, ...countActions(review) });
  log(reviewText(review, { colour: false, links }));
  annotationsOf(review).forEach(annotate);

  const { environment, failOn } = inputs;
  const options = { links, environment, commit, consent, unshown: unshown.map((text) => secrets.hide(text)) };
  await writeSummary(reviewMarkdown(review, { ...options, place: 'summary', digest }));
  if (commentsOn(inputs)) {
    warn(await postReview(github, review, reviewMarkdown(review, { ...options, place: 'comment' }), review));
  }

  const failing = failingFindings(review, failOn).length;
  const subject = review.fromGit ? 'change' : 'plan';
  if (failing > 0)
    fail(`The ${subject} is ${review.verdict}: ${count(failing, 'finding')} reached "fail-on: ${failOn}".`);
}

/** The pull request's comment is about its deploy, and no other operation may replace it. */
function commentsOn({ comment, operation }: ActionRun['inputs']): boolean {
  return comment && !erases(operation);
}

async function withHistory(
  { github, run }: ActionRun,
  review: Review,
  occasion: Occasion,
): Promise<AnnotatedReview> {
  const { bundle, commit, baseCommit, deployedCommit, consent } = occasion;
  // Nobody approves a deploy by a review from Git, so all that it asks of the pull requests is their acceptances.
  if (review.fromGit && review.verdict === 'safe') return review;
  // Nothing that was said on a pull request before this plan is consent to it.
  if (erases(review.operation)) return review;
  const merged = run.event === 'branch' ? commit : baseCommit;
  try {
    const history =
      merged === undefined
        ? undefined
        : await commitsToDeploy(bundle, merged, deployedCommit, run.baseCommit);
    return await withPullRequests(github, bundle.scope, review, { commits: history?.commits ?? [], consent });
  } catch (error) {
    if (!(error instanceof GateError)) throw error;
    warn(`This report does not say what was already reviewed or accepted. ${error.message}`);
    const unknown = 'The pull requests could not be read, so take all of this plan as new.';
    return { ...review, unshown: run.event === 'branch' ? [unknown] : [] };
  }
}

/** Says why there is no verdict, where the verdict would have been. */
export async function publishFailure(
  action: ActionRun,
  bundle: BundleInGit | undefined,
  error: unknown,
): Promise<void> {
  const { inputs, run, github, links, choice } = action;
  const scope = bundle?.scope ?? {
    bundle: (await nameOfBrokenBundle(choice, run.baseCommit)) ?? '',
    target: choice.target,
  };
  const failure = describeFailure(error, bundle ? outputSecrets(bundle) : secretsOf(choice, {}));
  if (failure.output !== undefined && (run.fork || run.dependabot)) {
    failure.message +=
      " A run for a fork or for Dependabot gets none of the repository's secrets, and a fork no OIDC token, so it " +
      'cannot reach the workspace. Use `command: review`, which needs neither, or have a maintainer push the ' +
      'change to a branch of this repository.';
  }
  const fromGit = inputs.command === 'review';
  const body = failureMarkdown({ ...scope, ...failure, links, fromGit });
  await writeSummary(body);
  if (commentsOn(inputs)) warn(await postReview(github, { ...scope, fromGit }, body));
  fail([failure.message, failure.output].filter(Boolean).join('\n'));
}
