import { LineCounter, parseDocument, isNode } from 'yaml';
import { listAt, objectAt, textAt, valueAt } from '../json.ts';
import type { JsonObject } from '../json.ts';
import type { Place } from '../tree.ts';

/** A job's `permissions`: a map, `read-all` or `write-all`; undefined where the repository's default applies. */
export interface Grant extends Place {
  job: string;
  permissions: unknown;
}

/** One use of the action in a workflow. */
export interface GateStep extends Place {
  job: string;
  command: string;
  inputs: JsonObject;
  env: JsonObject;
  environment?: string;
  events: string[];
  /** Its own job's, and those of the jobs that call its workflow, which set the limit. */
  grants: Grant[];
}

interface Job extends Grant {
  settings: JsonObject;
  workflow: JsonObject;
}

export interface Workflows {
  steps: GateStep[];
  broken: (Place & { problem: string })[];
}

/** `action` is the repository that the running action came from, which need not be named like the product. */
export function readWorkflows(files: ReadonlyMap<string, string>, action?: string): Workflows {
  const broken: Workflows['broken'] = [];
  const jobs = [...files].flatMap(([file, text]): Job[] => {
    const lineCounter = new LineCounter();
    const document = parseDocument(text, { lineCounter, prettyErrors: false });
    const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
    const [error] = document.errors;
    if (error) broken.push({ file, line: lineAt(error.pos[0]), problem: error.message });
    let workflow: JsonObject = {};
    try {
      if (!error) workflow = objectAt(document.toJS());
    } catch {
      broken.push({ file, line: 1, problem: 'Its aliases cannot be expanded' });
    }
    return Object.keys(objectAt(workflow, 'jobs')).map((job) => {
      const node = document.getIn(['jobs', job], true);
      const settings = objectAt(workflow, 'jobs', job);
      const line = lineAt(isNode(node) ? node.range?.[0] : 0);
      return {
        file,
        line,
        job,
        settings,
        workflow,
        permissions: settings.permissions ?? workflow.permissions,
      };
    });
  });
  const isGate = gateFinder(jobs, action);
  return { steps: jobs.flatMap((job) => stepsOf(job, jobs, isGate)), broken };
}

function stepsOf(job: Job, all: Job[], isGate: (step: unknown) => boolean): GateStep[] {
  const { file, line, settings, workflow } = job;
  const callers = all.filter((other) => textAt(other.settings, 'uses') === `./${file}`);
  return listAt(settings, 'steps')
    .filter(isGate)
    .map((step) => ({
      file,
      line,
      job: job.job,
      command: textAt(step, 'with', 'command')?.toLowerCase() ?? 'plan',
      inputs: objectAt(step, 'with'),
      env: { ...objectAt(workflow, 'env'), ...objectAt(settings, 'env'), ...objectAt(step, 'env') },
      environment: textAt(settings, 'environment') ?? textAt(settings, 'environment', 'name'),
      events: [job, ...callers].flatMap(eventsOf),
      // A called job that sets no permissions has its caller's.
      grants: callers.length > 0 && job.permissions === undefined ? callers : [job, ...callers],
    }));
}

/** A copy under another name is known by the step that applies a plan. */
function gateFinder(jobs: Job[], action: string | undefined): (step: unknown) => boolean {
  const nameOf = (step: unknown): string => (textAt(step, 'uses') ?? '').toLowerCase().replace(/@.*/s, '');
  const copies = jobs
    .flatMap(({ settings }) => listAt(settings, 'steps'))
    .filter((step) => textAt(step, 'with', 'command') === 'apply' && textAt(step, 'with', 'plan-digest'));
  const names = new Set([action?.toLowerCase(), ...copies.map(nameOf)]);
  return (step) => names.has(nameOf(step)) || /(^|\/)[^/]*bundle-gate[^/]*\/?$/.test(nameOf(step));
}

function eventsOf({ workflow }: Job): string[] {
  const on = valueAt(workflow, 'on');
  const events =
    typeof on === 'string' ? [on] : Array.isArray(on) ? on.map(String) : Object.keys(objectAt(on));
  return events.filter((event) => event !== 'workflow_call');
}

export function isExpression(text: string | undefined): boolean {
  return text?.includes('${{') ?? false;
}

/** An expression may stand for any target. */
export function stepsFor({ steps }: Workflows, target: string): GateStep[] {
  return steps.filter(({ inputs }) => inputs.target === target || isExpression(textAt(inputs, 'target')));
}
