// What code does to files through the clients of Amazon S3, Azure Storage and Google Cloud Storage.
import { fileWrite, type Operation, pathTarget } from '../../effects/model.ts';
import { hasHole } from '../../unknowns.ts';
import type { Machine } from '../machine.ts';
import { textOf } from '../text.ts';
import { type Arguments, is, truth, type Value } from '../values.ts';
import { alternatives, type CloudPlace, type Trail, trailOf } from './trail.ts';

const PACKAGES: [RegExp, CloudPlace['scheme']][] = [
  [/^boto(?:3|core)\b/, 's3'],
  [/^azure\.storage\.(?:blob|filedatalake)\b/, 'abfss'],
  [/^google\.cloud\.storage\b/, 'gs'],
];
const CONNECTS = /^(?:client|resource|create_client|get_paginator)$/;
const PICKS = /^(?:Bucket|Object|(?:get_)?(?:bucket|blob)|Blob|get_\w+_client)$/;
const LISTS = /^(?:list_object\w+|paginate|filter|all|(?:list|walk)_blobs|list_blob_names|get_paths)$/;
const DELETES = /^delete(?:_(?:objects?|blobs?|(?:sub_)?directory|file|container|file_system))?$/;
const WRITES = /^(?:put|(?:put|copy)_object|copy_from|upload_\w+|start_copy_from_url)$/;
/** The attributes of an S3 bucket that stand for its files. */
const COLLECTIONS = ['objects', 'object_versions'];

const BUCKET = /^(?:Bucket|bucket(?:_name|_or_name)?|(?:container|file_system)(?:_name)?)$/;
const KEY =
  /^(?:Key|key|Delete|Prefix|prefix|name_starts_with|path|blobs|(?:blob|directory|file)(?:_name|_path)?)$/;
const AZURE_URL = /^https:\/\/([^./]+)\.(?:blob|dfs)\.core\.windows\.net\/?([^/?]+)?\/?([^?]+)?/;

/** The bucket and the keys that a call names. Arguments without a name give whichever its owner lacks. */
function namedBy(
  machine: Machine,
  from: CloudPlace,
  { named, positional }: Arguments,
): { bucket?: string; keys: Value[] } {
  const keyword = (pattern: RegExp): Value | undefined =>
    [...named].find(([name]) => pattern.test(name))?.[1] ?? undefined;
  const rest = [...positional];
  // Keywords that are not known, as in `**request`, may name either.
  const [, spread] = [...named].find(([name]) => hasHole(name)) ?? [];
  const given = keyword(BUCKET) ?? (from.bucket === undefined ? (rest.shift() ?? spread) : undefined);
  const key = keyword(KEY) ?? (rest.length === 0 ? spread : undefined);
  return {
    bucket: given === undefined ? from.bucket : (trailOf(given).cloud?.bucket ?? textOf(machine, given)),
    keys: key === undefined ? rest : [key],
  };
}

/** The keys in a list, or in S3's `{"Objects": [{"Key": …}]}`. */
function keysIn(value: Value, depth = 0): Value[] {
  if (depth > 4) return [];
  if (is(value, 'dict'))
    return keysIn(value.entries.get('Objects') ?? value.entries.get('Key') ?? null, depth + 1);
  if (!is(value, 'list')) return value === null ? [] : alternatives(value);
  // Beside other items, such an unknown only stands for how many of them there are.
  const items = value.items.filter((item) => !is(item, 'unknown') || !item.many || trailOf(item).cloud);
  return (items.length > 0 ? items : value.items).flatMap((item) => keysIn(item, depth + 1));
}

/** The places that a call names below the one that its owner stands for. */
function placesOf(machine: Machine, from: CloudPlace, args: Arguments, most = 1): CloudPlace[] {
  const { bucket, keys } = namedBy(machine, from, args);
  if (keys.length === 0) return [{ ...from, bucket }];
  return keys
    .slice(0, most)
    .flatMap((key) => keysIn(key))
    .map((value) => {
      const listed = trailOf(value).cloud;
      if (listed?.listed) return { ...listed, bucket, listed: 'some' };
      return { ...from, bucket, key: [from.key, textOf(machine, value)].filter(Boolean).join('/') };
    });
}

/** Azure's clients take the account first, as an address or a connection string. */
function azureClient(machine: Machine, { named, positional: [first, ...positional] }: Arguments): CloudPlace {
  const address = first ?? [...named].find(([name]) => /_url$|^conn_str$/.test(name))?.[1] ?? '';
  const text = textOf(machine, address);
  const [, account = /AccountName=([^;]+)/.exec(text)?.[1], bucket, key] = AZURE_URL.exec(text) ?? [];
  const place: CloudPlace = { scheme: 'abfss', account, bucket, key };
  return placesOf(machine, place, { named, positional })[0] ?? place;
}

/** Google's `Blob.from_uri` takes a whole address. */
function addressed(scheme: CloudPlace['scheme'], { positional: [first] }: Arguments): CloudPlace {
  const [, bucket, key] = /^gs:\/\/([^/]+)\/?(.+)?/.exec(typeof first === 'string' ? first : '') ?? [];
  return { scheme, bucket, key };
}

/** A prefix matches every name that starts with it, and an account that is not known counts as any. */
function addressOf({ scheme, account = '*', bucket = '', key = '', listed }: CloudPlace): string {
  const host = scheme === 'abfss' ? `${bucket}@${account}.dfs.core.windows.net` : bucket;
  return `${scheme}://${host}/${key}${listed ? '*' : ''}`;
}

function deletions(machine: Machine, from: CloudPlace, name: string, args: Arguments): Operation[] {
  // Without `force`, only an empty bucket is deleted.
  const isBucket = name === 'delete' && from.key === undefined && !from.listed;
  if (isBucket && truth(args.named.get('force') ?? false) === false) return [];
  const places =
    name === 'delete' ? [from] : placesOf(machine, from, args, name.endsWith('s') ? Infinity : 1);
  return places
    .filter(({ bucket }) => bucket !== undefined)
    .map((place) => ({
      action: 'drop',
      ...pathTarget(addressOf(place)),
      ...(place.listed === 'some' && { someFiles: true }),
    }));
}

function writes(machine: Machine, from: CloudPlace, name: string, args: Arguments): Operation[] {
  // S3's uploads take the local file first, and Azure's call the blob `name`.
  const positional = args.positional.slice(name.startsWith('upload_file') ? 1 : 0);
  const blob = args.named.get('name');
  const given = { ...args, positional: blob === undefined ? positional : [blob] };
  const places = from.key === undefined ? placesOf(machine, from, given) : [from];
  return places.flatMap((place) => (place.key === undefined ? [] : fileWrite(addressOf(place))));
}

/** The place that the result of a call stands for, and what the call does there. `trail` is the owner's. */
export function cloudCall(
  machine: Machine,
  owner: Value,
  { cloud, names }: Trail,
  name: string,
  args: Arguments,
): { place?: CloudPlace; operations: Operation[] } | undefined {
  const made = is(owner, 'external') && PACKAGES.find(([pattern]) => pattern.test(owner.path))?.[1];
  if (made)
    return { place: made === 'abfss' ? azureClient(machine, args) : addressed(made, args), operations: [] };
  // Only S3's client has these keywords, so it is known by them wherever it comes from.
  const known = cloud ?? (args.named.has('Bucket') ? { scheme: 's3' } : undefined);
  if (!known) return undefined;
  const from: CloudPlace = COLLECTIONS.includes(names.at(-1) ?? '') ? { ...known, listed: 'all' } : known;
  if (DELETES.test(name)) return { operations: deletions(machine, from, name, args) };
  if (WRITES.test(name)) return { operations: writes(machine, from, name, args) };
  if (!PICKS.test(name) && !LISTS.test(name))
    return { place: from.listed || CONNECTS.test(name) ? from : undefined, operations: [] };
  const [place = from] = placesOf(machine, from, args);
  return { place: LISTS.test(name) ? { ...place, listed: 'all' } : place, operations: [] };
}
