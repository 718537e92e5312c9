import { posix } from 'node:path';
import { code } from '../../prose.ts';
import { digest, hasHole, isHole, withoutFingerprints } from '../unknowns.ts';
import { itemsOf, linesOf } from './collections.ts';
import { openOperations } from './effects/apis.ts';
import { glob, listFolder, nameMatches, walk } from './listing.ts';
import type { Machine } from './machine.ts';
import { bounded, textOf } from './text.ts';
import {
  argument,
  type Arguments,
  type Compound,
  is,
  isKnownText,
  list,
  truth,
  type Value,
} from './values.ts';

/** A `pathlib` path, which drops a lone dot and a last slash. */
export function pathOf(text: string): Value {
  const parts = text.split('/').filter((part) => part !== '' && part !== '.');
  return { kind: 'path', path: (text.startsWith('/') ? '/' : '') + parts.join('/') || '.' };
}

export function joinPath(machine: Machine, parts: Value[]): string {
  const texts = parts
    .map((part) => textOf(machine, part))
    .filter((text, index) => text || index === parts.length - 1);
  const kept = texts.slice(
    Math.max(
      0,
      texts.findLastIndex((text) => text.startsWith('/')),
    ),
  );
  return bounded(
    machine,
    kept.map((text, index) => (index < kept.length - 1 ? text.replace(/\/$/, '') : text)),
    '/',
  );
}

export function openFile(machine: Machine, written: Value): Value {
  if (is(written, 'file')) return written;
  const path = textOf(machine, written);
  const text = machine.files.read(path);
  if (text !== undefined) return { kind: 'file', text };
  const name = code(withoutFingerprints(path));
  return machine.unknown(
    hasHole(path)
      ? `a part of the path ${name} is not known`
      : `the file ${name} is not found in the repository`,
    digest('open', path, ...machine.files.possible(path)),
    [],
  );
}

export function fileMethod(file: Extract<Compound, { kind: 'file' }>, name: string): Value | undefined {
  if (name === 'read' || name === 'getvalue') return file.text;
  if (name === 'readlines') return list(linesOf(file.text));
  if (name === 'close') return null;
  if (name !== 'readline') return undefined;
  const line = file.text.slice(0, file.text.indexOf('\n') + 1 || undefined);
  file.text = file.text.slice(line.length);
  return line;
}

/** The last name of a path is not known where a hole in it may hold a slash. */
function endsKnown(path: string): boolean {
  return !hasHole(posix.basename(path));
}

function parentOf(path: string): string {
  return endsKnown(path) ? posix.dirname(path) : `${path}/..`;
}

export function pathProperty(path: string, name: string): Value | undefined {
  if (name === 'parent') return pathOf(parentOf(path));
  if (name === 'parents') {
    const parents = [parentOf(path)];
    while (parents.length < 8) parents.push(parentOf(parents.at(-1) ?? ''));
    return list(parents.map(pathOf));
  }
  // An entry of `os.scandir` is a path too.
  if (name === 'path') return path;
  if (!endsKnown(path)) return undefined;
  if (name === 'parts' && !hasHole(path))
    return list(
      path.split('/').map((part) => part || '/'),
      'tuple',
    );
  const { base, name: stem, ext } = posix.parse(path);
  return name === 'name' ? base : name === 'stem' ? stem : name === 'suffix' ? ext : undefined;
}

function existence(machine: Machine, path: string, wanted: string): Value {
  const entry = machine.files.entry(path);
  if (entry)
    return wanted === 'exists'
      ? entry !== 'nothing'
      : entry === (wanted.endsWith('file') ? 'file' : 'folder');
  const found = hasHole(path) ? machine.files.possibleNames(path) : [];
  return machine.unknown(
    `it is not known whether ${code(withoutFingerprints(path))} exists`,
    digest(wanted, path, ...found),
    [],
  );
}

function relativePath(machine: Machine, path: string, start: string): string | undefined {
  const [from, to] = [machine.files.absolute(start), machine.files.absolute(path)];
  const relative = posix.relative(`/${from}`, `/${to}`) || '.';
  return hasHole(from + to) && !to.startsWith(from) ? undefined : relative;
}

export function pathMethod(machine: Machine, path: string, name: string, args: Arguments): Value | undefined {
  const first = textOf(machine, argument(args, 0, 'pattern', 'suffix', 'name') ?? '');
  const paths = (found: Value): Value =>
    is(found, 'list')
      ? list(found.items.map((each) => (typeof each === 'string' ? pathOf(each) : each)))
      : found;
  switch (name) {
    case 'resolve':
    case 'absolute':
      return pathOf(machine.files.absolute(hasHole(path) ? path : posix.normalize(path)));
    case 'as_posix':
      return path;
    case 'joinpath':
      return pathOf(joinPath(machine, [path, ...args.positional]));
    case 'with_name':
      return pathOf(`${parentOf(path)}/${first}`);
    case 'with_suffix':
      return endsKnown(path)
        ? pathOf(path.slice(0, path.length - posix.extname(path).length) + first)
        : undefined;
    case 'relative_to': {
      const relative = relativePath(machine, path, first);
      return relative && pathOf(relative);
    }
    case 'exists':
    case 'is_file':
    case 'is_dir':
      return existence(machine, path, name);
    case 'iterdir':
      return paths(listFolder(machine, path, `${path}/`));
    case 'glob':
    case 'rglob':
      return paths(
        glob(machine, `${path}/${name === 'rglob' ? '**/' : ''}${first}`, { recursive: true, hidden: true }),
      );
    case 'open':
      machine.record(openOperations(machine, path, argument(args, 0, 'mode')));
      return openFile(machine, path);
    case 'read_text':
    case 'read_bytes': {
      const file = openFile(machine, path);
      return is(file, 'file') ? file.text : file;
    }
    default:
      return undefined;
  }
}

/** The functions of `os.path` that take one path. */
function osPath(machine: Machine, name: string, path: string): Value | undefined {
  if (/^(?:exists|isfile|isdir)$/.test(name)) return existence(machine, path, name);
  if (isHole(path)) return undefined;
  if (/^(?:abspath|realpath)$/.test(name))
    return machine.files.absolute(hasHole(path) ? path : posix.normalize(path).replace(/(?<=.)\/$/, ''));
  if (name === 'normpath') return hasHole(path) ? path : posix.normalize(path).replace(/(?<=.)\/$/, '');
  const folder = path.includes('/') ? (path.endsWith('/') ? path.slice(0, -1) : parentOf(path)) : '';
  if (name === 'dirname') return folder;
  const extension = posix.extname(path);
  if (name === 'splitext')
    return hasHole(extension) || extension.includes('}')
      ? undefined
      : list([path.slice(0, path.length - extension.length), extension], 'tuple');
  const base = path.slice(path.lastIndexOf('/') + 1);
  if (name === 'basename') return base;
  return name === 'split' ? list([folder, base], 'tuple') : undefined;
}

/** The parts of Python's library that find and open files. */
export function pathCall(machine: Machine, name: string, args: Arguments): Value | undefined {
  const { files } = machine;
  const text = (index: number, ...names: string[]): string =>
    textOf(machine, argument(args, index, ...names) ?? '.');
  if (/^pathlib\.(?:Pure)?(?:Posix)?Path$/.test(name)) return pathOf(joinPath(machine, args.positional));
  switch (name) {
    case 'os.getcwd':
      return files.directory;
    case 'pathlib.Path.cwd':
      return pathOf(files.directory);
    case 'os.chdir':
      files.directory = machine.guarded(files.directory, files.absolute(text(0, 'path')));
      return null;
    case 'os.fspath':
      return text(0);
    case 'os.path.join':
      return joinPath(machine, args.positional);
    case 'os.path.relpath':
      return relativePath(machine, text(0), text(1, 'start'));
    case 'os.listdir':
      return listFolder(machine, text(0, 'path'), '');
    case 'os.scandir':
      return pathMethod(machine, text(0, 'path'), 'iterdir', args);
    case 'os.walk':
      return walk(machine, text(0, 'top'));
    case 'glob.glob':
    case 'glob.iglob':
      return glob(machine, text(0, 'pathname'), {
        recursive: truth(args.named.get('recursive') ?? false) !== false,
        hidden: args.named.get('include_hidden') === true,
        root: args.named.has('root_dir') ? text(Infinity, 'root_dir') : undefined,
      });
    case 'fnmatch.fnmatch':
    case 'fnmatch.fnmatchcase':
      return hasHole(text(0) + text(1)) ? undefined : nameMatches(text(1), true)(text(0));
    case 'fnmatch.filter': {
      const names = itemsOf(machine, args.positional[0] ?? null);
      return names.every(isKnownText) && !hasHole(text(1))
        ? list(names.filter(nameMatches(text(1), true)))
        : undefined;
    }
    case 'io.open':
    case 'codecs.open':
      return openFile(machine, argument(args, 0, 'file', 'filename') ?? null);
    case 'io.StringIO':
    case 'io.BytesIO':
      return isKnownText(args.positional[0]) ? { kind: 'file', text: text(0) } : undefined;
    default:
      return name.startsWith('os.path.')
        ? osPath(machine, name.slice('os.path.'.length), text(0))
        : undefined;
  }
}
