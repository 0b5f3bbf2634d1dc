import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { withRedis } from '../../runner/stack/clients.ts';
import { startStores } from '../../runner/stack/stores.ts';
import { paths } from '../../target/contract.ts';
import { placeOf } from '../../target/hash.ts';
import { startMailServer } from '../support/mail.ts';
import { buyers, eventually, inParallel, Shop } from '../support/shop.ts';

let stores, secondUrl;
beforeAll(async () => {
  stores = await startStores({ topology: { hotDatabase: true } });
  secondUrl = stores.urls.hotMysqlUrl;
});
afterAll(() => stores?.stop());

const redisEvents = async (shop) => (await shop.events('switch')).filter((event) => event.name === 'redis');

test('the switch trips within 2 s of Redis dying, and each process reopens as configured', async () => {
  const [redis] = stores.servers.redis;
  const [automatic, manual, fallback] = await Promise.all(
    [{ reopenAfterMs: 700 }, { reopen: 'operator' }, { onRedisTrouble: 'fallback', fallbackPerSecond: 10 }].map(
      (saleSwitch) => Shop.forTest(stores, { settings: { saleSwitch, hotRowQueue: { maxWaitMs: 200 } } }),
    ),
  );
  const shops = [automatic, manual, fallback];
  const [a, m, f] = await Promise.all(shops.map(async (shop) => (await shop.createSale({ stock: 500 })).id));

  onTestFinished(() => redis.start());
  await redis.kill();
  const diedMs = Date.now();
  for (const shop of shops)
    await eventually(async () => expect(await redisEvents(shop)).toMatchObject([{ active: true }]));
  expect((await redisEvents(automatic))[0].atMs - diedMs).toBeLessThan(2000);
  expect(await automatic.buy(a, 'a')).toMatchObject({ status: 503, outcome: 'paused' });
  expect((await automatic.get(paths.ready)).status).toBe(503);
  expect((await automatic.get(paths.status(a))).json.state).toBe('paused');

  const rush = await Promise.all(buyers(100).map((buyer) => fallback.buy(f, buyer)));
  expect(new Set(rush.map(({ outcome }) => outcome))).toEqual(new Set(['won', 'busy']));
  // The operator's switch needs no Redis.
  await fallback.admin('PUT', paths.saleSwitch, { paused: true });
  await eventually(async () => expect((await fallback.buy(f, 'late')).outcome).toBe('paused'));

  const startingMs = Date.now();
  await redis.start();
  expect((await automatic.insist(a, 'a')).outcome).toBe('won');
  await eventually(async () => expect((await redisEvents(automatic))[1].atMs - startingMs).toBeGreaterThan(450));
  expect((await manual.buy(m, 'a')).outcome).toBe('paused');
  await manual.admin('PUT', paths.saleSwitch, { paused: false });
  expect((await manual.insist(m, 'a')).outcome).toBe('won');
  await Promise.all([automatic.audit(a), manual.audit(m), fallback.audit(f)]);
});

test('the switch trips within 2 s of Redis going silent, and dropped replies cost no stock', async () => {
  const shop = await Shop.forTest(stores, {
    relays: true,
    settings: { saleSwitch: { reopenAfterMs: 0 }, redisGate: { leaseMs: 300 } },
  });
  const { id } = await shop.createSale({ stock: 150 });
  const [redisLink, databaseLink] = shop.stack.links;
  const heal = redisLink.relay.impose({ kind: 'black-hole' });
  const silentMs = Date.now();
  const [trip] = await eventually(async () => {
    expect(await redisEvents(shop)).not.toEqual([]);
    return redisEvents(shop);
  }).finally(heal);
  expect(trip.atMs - silentMs).toBeLessThan(2000);

  await shop.insist(id, 'first');
  const stopDropping = databaseLink.relay.impose({ kind: 'drop-reply', share: 0.1 });
  const answers = await inParallel(buyers(200), 4, (buyer) => shop.buy(id, buyer)).finally(stopDropping);
  expect(answers.map(({ outcome }) => outcome)).toContain('unknown');
  await shop.crowd(id, buyers(200));
  expect((await shop.audit(id)).orders).toHaveLength(150);
});

test('with the order database down, wins go on, two processes send one alert, and each booking becomes one order', async () => {
  const [orderDatabase] = stores.servers['hot-database'];
  const { subjects, mail } = await startMailServer();
  const monitoring = { intervalMs: 100, clearAfterMs: 1000, mail, thresholds: { orderBacklogAgeMs: 500 } };
  const shop = await Shop.forTest(stores, {
    topology: { processes: 2 },
    urls: { orderMysqlUrls: [secondUrl] },
    settings: { monitoring },
  });
  const aboutBacklog = () =>
    subjects.filter((subject) => /Bookings/.test(subject)).map((subject) => subject.split(':')[0]);
  const { id } = await shop.createSale({ stock: 300 });

  onTestFinished(() => orderDatabase.start());
  await orderDatabase.kill();
  expect((await shop.crowd(id, buyers(400))).filter(({ outcome }) => outcome === 'won')).toHaveLength(300);
  await eventually(() => expect(aboutBacklog()).toEqual(['ALERT']));
  // A timed check sets the gauge, and the alert may have come before the last win.
  await eventually(async () => expect(await shop.metric('order_backlog ')).toBe(300));
  // A process can even start meanwhile.
  await shop.stack.addProcess({ roles: ['drain'] });

  await orderDatabase.start();
  expect((await shop.audit(id)).orders).toHaveLength(300);
  await eventually(() => expect(aboutBacklog()).toEqual(['ALERT', 'CLEARED']));
  await sleep(300);
  expect(aboutBacklog()).toEqual(['ALERT', 'CLEARED']);
});

test('a mail server that hangs, and then is down, does not touch the sale, and gets the alert once it is back', async () => {
  const sockets = [];
  const silent = createServer((socket) => sockets.push(socket.on('error', () => {})));
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  const { port } = silent.address();
  const mail = { smtpUrl: `smtp://127.0.0.1:${port}`, to: 'ops@example.test' };
  const shop = await Shop.forTest(stores, {
    settings: { monitoring: { intervalMs: 100, mail, thresholds: { redisWriteMs: 0 } } },
  });
  const { id } = await shop.createSale({ stock: 200 });
  const allWin = async (prefix) =>
    expect(
      new Set(await inParallel(buyers(100, prefix), 20, async (buyer) => (await shop.buy(id, buyer)).status)),
    ).toEqual(new Set([201]));

  await eventually(() => expect(sockets).toHaveLength(1));
  await allWin('while-slow');
  silent.close();
  for (const socket of sockets) socket.destroy();
  await allWin('while-down');
  const { subjects } = await startMailServer(port);
  await eventually(() => expect(subjects).toContain('ALERT: Redis writes are slow'));
  await shop.audit(id);
});

test('a move that is killed after each of its steps is finished by another process, in mid-sale', async () => {
  const steps = ['announce', 'copy', 'fence', 'catch up', 'open', 'retire'];
  // Unfinished moves are taken up by the drain role, which no process has until every mover is dead.
  const shop = await Shop.forTest(stores, {
    urls: { hotMysqlUrl: secondUrl },
    settings: { hotSpots: false, roles: ['sale'] },
  });
  const sales = await inParallel(steps, 1, async () => (await shop.createSale({ stock: 60 })).id);
  const stepsOf = async (id) =>
    (await shop.events('move')).filter(({ detail }) => detail.includes(id)).map(({ name }) => name);
  await Promise.all(sales.map((id) => shop.crowd(id, buyers(20, 'before'))));

  const crowds = await inParallel(steps.entries(), 2, async ([i, step]) => {
    const id = sales[i];
    const mover = await shop.stack.addProcess({ isolation: { haltAfter: step } });
    const moving = shop.tryAdmin('POST', paths.isolate(id), undefined, mover.url).catch(() => 'cut off');
    const crowd = shop.crowd(id, buyers(20, 'during'), 1);
    await eventually(async () => expect(await stepsOf(id)).toContain(step));
    await mover.kill();
    expect(await moving).toBe('cut off');
    expect(await stepsOf(id)).toHaveLength(i + 1);
    return { crowd };
  });

  await shop.stack.addProcess({ roles: ['drain'] });
  await Promise.all(crowds.map(({ crowd }) => crowd));
  for (const id of sales) {
    await eventually(async () => expect(await stepsOf(id)).toContain('retire'));
    await shop.crowd(id, [...buyers(20, 'before'), ...buyers(40, 'after')]);
    expect((await shop.audit(id)).orders).toHaveLength(60);
    expect(await shop.sql('SELECT sold FROM NS_hot.sales WHERE id = ?', [id], secondUrl)).toEqual([{ sold: 60 }]);
  }
});

test('buckets over three Redis masters sell exactly the stock, and leave none stranded', async () => {
  const cluster = await startStores({ topology: { redisMasters: 3 }, mysqlUrl: stores.mysqlUrl });
  onTestFinished(() => cluster.stop());
  const shop = await Shop.forTest(cluster, { topology: { processes: 2 }, settings: { redisGate: { buckets: 3 } } });

  const { id } = await shop.createSale({ stock: 100 });
  await inParallel(buyers(600), 100, (buyer) => Promise.all([shop.insist(id, buyer), shop.insist(id, buyer)]));
  expect((await shop.audit(id)).orders).toHaveLength(100);
  // On a busy machine a script can time out, and its winners come only with the next warm-up.
  await eventually(() => shop.admin('POST', paths.warmUp(id)));
  for (const url of cluster.urls.redisUrls)
    expect(await withRedis(url, (redis) => redis.keys(`*${id}*winners`))).toHaveLength(1);

  // Every buyer falls in one bucket, which must still get the whole stock.
  const lopsided = await shop.createSale({ stock: 50 });
  await shop.crowd(
    lopsided.id,
    buyers(300)
      .filter((buyer) => placeOf(buyer, 3) === 0)
      .slice(0, 50),
  );
  expect((await shop.audit(lopsided.id)).orders).toHaveLength(50);

  const counter = await shop.createSale({ stock: 10, strategy: 'redis-counter' });
  await shop.crowd(counter.id, buyers(30));
  expect((await shop.audit(counter.id)).orders).toHaveLength(10);
});

test('with any one master of a cluster dead and no buyers, the switch and the alert hold until it is back', async () => {
  const cluster = await startStores({ topology: { redisMasters: 3 }, mysqlUrl: stores.mysqlUrl });
  onTestFinished(() => cluster.stop());
  const shop = await Shop.forTest(cluster, {
    settings: { saleSwitch: { reopenAfterMs: 300 }, monitoring: { intervalMs: 100, clearAfterMs: 300 } },
  });
  const changes = async () => {
    const alerts = (await shop.events('alert')).filter(({ name }) => name === 'redisDown');
    return [await redisEvents(shop), alerts].map((events) => events.map(({ active }) => active));
  };
  const bothAre = (active) =>
    eventually(async () => expect((await changes()).map((states) => states.at(-1))).toEqual([active, active]));

  for (const master of cluster.servers.redis) {
    await master.kill();
    await bothAre(true);
    const atTrip = await changes();
    await sleep(2000);
    expect(await changes()).toEqual(atTrip);
    await master.start();
    await bothAre(false);
  }
});

test('a booking that comes into sight after a later one still becomes an order', async () => {
  const shop = await Shop.forTest(stores);
  const { id } = await shop.createSale({ stock: 3 });
  const book = (unit) =>
    shop.sql('INSERT INTO NS_sale.bookings VALUES (?, ?, ?, ?, 0)', [id, `buyer${unit}`, unit, `${id}-${unit}`]);
  const ordered = async () => (await shop.admin('GET', paths.ledger(id))).orders.map(({ buyer }) => buyer).sort();

  // What a snapshot of a busy MariaDB now and then shows.
  await book(1);
  await book(3);
  await shop.sql('UPDATE NS_sale.sales SET sold = 3 WHERE id = ?', [id]);
  await eventually(async () => expect(await ordered()).toContain('buyer1'));
  await book(2);
  await eventually(async () => expect(await ordered()).toEqual(['buyer1', 'buyer2', 'buyer3']));
});
