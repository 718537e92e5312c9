import { count } from '../prose.ts';
import type { Drift } from '../review/model.ts';
import { CHANGE_LINE, FIELD_NAMES, FIELD_VALUES } from './change-list.ts';
import { runLink } from './failure.ts';
import type { Links } from './links.ts';
import { blocks, fold, heading, literal, prose } from './markup.ts';
import { NEXT_STEP } from './next-steps.ts';
import { LIMITS, Room } from './room.ts';

export function driftMarkdown(drift: Drift, links?: Links): string {
  const room = new Room(LIMITS.comment);
  const news = driftHeadline(drift);
  const title = room.take(news === undefined ? quietHeading(drift) : heading('🟠', drift, news));
  const unchecked = room.take(blocks(...(drift.unchecked ?? []).map((text) => prose(text))));
  const owed = room.list(drift.owed ?? [], NEXT_STEP, 0.5);
  const incidents = room.list(drift.incidents ?? [], [{ item: ({ message }) => `- ${prose(message)}` }], 0.5);
  const deleted = room.list(drift.deleted, [{ item: (resource) => `- ${literal(resource)}` }]);
  const edits = drift.edited.map(({ resource, fields }) => ({
    resource,
    fields: fields.map(({ path, old, remote }) => ({ path, old, new: remote })),
  }));
  const edited = room.list(edits, [FIELD_VALUES, FIELD_NAMES], 0.9);
  const pending = room.list(drift.pending, [CHANGE_LINE]);
  return `${blocks(
    title,
    incidents,
    owed && `**Still to do.** ${owed}`,
    edited &&
      `**Edited.** \`-\` is what was deployed and \`+\` what is live. The next deploy overwrites these edits. To keep one, put it in the bundle.\n\n${edited}`,
    deleted &&
      `**Deleted.** The next deploy creates these again, without their data or history. If one is meant to go, remove it from the bundle. If one is still there, it is hidden from the identity that ran this check: let that identity view it.\n\n${deleted}`,
    unchecked && `**Not checked.** ${unchecked}`,
    fold(`Merged and not yet deployed, so not drift (${drift.pending.length})`, pending),
    runLink(links),
  )}\n`;
}

/** Undefined where nothing has drifted. */
export function driftHeadline({ edited, deleted, incidents = [] }: Drift): string | undefined {
  const changed = edited.length + deleted.length;
  const parts = [
    ...(changed > 0 ? [`${count(changed, 'resource')} changed outside the bundle`] : []),
    ...(incidents.length > 0 ? [`${count(incidents.length, 'incident')} to look into`] : []),
  ];
  return parts.join(', and ') || undefined;
}

function quietHeading(drift: Drift): string {
  if (drift.owed) return heading('🟠', drift, 'a deploy has left something to do');
  if (drift.unjudged) return heading('⚪', drift, 'drift could not be judged');
  return heading('🟢', drift, drift.unchecked ? 'no drift in what could be read' : 'no drift');
}
