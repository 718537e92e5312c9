import type { FindingDraft } from '../../findings/finding.ts';
import type { PlanEntry } from '../../plan/model.ts';
import { code } from '../../prose.ts';
import { proposedState, resourceEntries } from '../entries/state.ts';
import type { Facts } from '../facts.ts';
import { withRefreshedTables } from '../source/refreshed-by-job.ts';
import { jobGraph, mayRun } from './job-graph.ts';
import { refreshTriggered } from './refreshes.ts';

/** Creating or recreating a `job_runs` entry runs its job in the middle of the deploy. */
export function judgeJobRuns(facts: Facts): FindingDraft[] {
  const graph = jobGraph(facts, proposedState);
  return resourceEntries(facts, 'job_runs')
    .filter(({ action }) => action === 'create' || action === 'recreate')
    .flatMap((run) => {
      const reached = graph.reachedFrom([run]);
      const refreshes = graph.workOf(run).refreshes.filter(mayRun);
      const needsWheel = reached.find((entry) => usesBuiltArtifact(facts, entry));
      return [
        refreshes.length > 0
          ? withRefreshedTables(
              facts,
              refreshTriggered(run.resource, 'runs a job during the deploy, and with it', refreshes),
              refreshes,
            )
          : runsJob(run, graph.workOf(run).starts[0]),
        ...(needsWheel ? [beforeWheel(run, needsWheel)] : []),
      ];
    });
}

function usesBuiltArtifact(facts: Facts, entry: PlanEntry): boolean {
  const folder = `${facts.config?.artifactPath.replace(/^\/Workspace|\/$/g, '') ?? ''}/.internal/`;
  return JSON.stringify(proposedState(facts, entry)).includes(folder);
}

function runsJob(run: PlanEntry, job: PlanEntry | undefined): FindingDraft {
  return {
    rule: 'job-run-on-deploy',
    resource: run.resource,
    message: `${code(run.resource)} runs ${job ? code(job.resource) : 'a job'} during the deploy.${job ? '' : ' This plan does not show what that job does.'}`,
    loss: 'Whatever that job overwrites. The deploy waits for it, and fails if it fails.',
    fix: 'Check that the job is safe to run now, or run it in a step after the deploy.',
    cause: job?.resource ?? '',
  };
}

function beforeWheel(run: PlanEntry, user: PlanEntry): FindingDraft {
  return {
    rule: 'job-run-before-wheel',
    resource: run.resource,
    message: `${code(run.resource)} starts ${code(user.resource)} during the deploy, when the bundle's wheels are missing: applying a saved plan removes them, and the gate puts them back afterwards.`,
    loss: 'The deploy would fail part-way.',
    fix: `Remove ${code(run.resource)}, and start the job with ${code('databricks bundle run')} in a step after ${code('apply')}.`,
    cause: user.resource,
  };
}
