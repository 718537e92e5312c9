import { wordsFor } from '../operation-kind.ts';
import { count, series, shortCommit } from '../prose.ts';
import type { ApplyResult, Refusal } from '../review/model.ts';
import { outputBlock } from './failure.ts';
import type { Links } from './links.ts';
import { blocks, dotted, fold, heading, link, literal, prose, small } from './markup.ts';
import { NEXT_STEP } from './next-steps.ts';
import { LIMITS, Room } from './room.ts';

const REFUSALS: Record<Refusal, string> = {
  digest: 'the plan is not the one that was reviewed',
  blocked: 'the plan is blocked',
  consent: 'the plan has not been approved',
  changed: 'something changed after the plan was made',
  'active-runs': 'runs are active',
};

export function applyMarkdown(result: ApplyResult, links: Links = {}): string {
  const { status, commit, digest, approvers, applied, notApplied, warnings } = result;
  const room = new Room(LIMITS.comment);
  const sentences = (lines: string[]): string => room.list(lines, [{ item: (line) => `- ${prose(line)}` }]);
  const resources = (title: string, names: string[]): string =>
    fold(
      `${title} (${names.length})`,
      room.list(names, [{ item: (name) => `- ${literal(name)}` }]),
      status === 'failed' && names.length <= 10,
    );
  const title = room.take(titleOf(result));
  const advice = room.take(result.advice ? `**What to do:** ${prose(result.advice)}` : '');
  const output = room.take(fold("The CLI's output", outputBlock(result.output ?? ''), true));
  const origin = room.take(
    dotted(
      commit && `Commit ${literal(shortCommit(commit))}`,
      approvers.length > 0 &&
        `Approved by ${approvers
          .slice(0, 10)
          .map((name) => literal(name, 50))
          .join(', ')}`,
      digest && `Plan digest ${literal(digest)}`,
      links.run && link('Workflow run', links.run),
    ),
  );
  const nextSteps = room.list(result.nextSteps ?? [], NEXT_STEP, 0.5);
  return `${blocks(
    title,
    sentences(result.reasons),
    (status === 'refused' || status === 'stopped') && `Nothing was ${wordsFor(result.operation).done}.`,
    advice,
    nextSteps && `**Still to do**\n\n${nextSteps}`,
    warnings.length > 0 && `**Warnings**\n\n${sentences(warnings)}`,
    resources('Not applied', notApplied),
    resources('Applied', applied),
    output,
    small(origin),
  )}\n`;
}

function titleOf(result: ApplyResult): string {
  const { status, refusal, warnings } = result;
  const { noun, done } = wordsFor(result.operation);
  if (status === 'failed') return heading('❌', result, `the ${noun} failed`);
  if (status === 'stopped') return heading('❌', result, `the ${noun} could not start`);
  if (status === 'refused')
    return heading('✋', result, refusal ? `refused, because ${REFUSALS[refusal]}` : 'refused');
  const remarks = [
    ...(result.nextSteps?.length ? [`${count(result.nextSteps.length, 'step')} still to take`] : []),
    ...(warnings.length > 0 ? [count(warnings.length, 'warning')] : []),
  ];
  return heading('🚀', result, remarks.length > 0 ? `${done}, with ${series(remarks)}` : done);
}
