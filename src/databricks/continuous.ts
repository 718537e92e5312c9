import * as v from 'valibot';
import { ask, runOutside, unlessMissing } from './cli.ts';
import type { Cli } from './cli.ts';

const JobSchema = v.object({
  settings: v.object({ continuous: v.optional(v.looseObject({ pause_status: v.optional(v.string()) })) }),
});

/** Does nothing to a job that is gone, or is no longer continuous. A continuous job starts itself once unpaused. */
export async function setPaused(cli: Cli, id: string, paused: boolean): Promise<void> {
  const { continuous } = (await unlessMissing(ask(cli, ['jobs', 'get', id], JobSchema)))?.settings ?? {};
  if (!continuous || (continuous.pause_status === 'PAUSED') === paused) return;
  const settings = { continuous: { ...continuous, pause_status: paused ? 'PAUSED' : 'UNPAUSED' } };
  // The id stays text, which the CLI converts exactly. Older releases round a 64-bit number.
  await runOutside(cli, ['jobs', 'update', '--json', JSON.stringify({ job_id: id, new_settings: settings })]);
}

export async function cancelRuns(cli: Cli, id: string): Promise<void> {
  await runOutside(cli, ['jobs', 'cancel-all-runs', '--job-id', id]);
}

export async function startPipeline(cli: Cli, id: string): Promise<void> {
  await runOutside(cli, ['pipelines', 'start-update', id]);
}
