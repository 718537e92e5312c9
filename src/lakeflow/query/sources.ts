import type { Place } from '../../tree.ts';
import type { StreamSource } from '../model.ts';
import { digest, hasHole, holesIn } from '../unknowns.ts';
import type { Load, Options, TableRead } from './relation.ts';

export interface Source extends StreamSource {
  at: Place;
  /** What the offsets were read from, if that can change while the name stays: brokers, a region. */
  connection: string;
  /** The format of the files that Auto Loader reads. */
  fileFormat?: string;
  reader?: string;
  /** What `cleanSource` does with a file that was read, where it is on. */
  cleaning?: string;
  /** `failOnDataLoss` is off. */
  skipsLostData?: true;
  /** The version, time or offsets that `start` stands for, where it is a position or cannot be resolved. */
  position?: string;
  /** The Kafka partitions that `assign` lists, each as `topic-0`. */
  partitions?: string[];
  /** It goes on past a row that is updated, or has options that cannot be listed. */
  takesRewrites?: boolean;
  /** It has a `schemaTrackingLocation`, so it can be let past a change to its table's columns. */
  tracksSchema?: true;
  /** Options that decide the types of columns. */
  inference: string;
  /** Options that decide which rows are read, and how. */
  parsing: string;
}

/** For each bus, the options that name what is read. */
const BUSES = new Map([
  ['kafka', ['subscribe', 'subscribepattern', 'assign']],
  ['kinesis', ['streamname', 'streamarn']],
  ['pubsub', ['topicid', 'subscriptionid']],
  ['pulsar', ['topic', 'topics', 'topicspattern']],
  ['eventhubs', ['eventhubs.name', 'eventhubs.connectionstring']],
]);

const FILE_FORMATS = /^(?:cloudfiles|json|csv|parquet|avro|orc|text|xml|binaryfile)$/;
const CONNECTION = /^(?:(?:kafka\.)?bootstrap\.?servers|region|endpoint|projectid|service\.?url|host|port)$/;
const INFERENCE = /^(?:infercolumntypes|inferschema|primitivesasstring|singlevariantcolumn)$/;
const PARSING = /^(?:header|sep|delimiter|multiline|encoding|quote|escape|mode|\w+format)$/;
const FILE_FILTER = /^(?:pathglobfilter|filenamepattern|modified(?:after|before))$/;

export function namesSource(option: string): boolean {
  return option === 'path' || [...BUSES.values()].some((keys) => keys.includes(option));
}

function listed(options: Options, wanted: (key: string) => boolean): string {
  const keys = Object.keys(options).filter(wanted).sort();
  return keys.map((key) => `${key}=${options[key] ?? ''}`).join(', ');
}

function sortedList(text: string): string {
  return text
    .split(',')
    .map((item) => item.trim())
    .sort()
    .join(',');
}

function isOn(value: string | undefined): boolean {
  return value?.toLowerCase() === 'true';
}

function skipsLostData({ failondataloss }: Options): true | undefined {
  return failondataloss?.toLowerCase() === 'false' || undefined;
}

function plainSource(kind: Source['kind'], name: string, options: Options, at: Place): Source {
  const position = options.startingversion ?? options.startingtimestamp;
  return {
    kind,
    name,
    start:
      position === undefined || position === '0' ? 'earliest' : position === 'latest' ? position : 'position',
    position: position === '0' || position === 'latest' ? undefined : position,
    cleansSource: false,
    skipChangeCommits: isOn(options.skipchangecommits),
    skipsLostData: skipsLostData(options),
    tracksSchema: 'schematrackinglocation' in options || undefined,
    takesRewrites: Object.entries(options).some(
      ([key, value]) =>
        hasHole(key) || (/^(?:skipchangecommits|ignorechanges)$/.test(key) && !/^false$/i.test(value)),
    ),
    at,
    connection: '',
    inference: '',
    parsing: '',
  };
}

function tableKind(options: Options, otherwise: Source['kind']): Source['kind'] {
  return isOn(options.readchangefeed ?? options.readchangedata) ? 'change-feed' : otherwise;
}

export function tableSource({ options, at }: TableRead, id: string, inPipeline: boolean): Source {
  return plainSource(tableKind(options, inPipeline ? 'dataset' : 'table'), id, options, at);
}

export function unknownSource(hole: string, at: Place): Source {
  return { ...plainSource('unknown', hole, {}, at), start: 'unknown' };
}

/** Auto Loader's options, which SQL writes without their prefix. */
export function fileOptions({ options }: Load): Options {
  return Object.fromEntries(
    Object.entries(options).map(([key, value]) => [key.replace(/^cloudfiles\./, ''), value]),
  );
}

export function loadSource(load: Load): Source {
  const format = load.format.toLowerCase();
  const options = fileOptions(load);
  const unlisted = Object.keys(options).filter(hasHole).join('');
  const path = (load.path || (options.path ?? unlisted)).replace(/^dbfs:/, '').replace(/(?<=[^/])\/$/, '');
  if (BUSES.has(format)) return busSource(format, options, unlisted, load.at);
  if (format === 'delta' || format === 'deltasharing') {
    return { ...plainSource(tableKind(options, 'table'), path, options, load.at), format };
  }
  if (!FILE_FORMATS.test(format)) {
    const { table, dbtable, topic, collection } = options;
    const name = path || (table ?? dbtable ?? topic ?? collection ?? format);
    const connection = listed(options, (key) => !/^max|rows?per|password|secret|token|key$/.test(key));
    return {
      ...unknownSource(name, load.at),
      format,
      connection: connection && `options #${digest(connection)}`,
    };
  }
  const cleaning = options.cleansource?.toLowerCase() ?? 'off';
  return {
    ...plainSource('files', path, {}, load.at),
    format: format === 'cloudfiles' ? 'cloudFiles' : format,
    fileFormat: format === 'cloudfiles' ? options.format?.toLowerCase() : format,
    start: options.includeexistingfiles?.toLowerCase() === 'false' ? 'latest' : 'earliest',
    cleansSource: cleaning !== 'off',
    cleaning: cleaning === 'off' ? undefined : cleaning,
    reader: load.reader,
    inference: listed(options, (key) => INFERENCE.test(key)).toLowerCase(),
    parsing: [
      listed(options, (key) => PARSING.test(key)).toLowerCase(),
      listed(options, (key) => FILE_FILTER.test(key)),
    ]
      .filter(Boolean)
      .join(', '),
  };
}

/** The partitions of each topic in `{"orders": [0, 1]}`. */
function assignment(written = ''): [topic: string, partitions: string[]][] {
  return [...written.matchAll(/"([^"]*)"\s*:\s*\[([\d\s,]*)\]/g)].map(([, topic = '', numbers = '']) => [
    topic,
    numbers.match(/\d+/g) ?? [],
  ]);
}

function busSource(format: string, options: Options, unlisted: string, at: Place): Source {
  const assigned = hasHole(options.assign ?? '') ? [] : assignment(options.assign);
  const namespace = /Endpoint=([^;]*)/i.exec(options['eventhubs.connectionstring'] ?? '')?.[1];
  const names = (BUSES.get(format) ?? []).flatMap((key) => {
    const value = options[key];
    if (value === undefined) return [];
    // A connection string holds a key, which is neither shown nor part of the source's identity.
    if (key.endsWith('connectionstring')) return /EntityPath=([^;]*)/i.exec(value)?.[1] ?? holesIn(value);
    if (key === 'assign' && assigned.length > 0) return assigned.map(([topic]) => topic).sort();
    return key === 'assign' || key.endsWith('pattern') ? value : sortedList(value);
  });
  const connection = Object.keys(options)
    .filter((key) => CONNECTION.test(key))
    .sort();
  return {
    ...plainSource('bus', names.join(',') || unlisted, {}, at),
    format,
    ...busStart(options, unlisted),
    skipsLostData: skipsLostData(options),
    partitions: assigned.flatMap(([topic, numbers]) => numbers.map((number) => `${topic}-${number}`)).sort(),
    connection: [...connection.map((key) => sortedList(options[key] ?? '')), namespace, unlisted]
      .filter(Boolean)
      .join(' '),
  };
}

function busStart(options: Options, unlisted: string): Pick<Source, 'start' | 'position'> {
  const time = options.startingtimestamp ?? options.startingoffsetsbytimestamp;
  if (time) return { start: 'position', position: time };
  const position =
    options.startingoffsets ?? options.initialposition ?? options['eventhubs.startingposition'];
  if (position === undefined) return { start: unlisted ? 'unknown' : 'latest' };
  if (hasHole(position)) return { start: 'unknown', position };
  if (/^(?:earliest|trim_horizon)$/i.test(position)) return { start: 'earliest' };
  return position.toLowerCase() === 'latest' ? { start: 'latest' } : { start: 'position', position };
}
