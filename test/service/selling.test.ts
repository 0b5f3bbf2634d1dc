import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startStores } from '../../runner/stack/stores.ts';
import { paths } from '../../target/contract.ts';
import { STRATEGIES } from '../../target/settings.ts';
import { spreadTags } from '../../target/stores/slots.ts';
import { buyers, eventually, inParallel, Shop } from '../support/shop.ts';

let stores, shop;
beforeAll(async () => {
  stores = await startStores();
  shop = await Shop.open(stores, { topology: { processes: 2 } });
});
afterAll(async () => {
  await shop?.close();
  await stores?.stop();
});

const inMs = (ms) => new Date(Date.now() + ms).toISOString();
const doubleClick = (id, buyer) => Promise.all(shop.stack.urls.map((url) => shop.insist(id, buyer, url)));

test('1,000 units and 20,000 buyers who click twice, on two processes, make 1,000 orders', async () => {
  const { id } = await shop.createSale({ stock: 1000 });
  const clicks = await inParallel(buyers(20_000), 200, (buyer) => doubleClick(id, buyer));
  const { orders } = await shop.audit(id);
  expect(orders).toHaveLength(1000);
  expect(new Set(orders.map((order) => order.buyer)).size).toBe(1000);
  expect(clicks.filter(([first, second]) => first.orderId !== second.orderId)).toEqual([]);
});

describe.each(STRATEGIES)('%s', (strategy) => {
  test('sells exactly the stock to buyers who click twice', async () => {
    const { id } = await shop.createSale({ stock: 20, strategy });
    await inParallel(buyers(80), 40, (buyer) => doubleClick(id, buyer));
    expect((await shop.audit(id)).orders).toHaveLength(20);
  });

  test('compares buyer ids as bytes, whatever they hold', async () => {
    const ids = ['ann', 'Ann', `o'neil`, '"]', 'back\\slash', '?', '%', '1', '01', 'x'.repeat(128)];
    const { id } = await shop.createSale({ stock: 100, strategy });
    const first = await Promise.all(ids.map((buyer) => shop.insist(id, buyer)));
    const again = await Promise.all(ids.map((buyer) => shop.insist(id, buyer)));
    expect(again.map(({ status, orderId }) => [status, orderId])).toEqual(first.map(({ orderId }) => [200, orderId]));
    expect((await shop.audit(id)).orders.map((order) => order.buyer).sort()).toEqual(ids.toSorted());
  });

  test('commits nothing while an operator has paused sales', async () => {
    const { id } = await shop.createSale({ stock: 1000, strategy });
    const selling = shop.crowd(id, buyers(60), 10);
    await shop.admin('PUT', paths.saleSwitch, { paused: true });
    try {
      for (const url of shop.stack.urls)
        await eventually(async () =>
          expect(await shop.buy(id, 'late', url)).toMatchObject({ status: 503, outcome: 'paused' }),
        );
    } finally {
      await shop.admin('PUT', paths.saleSwitch, { paused: false });
    }
    await selling;
    const { orders, pauses } = await shop.audit(id);
    expect(orders).toHaveLength(60);
    expect(pauses.length).toBeGreaterThan(0);
  });
});

async function saleClosingSoon(strategy) {
  const closesMs = Date.now() + (process.env.STAMPEDE_DATABASE === 'mysql' ? 10_000 : 3500);
  const { id } = await shop.createSale({ stock: 5, strategy, endsAt: new Date(closesMs).toISOString() });
  return { id, closesMs };
}

test('the window comes before the stock, and a winner still hears that it won after the close', async () => {
  await Promise.all(
    STRATEGIES.map(async (strategy) => {
      const early = await shop.createSale({ stock: 0, strategy, startsAt: inMs(600_000) });
      expect(await shop.insist(early.id, 'a')).toMatchObject({ status: 409, outcome: 'not_started' });

      const { id, closesMs } = await saleClosingSoon(strategy);
      const { orderId } = await shop.insist(id, 'winner');
      expect(orderId).toBeTruthy();
      // This buyer reaches the row before the close, and gets it only afterwards.
      await sleep(closesMs - 500 - Date.now());
      const release = await shop.holdRow(id);
      const waiting = shop.insist(id, 'waiter');
      await sleep(closesMs + 100 - Date.now());
      await release();
      expect((await waiting).outcome).toBe('ended');

      for (let click = 0; click < 6; click++) {
        expect(await shop.insist(id, 'winner')).toMatchObject({ status: 200, outcome: 'won', orderId });
        expect(await shop.insist(id, 'late')).toMatchObject({ status: 409, outcome: 'ended' });
      }
      await shop.audit(id);
    }),
  );
});

test('after sell-out, answers come from memory and a winner is still told so', async () => {
  const { id } = await shop.createSale({ stock: 1 });
  const { url } = shop.stack;
  const { orderId } = await shop.insist(id, 'winner');
  await eventually(async () =>
    expect(await shop.growthOf('decisions_total{layer="memory"}', () => shop.buy(id, 'other', url))).toBe(1),
  );
  expect(await shop.buy(id, 'winner', url)).toMatchObject({ status: 200, orderId });
  expect(await shop.buy(id, 'other', url)).toMatchObject({ status: 409, outcome: 'sold_out' });
});

test('the last unit, while it is only leased, is not called sold out, and returns if its order fails', async () => {
  const { id } = await shop.createSale({ stock: 1 });
  const [first, second] = shop.stack.urls;
  const release = await shop.holdRow(id);
  const holder = shop.buy(id, 'holder', first);
  await eventually(async () => expect(await shop.rowWaiters()).toBe(1));
  const other = await shop.buy(id, 'other', second);
  expect([other.status, other.headers['retry-after']]).toEqual([429, '1']);
  expect((await holder).outcome).toBe('busy');
  await release();
  expect((await shop.insist(id, 'other')).outcome).toBe('won');
  await shop.audit(id);
});

test('a wiped Redis is filled again from the database, and warming up in mid-sale changes nothing', async () => {
  const { id } = await shop.createSale({ stock: 100 });
  const winnersInRedis = () => shop.redis(async (redis) => redis.hlen((await redis.keys(`*${id}*winners`))[0] ?? ''));
  await shop.crowd(id, buyers(50));
  await shop.redis((redis) => redis.flushall().then(() => redis.script('FLUSH')));
  await eventually(async () => {
    expect((await shop.insist(id, 'u0')).status).toBe(200);
    expect(await winnersInRedis()).toBe(50);
  });
  await Promise.all([
    shop.crowd(id, buyers(300)),
    shop.admin('POST', paths.warmUp(id)),
    shop.admin('POST', paths.warmUp(id)),
  ]);
  expect((await shop.audit(id)).orders).toHaveLength(100);
});

test('ordinary products sell their stock on their own path, and each order can be shown', async () => {
  const { id } = await shop.admin('POST', paths.products, { name: '100% cotton', stock: 5 });
  const headers = { 'x-buyer-id': 'regular' };
  const answers = await inParallel(buyers(8), 2, () => shop.send('POST', paths.productOrders(id), { headers }));
  const orderIds = answers.filter(({ status }) => status === 201).map(({ json }) => json.orderId);
  expect(orderIds).toHaveLength(5);
  await eventually(async () => {
    const { orders } = await shop.admin('GET', paths.itemOrders(id));
    expect(orders.map((order) => order.orderId)).toEqual(orderIds.toSorted());
  });
  expect((await shop.get(paths.order(orderIds[0]), { headers })).json.itemId).toBe(id);
  expect((await shop.get(paths.order(orderIds[0]), { headers: { 'x-buyer-id': 'stranger' } })).status).toBe(404);
  expect((await shop.get(`${paths.search}?q=100%25+COT`)).json.products).toMatchObject([{ id }]);
  expect((await shop.get(`${paths.search}?q=%25`)).json.products).toEqual([]);
});

test('the funnel passes its share, and gives a buyer the same decision at every process', async () => {
  const funnelled = await shop.stack.addProcess({ gateway: { funnelShare: 0.1 } });
  const { id } = await shop.admin('POST', paths.sales, { stock: 1000 }, funnelled.url);
  await funnelled.stop();
  const clicks = await inParallel(buyers(1000), 50, (buyer) => doubleClick(id, buyer));
  expect(clicks.filter(([first, second]) => first.outcome !== second.outcome)).toEqual([]);
  const passed = clicks.filter(([first]) => first.outcome !== 'turned_away').length;
  // Five standard deviations either side of 100.
  expect(Math.abs(passed - 100)).toBeLessThan(48);
  expect((await shop.audit(id)).orders).toHaveLength(passed);
});

test('a full queue sheds with 429, and SIGTERM finishes the work that was accepted', async () => {
  const extra = await shop.stack.addProcess({ hotRowQueue: { maxWaiting: 5, maxWaitMs: 30_000 } });
  const { id } = await shop.admin('POST', paths.sales, { stock: 100 }, extra.url);
  // While another process holds a lease on the whole stock, buyers wait in the queue.
  const leases = `${shop.stack.namespace}:${spreadTags(id, 1)[0]}:leases`;
  await shop.redis((redis) => redis.hset(leases, 'other', `100:${Date.now() + 600_000}`));
  const accepted = buyers(5).map((buyer) => shop.buy(id, buyer, extra.url));
  await eventually(async () => expect(await shop.metric('queue_length', extra.url)).toBe(5));
  expect(await shop.buy(id, 'sixth', extra.url)).toMatchObject({ status: 429, headers: { 'retry-after': '1' } });

  const stopped = extra.stop();
  await eventually(() => expect(shop.get(paths.health, { url: extra.url })).rejects.toThrow());
  await shop.redis((redis) => redis.del(leases));
  expect((await Promise.all(accepted)).map(({ status }) => status)).toEqual([201, 201, 201, 201, 201]);
  await stopped;
  expect((await shop.audit(id)).orders).toHaveLength(5);
});
