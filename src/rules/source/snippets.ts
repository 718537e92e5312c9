import type { FindingDraft } from '../../findings/finding.ts';
import type { Dataset, Flow } from '../../lakeflow/model.ts';
import { withoutFingerprints } from '../../lakeflow/unknowns.ts';
import { databricks } from '../commands.ts';
import type { Command } from '../commands.ts';
import type { Table } from './table-graph.ts';

export type Snippet = NonNullable<FindingDraft['snippet']>;

/** The tables of one pipeline that one update refreshes. */
export interface Refresh {
  /** The pipeline's key. */
  pipeline: string;
  tables: string[];
}

/** Stands above a command that does without the gate what its refresh workflow does. */
export const BY_HAND = "# Or, if you have credentials, run this. It skips the gate's approval and backup:";

/** One for each pipeline, upstream first, so that these tables are refreshed and no other. */
export function refreshesOf(tables: Table[]): Refresh[] {
  const byPipeline = new Map<string, Refresh>();
  for (const { pipeline, dataset } of tables) {
    const key = pipeline.resource?.slice('pipelines.'.length) ?? 'PIPELINE_KEY';
    const refresh = byPipeline.get(key) ?? { pipeline: key, tables: [] };
    refresh.tables.push(dataset.name);
    byPipeline.set(key, refresh);
  }
  return [...byPipeline.values()];
}

export function refreshCommand({ pipeline, tables }: Refresh, target: string): Command {
  const targetFlag = target === '' ? [] : ['--target', target];
  return databricks(['bundle', 'run', pipeline, ...targetFlag, '--full-refresh', tables.join(',')]);
}

/** The opening of a flow into `dataset` that has this name. */
export function flowSnippet(dataset: Dataset, name: string, kind: Flow['kind'] | undefined): Snippet {
  if (dataset.language === 'sql') {
    const verb = kind === 'auto-cdc' ? 'AUTO CDC INTO' : kind === 'once' ? 'INSERT ONCE INTO' : 'INSERT INTO';
    const rest = kind === 'auto-cdc' ? '\nFROM ...' : ' BY NAME\nSELECT ...';
    return {
      language: 'sql',
      text: `CREATE FLOW ${sqlName(name)} AS ${verb} ${sqlName(dataset.name)}${rest}`,
    };
  }
  const names = `target=${JSON.stringify(dataset.name)}, name=${JSON.stringify(name)}`;
  if (kind === 'auto-cdc') return { language: 'python', text: `dp.create_auto_cdc_flow(${names}, ...)` };
  const decorator = kind === 'update' || kind === 'replace' ? `${kind}_flow` : 'append_flow';
  const options = kind === 'once' ? ', once=True' : '';
  const definition = `def ${name.replace(/\W+|^(?=\d)/g, '_')}():\n    ...`;
  return { language: 'python', text: `@dp.${decorator}(${names}${options})\n${definition}` };
}

export function dropStatement(dataset: Dataset): string {
  return `DROP ${dataset.kind === 'materialized-view' ? 'MATERIALIZED VIEW' : 'TABLE'} ${sqlName(dataset.id)};`;
}

export function moveSnippet(dataset: Pick<Dataset, 'id' | 'kind'>, pipelineId: string): Snippet {
  const type = dataset.kind === 'materialized-view' ? 'MATERIALIZED VIEW' : 'STREAMING TABLE';
  const property = `"pipelines.pipelineId" = ${JSON.stringify(pipelineId)}`;
  return { language: 'sql', text: `ALTER ${type} ${sqlName(dataset.id)} SET TBLPROPERTIES (${property});` };
}

export function withComments({ language, text }: Snippet, lines: string[]): Snippet {
  const comments = lines.map(
    (line) => `${language === 'sql' ? '--' : '#'} ${line.replace(/^# /, '').replace(/\s+/g, ' ')}`,
  );
  return { language, text: [text, '', ...comments].join('\n') };
}

export function sqlName(name: string): string {
  return withoutFingerprints(name)
    .split('.')
    .map((part) => (/^(\w+|`[^`]+`)$/.test(part) ? part : `\`${part.replaceAll('`', '``')}\``))
    .join('.');
}
