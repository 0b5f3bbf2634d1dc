import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { distPath } from '../../runner/paths.ts';
import { findProgram } from '../../runner/programs/find.ts';
import { withDatabase } from '../../runner/stack/clients.ts';
import { startService } from '../../runner/stack/service.ts';
import { startStores } from '../../runner/stack/stores.ts';
import { paths } from '../../target/contract.ts';
import { launchBrowser, seriousAxeFindings } from '../support/browser.ts';
import { buyers, eventually, Shop } from '../support/shop.ts';

const promtool = await findProgram('promtool');
const chromium = await findProgram('chromium');

let stores, shop;
beforeAll(async () => {
  stores = await startStores();
  shop = await Shop.open(stores);
});
afterAll(async () => {
  await shop?.close();
  await stores?.stop();
});

/** Sends raw bytes. `reply` is all that came back by the time the service closed the socket. */
function raw(bytes, url = shop.stack.url) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const exchange = { socket, text: '' };
  socket.on('data', (chunk) => (exchange.text += chunk)).write(bytes);
  exchange.reply = new Promise((resolve) => socket.on('close', () => resolve(exchange.text)));
  return exchange;
}

test('malformed, oversized and slow requests, and admin calls without the token, get a 4xx and change nothing', async () => {
  const { id } = await shop.createSale({ stock: 10 });
  const start = `POST ${paths.orders(id)} HTTP/1.1\r\nhost: x\r\nconnection: close\r\n`;
  const purchase = `${start}x-buyer-id: a\r\n`;
  const admin = `POST ${paths.sales} HTTP/1.1\r\nhost: x\r\nconnection: close\r\n`;
  const withBody = (body) => `content-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
  const authorised = `${admin}authorization: Bearer ${shop.stack.adminToken}\r\n`;
  const cases = [
    [408, ''],
    [408, purchase],
    [408, `${purchase}content-length: 10\r\n\r\n{`],
    [400, 'not HTTP at all\r\n\r\n'],
    [400, `${start}\r\n`],
    [400, `${start}x-buyer-id: ${'a'.repeat(129)}\r\n\r\n`],
    [400, `${start}x-buyer-id: a b\r\n\r\n`],
    [400, `${start}x-buyer-id: é\r\n\r\n`],
    [400, `${purchase}x-buyer-id: b\r\n\r\n`],
    [400, purchase + withBody('{"broken')],
    [400, `GET /sales/%zz HTTP/1.1\r\nhost: x\r\nconnection: close\r\n\r\n`],
    [431, `${purchase}x-padding: ${'a'.repeat(20_000)}\r\n\r\n`],
    [413, `${purchase}content-type: application/json\r\ncontent-length: 10000000\r\n\r\n`],
    [404, `${purchase.replace(id, '0123456789abcdef')}\r\n`],
    [404, `${purchase.replace(id, "1'--")}\r\n`],
    [401, admin + withBody('{"stock":1}')],
    [401, `${admin}authorization: Bearer wrong\r\n${withBody('{"stock":1}')}`],
    ...[
      '',
      'null',
      '{"stock":-1}',
      '{"stock":1.5}',
      '{"stock":"1"}',
      '{"stock":1,"stok":1}',
      '{"stock":1,"endsAt":"noon"}',
    ].map((body) => [400, authorised + withBody(body)]),
    [400, authorised + withBody('{"stock":1,"startsAt":"2030-01-02T00:00:00Z","endsAt":"2030-01-01T00:00:00Z"}')],
  ];
  const countSales = () => shop.sql('SELECT COUNT(*) FROM NS_sale.sales');
  const salesBefore = await countSales();
  const replies = await Promise.all(cases.map(([, bytes]) => raw(bytes).reply));
  expect(replies.map((reply) => Number(reply.split(' ')[1]))).toEqual(cases.map(([status]) => status));
  expect(await countSales()).toEqual(salesBefore);
  expect((await shop.admin('GET', paths.ledger(id))).bookings).toEqual([]);
  // An empty body is fine, however it is labelled.
  expect(await raw(purchase + withBody('')).reply).toMatch(/^HTTP\/1.1 201/);
});

test('OpenAPI describes every route, and every admin route refuses a caller without the token', async () => {
  const { json } = await shop.get(paths.openApi);
  const routes = Object.values(paths).map((path) => (typeof path === 'string' ? path : path('{id}')));
  expect(Object.keys(json.paths).sort()).toEqual(routes.sort());
  expect(Object.keys(json.paths[paths.orders('{id}')].post.responses)).toEqual(
    expect.arrayContaining(['201', '409', '429', '503']),
  );
  for (const route of routes.filter((path) => path.startsWith('/admin')))
    for (const method of Object.keys(json.paths[route]))
      expect((await shop.send(method.toUpperCase(), route.replace('{id}', 'x'))).status).toBe(401);
});

test.skipIf(!promtool)('the metrics pass promtool, and hold every monitored signal', async () => {
  const text = await eventually(async () => {
    const { text } = await shop.get(paths.metrics);
    for (const name of ['redis_cpu_cores', 'order_backlog', 'primary_io_per_second', 'primary_threads_running'])
      expect(text).toMatch(new RegExp(`^stampede_${name} \\d`, 'm'));
    return text;
  });
  expect(await execa(promtool.path, ['check', 'metrics'], { input: text, reject: false })).toMatchObject({
    exitCode: 0,
    stderr: '',
  });
});

test('pipelined requests, HEAD and text outside ASCII get whole answers in order', async () => {
  const { id } = await shop.admin('POST', paths.products, { name: '秒杀 🎁', stock: 1 });
  const ask = (method, more = '') => `${method} ${paths.product(id)} HTTP/1.1\r\nhost: x\r\n${more}\r\n`;
  const reply = await raw(ask('GET') + ask('HEAD') + ask('GET', 'connection: close\r\n')).reply;
  const bodies = reply
    .split('HTTP/1.1 200 OK')
    .slice(1)
    .map((answer) => answer.split('\r\n\r\n')[1]);
  const { text, json } = await shop.get(paths.product(id));
  expect([json.name, bodies]).toEqual(['秒杀 🎁', [text, '', text]]);
});

test('a process serves only the APIs of its roles', async () => {
  const { url } = await shop.stack.addProcess({ roles: ['catalogue'] });
  const { id } = await shop.createSale({ stock: 1 });
  expect((await shop.get(paths.status(id), { url })).json).toMatchObject({ state: 'open', left: 1 });
  expect((await shop.buy(id, 'a', url)).status).toBe(404);
});

test('caps leave a connection past the limit hanging, sweep idle ones, and close the socket when the queue is full', async () => {
  const caps = { maxConnections: 3, keepAliveTimeoutMs: 1000, maxThreads: 1, maxQueueSize: 1, serviceTimeMs: 300 };
  const { url } = await shop.stack.addProcess({ caps });
  const request = `GET ${paths.status('none')} HTTP/1.1\r\nhost: x\r\n\r\n`;

  const three = buyers(3).map(() => raw(request, url));
  expect(await Promise.race(three.map(({ reply }) => reply))).toBe('');
  await eventually(() => expect(three.filter(({ text }) => text.includes('404'))).toHaveLength(2));

  // Two idle connections and this one fill the limit, so the next is served only once one of them is swept.
  const filler = raw(request, url);
  await once(filler.socket, 'data');
  const late = raw(request, url);
  await once(late.socket, 'data');
  expect(three.filter(({ socket }) => socket.destroyed).length).toBeGreaterThan(1);
  expect(await shop.metric('caps_rejections_total', url)).toBe(1);
});

test.skipIf(!chromium)('the sale page counts down, sells one unit, and keeps text as text', async () => {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await (await browser.newContext()).newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  const name = '<script>alert(1)</script> & 秒杀';
  const shows = (selector, pattern) =>
    eventually(async () => expect(await page.textContent(selector)).toMatch(pattern));

  const early = await shop.createSale({ stock: 1, name, startsAt: new Date(Date.now() + 3_600_000).toISOString() });
  await page.goto(shop.stack.url + paths.page(early.id));
  await shows('#countdown', /^Starts in 00:59:/);
  expect([await page.textContent('h1'), await page.isDisabled('#buy')]).toEqual([name, true]);

  const { id } = await shop.createSale({ stock: 1, startsAt: new Date(Date.now() + 700).toISOString() });
  await page.goto(shop.stack.url + paths.page(id));
  await shows('#stock', '1 of 1 left');
  await page.click('#buy');
  await shows('#result', `You got one. Your order is ${id}-1`);
  await shows('#stock', '0 of 1 left');
  expect(await seriousAxeFindings(page)).toEqual([]);

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await page.click('#buy');
  await shows('#result', 'Sold out.');
  expect(problems).toEqual([]);
});

describe('starting', () => {
  const launch = (changes) => ({
    host: '127.0.0.1',
    adminToken: 'secret',
    namespace: 'fixture',
    ...stores.urls,
    settings: {},
    ...changes,
  });
  const failToStart = async (changes) => {
    const env = { STAMPEDE_SERVICE: JSON.stringify(launch(changes)) };
    const { exitCode, stderr } = await execa(process.execPath, [distPath('service.js')], {
      env,
      reject: false,
      timeout: 60_000,
    });
    expect([exitCode, stderr.split('\n').length]).toEqual([2, 1]);
    return stderr;
  };

  test('bad settings are named in one line', async () => {
    expect(await failToStart({ settings: { strategy: 'fast', redisGate: { bucket: 2 } } })).toMatch(
      /strategy.*batched.*bucket.*buckets/,
    );
  });

  test('databases in format 1 open and go on selling; a newer format or another shard count is refused', async () => {
    const statements = readFileSync('test/fixtures/sale-format-1.sql', 'utf8')
      .split(/;;\n/)
      .filter((sql) => sql.trim());
    await withDatabase(stores.mysqlUrl, async (database) => {
      for (const sql of statements) await database.query(sql);
    });
    const service = await startService(launch(), {});
    onTestFinished(() => service.kill());
    const old = new Shop({ url: service.url, urls: [service.url], adminToken: 'secret' });
    const [{ id }] = await shop.sql('SELECT id FROM fixture_sale.sales');

    // The dump holds three of five units sold, and the third not yet drained.
    for (const [i, buyer] of ['ann', 'bob', 'cy'].entries())
      expect(await old.insist(id, buyer)).toMatchObject({ status: 200, orderId: `${id}-${i + 1}` });
    await old.crowd(id, buyers(5));
    expect((await old.audit(id)).orders).toHaveLength(5);

    expect(await failToStart({ orderMysqlUrls: [stores.mysqlUrl, stores.mysqlUrl] })).toMatch('shard 1 of 1, not');
    await shop.sql('UPDATE fixture_sale.format SET version = 99');
    expect(await failToStart()).toMatch('format 99');
  });
});
