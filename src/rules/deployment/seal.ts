import type { FindingDraft } from '../../findings/finding.ts';
import type { Facts } from '../facts.ts';

export function judgeSeal({ sealShowsSecrets }: Facts): FindingDraft[] {
  if (!sealShowsSecrets) return [];
  return [
    {
      rule: 'secret-in-seal',
      message:
        'The plan file that is passed to the `apply` job holds values that look like secrets, and is not encrypted.',
      loss: 'Those secrets: anyone who can read the repository can download the file as a workflow artifact.',
      fix: 'Give the `plan` and `apply` steps the same `plan-key`, or move the values to a secret scope.',
      snippet: { language: 'yaml', text: 'plan-key: ${{ secrets.BUNDLE_GATE_PLAN_KEY }}' },
      cause: 'unencrypted',
    },
  ];
}
