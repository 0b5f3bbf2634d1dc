// Each mechanism's effect is asserted twice: it must hold with the mechanism on, and fail with only that one off.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startStores } from '../../runner/stack/stores.ts';
import { paths } from '../../target/contract.ts';
import { placeOf } from '../../target/hash.ts';
import { settingsSchema } from '../../target/settings.ts';
import { startMailServer } from '../support/mail.ts';
import { buyers, eventually, inParallel, PATIENCE_MS, Shop } from '../support/shop.ts';

let stores, usual;
beforeAll(async () => {
  stores = await startStores({ topology: { hotDatabase: true, replica: true } });
  usual = await Shop.open(stores);
});
afterAll(async () => {
  await usual?.close();
  await stores?.stop();
});

const tested = [];

/** `setUp` gives the shop's options, where the usual ones will not do. */
function mechanism(name, effect, check, setUp) {
  tested.push(name);
  test(`${name}: ${effect}`, async () => {
    const { context, ...options } = (await setUp?.()) ?? {};
    const [on, off] = await Promise.all([
      setUp ? Shop.forTest(stores, options) : usual,
      Shop.forTest(stores, { ...options, settings: { ...options.settings, [name]: false } }),
    ]);
    const startMs = performance.now();
    await check(on, PATIENCE_MS, context);
    // What does not happen gets half as long again as it took when it did.
    const patienceMs = 200 + 1.5 * (performance.now() - startMs);
    await expect(check(off, patienceMs, context)).rejects.toMatchObject({ name: 'AssertionError' });
  });
}

const asBuyer = (buyer) => ({ headers: { 'x-buyer-id': buyer } });
const later = () => new Date(Date.now() + 600_000).toISOString();

mechanism(
  'separateApis',
  'an ordinary order does not wait behind buyers who fill the pool',
  async (shop, patienceMs) => {
    const { id } = await shop.createSale({ stock: 100, strategy: 'row-lock' });
    const product = await shop.admin('POST', paths.products, { name: 'Socks', stock: 10 });
    const release = await shop.holdRow(id);
    const waiting = buyers(60).map((buyer) => shop.buy(id, buyer));
    await eventually(async () => expect(await shop.rowWaiters()).toBe(10));
    let status;
    shop.send('POST', paths.productOrders(product.id), asBuyer('regular')).then(
      (answer) => (status = answer.status),
      () => {},
    );
    await eventually(() => expect(status).toBe(201), Math.min(patienceMs, 8000)).finally(release);
    await Promise.all(waiting);
  },
  // A servlet's pool keeps its waiters for 30 s, so these hold it for 12 s.
  () => ({ settings: { caps: { dbPoolSize: 10 } } }),
);

mechanism('warmUp', "a sale's first visitor costs no store call", async (shop) => {
  const { id } = await shop.createSale({ stock: 1, startsAt: later() });
  expect(await shop.growthOf('redis_operations_total{purpose="request"}', () => shop.get(paths.page(id)))).toBe(0);
});

mechanism('redisGate', 'only as many buyers as there is stock reach the database', async (shop) => {
  const { id } = await shop.createSale({ stock: 10 });
  const reached = await shop.growthOf('decisions_total{layer="database"}', async () => {
    const release = await shop.holdRow(id);
    const crowd = shop.crowd(id, buyers(100), 100);
    await eventually(async () => expect(await shop.metric('queue_length')).toBe(100));
    await release();
    await crowd;
  });
  // One more call confirms the sell-out before the winners are cached.
  expect(reached).toBeLessThanOrEqual(11);
});

mechanism('layeredValidation', 'early buyers are refused without the database', async (shop) => {
  const { id } = await shop.createSale({ stock: 10, startsAt: later() });
  expect(await shop.growthOf('decisions_total{layer="database"}', () => shop.crowd(id, buyers(20)))).toBe(0);
});

mechanism(
  'staticCaching',
  'nginx keeps the page and the product, and never the stock',
  async (shop) => {
    const { id, productId } = await shop.createSale({ stock: 10 });
    const readAll = () =>
      inParallel([paths.page(id), paths.product(productId), paths.status(id)], 1, (path) => shop.get(path));
    await readAll();
    expect((await readAll()).map(({ headers }) => headers['x-cache'])).toEqual(['HIT', 'HIT', undefined]);
    expect(await shop.metric('static_responses_total')).toBe(2);
  },
  () => ({ topology: { nginx: true } }),
);

mechanism('localCache', 'readers of the stock share one query', async (shop) => {
  const { id } = await shop.createSale({ stock: 10 });
  const read = () => inParallel(buyers(400), 50, () => shop.get(paths.status(id)));
  expect(await shop.growthOf('mysql_queries_total', read)).toBeLessThan(400);
});

mechanism(
  'gateway',
  'crawlers, and buyers and addresses past their limits, are refused',
  async (shop) => {
    const { id } = await shop.createSale({ stock: 10, startsAt: later() });
    const from = (address) => ({ headers: { 'x-real-ip': address } });
    const clicks = await Promise.all(
      buyers(30).map((address) =>
        shop.send('POST', paths.orders(id), { headers: { 'x-buyer-id': 'eager', 'x-real-ip': address } }),
      ),
    );
    expect(clicks.map(({ status }) => status)).toEqual(expect.arrayContaining([409, 429]));
    const reads = await Promise.all(buyers(30).map(() => shop.get(paths.status(id), from('192.0.2.1'))));
    expect(reads.map(({ status }) => status)).toEqual(expect.arrayContaining([200, 429]));
    expect((await shop.get(paths.status(id), from('192.0.2.2'))).status).toBe(200);
    expect((await shop.get(paths.status(id), { headers: { 'user-agent': 'Scrapy/2.11' } })).status).toBe(403);
  },
  () => ({ settings: { gateway: { perBuyerPerSecond: 3, perAddressPerSecond: 3, addressHeader: 'X-Real-IP' } } }),
);

mechanism('hotRowQueue', 'one item holds two connections, however many wait', async (shop) => {
  const { id } = await shop.createSale({ stock: 100, strategy: 'app-queue' });
  const release = await shop.holdRow(id);
  const crowd = shop.crowd(id, buyers(30));
  let waiters;
  await eventually(async () => {
    const queued = await shop.metric('queue_length');
    waiters = await shop.rowWaiters();
    expect(queued === 30 || waiters > 2).toBe(true);
  });
  await release();
  await crowd;
  expect(waiters).toBeLessThanOrEqual(2);
});

mechanism(
  'commitOnSuccess',
  'a booking commits, and frees the row, while its client is frozen',
  async (shop, patienceMs) => {
    const { id } = await shop.createSale({ stock: 10 });
    const [service] = shop.stack.services;
    const release = await shop.holdRow(id);
    const answer = shop.insist(id, 'a');
    await eventually(async () => expect(await shop.rowWaiters()).toBe(1));
    service.freeze();
    await release();
    const sold = () => shop.sql('SELECT sold FROM NS_sale.sales WHERE id = ?', [id]);
    await eventually(async () => expect(await sold()).toEqual([{ sold: 1 }]), patienceMs).finally(() => {
      service.thaw();
      return answer;
    });
  },
);

mechanism(
  'hotSpots',
  'a product that turns hot stops costing Redis calls, and a cold one is not kept',
  async (shop) => {
    const [hot, cold] = await inParallel(['Hot', 'Cold'], 1, (name) =>
      shop.admin('POST', paths.products, { name, stock: 1 }),
    );
    const calls = (id, times) =>
      shop.growthOf('redis_operations_total{purpose="request"}', () =>
        inParallel(buyers(times), 1, () => shop.get(paths.product(id))),
      );
    expect(await calls(cold.id, 5)).toBeGreaterThanOrEqual(5);
    expect(await calls(hot.id, 200)).toBeLessThan(100);
  },
  () => ({ settings: { hotSpots: { perSecond: 10 } } }),
);

mechanism(
  'isolation',
  'a hot item is discovered and moves to the hot database in mid-sale',
  async (shop, patienceMs) => {
    const { id } = await shop.createSale({ stock: 5000 });
    const countIn = async (database, url) =>
      (await shop.sql(`SELECT COUNT(*) AS count FROM ${database}.bookings WHERE sale_id = ?`, [id], url))[0].count;
    let wave = 0;
    await eventually(async () => {
      if (wave < 40) await shop.crowd(id, buyers(100, `wave${wave++}-`));
      expect((await shop.events('move')).map((event) => event.name)).toContain('retire');
    }, patienceMs);
    await shop.crowd(id, buyers(100, 'after'));
    const { bookings } = await shop.audit(id);
    expect(bookings).toHaveLength(100 * (wave + 1));
    expect(await countIn('NS_hot', stores.urls.hotMysqlUrl)).toBe(bookings.length);
    expect(await countIn('NS_sale')).toBeLessThanOrEqual(bookings.length - 100);
  },
  () => ({ urls: { hotMysqlUrl: stores.urls.hotMysqlUrl }, settings: { hotSpots: { perSecond: 40 } } }),
);

mechanism(
  'mergedUpdates',
  'a hundred wins cost a few updates of the product, and the last is not lost',
  async (shop) => {
    const { id, productId } = await shop.createSale({ stock: 100 });
    const updates = await shop.growthOf('mysql_queries_total{pool="shop"}', async () => {
      await shop.crowd(id, buyers(100));
      const lastWinMs = Math.max(...(await shop.audit(id)).bookings.map((booking) => booking.committedAtMs));
      await eventually(async () => {
        const [product] = await shop.sql('SELECT modified_ms FROM NS_sale.products WHERE id = ?', [productId]);
        expect(product.modified_ms).toBeGreaterThanOrEqual(lastWinMs);
      });
    });
    expect(updates).toBeLessThan(25);
  },
);

mechanism(
  'shardedOrders',
  "one item's orders, and its index, are spread over the databases",
  async (shop, _, urls) => {
    const { id } = await shop.createSale({ stock: 200 });
    await shop.crowd(id, buyers(200));
    await shop.audit(id);
    expect((await shop.admin('GET', paths.itemOrders(id))).orders).toHaveLength(200);
    for (const [shard, url] of urls.entries()) {
      for (const table of ['orders', 'orders_by_item']) {
        const rows = await shop.sql(`SELECT buyer FROM NS_orders_${shard}.${table}`, [], url);
        expect(Math.abs(rows.length - 100)).toBeLessThan(50);
        if (table === 'orders') expect(rows.filter(({ buyer }) => placeOf(buyer, 2) !== shard)).toEqual([]);
      }
    }
  },
  () => {
    const orderMysqlUrls = [stores.mysqlUrl, stores.urls.hotMysqlUrl];
    return { urls: { orderMysqlUrls }, context: orderMysqlUrls };
  },
);

mechanism(
  'replicaReads',
  'orders are shown from the replica, and from the primary when the replica lacks them',
  async (shop, patienceMs) => {
    const [replicaUrl] = stores.urls.replicaMysqlUrls;
    const { id } = await shop.createSale({ stock: 10 });
    const sourceFor = async (buyer) =>
      (await shop.get(paths.order((await shop.insist(id, buyer)).orderId), asBuyer(buyer))).json.source;
    await eventually(async () => expect(await sourceFor('early')).toBe('replica'), patienceMs);

    await shop.sql('STOP REPLICA SQL_THREAD', [], replicaUrl);
    try {
      await eventually(async () => expect(await sourceFor('late')).toBe('primary'));
      await eventually(async () =>
        expect(await shop.events('alert')).toContainEqual(expect.objectContaining({ name: 'replicaDown' })),
      );
    } finally {
      await shop.sql('START REPLICA SQL_THREAD', [], replicaUrl);
    }
  },
  () => ({ urls: { replicaMysqlUrls: stores.urls.replicaMysqlUrls }, settings: { monitoring: { intervalMs: 200 } } }),
);

mechanism(
  'saleSwitch',
  'sales pause while Redis is cut off',
  async (shop, patienceMs) => {
    const { id } = await shop.createSale({ stock: 10 });
    const { relay } = shop.stack.links.find(({ server }) => server === stores.servers.redis[0]);
    onTestFinished(relay.impose({ kind: 'drop-reply', share: 1 }));
    await eventually(async () => expect((await shop.buy(id, 'a')).outcome).toBe('paused'), patienceMs);
  },
  () => ({ relays: true, settings: { hotRowQueue: { maxWaitMs: 100 } } }),
);

mechanism(
  'orderFallback',
  'wins go on while orders cannot be written, and are shown meanwhile',
  async (shop, patienceMs) => {
    const { id } = await shop.createSale({ stock: 10 });
    await shop.sql('RENAME TABLE NS_orders_0.orders TO NS_orders_0.away');
    try {
      await eventually(async () => expect((await shop.buy(id, 'a')).outcome).toBe('won'), patienceMs);
      expect((await shop.get(paths.order(`${id}-1`), asBuyer('a'))).json.source).toBe('booking');
    } finally {
      await shop.sql('RENAME TABLE NS_orders_0.away TO NS_orders_0.orders');
    }
    expect((await shop.audit(id)).orders).toHaveLength(1);
  },
);

mechanism(
  'monitoring',
  'a crossed threshold sends an e-mail',
  async (shop, patienceMs, subjects) => {
    subjects.length = 0;
    const { id } = await shop.createSale({ stock: 10 });
    await shop.insist(id, 'a');
    await eventually(() => expect(subjects).toContain('ALERT: Orders are slow'), patienceMs);
  },
  async () => {
    const { subjects, mail } = await startMailServer();
    return {
      context: subjects,
      settings: { monitoring: { intervalMs: 100, mail, thresholds: { orderLatencyMs: 0 } } },
    };
  },
);

mechanism(
  'caps',
  'two threads of 200 ms serve ten requests a second',
  async (shop) => {
    const startMs = performance.now();
    await Promise.all(buyers(8).map(() => shop.get(paths.status('none'))));
    expect(performance.now() - startMs).toBeGreaterThan(780);
  },
  () => ({ settings: { caps: { maxThreads: 2, serviceTimeMs: 200 } } }),
);

test('every mechanism has a test above', () => {
  expect(tested).toEqual(Object.keys(settingsSchema.shape).filter((key) => !['strategy', 'roles'].includes(key)));
  expect(tested).toHaveLength(18);
});
