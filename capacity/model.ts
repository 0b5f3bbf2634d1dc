// The model: a file's figures as plain numbers, with every default filled in and every range decided.
import type { Config } from '../core/config/file.ts';
import type { Slo } from '../core/config/slo.ts';
import type { Distribution } from '../core/config/system.ts';
import type { Client } from '../core/config/traffic.ts';
import type { Traffic } from '../core/schedule.ts';
import { type Chooser, type Input, Inputs } from './inputs.ts';
import { isSale, readLoad } from './load.ts';
import { readSystem } from './system.ts';

export interface Cost {
  /** Holding a thread, CPU included. */
  serviceMs: number;
  distribution: Distribution;
  variation: number;
  cpuMs: number;
  dbMs: number;
  redisOps: number;
}

export interface AppModel {
  maxThreads: number;
  maxConnections: number;
  acceptCount: number;
  maxQueueSize: number;
  keepAliveTimeoutMs: number;
  maxKeepAliveRequests: number;
  cores: number;
  dbPoolSize: number;
  dbPoolTimeoutMs: number;
  synRetries: 'linear' | 'doubling';
}

export interface RedisModel {
  opsPerSecond: number;
  hotKeyShare: number;
  buckets: number;
  maxClients: number;
  clientsPerServer: number;
  memoryBytes: number;
  bytesPerBuyer: number;
}

export interface MysqlModel {
  maxConnections: number;
  lockHoldMs: number;
  lockPerOrderMs: number;
  lockPerWaiterMs: number;
  batchSize: number;
  rows: number;
  insertsPerSecond: number;
  backgroundWritesPerSecond: number;
}

export interface SystemModel {
  /** A tier that the file leaves out is null: it has no limits, and is not sized. */
  app: AppModel | null;
  redis: RedisModel | null;
  mysql: MysqlModel | null;
  cost: Cost;
  stepCosts: Map<string, Partial<Cost>>;
  outcomeCosts: Map<string, Partial<Cost>>;
  funnelPassShare: number;
  cacheHitShare: number;
  /** Of all requests. null where writes follow from purchases. */
  writeShare: number | null;
}

export interface StepModel {
  name: string;
  thinkMs: { minMs: number; maxMs: number } | undefined;
  when: string[] | undefined;
  clicks: number;
  times: number;
  repeatWhile: string[] | undefined;
  poll: { while: string[]; everyMs: number; forMs: number } | undefined;
  isPurchase: boolean;
  /** The served outcomes that the step lists. */
  outcomes: string[];
}

export interface JourneyModel {
  name: string;
  weight: number;
  steps: StepModel[];
}

export interface LoadModel {
  traffic: Traffic;
  journeys: JourneyModel[];
  opensAtMs: number;
  /** Infinity where it never runs out. */
  stock: number;
}

export interface Model extends SystemModel, LoadModel {
  seed: number;
  client: Client;
  slo: Slo;
  inputs: Input[];
}

export interface Fleet {
  appServers: number;
  redisNodes: number;
}

export function modelOf(config: Config, choose: Chooser = (input) => input.likely): Model {
  const inputs = new Inputs(choose);
  const load = readLoad(config, inputs);
  const hasStock = load.stock < Infinity;
  const hasPurchases = isSale(load);
  const system = readSystem(config.system, { hasStock, hasPurchases, hasHotItem: hasStock || !!config.demand }, inputs);
  return { seed: config.seed, client: config.client, slo: config.slo, ...load, ...system, inputs: inputs.list };
}
