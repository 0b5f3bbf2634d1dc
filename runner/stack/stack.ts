import { validate } from '../../core/config/parse.ts';
import { type Topology, topologySchema } from '../../core/config/service.ts';
import { messageOf } from '../../core/errors.ts';
import { plural } from '../../core/format.ts';
import { distPath } from '../paths.ts';
import { describeProgram } from '../programs/find.ts';
import { requireProgram } from '../programs/install.ts';
import { temporaryFolder } from './child.ts';
import { newNamespace, removeDatabases, removeKeys } from './namespace.ts';
import { type Link, linkStores } from './network.ts';
import { startNginx } from './nginx.ts';
import { allStarted, httpAddress, LOOPBACK, newSecret, type Server, startServer } from './server.ts';
import { startStores, type StoreOptions, type Stores } from './stores.ts';

export interface StackOptions extends StoreOptions {
  /** The service's own, such as `strategy`. */
  settings?: Record<string, unknown> | undefined;
  /** Running stores to use, which are left running. The service gets a new namespace in them. */
  stores?: Stores | undefined;
  host?: string | undefined;
  /** Of nginx, or else of the first service process, with the others after it. */
  port?: number | undefined;
  /** Puts a relay between the service and each private store, for network faults. It costs CPU. */
  relays?: boolean | undefined;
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
  const { settings = {}, host = LOOPBACK, port, signal } = options;
  const topology = validate(topologySchema, options.topology ?? {});
  const nginxProgram = topology.nginx ? await requireProgram({ names: ['nginx'] }, options) : undefined;
  const adminToken = newSecret();
  const namespace = newNamespace();

  const stores = options.stores ?? (await startStores(options));
  const cleanUps = [options.stores ? async () => {} : stores.stop, () => removeNamespace(stores, namespace, options)];
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> =>
    (stopping ??= cleanUps.reduceRight((done, cleanUp) => done.finally(cleanUp), Promise.resolve()));

  const services: Server[] = [];
  const front: Server[] = [];
  try {
    const network = options.relays ? await linkStores(stores) : undefined;
    if (network) cleanUps.push(network.close);

    const serviceHost = nginxProgram ? LOOPBACK : host;
    const shared = { host: serviceHost, adminToken, namespace, ...(network ?? stores).urls, settings };
    cleanUps.push(async () => void (await Promise.all(services.map((service) => service.stop()))));
    await allStarted(
      Array.from({ length: topology.processes }, async (_, index) => {
        services[index] = await startServer(
          (servicePort) => ({
            title: 'The service',
            command: [process.execPath, distPath('service.js')],
            env: { STAMPEDE_SERVICE: JSON.stringify({ ...shared, port: servicePort }) },
            port: servicePort,
            url: httpAddress(serviceHost, servicePort).url,
            ready: /^\{"url"/m,
          }),
          { port: port && !nginxProgram ? port + index : undefined, signal },
        );
      }),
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
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
