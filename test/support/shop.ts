import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { expect, onTestFinished } from 'vitest';
import { Audit } from '../../analysis/audit/audit.ts';
import { connectToDatabase, withDatabase, withRedis } from '../../runner/stack/clients.ts';
import { startStack } from '../../runner/stack/stack.ts';
import { paths } from '../../target/contract.ts';
import { toLedger } from '../../workflows/run/ledgers.ts';

/** Generous, since MySQL may run under emulation. */
export const PATIENCE_MS = 60_000;

export const buyers = (count, prefix = 'u') => Array.from({ length: count }, (_, i) => `${prefix}${i}`);

/** Waits until the assertions inside hold. */
export async function eventually(check, patienceMs = PATIENCE_MS) {
  const deadlineMs = performance.now() + patienceMs;
  for (; ; await sleep(25)) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadlineMs) throw error;
    }
  }
}

export async function inParallel(items, width, work) {
  const queue = items[Symbol.iterator]();
  const results = [];
  await Promise.all(
    Array.from({ length: width }, async () => {
      for (const item of queue) results.push(await work(item));
    }),
  );
  return results;
}

/** The reference service as its users see it. It remembers what each buyer was told, for the audit. */
export class Shop {
  history = [];
  turn = 0;
  dispatcher = new Agent();

  constructor(stack) {
    this.stack = stack;
  }

  /** `urls` replaces some of the stores' URLs, so that one set of servers can play several topologies. */
  static async open(stores, { urls, settings, ...options } = {}) {
    const { redisUrls, mysqlUrl } = stores.urls;
    // The drain is quicker than by default, so that audits wait less.
    const own = { orderFallback: { intervalMs: 50 }, ...settings };
    return new Shop(
      await startStack({ stores: { ...stores, urls: { redisUrls, mysqlUrl, ...urls } }, settings: own, ...options }),
    );
  }

  /** One that closes when the current test ends. */
  static async forTest(stores, options) {
    const shop = await Shop.open(stores, options);
    onTestFinished(() => shop.close());
    return shop;
  }

  async close() {
    await this.dispatcher.destroy();
    await Promise.all(this.stack.services.map((service) => service.kill()));
    await this.stack.stop();
  }

  async send(method, path, { url = this.stack.url, ...options } = {}) {
    const { statusCode, headers, body } = await request(url + path, {
      method,
      dispatcher: this.dispatcher,
      ...options,
    });
    const text = await body.text();
    return { status: statusCode, headers, text, json: /json/.test(headers['content-type']) && JSON.parse(text) };
  }

  get(path, options) {
    return this.send('GET', path, options);
  }

  tryAdmin(method, path, json, url) {
    const headers = { authorization: `Bearer ${this.stack.adminToken}` };
    return this.send(method, path, { headers, body: json && JSON.stringify(json), url });
  }

  async admin(method, path, json, url) {
    const response = await this.tryAdmin(method, path, json, url);
    if (response.status >= 300) throw new Error(`${method} ${path}: ${response.status} ${response.text}`);
    return response.json;
  }

  createSale(terms) {
    return this.admin('POST', paths.sales, terms);
  }

  async events(kind) {
    return (await this.admin('GET', paths.events)).events.filter((event) => event.kind === kind);
  }

  /** One click, at each process in turn. */
  async buy(saleId, buyer, url = this.stack.urls[this.turn++ % this.stack.urls.length]) {
    const { status, headers, json } = await this.send('POST', paths.orders(saleId), {
      url,
      headers: { 'x-buyer-id': buyer },
    }).catch(() => ({ status: 0, json: { outcome: 'connection_error' } }));
    const claim = { item: saleId, buyer, orderId: json.orderId ?? '' };
    this.history.push({ claim, outcome: json.outcome ?? `http_${status}`, endMs: Date.now() });
    return { status, headers, ...json };
  }

  /** Clicks until the answer is final. */
  insist(saleId, buyer, url) {
    return eventually(async () => {
      const answer = await this.buy(saleId, buyer, url);
      expect([200, 201, 409]).toContain(answer.status);
      return answer;
    });
  }

  crowd(saleId, ids, width = 50) {
    return inParallel(ids, width, (buyer) => this.insist(saleId, buyer));
  }

  /** Waits for the drain, requires all six invariants, and returns the ledger. */
  async audit(saleId) {
    const ledger = await eventually(async () => {
      const read = await this.admin('GET', paths.ledger(saleId));
      expect(read.backlog).toBe(0);
      return read;
    });
    const audit = new Audit([toLedger(saleId, ledger, 0)]);
    for (const sample of this.history) if (sample.claim.item === saleId) audit.sample(sample);
    expect(audit.finish({ hasWholeHistory: true }).checks.filter((check) => check.verdict !== 'pass')).toEqual([]);
    return ledger;
  }

  /** The sum of the series whose text starts so. */
  async metric(series, url = this.stack.serviceUrls[0]) {
    const lines = (await this.get(paths.metrics, { url })).text.split('\n');
    const matching = lines.filter((line) => line.startsWith(`stampede_${series}`));
    return matching.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  async growthOf(series, work) {
    const before = await this.metric(series);
    await work();
    return (await this.metric(series)) - before;
  }

  /** NS in the statement stands for the service's namespace. */
  sql(statement, values, url = this.stack.mysqlUrl) {
    const text = statement.replaceAll('NS_', `${this.stack.namespace}_`);
    return withDatabase(url, async (connection) => (await connection.query(text, values))[0]);
  }

  redis(use) {
    return withRedis(this.stack.redisUrl, use);
  }

  /** Locks a sale's row, and returns the function that lets it go. */
  async holdRow(saleId) {
    const connection = await connectToDatabase(this.stack.mysqlUrl);
    onTestFinished(() => connection.destroy());
    await connection.query('BEGIN');
    await connection.query(`SELECT id FROM ${this.stack.namespace}_sale.sales WHERE id = ? FOR UPDATE`, [saleId]);
    return () => connection.end();
  }

  /** Statements that are at a sale's row, which is where they wait while it is held. */
  async rowWaiters() {
    const rows = await this.sql(
      "SELECT id FROM information_schema.processlist WHERE db = 'NS_sale' AND (info LIKE 'UPDATE sales%' OR info LIKE '%FOR UPDATE' OR info LIKE 'CALL book%')",
    );
    return rows.length;
  }
}
