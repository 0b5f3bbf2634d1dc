import type { StoreRole } from '../../core/config/faults.ts';
import { validate } from '../../core/config/parse.ts';
import { type Topology, topologySchema } from '../../core/config/service.ts';
import { messageOf } from '../../core/errors.ts';
import { plural } from '../../core/format.ts';
import { describeProgram } from '../programs/find.ts';
import { requireProgram } from '../programs/install.ts';
import { temporaryFolder } from './child.ts';
import { newNamespace, removeDatabases, removeKeys } from './namespace.ts';
import { type Link, linkStores } from './network.ts';
import { startNginx } from './nginx.ts';
import { LOOPBACK, newSecret, type Server } from './server.ts';
import { startService } from './service.ts';
import { startStores, type StoreOptions, type Stores } from './stores.ts';

export interface StackOptions extends StoreOptions {
  /** The service's own, such as `strategy`. */
  settings?: Record<string, unknown> | undefined;
  /** Running stores to use, which are left running. The service gets a new namespace in them. */
  stores?: Stores | undefined;
  /** Left out, a generated one. */
  adminToken?: string | undefined;
  host?: string | undefined;
  /** Of nginx, or else of the first service process, with the others after it. */
  port?: number | undefined;
  /** Puts a relay between the service and these private stores, or all, for network faults. It adds latency. */
  relays?: StoreRole[] | true | undefined;
  /** Preloads a clock that a fault can move. */
  skewableClock?: boolean | undefined;
}

export interface Stack {
  url: string;
  /** Where load goes: each service process, or nginx alone. */
  urls: string[];
  /** Each service process, also behind nginx. */
  serviceUrls: string[];
  adminToken: string;
  /** The prefix of the service's Redis keys and database names. */
  namespace: string;
  redisUrl: string;
  mysqlUrl: string;
  /** Of the processes that Stampede started and that are up now. The main database comes first. */
  readonly pids: Record<'service' | 'nginx' | 'redis' | 'database', number[]>;
  /** What runs, in words and with versions. */
  description: string;
  topology: Topology;
  stores: Stores;
  services: Server[];
  links: Link[];
  hasSkewableClock: boolean;
  /** One more process of the same service with some other settings, such as a drain job. It gets no load. */
  addProcess(settings: Record<string, unknown>): Promise<Server>;
  /** May be called twice. */
  stop(): Promise<void>;
}

function pidsOf(servers: Server[]): number[] {
  return servers.flatMap((server) => server.pid ?? []);
}

/** Removes a namespace from the stores that outlive the stack. A failure is reported, and the rest goes on. */
async function removeNamespace(stores: Stores, namespace: string, options: StackOptions): Promise<void> {
  const { redisUrls, mysqlUrl, hotMysqlUrl = [], orderMysqlUrls = [] } = stores.urls;
  const keptRedis = options.stores || options.redisUrl ? redisUrls : [];
  const keptDatabases = options.stores
    ? [mysqlUrl, hotMysqlUrl, orderMysqlUrls].flat()
    : [options.mysqlUrl || []].flat();
  const report = (error: unknown): void =>
    options.progress?.say(`Keys or databases named ${namespace}* were left behind. ${messageOf(error)}`);
  await Promise.all([
    ...keptRedis.map((url) => removeKeys(url, namespace).catch(report)),
    ...keptDatabases.map((url) => removeDatabases(url, namespace).catch(report)),
  ]);
}

/** The reference service with its stores, as child processes. */
export async function startStack(options: StackOptions = {}): Promise<Stack> {
  const { settings = {}, host = LOOPBACK, port, relays, skewableClock = false, signal } = options;
  const topology = validate(topologySchema, options.topology ?? {});
  const nginxProgram = topology.nginx ? await requireProgram({ names: ['nginx'] }, options) : undefined;
  const adminToken = options.adminToken || newSecret();
  const namespace = newNamespace();

  const stores = options.stores ?? (await startStores(options));
  const cleanUps = [options.stores ? async () => {} : stores.stop, () => removeNamespace(stores, namespace, options)];
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> =>
    (stopped ??= cleanUps.reduceRight((done, cleanUp) => done.finally(cleanUp), Promise.resolve()));

  const front: Server[] = [];
  try {
    const network = relays && (await linkStores(stores, relays === true ? undefined : relays));
    if (network) cleanUps.push(network.close);

    const environment = { host: nginxProgram ? LOOPBACK : host, adminToken, namespace, ...(network ?? stores).urls };
    const starts: Promise<Server>[] = [];
    const addProcess = (ownSettings: Record<string, unknown>, ownPort?: number): Promise<Server> => {
      if (stopped) return Promise.reject(new Error('the stack has stopped'));
      const own = { ...environment, settings: { ...settings, ...ownSettings } };
      const start = startService(own, { port: ownPort, skewableClock, signal });
      starts.push(start);
      return start;
    };
    cleanUps.push(async () => void (await Promise.allSettled(starts.map(async (start) => (await start).stop()))));
    const services = await Promise.all(
      Array.from({ length: topology.processes }, (_, index) =>
        addProcess({}, port && !nginxProgram ? port + index : 0),
      ),
    );

    if (nginxProgram) {
      const folder = await temporaryFolder();
      cleanUps.push(folder.remove);
      const nginx = await startNginx({
        program: nginxProgram,
        folder: folder.path,
        upstreams: services,
        host,
        port,
        signal,
      });
      cleanUps.push(() => nginx.stop());
      front.push(nginx);
    }

    const serviceUrls = services.map((service) => service.url);
    const urls = nginxProgram ? front.map((server) => server.url) : serviceUrls;
    const { redis, ...databases } = stores.servers;
    const strategy = String(settings.strategy ?? 'batched');
    const processes = `${plural(topology.processes, 'process', 'processes')} of Node ${process.versions.node}`;
    const behind = nginxProgram ? ` behind ${describeProgram(nginxProgram)}` : '';
    return {
      url: urls[0] as string,
      urls,
      serviceUrls,
      adminToken,
      namespace,
      redisUrl: stores.redisUrl,
      mysqlUrl: stores.mysqlUrl,
      get pids() {
        const database = pidsOf(Object.values(databases).flat());
        return { service: pidsOf(services), nginx: pidsOf(front), redis: pidsOf(redis), database };
      },
      description: `Stampede's reference service (${strategy}, ${processes}${behind}); ${stores.description}`,
      topology,
      stores,
      services,
      links: network?.links ?? [],
      hasSkewableClock: skewableClock,
      addProcess,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
