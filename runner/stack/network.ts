import { STORE_ROLES, type StoreRole } from '../../core/config/faults.ts';
import { Relay } from './relay.ts';
import { LOOPBACK, type Server } from './server.ts';
import type { Stores, StoreUrls } from './stores.ts';

/** The service's way to one private store. */
export interface Link {
  server: Server;
  relay: Relay;
  port: number;
}

export interface Network {
  /** The stores' URLs, through the relays. */
  urls: StoreUrls;
  links: Link[];
  close(): Promise<void>;
}

/** A cluster tells its clients where its masters are, so it is reached directly. */
export async function linkStores(stores: Stores, roles: readonly StoreRole[] = STORE_ROLES): Promise<Network> {
  const isCluster = stores.servers.redis.length > 1;
  const servers = roles.flatMap((role) => (role === 'redis' && isCluster ? [] : stores.servers[role]));
  const links = await Promise.all(
    servers.map(async (server) => {
      const relay = new Relay(server.spec.port);
      return { server, relay, port: await relay.listen() };
    }),
  );
  const relayed = (url: string): string => {
    const link = links.find(({ server }) => server.url === url);
    return link ? url.replace(`${LOOPBACK}:${link.server.spec.port}`, `${LOOPBACK}:${link.port}`) : url;
  };
  const { redisUrls, mysqlUrl, hotMysqlUrl, orderMysqlUrls, replicaMysqlUrls } = stores.urls;
  return {
    urls: {
      redisUrls: redisUrls.map(relayed),
      mysqlUrl: relayed(mysqlUrl),
      hotMysqlUrl: hotMysqlUrl && relayed(hotMysqlUrl),
      orderMysqlUrls: orderMysqlUrls?.map(relayed),
      replicaMysqlUrls: replicaMysqlUrls?.map(relayed),
    },
    links,
    close: async () => void (await Promise.all(links.map(({ relay }) => relay.close()))),
  };
}
