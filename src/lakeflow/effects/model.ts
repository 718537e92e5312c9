import type { Place } from '../../tree.ts';
import { storagePath } from '../jobs/checkpoints.ts';
import { type Namespace, qualify } from '../names.ts';
import type { Options, Relation } from '../query/relation.ts';

/** What loses nothing. `check` asks whether a table exists. */
const KEEPING = ['check', 'create', 'append', 'merge', 'update', 'add-column'] as const;

export type Erasing =
  | 'drop'
  | 'rename'
  | 'replace'
  | 'truncate'
  | 'overwrite'
  | 'restore'
  | 'delete'
  | 'drop-column'
  | 'rename-column'
  | 'retype-column'
  | 'write-file'
  | 'write-folder'
  | 'vacuum'
  | 'refresh'
  | 'reset-checkpoint';

/** What a statement does, and to what. */
export interface Operation {
  action: (typeof KEEPING)[number] | Erasing;
  on: 'table' | 'schema' | 'catalog' | 'path' | 'pipeline';
  /** A lower-cased name, qualified as far as the code says; a path; or a pipeline's id. It may have holes. */
  name: string;
  /** The condition, columns or retention that limit it. Without one it is about the whole. */
  part?: string;
  /** The write mode or the flag that would make it erase is not known. */
  unsure?: true;
  /** It picks among the files below the path, and which ones is not known. */
  someFiles?: true;
  /** A merge that does more than insert. */
  changesRows?: true;
  /** The columns that it adds. */
  columns?: string[];
  /** What a DataFrame's writer writes, and with which options. */
  rows?: Relation;
  options?: Options;
}

/** Something that code does to stored data when it runs, apart from its streams. */
export interface Effect extends Operation, Place {
  /** The unknown conditions and loops that it runs under. */
  guards: string[];
}

export type Target = Pick<Operation, 'on' | 'name'>;

export function erases<Kind extends Operation>(operation: Kind): operation is Kind & { action: Erasing } {
  return !KEEPING.some((action) => action === operation.action);
}

/** One spelling for each place in storage. */
export function pathTarget(path: string): Target {
  const name = path
    .replace(/^(?:file:)?(?:\/dbfs(?=\/)|(?=\/Volumes\/))/, '')
    .replace(/^s3[an]:/, 's3:')
    .replace(/\/\*$/, '/');
  return { on: 'path', name: storagePath(name) };
}

/** A copy, a move or an upload, which replaces the files that have the same names. */
export function fileWrite(path: string, isFolder = false): Operation {
  const target = pathTarget(path);
  return isFolder
    ? { action: 'write-folder', ...target, someFiles: true }
    : { action: 'write-file', ...target };
}

/** A table by its name, or by its folder as in ``delta.`/mnt/orders` ``. */
export function tableTarget(name: string, namespace: Namespace): Target {
  const path = /^(?:delta|parquet)\.`(.*[/$].*)`$/i.exec(name)?.[1];
  return path === undefined ? { on: 'table', name: qualify(name, namespace) } : pathTarget(path);
}

export function volumeTarget(name: string, namespace: Namespace): Target {
  return pathTarget(`/Volumes/${qualify(name, namespace).replaceAll('.', '/')}`);
}
