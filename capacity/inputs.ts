// Every figure that the model reads passes through here, so that a plan can list it, vary it and ask about it.
import { type Estimate, exactly } from '../core/config/estimate.ts';
import type { Config } from '../core/config/file.ts';
import { formatCount, formatMs, formatNumber, formatShare } from '../core/format.ts';

export type Unit = 'ms' | 'count' | 'number' | 'share' | 'perSecond';

export interface Input extends Estimate {
  /** Its dotted path in the file. */
  key: string;
  unit: Unit;
  /** The end of its range that needs more capacity. */
  harshEnd: 'low' | 'high';
  /** The value that this model was built with. */
  used: number;
}

/** Picks the value to use from an input's range. */
export type Chooser = (input: Input) => number;

const FIELDS = {
  users: ['count', 'high', 'How many users will come?'],
  within: ['ms', 'low', 'Within how long will they come?'],
  stock: ['count', 'high', 'How many units are on sale?'],
  requestsPerUser: ['number', 'high', "How many of one user's requests reach the application?"],
  burstShare: ['share', 'high', 'What share of the users come in the opening burst?'],
  burstWithin: ['ms', 'low', 'How long does the opening burst last?'],
  trafficFactor: ['number', 'high', 'How far could the traffic be from the forecast?'],
  serviceTime: ['ms', 'high', 'How long does a request hold a thread?'],
  cpuPerRequest: ['ms', 'high', 'How much CPU time does a request take?'],
  dbTime: ['ms', 'high', 'How long does a request hold a database connection?'],
  maxThreads: ['count', 'low', 'How many worker threads does a server have?'],
  maxConnections: ['count', 'low', 'How many connections are allowed?'],
  acceptCount: ['count', 'low', 'How long is the listen backlog?'],
  maxQueueSize: ['count', 'low', 'How many requests may wait for a thread?'],
  keepAliveTimeout: ['ms', 'high', 'How long is an idle connection kept?'],
  maxKeepAliveRequests: ['count', 'low', 'How many requests may one connection carry?'],
  cores: ['number', 'low', 'How many cores does a server have?'],
  dbPoolSize: ['count', 'low', "How large is each server's database pool?"],
  dbPoolTimeout: ['ms', 'low', 'How long may a request wait for a database connection?'],
  opsPerSecond: ['perSecond', 'low', 'How many operations a second can one Redis node do?'],
  opsPerRequest: ['number', 'high', 'How many Redis operations does a request make?'],
  hotKeyShare: ['share', 'high', 'What share of Redis operations go to the hottest key?'],
  buckets: ['count', 'low', 'Into how many keys is the hot key split?'],
  maxClients: ['count', 'low', "What is Redis's maxclients?"],
  clientsPerServer: ['count', 'high', 'How many connections does a server open to each Redis node?'],
  memoryMiB: ['number', 'low', 'How much memory is free on a Redis node?'],
  bytesPerBuyer: ['number', 'high', 'How many bytes does Redis keep for each buyer?'],
  lockHoldTime: ['ms', 'high', "How long does a commit hold the item's row?"],
  lockTimePerOrder: ['ms', 'high', 'How much does each order add to a commit?'],
  lockTimePerWaiter: ['ms', 'high', 'How much does each waiting connection add to a commit?'],
  batchSize: ['count', 'low', 'How many orders can one commit take?'],
  rows: ['count', 'low', "Over how many rows is the item's stock split?"],
  writeShare: ['share', 'high', "What share of requests lock the item's row?"],
  insertsPerSecond: ['perSecond', 'low', 'How many inserts a second can the order database take?'],
  backgroundWritesPerSecond: ['perSecond', 'high', 'How many other writes a second does the order database take?'],
  passShare: ['share', 'high', 'What share of buyers does the funnel let through?'],
  hitShare: ['share', 'low', 'What share of reads does the local cache answer?'],
} as const satisfies Record<string, [Unit, Input['harshEnd'], question: string]>;

type Field = keyof typeof FIELDS;

const fieldOf = (key: string): Field => key.slice(key.lastIndexOf('.') + 1) as Field;

export function unitOf(key: string): Unit {
  return FIELDS[fieldOf(key)][0];
}

export function questionAbout({ key }: Input): string {
  return FIELDS[fieldOf(key)][2];
}

export function isRange(input: Estimate): boolean {
  return input.low < input.high;
}

export function formatInput(value: number, unit: Unit): string {
  if (unit === 'ms') return formatMs(value);
  if (unit === 'share') return formatShare(value);
  if (unit === 'perSecond') return `${formatNumber(value)}/s`;
  return unit === 'count' ? formatCount(value) : formatNumber(value);
}

/** A figure that nobody gave: a program's documented default. */
export function byDefault(value: number, note: string): Estimate {
  return exactly(value, 'default', note);
}

/** A figure that nobody gave and that has no default. docs/model.md gives the reason for each range. */
export function assumed(low: number, likely: number, high: number, note?: string): Estimate {
  return { low, likely, high, source: 'assumed', note };
}

/** Chooses a value for each input that is read, and keeps the list. */
export class Inputs {
  readonly list: Input[] = [];

  constructor(private readonly choose: Chooser) {}

  read(key: `${string}.${Field}` | Field, estimate: Estimate): number;
  read(key: `${string}.${Field}` | Field, estimate: Estimate | undefined): number | undefined;
  read(key: string, estimate: Estimate | undefined): number | undefined {
    if (!estimate) return undefined;
    const [unit, harshEnd] = FIELDS[fieldOf(key)];
    const input: Input = { key, ...estimate, unit, harshEnd, used: estimate.likely };
    if (isRange(input)) input.used = this.choose(input);
    if (unit === 'count') input.used = Math.round(input.used);
    this.list.push(input);
    return input.used;
  }
}

/** A copy of the file with one input set, whether or not the file gave it. */
export function withInput(config: Config, key: string, value: number | Estimate): Config {
  const estimate = typeof value === 'number' ? exactly(value) : value;
  if (key === 'stock') return { ...config, stock: estimate.likely };
  type Section = Record<string, unknown>;
  const set = (section: Section = {}, [name = '', ...rest]: string[]): Section => {
    const old = section[name] as Section | undefined;
    if (rest.length > 0) return { ...section, [name]: set(old, rest) };
    const serviceTime = { distribution: 'fixed', variation: 1, ...old, mean: estimate };
    return { ...section, [name]: name === 'serviceTime' ? serviceTime : estimate };
  };
  // A step's name may itself hold dots.
  const byName = /^(system)\.(steps|outcomes)\.(.+)\.(\w+)$/.exec(key)?.slice(1);
  return set(config as unknown as Section, byName ?? key.split('.')) as unknown as Config;
}
