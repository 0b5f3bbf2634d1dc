import { join } from 'node:path';
import type { StoreRole } from '../../core/config/faults.ts';
import { validate } from '../../core/config/parse.ts';
import { type Topology, topologySchema } from '../../core/config/service.ts';
import { plural } from '../../core/format.ts';
import type { Job } from '../../core/progress.ts';
import { describeProgram } from '../programs/find.ts';
import { databaseNeed, requireProgram } from '../programs/install.ts';
import { temporaryFolder } from './child.ts';
import { databaseTemplate } from './database-template.ts';
import { replicate, startDatabase } from './database.ts';
import { checkGivenDatabase, checkGivenRedis } from './given-stores.ts';
import { formCluster, startRedis } from './redis.ts';
import { allStarted, newSecret, type Server } from './server.ts';

export interface StoreOptions extends Job {
  topology?: Partial<Topology> | undefined;
  /** Existing servers, in place of private ones. */
  redisUrl?: string | undefined;
  mysqlUrl?: string | undefined;
}

/** As the service takes them. */
export interface StoreUrls {
  redisUrls: string[];
  mysqlUrl: string;
  hotMysqlUrl?: string;
  orderMysqlUrls?: string[];
  /** One for each order database. */
  replicaMysqlUrls?: string[];
}

export interface Stores {
  urls: StoreUrls;
  /** The first Redis master, and the main database. */
  redisUrl: string;
  mysqlUrl: string;
  /** Only those that Stampede started. */
  servers: Record<StoreRole, Server[]>;
  description: string;
  stop(): Promise<void>;
}

type Servers = Stores['servers'];

/** Each server is put in its place as soon as it is up, so that a later failure can still stop it. */
function startEach(servers: Server[], count: number, start: (index: number) => Promise<Server>): Promise<Server[]> {
  return allStarted(Array.from({ length: count }, async (_, index) => (servers[index] = await start(index))));
}

async function prepareRedis(options: StoreOptions, topology: Topology): Promise<Starter> {
  const { redisUrl, signal } = options;
  if (redisUrl) return { description: await checkGivenRedis(redisUrl, topology) };
  const program = await requireProgram({ names: ['redis'] }, options);
  const clusterPassword = topology.redisMasters > 1 ? newSecret() : undefined;
  return {
    description:
      describeProgram(program) + (clusterPassword ? ` in a cluster of ${topology.redisMasters} masters` : ''),
    async start(servers, folder) {
      await startEach(servers.redis, topology.redisMasters, (index) =>
        startRedis({ program, folder: join(folder, `redis-${index}`), clusterPassword, signal }),
      );
      if (clusterPassword) await formCluster(servers.redis, signal);
    },
  };
}

interface Starter {
  description: string;
  start?(servers: Servers, folder: string): Promise<void>;
}

async function prepareDatabases(options: StoreOptions, topology: Topology): Promise<Starter> {
  const given = options.mysqlUrl ? await checkGivenDatabase(options.mysqlUrl, topology) : undefined;
  const orderCount = topology.orderDatabase || topology.orderShards > 1 ? topology.orderShards : 0;
  const replicaCount = topology.replica ? topology.orderShards : 0;
  const extras = [
    topology.hotDatabase && 'a hot database',
    orderCount > 0 && plural(orderCount, 'order database'),
    replicaCount > 0 && plural(replicaCount, 'replica'),
  ].filter((words) => words !== false);
  if (given && extras.length === 0) return { description: given };

  const program = await requireProgram(databaseNeed(), options);
  const template = await databaseTemplate(program, options);
  const replicated = orderCount > 0 ? 'order-database' : 'database';
  return {
    description: [given ?? `${describeProgram(program)} with durable commits`, ...extras].join(', '),
    async start(servers, folder) {
      const startRole = (role: StoreRole, count: number): Promise<Server[]> =>
        startEach(servers[role], count, (index) =>
          startDatabase({
            program,
            template,
            folder: join(folder, `${role}-${index}`),
            logsChanges: topology.replica && role === replicated,
            signal: options.signal,
          }),
        );
      await allStarted([
        startRole('database', given ? 0 : 1),
        startRole('hot-database', topology.hotDatabase ? 1 : 0),
        startRole('order-database', orderCount),
        startRole('replica', replicaCount),
      ]);
      for (const [index, replica] of servers.replica.entries())
        await replicate(program, servers[replicated][index] as Server, replica);
    },
  };
}

/** Redis and the databases, private unless a URL is given. Several services can use them, one after another or at once. */
export async function startStores(options: StoreOptions = {}): Promise<Stores> {
  const topology = validate(topologySchema, options.topology ?? {});
  // In turn, since either may ask before it installs something.
  const redis = await prepareRedis(options, topology);
  const databases = await prepareDatabases(options, topology);

  const servers: Servers = { redis: [], database: [], 'hot-database': [], 'order-database': [], replica: [] };
  const folder = await temporaryFolder();
  const stop = async (): Promise<void> => {
    // Their data is about to be deleted, so a clean shutdown would only take longer.
    await Promise.all(Object.values(servers).flatMap((list) => list.map((server) => server.kill())));
    await folder.remove();
  };
  try {
    await allStarted([redis.start?.(servers, folder.path), databases.start?.(servers, folder.path)]);
  } catch (error) {
    await stop();
    throw error;
  }

  const urlsOf = (role: StoreRole): string[] => servers[role].map((server) => server.url);
  const redisUrls = options.redisUrl ? [options.redisUrl] : urlsOf('redis');
  const mysqlUrl = options.mysqlUrl || (urlsOf('database')[0] as string);
  const urls: StoreUrls = {
    redisUrls,
    mysqlUrl,
    ...(topology.hotDatabase && { hotMysqlUrl: urlsOf('hot-database')[0] }),
    ...(servers['order-database'].length > 0 && { orderMysqlUrls: urlsOf('order-database') }),
    ...(topology.replica && { replicaMysqlUrls: urlsOf('replica') }),
  };
  const description = `${redis.description}; ${databases.description}`;
  return { urls, redisUrl: redisUrls[0] as string, mysqlUrl, servers, description, stop };
}
