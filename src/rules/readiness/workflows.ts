import type { FindingDraft } from '../../findings/finding.ts';
import { code } from '../../prose.ts';
import type { Facts } from '../facts.ts';

/** `what` is shown in place of the command, which may hold a secret. */
const BYPASSES = [
  {
    pattern: /\sdestroy(\s|$)/,
    what: 'bundle destroy',
    loss: 'Every resource in the bundle, with its data.',
  },
  {
    pattern: /\s--force-lock(\s|=true|$)/,
    what: '--force-lock',
    loss: 'The state, if two deploys write it at once.',
  },
  {
    pattern: /\s--force(\s|=true|$)/,
    what: '--force',
    loss: "The CLI's checks of the branch and of edited dashboards.",
  },
  { pattern: /\s--full-refresh/, what: '--full-refresh', loss: 'Every row that the sources no longer hold.' },
];

/** A line and all that is indented under it: the workflow, a job, a step or a script. */
interface Block {
  indent: number;
  outer?: Block;
  /** What `DATABRICKS_BUNDLE_TARGET` is set to inside it. */
  target?: string;
}

interface Command {
  line: number;
  text: string;
  block: Block;
}

/** Commands in the repository's workflows that reach this target without a review. */
export function judgeWorkflows({ workflows, target, head }: Facts): FindingDraft[] {
  const isDefault = head?.isDefaultTarget ?? false;
  return [...(workflows ?? [])].flatMap(([file, text]) =>
    bundleCommands(text)
      .filter((command) => aimsAt(command, target, text) ?? isDefault)
      .flatMap((command) =>
        BYPASSES.filter(({ pattern }) => pattern.test(command.text)).map(({ what, loss }): FindingDraft => ({
          rule: 'workflow-bypasses-gate',
          file,
          line: command.line,
          message: `${code(file)} uses ${code(what)} on the target ${code(target)}, which the gate does not review.`,
          loss,
          fix: 'Remove it, or move it to a job that is started by hand and needs approval in a protected environment.',
          cause: `${file} ${command.text.replace(/\s+/g, ' ')}`,
        })),
      ),
  );
}

/** Read as text, so that a review does not have to load a YAML parser. */
function bundleCommands(workflow: string): Command[] {
  const commands: Command[] = [];
  let block: Block = { indent: -1 };
  let open: Command | undefined;
  for (const [index, raw] of workflow.split(/\r?\n/).entries()) {
    const line = raw.replace(/(^|\s)#.*/, '').trim();
    if (line === '') continue;
    if (open && (open.text.endsWith('\\') || /^--?[a-z]/.test(line))) {
      open.text = `${open.text.replace(/\\$/, '')} ${line}`;
      continue;
    }
    const indent = raw.search(/\S/);
    block = line.startsWith('- ') ? blockAt(blockAt(block, indent), indent + 2) : blockAt(block, indent);
    const target = /DATABRICKS_BUNDLE_(?:TARGET|ENV)[:=]\s*["']?([^\s"',]+)/.exec(line)?.[1];
    // A line of its own under `env:` holds for whatever has that `env`.
    const scope = /^\w+_(TARGET|ENV):/.test(line) ? block.outer?.outer : block.outer;
    if (scope && target !== undefined) scope.target = target;

    const found = line.split(/&&|;/).filter(isBundleCommand);
    for (const text of found) commands.push({ line: index + 1, text: text.trim(), block });
    open = found.length > 0 ? commands.at(-1) : undefined;
  }
  return commands.map((command) => ({ ...command, text: command.text.replace(/["']/g, '') }));
}

function blockAt(previous: Block, indent: number): Block {
  let outer = previous;
  while (outer.outer && outer.indent >= indent) outer = outer.outer;
  return { indent, outer };
}

/** `pipelines deploy`, `destroy` and `run` load the bundle too. `generate --force` overwrites only local files. */
function isBundleCommand(text: string): boolean {
  return (
    /\bdatabricks\s/.test(text) &&
    /\s(bundle|pipelines (deploy|destroy|run))(\s|$)/.test(text) &&
    !/^(- )?name:|\sgenerate\s/.test(text)
  );
}

/** Undefined where nothing names a target, so that the command gets the bundle's default. */
function aimsAt({ text, block }: Command, target: string, workflow: string): boolean | undefined {
  let named = /\s(?:-t|--target)[\s=]+(\S+)/.exec(text)?.[1];
  for (let scope: Block | undefined = block; scope; scope = scope.outer) named ??= scope.target;
  if (named === undefined) return workflow.includes('DATABRICKS_BUNDLE_TARGET') ? false : undefined;
  // An expression may be any target that the workflow offers as a value.
  if (named.startsWith('$')) return workflow.split(/[^\w-]+/).includes(target);
  return named === target;
}
