import picocolors from 'picocolors';
import type { Finding } from '../findings/finding.ts';
import type { Change, Review } from '../review/model.ts';
import { coverageLine, unreadLine } from './coverage.ts';
import { differencesOf } from './differences.ts';
import { ruleUrl } from './links.ts';
import type { Links } from './links.ts';
import { visible, visibleLines } from './visible.ts';
import {
  actionOf,
  headline,
  isNewReadiness,
  isQuiet,
  isReadiness,
  isSerious,
  limitsOf,
  tally,
  unnamedSubject,
} from './wording.ts';

type Colours = ReturnType<typeof picocolors.createColors>;

const TINTS = {
  safe: 'green',
  note: 'cyan',
  warning: 'yellow',
  destructive: 'red',
  blocked: 'magenta',
} as const;
const SIGNS = new Map([
  ['create', '+'],
  ['delete', '-'],
  ['recreate', '±'],
]);

/** A terminal shows the end of a long report, so the worst findings and the verdict come last. */
export function reviewText(review: Review, { colour, links }: { colour: boolean; links?: Links }): string {
  const colours = picocolors.createColors(colour);
  const readiness = review.findings.filter(isNewReadiness);
  const findings = review.findings.filter((finding) => !isReadiness(finding));
  const { unread } = review.coverage;
  const subject = [review.bundle, review.target].filter(Boolean).join(' → ');
  const verdict = colours[TINTS[review.verdict]](`Verdict: ${review.verdict}`);
  const paragraphs = [
    review.changes.flatMap((change) => changeLines(change, colours)),
    readiness.length === 0
      ? []
      : [
          'Production readiness:',
          ...readiness.map((finding) => `  - ${statement(finding)} [${finding.rule}]`),
        ],
    unread.length === 0 ? [] : ['Not read:', ...unread.map((each) => `  - ${visible(unreadLine(each))}`)],
    ...[...findings.filter((finding) => !isSerious(finding)), ...findings.filter(isSerious)].map((finding) =>
      findingLines(finding, colours, links),
    ),
    review.fromGit ? [visible(limitsOf(review))] : [],
    [
      ...[coverageLine(review)].filter(Boolean),
      ...(isQuiet(review) || !tally(review) ? [] : [`Plan: ${visible(tally(review))}`]),
      `${colours.bold(verdict)} (${visible(subject ? `${subject}: ` : '')}${headline(review)})`,
    ],
  ];
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function changeLines(change: Change, colours: Colours): string[] {
  const title = visible(`${SIGNS.get(change.action) ?? '~'} ${change.resource}: ${actionOf(change)}`);
  const show = (text: string | undefined): string => (text === '' ? '""' : (text ?? '(not set)'));
  return [
    change.destructive ? colours.red(title) : title,
    ...change.fields.flatMap((field) =>
      differencesOf(field).map((difference) => {
        const live = field.drifted ? ` (live, edited outside the bundle: ${show(difference.live)})` : '';
        const forces = field.forcesRecreate ? ' (forces the recreate)' : '';
        return visible(
          `    · ${difference.path}: ${show(difference.old)} → ${show(difference.new)}${live}${forces}`,
        );
      }),
    ),
  ];
}

function findingLines(finding: Finding, colours: Colours, links?: Links): string[] {
  const { level, file, line, snippet, acceptedBy } = finding;
  const detail = (label: string, text: string | false | undefined): string[] =>
    text ? [`  ${colours.dim(label.padEnd(9))}${visible(text)}`] : [];
  const when = finding.earlier ? ' (merged earlier)' : '';
  return [
    `${colours.bold(colours[TINTS[level]](`${level}${when}:`))} ${statement(finding)}`,
    ...detail('Where', file && (line ? `${file}:${line}` : file)),
    ...detail('Lost', finding.loss),
    ...detail('Way out', finding.fix),
    ...(snippet ? visibleLines(snippet.text).map((text) => `${' '.repeat(13)}${text}`) : []),
    ...detail(
      'Code',
      level === 'destructive' && finding.code + (acceptedBy ? `, accepted by ${acceptedBy}` : ''),
    ),
    ...detail('Rule', isSerious(finding) ? ruleUrl(finding.rule, links) : finding.rule),
  ];
}

function statement(finding: Finding): string {
  const subject = unnamedSubject(finding);
  return visible(subject === undefined ? finding.message : `${subject}: ${finding.message}`);
}
