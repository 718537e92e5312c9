import {
  fileWrite,
  type Operation,
  pathTarget,
  tableTarget,
  type Target,
  volumeTarget,
} from '../../effects/model.ts';
import { mayBeStorage, shellOperations } from '../../effects/shell.ts';
import { localName } from '../../names.ts';
import type { Machine } from '../machine.ts';
import { textOf } from '../text.ts';
import { argument, type Arguments, is, truth, type Value } from '../values.ts';
import { alternatives } from './trail.ts';

type Subject = 'table' | 'volume' | 'schema' | 'catalog' | 'pipeline' | 's3' | 'url' | 'storage' | 'file';

/** By the end of a call's name: what it does, and what its first argument names. */
const APIS: [RegExp, Operation['action'], Subject][] = [
  [/\b(?:fs\.rm|dbfs\.delete|files\.delete(?:_directory)?)$/, 'drop', 'storage'],
  [/\b(?:S3FileSystem\.rm|awswrangler\.s3\.delete_objects)$/, 'drop', 's3'],
  [/\bfsspec\.filesystem\.rm$/, 'drop', 'url'],
  [/\b(?:getFileSystem|FileSystem\.get)\.delete$/, 'drop', 'storage'],
  [/\b(?:fs\.mv|dbfs\.move_?)$/, 'rename', 'storage'],
  [/\b(?:fs\.(?:mkdirs|put)|files\.(?:upload|create_directory))$/, 'create', 'storage'],
  [/^(?:shutil\.rmtree|os\.(?:remove|unlink))$/, 'drop', 'file'],
  [/^(?:shutil\.move|os\.(?:rename|replace))$/, 'rename', 'file'],
  [/^os\.(?:makedirs|mkdir)$/, 'create', 'file'],
  [/\btables\.delete$/, 'drop', 'table'],
  [/\bvolumes\.delete$/, 'drop', 'volume'],
  [/\bschemas\.delete$/, 'drop', 'schema'],
  [/\bcatalogs\.delete$/, 'drop', 'catalog'],
  [/\bpipelines\.delete$/, 'drop', 'pipeline'],
  [/\b(?:catalog\.tableExists|tables\.exists)$/, 'check', 'table'],
];
/** The calls that write over what is there: what they write, and the place of the argument that says where. */
const WRITERS: [RegExp, Operation['action'], Subject, number][] = [
  [/\b(?:(?:db)?fs\.put|(?:files|dbfs)\.upload)$/, 'write-file', 'storage', 0],
  [/\b(?:fs\.(?:cp|mv)|dbfs\.(?:copy|move_?))$/, 'write-file', 'storage', 1],
  [/^shutil\.copy(?:2|file)?$/, 'write-file', 'file', 1],
  [/^(?:shutil\.(?:copytree|move|unpack_archive)|os\.(?:rename|replace))$/, 'write-folder', 'file', 1],
  [/^(?:tarfile|zipfile)\..*\bextractall$/, 'write-folder', 'file', 0],
];
const DESTINATION = 'file file_path path to dst dest destination_path extract_dir';
const FIRST_ARGUMENT =
  'dir path file_path directory_path source_path from_ src name full_name tableName pipeline_id';
const SHELL = /^(?:os\.(?:system|popen)|subprocess\.(?:run|call|check_call|check_output|Popen))$/;
const STARTS_UPDATE = /(?:\bstart_update|\bPipelineParams|\brun_now\w*|\.post|\.request|\.do)$/;
const REFRESHES = new Map<string, Operation['action']>([
  ['full_refresh', 'refresh'],
  ['full_refresh_selection', 'refresh'],
  ['reset_checkpoint_selection', 'reset-checkpoint'],
]);

function targetOf({ declared }: Machine, subject: Subject, name: string): Target | undefined {
  if (subject === 'table') return tableTarget(name, declared.namespace);
  if (subject === 'volume') return volumeTarget(name, declared.namespace);
  if (subject === 'file') return mayBeStorage(name) ? pathTarget(name) : undefined;
  if (subject === 's3') return pathTarget(/^(?:\w+:|\$\{)/.test(name) ? name : `s3://${name}`);
  if (subject === 'url') return /^(?!file:)\w+:\/\//.test(name) ? pathTarget(name) : undefined;
  if (subject === 'storage')
    return name.startsWith('file:') && !mayBeStorage(name) ? undefined : pathTarget(name);
  return { on: subject, name: subject === 'pipeline' ? name : localName(name) };
}

export function operationsOn(
  machine: Machine,
  action: Operation['action'],
  subject: Subject,
  named: Value,
): Operation[] {
  return (is(named, 'list') ? named.items : [named]).flatMap(alternatives).flatMap((value) => {
    const target = targetOf(machine, subject, textOf(machine, value));
    if (!target) return [];
    return action === 'write-folder' ? fileWrite(target.name, true) : { action, ...target };
  });
}

function fileWrites(machine: Machine, path: string, args: Arguments): Operation[] {
  const [, action, subject, index = 0] = WRITERS.find(([pattern]) => pattern.test(path)) ?? [];
  const named = action && argument(args, index, ...DESTINATION.split(' '));
  if (!action || !subject || named === undefined) return [];
  const recurses = index === 1 && truth(argument(args, 2, 'recurse', 'recursive') ?? false) !== false;
  return operationsOn(machine, recurses ? 'write-folder' : action, subject, named);
}

/** Opening a file, which writes it in any mode but reading. */
export function openOperations(machine: Machine, file: Value, mode: Value | undefined): Operation[] {
  const writes = typeof mode === 'string' && /^[wa]|\+/.test(mode);
  return writes ? operationsOn(machine, 'write-file', 'file', file) : [];
}

/** A method of a `pathlib` path. */
export function pathOperations(machine: Machine, path: Value, name: string, args: Arguments): Operation[] {
  if (name === 'unlink') return operationsOn(machine, 'drop', 'file', path);
  if (name === 'write_text' || name === 'write_bytes')
    return operationsOn(machine, 'write-file', 'file', path);
  if (name !== 'rename' && name !== 'replace') return [];
  return [
    ...operationsOn(machine, 'rename', 'file', path),
    ...operationsOn(machine, 'write-folder', 'file', argument(args, 0, 'target') ?? ''),
  ];
}

/** The fields of a request, as keywords, in a body or in the JSON text of one. */
function requestFields(fields: Iterable<[string, Value]>, depth = 0): [string, Value][] {
  return [...fields].flatMap(([key, value]): [string, Value][] => {
    if (is(value, 'dict') && depth < 2) return requestFields(value.entries, depth + 1);
    const asked = typeof value === 'string' ? /"(\w+)":\s*(?:true|\[\s*")/g : undefined;
    const inText = asked ? [...(value as string).matchAll(asked)] : [];
    return [[key, value], ...inText.map(([, name = '']): [string, Value] => [name, true])];
  });
}

function refreshes(machine: Machine, path: string, args: Arguments): Operation[] {
  const fields = requestFields([
    ...args.named,
    ...args.positional.map((value): [string, Value] => ['', value]),
  ]);
  const id = path.endsWith('start_update') ? argument(args, 0, 'pipeline_id') : undefined;
  return fields.flatMap(([key, value]) => {
    const action = REFRESHES.get(key);
    if (!action || truth(value) === false) return [];
    const part = is(value, 'list') ? textOf(machine, value) : undefined;
    const unsure = (truth(value) === undefined && !is(value, 'list')) || undefined;
    return [{ action, on: 'pipeline', name: textOf(machine, id ?? ''), part, unsure }];
  });
}

function commandLine(machine: Machine, command: Value): string {
  const words = (is(command, 'list') ? command.items : [command]).map((word) => textOf(machine, word));
  return words.join(' ').replace(/^(?:\S*\/)?(?:ba)?sh -c /, '');
}

/** A call into `dbutils`, Databricks' SDK or REST API, or Python's library, known by the end of its dotted name. */
export function apiOperations(machine: Machine, path: string, args: Arguments): Operation[] {
  if (STARTS_UPDATE.test(path)) return refreshes(machine, path, args);
  if (SHELL.test(path)) return shellOperations(commandLine(machine, argument(args, 0, 'args') ?? ''));
  const [, action, subject] = APIS.find(([pattern]) => pattern.test(path)) ?? [];
  const named = action && argument(args, 0, ...FIRST_ARGUMENT.split(' '));
  const onFirst =
    action && subject && named !== undefined ? operationsOn(machine, action, subject, named) : [];
  return [...onFirst, ...fileWrites(machine, path, args)];
}
