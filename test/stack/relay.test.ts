import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { storeFault } from '../../runner/faults/store-faults.ts';
import { withRedis } from '../../runner/stack/clients.ts';
import { linkStores } from '../../runner/stack/network.ts';
import { startStores } from '../../runner/stack/stores.ts';

let stores, network, relay;
const direct = (key) => withRedis(stores.redisUrl, (redis) => redis.get(key));
const relayed = (use) => withRedis(network.urls.redisUrls[0], use);

beforeAll(async () => {
  stores = await startStores();
  network = await linkStores(stores);
  ({ relay } = network.links.find(({ server }) => server.url === stores.redisUrl));
});
afterAll(async () => {
  await network?.close();
  await stores?.stop();
});

test('a dropped reply leaves the request done, and the client in doubt', () =>
  relayed(async (redis) => {
    const end = relay.impose({ kind: 'drop-reply', share: 0.1 });
    await expect(redis.incr('dropped')).rejects.toThrow(/closed/);
    end();
    expect(relay.chunks).toBe(1);
    expect(await direct('dropped')).toBe('1');
  }));

test('a black hole delivers nothing until it ends', () =>
  relayed(async (redis) => {
    const end = relay.impose({ kind: 'black-hole' });
    const answer = redis.incr('held');
    await sleep(200);
    expect(await direct('held')).toBeNull();
    end();
    expect(await answer).toBe(1);
  }));

test('a delay makes each reply late', () =>
  relayed(async (redis) => {
    const end = relay.impose({ kind: 'delay', delayMs: 200 });
    const startMs = performance.now();
    await redis.ping();
    expect(performance.now() - startMs).toBeGreaterThan(190);
    end();
  }));

test('a brief network fault waits for the traffic that it is meant for', () =>
  relayed(async (redis) => {
    const fault = { delayMs: 200 };
    const context = { stack: { stores, links: network.links }, fault, ended: new AbortController().signal };
    const striking = storeFault('redis', 'delay')(context)({ hold: async () => {} });
    await sleep(100);
    await redis.ping();
    await expect(striking).resolves.toBeUndefined();
  }));
