import { readConsent } from '../../src/github/consent.ts';
import { postReview } from '../../src/github/review-comment.ts';
import { DEFAULT_POLICY } from '../../src/policy/model.ts';
import { startGitHub } from '../support/github/index.js';
import { clientOf, commit, finding, merged, reviewOf, SCOPE, sha } from '../support/github/stage.js';

const [A, B] = ['a', 'b'].map((digit) => digit.repeat(12));
const DIGEST = 'd'.repeat(64);

let github;
beforeEach(async () => {
  github = await startGitHub();
});
afterEach(() => github.close());

/** `risks` are the codes of the plan's destructive findings. */
function ask({ risks = [], commits = [commit('tip')], complete = true, policy, run, ...request } = {}) {
  return readConsent(clientOf(github, run), {
    scope: SCOPE,
    approval: 'always',
    environment: 'prod',
    digest: DIGEST,
    verdict: risks.length > 0 ? 'destructive' : 'safe',
    findings: risks.map((code) => finding(code)),
    consent: { ...DEFAULT_POLICY.consent, ...policy },
    history: async () => ({ commits, complete }),
    ...request,
  });
}

const grantedBy = (...approvers) => ({ granted: true, approvers });
const refusedFor = (reason) =>
  expect.objectContaining({
    granted: false,
    reasons: expect.arrayContaining([expect.stringMatching(reason)]),
  });
const accept = (pull, codes, user) => github.addComment(pull, { user, body: `/bundle-gate accept ${codes}` });
const lookups = () => github.requests.filter(({ path }) => path.includes('/commits/'));

function approved(name, options) {
  const pull = merged(github, name, options);
  github.addReview(pull);
  return pull;
}

test('a safe plan needs nobody with `approval: destructive`', async () => {
  expect(await ask({ approval: 'destructive' })).toEqual(grantedBy());
  expect(github.requests).toEqual([]);
});

test('nothing applies a blocked plan', async () => {
  github.reviewRun(1, { environment: 'prod' });
  accept(approved('tip'), `${A} ${DIGEST}`);
  const blocked = { verdict: 'blocked', findings: [finding(A, { level: 'blocked' })] };
  expect(await ask(blocked)).toEqual(refusedFor(/blocked/));
  expect(await ask({ ...blocked, approval: 'destructive' })).toEqual(refusedFor(/blocked/));
});

test('a destructive verdict without its findings is not granted by default', async () => {
  expect(await ask({ verdict: 'destructive', approval: 'destructive' })).toMatchObject({ granted: false });
});

describe('by environment review', () => {
  test('covers a destructive plan in one request, in any letter case, without the history', async () => {
    github.reviewRun(1, { environment: 'Prod' });
    const history = import.meta.jest.fn();
    expect(await ask({ risks: [A], history })).toEqual(grantedBy('deployer'));
    expect(history).not.toHaveBeenCalled();
    expect(github.requests).toHaveLength(1);
  });

  test.each([
    ['a rejection', 1, { environment: 'prod', state: 'rejected' }, /`deployer` rejected/],
    ['a pending review', 1, { environment: 'prod', state: 'pending' }, /Nobody approved/],
    ["another run's approval", 2, { environment: 'prod' }, /Nobody approved/],
    ["a bot's approval", 1, { environment: 'prod', user: 'auto[bot]' }, /Only a bot/],
    ["another environment's approval", 1, { environment: 'prd' }, /no environment `prod`.*only for `prd`/],
  ])('refuses %s', async (_, run, review, reason) => {
    github.reviewRun(run, review);
    expect(await ask()).toEqual(refusedFor(reason));
  });

  test('names an unprotected environment, which is no obstacle to the other route', async () => {
    github.addEnvironment('prod');
    expect(await ask()).toEqual(refusedFor(/`prod` is not protected.*misspelt/));
    approved('tip');
    expect(await ask()).toEqual(grantedBy('reviewer'));
  });

  test('policy can ask for each code, in the review or on the pull request', async () => {
    const strict = {
      risks: [A, B],
      policy: { acceptEachFinding: true },
      commits: [commit('tip'), commit('push')],
    };
    github.reviewRun(1, { environment: 'prod', comment: `/bundle-gate accept ${A}` });
    github.reviewRun(1, { environment: 'prod', state: 'rejected', comment: `/bundle-gate accept ${B}` });
    const pull = merged(github, 'tip');
    const refusal = await ask(strict);
    expect(refusal).toEqual(refusedFor(B));
    expect(refusal.advice).toContain(`\`/bundle-gate accept ${B}\``);
    accept(pull, B);
    expect(await ask(strict)).toEqual(grantedBy('deployer', 'reviewer'));
  });
});

describe('by approval of the pull request', () => {
  test('a later comment or an earlier request for changes leaves an approval standing', async () => {
    const pull = merged(github, 'tip');
    for (const state of ['CHANGES_REQUESTED', 'APPROVED', 'COMMENTED']) github.addReview(pull, { state });
    github.addReview(pull, { user: 'reader', state: 'CHANGES_REQUESTED' });
    expect(await ask()).toEqual(grantedBy('reviewer'));
  });

  test.each([
    ['of an older commit', [{ commit: sha('older') }], /older commit/],
    ['that was dismissed', [{ state: 'DISMISSED' }], /dismissed/],
    ['that its giver took back', [{}, { state: 'CHANGES_REQUESTED' }], /changes were requested/],
    [
      'that another writer opposed',
      [{}, { user: 'deployer', state: 'CHANGES_REQUESTED' }],
      /changes were requested/,
    ],
    ['by a reader', [{ user: 'reader' }], /without write permission/],
    ['by a stranger', [{ user: 'stranger' }], /without write permission/],
    ['by a bot', [{ user: 'auto[bot]' }], /from a bot/],
    ['by the author', [{ user: 'author' }], /author/],
    ['that is only a comment', [{ state: 'COMMENTED' }], /nobody with write permission approved/],
  ])('refuses one %s', async (_, reviews, reason) => {
    github.addCollaborator('auto[bot]');
    const pull = merged(github, 'tip');
    for (const review of reviews) github.addReview(pull, review);
    expect(await ask({ policy: { authorMayAccept: true } })).toEqual(refusedFor(reason));
  });

  test('is not enough for a destructive plan, and the advice is the comment that is', async () => {
    const pull = approved('tip');
    const refusal = await ask({ risks: [A, B] });
    expect(refusal).toEqual(refusedFor(new RegExp(`${B}.*not accepted: Its topic changes`)));
    expect(refusal.advice).toContain(`#${pull}: \`/bundle-gate accept ${A} ${B}\``);
  });

  test('is nothing before the merge', async () => {
    approved('base');
    const pull = github.openPull({ head: sha('head') });
    github.addReview(pull);
    const run = { event: 'pull_request', pull };
    expect(await ask({ run, commits: [commit('base')] })).toEqual(refusedFor(/not merged/));
  });
});

describe('by acceptance', () => {
  test('takes each code, from any pull request merged since the deploy', async () => {
    accept(merged(github, 'tip'), A);
    const request = { risks: [A, B], commits: [commit('tip'), commit('docs', { touchesBundle: false })] };
    expect(await ask(request)).toEqual(refusedFor(B));
    accept(merged(github, 'docs'), B, 'deployer');
    expect(await ask(request)).toEqual(grantedBy('reviewer', 'deployer'));
  });

  test.each([
    ['by the author', (pull) => accept(pull, A, 'author'), /pull request's author/],
    ['by a bot', (pull) => accept(pull, A, 'auto[bot]'), /from a bot/],
    ['by a reader', (pull) => accept(pull, A, 'reader'), /without write permission/],
    [
      'that was edited in',
      (pull) => github.editComment(accept(pull, B), `/bundle-gate accept ${A}`),
      /edited/,
    ],
    [
      'that is quoted',
      (pull) => github.addComment(pull, { body: `> /bundle-gate accept ${A}` }),
      /quotations/,
    ],
    [
      "in a review's text",
      (pull) => github.addReview(pull, { body: `/bundle-gate accept ${A}` }),
      /review's text/,
    ],
    ['of a risk that has changed', (pull) => accept(pull, B), /names nothing in this plan/],
    ['of the digest alone', (pull) => accept(pull, DIGEST), /is not accepted/],
  ])('refuses one %s', async (_, act, reason) => {
    github.addCollaborator('auto[bot]');
    act(approved('tip'));
    expect(await ask({ risks: [A] })).toEqual(refusedFor(reason));
  });

  test("the gate's own comment under a person's token accepts nothing", async () => {
    const pull = approved('tip');
    const token = github.addToken({ login: 'deployer' });
    await postReview(
      clientOf(github, { event: 'pull_request', pull, token, sha: sha('trial') }),
      SCOPE,
      `/bundle-gate accept ${A}`,
    );
    expect(github.comments(pull)).toHaveLength(1);
    expect(await ask({ risks: [A] })).toMatchObject({ granted: false });
  });

  test('policy can let the author accept', async () => {
    accept(merged(github, 'tip'), A, 'author');
    expect(await ask({ risks: [A], policy: { authorMayAccept: true } })).toEqual(grantedBy('author'));
  });

  test('a pull request that is open, closed or merged elsewhere gives nothing', async () => {
    const [open, closed] = [0, 1].map(() => github.openPull({ head: sha('tip') }));
    github.closePull(closed);
    for (const pull of [open, closed, merged(github, 'tip', { base: 'release' })]) {
      github.addReview(pull);
      accept(pull, `${A} ${DIGEST}`);
    }
    expect(await ask({ risks: [A] })).toEqual(refusedFor(/no pull request merged into this branch/));
    accept(merged(github, 'tip'), A, 'deployer');
    expect(await ask({ risks: [A] })).toEqual(grantedBy('deployer'));
  });

  test('covers its pull request if the review had that finding, though the plan no longer does', async () => {
    const pull = merged(github, 'risky');
    accept(pull, A, 'deployer');
    approved('tip');
    const commits = [commit('tip'), commit('risky')];
    expect(await ask({ commits })).toEqual(refusedFor(/`risky`.*nobody with write permission/));
    const review = reviewOf({ findings: [finding(A)] });
    await postReview(clientOf(github, { event: 'pull_request', pull }), SCOPE, 'The review', review);
    expect(await ask({ commits })).toEqual(grantedBy('reviewer', 'deployer'));
  });
});

describe('an acceptance before the merge', () => {
  const COVERED = grantedBy('reviewer');
  const OUTRUN = refusedFor(/does not count as approval of that pull request's commits: .*pushed after it/);
  const UNKNOWN = refusedFor(
    /does not count as approval of that pull request's commits: GitHub does not show/,
  );

  /** A step is `accept`, `plan` or the name of a commit to push. The pull request starts at `a`. */
  async function after(steps, options) {
    const pull = github.openPull({ head: sha('a'), ...options });
    for (const [index, step] of steps.split(' ').entries()) {
      if (step === 'accept') accept(pull, A);
      else if (step !== 'plan') github.pushToPull(pull, sha(step), { force: step === 'a' });
      else await postReview(clientOf(github, { event: 'pull_request', pull }), SCOPE, `Review ${index}`);
    }
    github.mergePull(pull, { sha: sha('tip') });
    return pull;
  }

  test.each([
    ['accept', COVERED],
    ['b accept', COVERED],
    ['plan accept plan', COVERED],
    ['accept b accept', COVERED],
    ['accept b a', COVERED],
    ['accept b', OUTRUN],
    ['plan accept b plan', OUTRUN],
    ['plan b accept a', OUTRUN],
  ])('covers only the commit that was last when it was written: %s', async (steps, answer) => {
    await after(steps);
    expect(await ask({ risks: [A] })).toEqual(answer);
  });

  test('does not cover a push in the same second', async () => {
    const pull = await after('b accept');
    github.pushes.at(-1).createdAt = github.comments(pull)[0].createdAt;
    expect(await ask({ risks: [A] })).toEqual(OUTRUN);
  });

  test('still accepts its code after a push, which then needs an approval or a new acceptance', async () => {
    const pull = await after('accept b');
    expect(await ask({ risks: [A], approval: 'destructive' })).toEqual(COVERED);
    const approval = github.addReview(pull, { user: 'deployer' });
    expect(await ask({ risks: [A] })).toEqual(grantedBy('deployer', 'reviewer'));
    github.dismissReview(approval);
    accept(pull, A);
    expect(await ask({ risks: [A] })).toEqual(COVERED);
  });

  test("goes by a fork's own pushes, and by nothing else where it is private", async () => {
    await after('plan accept', { fork: true });
    expect(await ask({ risks: [A] })).toEqual(COVERED);
    github.privateForks.add('author');
    expect(await ask({ risks: [A] })).toEqual(UNKNOWN);
  });

  test.each([
    ['plan accept', COVERED],
    ['plan accept plan plan', COVERED],
    ['plan accept b', OUTRUN],
    ['plan accept b plan plan', OUTRUN],
    ['accept', UNKNOWN],
  ])("goes by the gate's comment where GitHub lists no pushes: %s", async (steps, answer) => {
    await after(steps);
    github.fail({ path: '/activity', status: 404, times: Infinity });
    expect(await ask({ risks: [A] })).toEqual(answer);
  });

  test("does not go by the gate's comment where the pushes merely fail to load", async () => {
    await after('plan accept');
    github.fail({ path: '/activity', status: 502, times: Infinity });
    expect(await ask({ risks: [A] })).toEqual(refusedFor(/could not be read.*502/));
  });
});

describe('the commits since the deploy', () => {
  const withPush = [commit('tip'), commit('push')];

  test('an unreviewed push does not ride along, until the digest is accepted on the latest pull request', async () => {
    const older = approved('older');
    const pull = approved('tip', { baseCommit: sha('push'), commits: [sha('push')] });
    const commits = [...withPush, commit('older')];
    accept(older, DIGEST);
    accept(pull, DIGEST, 'author');
    accept(pull, DIGEST.slice(0, 12));
    const refusal = await ask({ commits });
    expect(refusal).toEqual(refusedFor(`${sha('push').slice(0, 7)}.*is unreviewed`));
    expect(refusal.advice).toContain(`#${pull}: \`/bundle-gate accept ${DIGEST}\``);
    accept(pull, DIGEST, 'deployer');
    expect(await ask({ commits })).toEqual(grantedBy('deployer'));
  });

  test('with `approval: destructive` only the findings need accepting', async () => {
    accept(merged(github, 'tip'), A);
    expect(await ask({ risks: [A], commits: withPush })).toEqual(refusedFor(/unreviewed/));
    expect(await ask({ risks: [A], commits: withPush, approval: 'destructive' })).toEqual(
      grantedBy('reviewer'),
    );
  });

  test('one that leaves the bundle alone needs no review and costs no request', async () => {
    approved('change');
    const commits = [commit('tip', { touchesBundle: false }), commit('change')];
    expect(await ask({ commits })).toEqual(grantedBy('reviewer'));
    expect(lookups()).toHaveLength(1);
  });

  test.each([
    ['none touches the bundle', [commit('tip', { touchesBundle: false })]],
    ['the same commit is deployed again', []],
  ])('the newest needs a review where %s', async (_, commits) => {
    const pull = merged(github, 'tip');
    expect(await ask({ commits })).toEqual(refusedFor(/nobody with write permission/));
    github.addReview(pull);
    expect(await ask({ commits })).toEqual(grantedBy('reviewer'));
  });

  test.each([
    ['the deployed commit is unknown', { complete: false }, /could not be found/],
    ['they are too many', { commits: Array(201).fill(commit('tip')) }, /Too many/],
  ])('only the digest covers them where %s', async (_, history, reason) => {
    const pull = approved('tip');
    expect(await ask(history)).toEqual(refusedFor(reason));
    accept(pull, DIGEST);
    expect(await ask(history)).toEqual(grantedBy('reviewer'));
  });

  test.each([
    ['a merge', sha('deployed')],
    ['another push', sha('push')],
  ])(
    'a direct push after %s is accepted on the last merged pull request, with the digest',
    async (_, before) => {
      merged(github, 'long ago');
      const pull = approved('deployed');
      accept(pull, A);
      github.closePull(github.openPull({ head: sha('abandoned') }));
      const token = github.addToken({ permissions: { 'pull-requests': 'read' } });
      const request = { risks: [A], approval: 'destructive', run: { before, token } };
      const { advice } = await ask(request);
      expect(advice).toContain(`#${pull}: \`/bundle-gate accept ${A} ${DIGEST}\``);
      accept(pull, `${A} ${DIGEST}`, 'deployer');
      expect(await ask({ ...request, approval: 'always' })).toEqual(grantedBy('deployer'));
    },
  );

  test("the deployed commit's pull request is found where the closed ones cannot be listed", async () => {
    accept(approved('deployed'), DIGEST);
    github.fail({ path: /\/data\/pulls$/, status: 404, times: Infinity });
    const run = { before: sha('push') };
    expect(await ask({ run })).toEqual(refusedFor(/is unreviewed/));
    expect(await ask({ run, deployedCommit: sha('deployed') })).toEqual(grantedBy('reviewer'));
  });

  test('a rebase and a squash before one deploy are each read once', async () => {
    approved('rebased 2', { commits: [sha('rebased 1')] });
    github.addReview(merged(github, 'tip'), { user: 'deployer' });
    const commits = ['tip', 'rebased 2', 'rebased 1'].map((name) => commit(name));
    expect(await ask({ commits })).toEqual(grantedBy('deployer', 'reviewer'));
    expect(github.requests.filter(({ path }) => path.endsWith('/reviews'))).toHaveLength(2);
  });

  test('of several pull requests that list a commit, the one that merged it counts', async () => {
    approved('other', { commits: [sha('tip')] });
    const pull = merged(github, 'tip');
    expect(await ask()).toEqual(refusedFor(`pull request #${pull}, which nobody`));
  });

  test("a pull request in another repository of the fork network is not this one's", async () => {
    const number = approved('other');
    const base = { ref: 'main', repo: { full_name: 'upstream/data' } };
    const foreign = { number, head: { sha: sha('other head') }, base, merged_at: github.now() };
    github.fail({ path: '/commits/', status: 200, body: [foreign], times: Infinity });
    expect(await ask()).toEqual(refusedFor(/is unreviewed/));
  });

  test.each([404, 422])('a commit that gets a %i is unreviewed, and the digest covers it', async (status) => {
    const pull = approved('pushed');
    const commits = [commit('tip'), commit('pushed')];
    github.fail({ path: sha('tip'), status, times: Infinity });
    expect(await ask({ commits })).toEqual(refusedFor(/`tip`.*is unreviewed/));
    accept(pull, DIGEST);
    expect(await ask({ commits })).toEqual(grantedBy('reviewer'));
  });

  test('a run on a tag looks at the default branch', async () => {
    approved('tip');
    expect(await ask({ run: { tag: 'v1' } })).toEqual(grantedBy('reviewer'));
  });

  test('a tag on a release branch has commits from both branches, and each needs its approval', async () => {
    approved('cut');
    const fix = merged(github, 'tip', { base: 'release/1' });
    const request = { run: { tag: 'v1' }, commits: [commit('tip'), commit('cut')] };
    expect(await ask(request)).toEqual(refusedFor(`#${fix}, which nobody`));
    github.addReview(fix);
    expect(await ask(request)).toEqual(grantedBy('reviewer'));
  });
});

describe('after a change of the base branch', () => {
  const approve = (pull) => github.addReview(pull);
  const retargeted = (vouch, event) => {
    const pull = github.openPull({ head: sha('head'), base: 'staging' });
    vouch(pull);
    github.changeBase(pull, 'main', event);
    return pull;
  };

  test.each([
    ['an approval', approve, []],
    ['an acceptance', (pull) => accept(pull, A), [A]],
  ])('%s covers the commits only if it is given again', async (_, vouch, risks) => {
    const pull = retargeted(vouch);
    github.mergePull(pull, { sha: sha('tip') });
    expect(await ask({ risks })).toEqual(refusedFor(/base branch was changed after it/));

    const other = retargeted(vouch);
    vouch(other);
    github.mergePull(other, { sha: sha('other') });
    expect(await ask({ risks, commits: [commit('other')] })).toEqual(grantedBy('reviewer'));
  });

  test('an approval does not count while such changes cannot be read', async () => {
    approved('tip');
    github.fail({ path: '/events', status: 502, times: Infinity });
    expect(await ask()).toEqual(refusedFor(/could not be read.*502/));
  });

  test('an approval stands where GitHub made the change', async () => {
    github.mergePull(retargeted(approve, 'automatic_base_change_succeeded'), { sha: sha('tip') });
    expect(await ask()).toEqual(grantedBy('reviewer'));
  });
});

test('whoever starts an operation by hand cannot accept it, unless authors may', async () => {
  const request = { operation: 'destroy', risks: [A], startedBy: 'Reviewer' };
  accept(merged(github, 'tip'), DIGEST);
  const refusal = await ask(request);
  expect(refusal).toEqual(refusedFor(/the person who started this run/));
  expect(refusal.advice).toContain('other than `author` and `Reviewer`');
  expect(await ask({ ...request, policy: { authorMayAccept: true } })).toEqual(grantedBy('reviewer'));
  expect(await ask({ ...request, startedBy: 'author' })).toEqual(grantedBy('reviewer'));
});

describe('when the list of pull requests lags', () => {
  const fresh = { committedAt: Date.now() / 1000 + 3600 };

  test.each(['Merge pull request #1 from acme/change', 'Change the topic (#1)'])(
    'the subject "%s" finds it at once, but only for the commit that it merged',
    async (subject) => {
      approved('tip', { lag: Infinity });
      expect(await ask({ commits: [commit('tip', { subject })] })).toEqual(grantedBy('reviewer'));
      expect(lookups()).toHaveLength(1);
      expect(await ask({ commits: [commit('push', { subject })] })).toEqual(refusedFor(/unreviewed/));
    },
  );

  test('a fresh commit that GitHub made is waited for', async () => {
    approved('tip', { lag: 6 });
    const commits = [commit('tip', { ...fresh, committerEmail: 'noreply@github.com' })];
    expect(await ask({ commits })).toEqual(grantedBy('reviewer'));
  });

  test('a direct push is waited for only briefly', async () => {
    await ask({ commits: [commit('tip', fresh), commit('old push')] });
    expect(lookups()).toHaveLength(4 + 1);
  });
});

describe('when a pull request is listed with fields left out', () => {
  const list = (pull) => github.fail({ path: '/commits/', status: 200, body: [pull], times: Infinity });

  test('its last commit and its being merged are enough for an approval', async () => {
    list({ number: approved('tip'), head: { sha: sha('tip head') }, merged: true });
    expect(await ask()).toEqual(grantedBy('reviewer'));
  });

  test('nobody can accept without its author', async () => {
    const number = approved('tip');
    accept(number, A, 'author');
    list({ number, head: { sha: sha('tip head') }, base: { ref: 'main' }, merged_at: github.now() });
    expect(await ask({ risks: [A] })).toEqual(refusedFor(/author is unknown/));
  });

  test('nobody can approve without its last commit', async () => {
    const number = merged(github, 'tip');
    github.addReview(number, { commit: '' });
    list({ number, merged: true });
    expect(await ask()).toEqual(refusedFor(/nobody with write permission approved/));
  });

  test('it is not taken for merged', async () => {
    list({ number: approved('tip'), head: { sha: sha('tip head') }, state: 'closed' });
    expect(await ask()).toEqual(refusedFor(/is unreviewed/));
  });
});

describe('when GitHub cannot be read', () => {
  test('names each cause and permission', async () => {
    approved('tip');
    const refusal = await ask({ run: { token: github.addToken({ permissions: {} }) } });
    expect(refusal).toEqual(refusedFor(/403.*`actions: read`/));
    expect(refusal).toEqual(refusedFor(/403.*`pull-requests: read`/));
  });

  test('one route does not need the other', async () => {
    approved('tip');
    const only = (permission) => ({
      run: { token: github.addToken({ permissions: { [permission]: 'read' } }) },
    });
    expect(await ask(only('pull-requests'))).toEqual(grantedBy('reviewer'));
    github.reviewRun(1, { environment: 'prod' });
    expect(await ask(only('actions'))).toEqual(grantedBy('deployer'));
  });

  test('a history that cannot be read is a refusal', async () => {
    approved('tip');
    expect(await ask({ history: () => Promise.reject(new Error('git failed')) })).toEqual(
      refusedFor(/git failed/),
    );
  });

  test.each(['/commits/', '/reviews', '/comments', '/permission'])(
    'a passing fault at %s is retried, and a lasting one or a wrong reply refuses',
    async (path) => {
      accept(merged(github, 'tip'), A);
      github.fail({ path, status: 502 });
      expect(await ask({ risks: [A] })).toEqual(grantedBy('reviewer'));
      github.fail({ path, status: 200, body: [{ surprise: true }] });
      expect(await ask({ risks: [A] })).toEqual(refusedFor(/not as expected/));
      github.fail({ path, status: 502, times: Infinity });
      expect(await ask({ risks: [A] })).toEqual(refusedFor(/could not be read.*502/));
    },
  );

  test('an environment that cannot be described leaves the other reasons', async () => {
    github.fail({ path: '/environments/', times: Infinity });
    expect(await ask()).toEqual(refusedFor(/is unreviewed/));
  });
});
