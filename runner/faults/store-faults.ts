// Faults that any private store can have.
import type { BuiltInFault, StoreFault, StoreRole } from '../../core/config/faults.ts';
import { withRedis } from '../stack/clients.ts';
import { clusterReady } from '../stack/redis.ts';
import type { Weather } from '../stack/relay.ts';
import type { Server } from '../stack/server.ts';
import type { Stack } from '../stack/stack.ts';
import { freezeFor, killFor } from './process-faults.ts';
import type { Arm } from './strike.ts';
import { pause } from './waiting.ts';

const TRAFFIC_CHECK_MS = 50;

/** Only servers that Stampede started can be reached from here. */
export function serversOf(stack: Stack, role: StoreRole): Server[] {
  const servers = stack.stores.servers[role];
  if (servers.length === 0) throw new Error(`Stampede started no ${role}`);
  return servers;
}

/** Of a Redis Cluster, one master: that which has run the most scripts, and so holds the sale. */
async function victims(stack: Stack, role: StoreRole): Promise<Server[]> {
  const servers = serversOf(stack, role);
  if (role !== 'redis' || servers.length === 1) return servers;
  const infos = await Promise.all(servers.map(({ url }) => withRedis(url, (redis) => redis.info('commandstats'))));
  const scripts = infos.map((info) =>
    [...info.matchAll(/cmdstat_eval\w*:calls=(\d+)/g)].reduce((sum, [, calls]) => sum + Number(calls), 0),
  );
  return [servers[scripts.indexOf(Math.max(...scripts))] as Server];
}

function weatherOf(kind: Weather['kind'], { delayMs, dropShare }: BuiltInFault): Weather {
  if (kind === 'delay') return { kind, delayMs };
  return kind === 'drop-reply' ? { kind, share: dropShare } : { kind };
}

export function storeFault(role: StoreRole, action: StoreFault): Arm {
  return ({ stack, fault, ended }) =>
    async (window) => {
      const servers = await victims(stack, role);
      if (action === 'freeze') return freezeFor(servers, window);
      if (action === 'kill') {
        await killFor(servers, window);
        if (role === 'redis' && stack.topology.redisMasters > 1) await clusterReady(servers);
        return;
      }
      const links = stack.links.filter(({ server }) => servers.includes(server));
      const endings = links.map(({ relay }) => relay.impose(weatherOf(action, fault)));
      await window.hold();
      // A store that is asked only now and then, as the order database is, could sleep through a brief fault.
      const wasMet = (): boolean => links.some(({ relay }) => relay.chunks > 0);
      while (!wasMet() && !ended.aborted) await pause(TRAFFIC_CHECK_MS, ended);
      for (const end of endings) end();
      if (!wasMet()) throw new Error(`no traffic to the ${role} met it`);
    };
}
