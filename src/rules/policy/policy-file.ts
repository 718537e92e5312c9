import type { FindingDraft } from '../../findings/finding.ts';
import type { PolicyFileFacts } from '../../policy/model.ts';
import { code } from '../../prose.ts';
import type { Facts } from '../facts.ts';
import { judgeEntries } from './entries.ts';

export function judgePolicyFile(facts: Facts): FindingDraft[] {
  const file = facts.policyFile;
  if (!file) return [];
  return [
    ...invalid(file),
    ...loosened(file),
    ...unreadable(file),
    ...misnamed(file),
    ...lineEnds(file),
    ...judgeEntries(facts, file),
  ];
}

function loosened({ path, isAbsent, loosenings = [] }: PolicyFileFacts): FindingDraft[] {
  return loosenings.map(({ change, loss, earlier }) => ({
    rule: 'policy-loosened',
    file: isAbsent ? undefined : path,
    message: isAbsent ? `With ${code(path)} deleted, the policy ${change}.` : `The policy ${change}.`,
    loss,
    fix: `${isAbsent ? 'Keep the file' : 'Keep the setting as it was'}, or accept this finding if the looser policy is meant.`,
    cause: change,
    earlier,
  }));
}

function invalid({ path, invalid: problem }: PolicyFileFacts): FindingDraft[] {
  if (!problem) return [];
  const { line, message, earlier } = problem;
  return [
    {
      rule: 'policy-invalid',
      file: path,
      line,
      message: `The policy cannot be read at ${code(`${path}:${line}`)}. ${message}`,
      loss: 'The checks that the policy should add would not apply.',
      fix: 'Correct that line.',
      cause: message,
      earlier,
    },
  ];
}

function unreadable({ path, mended }: PolicyFileFacts): FindingDraft[] {
  if (!mended) return [];
  const { commit, line, message } = mended;
  return [
    {
      rule: 'policy-unreadable',
      message: `The policy in the ${commit} commit cannot be read at ${code(`${path}:${line}`)}. ${message}`,
      loss: 'This review applies only the parts of it that are valid and stricter than the defaults.',
      fix: 'Deploy this change, which mends it.',
      cause: message,
    },
  ];
}

function misnamed({ path, isAbsent, misnamed: files = [] }: PolicyFileFacts): FindingDraft[] {
  return files.map((file) => ({
    rule: 'policy-ignored',
    file,
    message: `${code(file)} is not read: the policy is ${code(path)}${isAbsent ? ', which does not exist' : ''}.`,
    loss: 'No setting in it has any effect.',
    fix: isAbsent
      ? `Rename it to ${code(path)}, or name it in the ${code('policy')} input or with ${code('--policy')}.`
      : `Move its settings into ${code(path)}, and delete it.`,
    cause: file,
  }));
}

function lineEnds({ path, hasCarriageReturns }: PolicyFileFacts): FindingDraft[] {
  if (!hasCarriageReturns) return [];
  return [
    {
      rule: 'policy-ignored',
      file: path,
      message: `${code(path)} has lines that end in a carriage return (CR) alone, so it is not read in full.`,
      loss: 'Only the settings that are valid and stricter than the defaults apply.',
      fix: 'Save it with LF or CRLF line ends.',
      cause: 'line-ends',
    },
  ];
}
