import type { BundleConfig } from '../../bundle/config.ts';
import type { FindingDraft } from '../../findings/finding.ts';
import { objectAt, textAt } from '../../json.ts';
import type { JsonObject } from '../../json.ts';
import { RESET_ALLOWED } from '../../lakeflow/pipeline-properties.ts';
import { code, series } from '../../prose.ts';
import { shellSnippet } from '../commands.ts';
import { addMovedRoot } from '../deployment/move-lines.ts';
import {
  copyCommands,
  formerRootAdvice,
  isExposedPath,
  isSharedPath,
  privateRoot,
} from '../deployment/root-move.ts';
import { declaresPreventDestroy } from '../destruction/prevent-destroy.ts';
import { deployedConfig, proposedConfig } from '../entries/state.ts';
import type { Facts, StreamOwner } from '../facts.ts';
import { deployingPrincipal, isApplicationId } from '../settings/principals.ts';
import { judgeWorkflows } from './workflows.ts';

const DEPLOYER_PLACEHOLDER = 'DEPLOYER_APPLICATION_ID';
/** Beside one of these, the CLI takes a target's `run_as` only from that very identity, and so not from a planner. */
const RUNS_AS_CALLER = /^(apps|model_serving_endpoints|quality_monitors)\./;

/** How a production target stands, whatever the change. */
export function judgeReadiness(facts: Facts): FindingDraft[] {
  const config = proposedConfig(facts);
  if (config?.mode !== 'production') return [];
  return [
    ...runAs(facts, config),
    ...rootPath(facts, config),
    ...unguardedPipelines(facts, config),
    ...engine(config),
    ...facts.pipelines.flatMap((pipeline) => [
      ...unguardedTables(pipeline),
      ...parameterReads(config, pipeline),
    ]),
    ...judgeWorkflows(facts),
  ];
}

function runAs(facts: Facts, config: BundleConfig): FindingDraft[] {
  const { resources, raw } = config;
  const runners = [...resources]
    .filter(([resource]) => /^(jobs|pipelines)\./.test(resource))
    .map(([resource, state]) => ({
      resource,
      principal: textAt(state.run_as ?? raw.run_as, 'service_principal_name'),
    }));
  const personal = runners.filter(({ principal }) => principal === undefined).map(({ resource }) => resource);
  const names = new Set([
    textAt(raw, 'run_as', 'service_principal_name'),
    ...runners.map(({ principal }) => principal),
  ]);
  const drafts = [...names]
    .filter((name) => name !== undefined)
    .filter((name) => !isApplicationId(name) && !name.includes('${'))
    .map((name): FindingDraft => ({
      rule: 'run-as-display-name',
      field: 'run_as.service_principal_name',
      message: `${code('service_principal_name')} is ${code(name)}, which is not an application id.`,
      loss: 'The deploy fails, because the workspace finds no such principal.',
      fix: "Use the service principal's application id, a UUID.",
      cause: name,
    }));
  if (personal.length === 0) return drafts;
  return drafts.concat({
    rule: 'run-as-person',
    field: 'run_as',
    message: `${series(personal.map(code), 3)} ${personal.length > 1 ? 'have' : 'has'} no service principal in ${code('run_as')}.`,
    loss: 'Nothing yet, but what runs as a person stops when that person leaves.',
    fix: `Add this under the target ${code(config.target)}.`,
    snippet: { language: 'yaml', text: runAsYaml(config, personal, deployingPrincipal(facts)) },
    cause: 'run_as',
  });
}

function runAsYaml({ resources }: BundleConfig, personal: string[], name = DEPLOYER_PLACEHOLDER): string {
  const setting = (indent: string): string[] => [
    `${indent}run_as:`,
    `${indent}  service_principal_name: ${name}`,
  ];
  const isRefused = [...resources].some(
    ([resource, state]) => RUNS_AS_CALLER.test(resource) || state.embed_credentials === true,
  );
  const hasOwn = personal.some((resource) => resources.get(resource)?.run_as !== undefined);
  if (!isRefused && !hasOwn) return setting('').join('\n');
  const types = ['jobs', 'pipelines'].flatMap((type) => {
    const keys = personal.filter((resource) => resource.startsWith(`${type}.`));
    const entries = keys.flatMap((resource) => [
      `    ${resource.slice(type.length + 1)}:`,
      ...setting('      '),
    ]);
    return keys.length > 0 ? [`  ${type}:`, ...entries] : [];
  });
  return ['resources:', ...types].join('\n');
}

function rootPath(facts: Facts, config: BundleConfig): FindingDraft[] {
  const path = config.rootPath;
  if (!isExposedPath(path)) return [];
  const shared = isSharedPath(path);
  const deployer = deployingPrincipal(facts);
  const root = privateRoot(config, deployer ?? DEPLOYER_PLACEHOLDER);
  const setRoot = `set this target's ${code('root_path')} to ${code(root)}`;
  const whose = deployer
    ? ''
    : ` ${code(DEPLOYER_PLACEHOLDER)} stands for the application id of the service principal that deploys.`;
  // Only a plan that the CLI made shows whether anything is deployed.
  const isKnown = facts.plan.cliVersion !== undefined;
  const isNew = isKnown && facts.plan.lineage === undefined && !facts.deployment;
  const declare = `${isKnown ? ' ' : ', if the bundle was ever deployed, '}${addMovedRoot(facts, path, root)}`;
  return [
    {
      rule: 'root-path-exposed',
      field: 'workspace.root_path',
      message: `The root path ${code(path)} is in ${shared ? 'the shared folder' : "a person's home"}.`,
      loss: `Nothing yet, but ${shared ? 'every user can change the deployed code and state' : 'the deployed code and state can be lost when that person leaves'}.`,
      fix: isNew
        ? `Before the first deploy, ${setRoot}.${whose}`
        : `In one change, ${setRoot} and${declare}. The resources stay the same.${whose} If the deploying identity may not read the old folder, have an administrator copy the deployment with these commands, just before that change deploys. ${formerRootAdvice(config, path)}`,
      snippet: isNew ? undefined : shellSnippet(copyCommands(config, path, root)),
      cause: path,
    },
  ];
}

function missingGuards(state: JsonObject): string[] {
  return [
    ...(declaresPreventDestroy(state) ? [] : ['prevent_destroy: true']),
    ...(state.cascade_on_destroy === false ? [] : ['cascade_on_destroy: false']),
  ];
}

function unguardedPipelines(facts: Facts, { resources }: BundleConfig): FindingDraft[] {
  return [...resources]
    .filter(([resource]) => resource.startsWith('pipelines.'))
    .flatMap(([resource, state]): FindingDraft[] => {
      const missing = missingGuards(state);
      if (missing.length === 0) return [];
      // To take one off first is the way out of a blocked delete or recreate.
      const deployed = deployedConfig(facts)?.resources.get(resource);
      const isLifted = deployed && missing.some((guard) => !missingGuards(deployed).includes(guard));
      return [
        {
          rule: 'pipeline-unguarded',
          resource,
          message: `${code(resource)} lacks ${series(missing.map(code))}.`,
          loss: 'Nothing yet, but one deploy or destroy that removes the pipeline can take its checkpoints or its tables with it.',
          fix: `Give the pipeline both of these settings${isLifted ? ', unless a later change is meant to delete or recreate it' : ''}.`,
          snippet: {
            language: 'yaml',
            text: 'cascade_on_destroy: false\nlifecycle:\n  prevent_destroy: true',
          },
          cause: missing.join(),
        },
      ];
    });
}

function engine({ raw }: BundleConfig): FindingDraft[] {
  if (textAt(raw, 'bundle', 'engine') !== 'terraform') return [];
  return [
    {
      rule: 'terraform-engine',
      field: 'bundle.engine',
      message: 'The bundle asks for the terraform engine.',
      loss: "The gate cannot deploy this bundle, because that engine's plans show no fields and cannot be saved.",
      fix: `Run ${code('databricks bundle deployment migrate')}, and set ${code('engine: direct')}.`,
      cause: 'terraform',
    },
  ];
}

function unguardedTables({ resource, head, baselines }: StreamOwner): FindingDraft[] {
  const wasGuarded = (id: string): boolean =>
    baselines.some(({ graph }) => graph.datasets.some((was) => was.id === id && was.resetAllowed === false));
  return (head?.datasets ?? [])
    .filter(({ kind, resetAllowed }) => kind === 'streaming-table' && resetAllowed === true)
    .filter(({ flows }) => flows.some(({ sources }) => sources.some(({ kind }) => kind === 'bus')))
    .map(({ id, name, file, line, language }) => ({
      rule: 'table-unguarded',
      resource,
      dataset: name,
      file,
      line,
      message: `${code(name)} reads from Kafka or a similar service, and allows a full refresh.`,
      loss: 'Nothing yet, but one full refresh of the pipeline loses every row that the source no longer holds.',
      fix: `Set ${code(RESET_ALLOWED)} to false on the table${wasGuarded(id) ? ' again, once any refresh that you plan has run' : ''}.`,
      snippet: {
        language,
        text:
          language === 'sql'
            ? `TBLPROPERTIES ('${RESET_ALLOWED}' = 'false')`
            : `table_properties={"${RESET_ALLOWED}": "false"}`,
      },
      cause: 'reset allowed',
    }));
}

function parameterReads(config: BundleConfig, { resource, head }: StreamOwner): FindingDraft[] {
  const pipeline = config.resources.get(resource ?? '');
  const isIn = (field: string, key: string): boolean => Object.hasOwn(objectAt(pipeline, field), key);
  return (head?.configurationReads ?? [])
    .filter(({ key }) => isIn('parameters', key) && !isIn('configuration', key))
    .map(({ key, file, line }) => ({
      rule: 'parameter-read-as-configuration',
      resource,
      file,
      line,
      message: `${code('spark.conf.get')} reads ${code(key)}, which is only in the pipeline's ${code('parameters')}.`,
      loss: "The code does not get the value, so the update fails or uses the call's default.",
      fix: `Put ${code(key)} in the pipeline's ${code('configuration')}.`,
      cause: key,
    }));
}
