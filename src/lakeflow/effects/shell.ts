import { hasHole } from '../unknowns.ts';
import { fileWrite, type Operation, pathTarget } from './model.ts';

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
const STORAGE_TOOL = /^(?:databricks fs|dbfs|aws s3|gsutil|gcloud storage|hdfs dfs|hadoop fs|azcopy) /;
const VERB = /^(?:sudo )?(?:-\w )?-?(rm|rmr|remove|mv|find|cp|copy|r?sync|put|tee)(?: |$)/;
const COPIES_FOLDER = /^(?:mv|r?sync)$| (?:-[a-z]*[ra][a-z]*|--recurs\S+|(?:recurse=)?true)(?: |$)/i;
/** It also matches quoted text, in which `>` redirects nothing. */
const REDIRECTION = new RegExp(`"[^"]*"|'[^']*'|\\d?(>+|<+) ?(${WORD.source})?`, 'g');
const OPTION_WITH_VALUE = new RegExp(
  ` --(?:exclude|include|filter|profile|region|endpoint-url|acl|sse|sse-kms-key-id|storage-class|target) ${WORD.source}`,
  'g',
);
const TARGET_FOLDER = new RegExp(`^(.*) (?:-t |--target-directory[ =])(${WORD.source})(.*)`);

/** Whether a command line asks dbt, the CLI or a script for a full refresh. */
export function asksForFullRefresh(command: string): boolean {
  if (/--full[-_]refresh(?![-\w]*([= ](["']?(false|0|no|off)\b|""|'')|=(\s|$)))/i.test(command)) return true;
  return /\bdbt (run|build|seed)\b/.test(command) && /\s-f(\s|$)/.test(command);
}

/** Whether a path of the driver's file system may lead to storage, which outlasts the cluster. */
export function mayBeStorage(path: string): boolean {
  return /^(?:file:)?\/(?:Volumes|dbfs)\//.test(path) || hasHole(path.split('/', 2).join('/'));
}

function unquoted(word: string): string {
  return word.replace(/["']/g, '').replace(/\$(\w+)/g, '${$1}');
}

/** The paths that a command takes away, and those that it writes. */
function pathsOf(verb: string, words: string[], inStorage: boolean): [taken: string[], written: string[]] {
  if (verb === 'find') return [words.slice(0, 1), []];
  if (/^(?:rmr?|remove)$/.test(verb)) return [words, []];
  if (verb === 'tee') return [[], words];
  // `%fs put` takes the file and then its text.
  if (verb === 'put' && inStorage) return [[], words.slice(0, 1)];
  return [verb === 'mv' ? words.slice(0, -1) : [], words.slice(1).slice(-1)];
}

function commandOperations(line: string, inStorage: boolean): Operation[] {
  if (asksForFullRefresh(line)) return [{ action: 'refresh', on: 'pipeline', name: '' }];
  const redirected = [...line.matchAll(REDIRECTION)]
    .flatMap(([, sign, path]) => (sign?.startsWith('>') && path ? unquoted(path) : []))
    .filter(mayBeStorage)
    .map((path) => fileWrite(path));
  const command = line
    .replace(STORAGE_TOOL, '')
    .replace(REDIRECTION, (text, sign?: string) => (sign ? '' : text))
    .replace(OPTION_WITH_VALUE, '')
    .replace(/^(?:sudo )?(?:cp|mv) .*/, (text) => text.replace(TARGET_FOLDER, '$1$3 $2'));
  const [start = '', verb] = VERB.exec(command) ?? [];
  if (verb === undefined || (verb === 'find' && !/ -delete\b| rm /.test(command))) return redirected;
  const words = (command.slice(start.length).match(WORD) ?? [])
    .map(unquoted)
    .filter((word) => !/^(?:-|(?:recurse=)?true$)/i.test(word));
  const isStored = (path: string): boolean => inStorage || STORAGE_TOOL.test(line) || mayBeStorage(path);
  const [taken, written] = pathsOf(verb, words, inStorage);
  const isFolder = verb !== 'put' && [verb, command].some((text) => COPIES_FOLDER.test(text));
  return [
    ...taken
      .filter(isStored)
      .map((path): Operation => ({ action: verb === 'mv' ? 'rename' : 'drop', ...pathTarget(path) })),
    ...written.filter(isStored).map((path) => fileWrite(path, isFolder)),
    ...redirected,
  ];
}

/** What a shell script erases or writes over. With `inStorage` its commands are those of `%fs`, whose paths all lie in storage. */
export function shellOperations(script: string, inStorage = false): Operation[] {
  return script
    .replaceAll('\\\n', ' ')
    .replace(/(?:^|\s)#.*/gm, '')
    .split(/[\n;|&]+|\b(?:then|do) /)
    .flatMap((line) => commandOperations(line.trim().replace(/\s+/g, ' '), inStorage));
}
