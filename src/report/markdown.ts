import type { Finding } from '../findings/finding.ts';
import { shortCommit } from '../prose.ts';
import type { Review } from '../review/model.ts';
import { howToApprove } from './approval.ts';
import type { ApprovalOptions } from './approval.ts';
import { CHANGE_LINE, FIELD_NAMES, FIELD_VALUES } from './change-list.ts';
import { coverageLine, unreadLine } from './coverage.ts';
import { lossLayouts, remarkLayouts, SNIPPET } from './finding-list.ts';
import { affectedTables } from './graph.ts';
import { inventoryLayout } from './inventory.ts';
import type { Links } from './links.ts';
import { blocks, dotted, fold, heading, link, literal, prose, small } from './markup.ts';
import { LIMITS, listOf, Room } from './room.ts';
import type { Layout } from './room.ts';
import { headline, isNewReadiness, isQuiet, isReadiness, isSerious, limitsOf, tally } from './wording.ts';

interface Options extends ApprovalOptions {
  place: 'comment' | 'summary';
  links?: Links;
  digest?: string;
  commit?: string;
  /** Sentences on what no pull request's review showed, besides findings and changes. */
  unshown?: string[];
}

const ICONS = { safe: '🟢', destructive: '🔴', blocked: '⛔' };

/** With no loss to show, a list this short is on the first screen and not folded. */
const FEW = 8;

export function reviewMarkdown(review: Review, options: Options): string {
  const { place, links = {} } = options;
  const room = new Room(LIMITS[place]);
  const quiet = isQuiet(review);
  const remarks = review.findings.filter((finding) => !isSerious(finding) && !isReadiness(finding));
  const seen = remarks.filter((finding) => !finding.unreviewed);
  const serious = review.findings.filter(isSerious);
  const section = <Item>(title: string, items: Item[], layouts: Layout<Item>[], shown = false): string =>
    fold(
      `${title} (${items.length})`,
      room.list(items, layouts),
      shown && serious.length === 0 && items.length <= FEW,
    );
  const remarkSection = (title: string, findings: Finding[], shown?: boolean): string =>
    section(title, findings, remarkLayouts(links), shown);

  // The sections take their room in this order, so the first are the last to be shortened.
  const title = room.take(heading(quiet ? '⚪' : ICONS[review.verdict], review, headline(review)));
  const counts = room.take(quiet ? '' : prose(tally(review)));
  const accounted = room.take(prose(coverageLine(review)));
  const limits = room.take(prose(limitsOf(review)));
  const origin = room.take(originOf(options));
  const approval = room.take(fold('How to approve', howToApprove(review, options), true));
  const losses = lossTables(serious, room, links);
  const unreviewed = blocks(
    losses.unreviewed,
    room.list(
      remarks.filter((finding) => finding.unreviewed),
      remarkLayouts(links),
    ),
    room.list(
      review.changes.filter((change) => change.unreviewed),
      [CHANGE_LINE],
    ),
    room.list(options.unshown ?? [], [{ item: (sentence) => `- ${prose(sentence)}` }]),
  );
  const withSnippets = serious.filter((finding) => finding.snippet);
  const snippets = fold(
    'The way out, in detail',
    room.list(withSnippets, [SNIPPET]),
    withSnippets.length <= 2,
  );
  const warnings = remarkSection(
    'Warnings',
    seen.filter((finding) => finding.level === 'warning'),
    true,
  );
  const unread = section(
    'Not read',
    review.coverage.unread,
    [{ item: (each) => `- ${prose(unreadLine(each))}` }],
    true,
  );
  const changes = review.changes.toSorted((a, b) => Number(b.destructive) - Number(a.destructive));
  const resources = section('Resources', changes, [CHANGE_LINE], true);
  const graph = room.list([affectedTables(serious)].filter(Boolean), [{ item: (diagram) => diagram }]);
  const fields = room.list(
    changes.filter((change) => change.fields.length > 0),
    [FIELD_VALUES, FIELD_NAMES],
    0.8,
  );
  const notes = remarkSection(
    'Notes',
    seen.filter((finding) => finding.level === 'note'),
  );
  const files = section('Files', review.files ?? [], [{ item: (file) => `- ${literal(file)}` }]);
  const readiness = remarkSection('Production readiness', review.findings.filter(isNewReadiness));
  const inventory =
    place === 'summary' &&
    section('Where each streaming table comes back from', review.inventory, [
      inventoryLayout(review.inventory, links),
    ]);

  return `${blocks(
    title,
    unreviewed && `#### 🆕 No pull request's review showed this\n\n${unreviewed}`,
    unreviewed && losses.own && '#### Shown in review',
    losses.own,
    losses.earlier && `#### Merged earlier, and not yet deployed\n\n${losses.earlier}`,
    losses.rest,
    snippets,
    approval,
    counts,
    accounted,
    limits,
    warnings,
    unread,
    resources,
    fold('Field changes', fields),
    fold('Affected tables', graph),
    notes,
    files,
    readiness,
    inventory,
    room.shortened &&
      `_Shortened to fit. ${place === 'comment' ? 'The job summary has more, and the' : 'The'} JSON report has every finding and change._`,
    origin,
  )}\n`;
}

/** All serious findings share one layout, so that no group of them crowds out another. */
function lossTables(
  findings: Finding[],
  room: Room,
  links: Links,
): Record<'unreviewed' | 'own' | 'earlier' | 'rest', string> {
  const { head, lines, rest } = room.fit(findings, lossLayouts(links), 1);
  const groups = findings.map(({ unreviewed, earlier }) => {
    if (unreviewed) return 'unreviewed';
    return earlier ? 'earlier' : 'own';
  });
  const table = (group: string): string =>
    listOf(
      head,
      lines.filter((_, index) => groups[index] === group),
    );
  return { unreviewed: table('unreviewed'), own: table('own'), earlier: table('earlier'), rest };
}

function originOf({ place, links, commit, digest }: Options): string {
  return small(
    dotted(
      commit && `Commit ${literal(shortCommit(commit))}`,
      place !== 'comment' && digest && `Plan digest ${literal(digest)}`,
      links?.run && link('Workflow run', links.run),
    ),
  );
}
