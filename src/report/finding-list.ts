import type { Finding } from '../findings/finding.ts';
import { ruleUrl } from './links.ts';
import type { Links } from './links.ts';
import { blocks, dotted, fence, link, literal, place, prose, row, small, tableHead } from './markup.ts';
import type { Layout } from './room.ts';
import { isSerious, unnamedSubject } from './wording.ts';

/** For what is destructive or blocked, from the fullest to the barest. Each keeps the code that accepts it. */
export function lossLayouts(links: Links): Layout<Finding>[] {
  return [
    {
      head: tableHead('What happens', 'What is lost', 'The way out'),
      item: (finding) =>
        row(
          `${status(finding)}${subjectOf(finding)}${withBoldLead(finding.message)}<br>${small(references(finding, links))}`,
          prose(finding.loss ?? ''),
          prose(finding.fix ?? ''),
        ),
    },
    {
      head: tableHead('What happens', 'What is lost', 'Code'),
      item: (finding) =>
        row(status(finding) + statement(finding, 200), prose(finding.loss ?? '', 160), consent(finding)),
    },
    { item: (finding) => `- ${status(finding)}${dotted(bare(finding), consent(finding))}` },
  ];
}

export function remarkLayouts(links: Links): Layout<Finding>[] {
  return [
    {
      item: (finding) => {
        const sentences = [
          statement(finding),
          finding.loss && `<b>Lost:</b> ${prose(finding.loss)}`,
          finding.fix && `<b>Way out:</b> ${prose(finding.fix)}`,
        ];
        const line = `- ${sentences.filter(Boolean).join(' ')}<br>${small(references(finding, links))}`;
        return finding.snippet ? `${line}\n\n${snippetOf(finding).replace(/^/gm, '  ')}\n` : line;
      },
    },
    { item: (finding) => `- ${statement(finding, 200)}` },
    { item: (finding) => `- ${bare(finding)}` },
  ];
}

export const SNIPPET: Layout<Finding> = {
  item: (finding) => {
    const subject = finding.dataset ?? finding.resource;
    return `${blocks(`For ${subject ? literal(subject) : finding.rule}:`, snippetOf(finding))}\n`;
  },
};

function snippetOf({ snippet }: Finding): string {
  return snippet ? fence(snippet.text, snippet.language) : '';
}

function status(finding: Finding): string {
  return finding.level === 'blocked' ? '⛔ **Blocked:** ' : '';
}

function statement(finding: Finding, most?: number): string {
  return subjectOf(finding) + prose(finding.message, most);
}

function subjectOf(finding: Finding): string {
  const subject = unnamedSubject(finding);
  return subject === undefined ? '' : `${literal(subject)}: `;
}

/** A message says what happens, then why. A reviewer who skims reads the first part. */
function withBoldLead(message: string): string {
  const withoutCode = message.replace(/`[^`]*`/g, (span) => '_'.repeat(span.length));
  const end = withoutCode.search(/[:,.] |$/) + 1;
  return `<b>${prose(message.slice(0, end))}</b> ${prose(message.slice(end))}`.trimEnd();
}

function bare({ resource, dataset, rule }: Finding): string {
  return dotted(resource && literal(resource), dataset && literal(dataset), rule);
}

function references(finding: Finding, links: Links): string {
  return dotted(
    finding.file && place(finding.file, finding.line, links),
    link(finding.rule, ruleUrl(finding.rule, links)),
    isSerious(finding) && `${finding.level === 'blocked' ? '' : 'code&nbsp;'}${consent(finding)}`,
    !isSerious(finding) && finding.earlier && 'merged earlier',
  );
}

function consent({ level, code, acceptedBy }: Finding): string {
  if (level === 'blocked') return 'cannot be approved';
  return dotted(literal(code), acceptedBy && `✅ accepted by ${literal(acceptedBy)}`);
}
