import type { Coverage } from '../coverage/model.ts';
import { erases } from '../operation-kind.ts';
import { code, count, series } from '../prose.ts';
import type { Review } from '../review/model.ts';

/** What was accounted for, in one sentence in the style of src/prose.ts. Empty where nothing differs. */
export function coverageLine({ coverage, operation, lacksFiles }: Review): string {
  const { read, inert, unread } = coverage;
  if (erases(operation) || read + inert + unread.length === 0) return '';
  const classes = series([
    ...(read > 0 ? [`${count(read, 'was', 'were')} checked`] : []),
    ...(inert > 0 ? [`${inert} cannot affect a stream`] : []),
    ...(unread.length > 0 ? [`${count(unread.length, 'was', 'were')} not read`] : []),
  ]);
  if (lacksFiles) return `No files were compared. Of the changed settings, ${classes}.`;
  if (inert + unread.length === 0) return `Every changed file, setting and package was checked (${read}).`;
  return `Of the changed files, settings and packages, ${classes}.`;
}

export function unreadLine({ path, reason }: Coverage['unread'][number]): string {
  return `${code(path)}: ${reason.replace(/\.$/, '')}.`;
}

/** The end of a safe headline. */
export function unreadRemark({ coverage: { unread } }: Review): string | undefined {
  return unread.length === 0 ? undefined : `${count(unread.length, 'item')} not read`;
}
