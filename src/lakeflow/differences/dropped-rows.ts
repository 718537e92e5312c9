// A stream reads each row once, so a row that it left out stays out when the reason is taken away.
import { code, series } from '../../prose.ts';
import type { Expectation } from '../declarations.ts';
import type { Shape } from '../query/shape.ts';
import { type Change, lacking } from './change.ts';

const DROPPING_STEP = /^(?:the filter |a sample of |(?:dropna|sample)\b)/;
const DROPPING_JOIN = /^(?:inner|(?:left ?)?(?:semi|anti)) join /;

/** `dropper` is what left the rows out: "the old filter". */
export function withDroppedRows(change: Change, dropper: string): Change {
  const detail = `${change.detail}. The rows that ${dropper} dropped do not come back by themselves`;
  return { ...change, detail, keepsMore: true };
}

export function losesFilter(before: Shape, after: Shape): boolean {
  return lacking(before.steps, after.steps).some(
    (step) => DROPPING_STEP.test(step) && !isOnRewrittenTotals(step, before),
  );
}

export function losesDroppingJoin(before: Shape, after: Shape): boolean {
  const [old = [], current = []] = [before, after].map(({ staticJoins }) =>
    staticJoins.map(({ text }) => text),
  );
  return lacking(old, current).some((text) => DROPPING_JOIN.test(text));
}

/** With no watermark, an aggregation keeps every group in its state, whatever a later filter lets through. */
function isOnRewrittenTotals(step: string, { state, watermarks }: Shape): boolean {
  return (
    watermarks.length === 0 &&
    state.some(({ name, values }) => name === 'aggregation' && values.some(({ text }) => step.includes(text)))
  );
}

/** The expectations that dropped rows, and that are removed, have another condition or no longer drop. */
export function relaxedExpectations(before: Expectation[], after: Expectation[]): Change[] {
  const kept = new Set(after.filter(({ drops }) => drops).map(({ text }) => text));
  const lost = before.filter(({ drops, text }) => drops && !kept.has(text));
  // They may only have moved to where they cannot be read.
  const unread = (all: Expectation[]): number => all.filter((each) => each.unread).length;
  if (lost.length === 0 || unread(after) > unread(before)) return [];
  const texts = [...new Set(lost.map(({ text }) => text))];
  const heir = after.find(({ name }) => name === lost[0]?.name);
  const names = series([...new Set(lost.map(({ name }) => code(name)))], 3);
  const noun = texts.length === 1 ? 'expectation' : 'expectations';
  const change: Change = {
    kind: 'stream-logic-changed',
    outcome: 'forward',
    aspect: 'steps',
    was: texts.map((text) => `the expectation ${text}`).join('; '),
    now: '',
    detail:
      texts.length === 1 && heir?.drops
        ? `the condition of its expectation ${names} changes`
        : `it no longer drops the rows that fail the ${noun} ${names}`,
    at: heir?.at,
  };
  return [withDroppedRows(change, `the old ${noun}`)];
}
