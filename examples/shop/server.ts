// A small shop with an API of its own: logins, tokens, 200 with an error code, queued orders and its own tables.
// SHOP_OVERSELL=1 plants the classic bug, where stock is read and written in two steps.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import Fastify from 'fastify';
import { createConnection, createPool, type ResultSetHeader, type RowDataPacket } from 'mysql2/promise';

const { SHOP_MYSQL_URL = '', SHOP_ADMIN_KEY, SHOP_OVERSELL, PORT = '8080' } = process.env;
if (!SHOP_MYSQL_URL || !SHOP_ADMIN_KEY) throw new Error('Set SHOP_MYSQL_URL and SHOP_ADMIN_KEY');

const Code = { ok: 0, queued: 1, badLogin: 401, soldOut: 5001 };
const QUEUE_DELAY_MS = 150;

const admin = await createConnection({ uri: SHOP_MYSQL_URL, multipleStatements: true });
await admin.query(`
  CREATE DATABASE IF NOT EXISTS example_shop;
  CREATE TABLE IF NOT EXISTS example_shop.goods (id INT PRIMARY KEY, initial INT, remaining INT);
  CREATE TABLE IF NOT EXISTS example_shop.t_order (
    id BIGINT PRIMARY KEY AUTO_INCREMENT, goods_id INT, username VARCHAR(64), amount INT, state VARCHAR(16)
  ) AUTO_INCREMENT = 1800000000000000001`);
await admin.end();
const db = createPool({ uri: SHOP_MYSQL_URL, database: 'example_shop', supportBigNumbers: true });

const usernamesByToken = new Map<string, string>();
const resultsByTicket = new Map<string, { code: number; data?: { orderNo: string } }>();

async function takeUnit(): Promise<boolean> {
  if (!SHOP_OVERSELL) {
    const [taken] = await db.query<ResultSetHeader>('UPDATE goods SET remaining = remaining - 1 WHERE remaining > 0');
    return taken.affectedRows === 1;
  }
  const [[goods]] = await db.query<RowDataPacket[]>('SELECT remaining FROM goods');
  await sleep(QUEUE_DELAY_MS);
  if (goods?.remaining > 0) await db.query('UPDATE goods SET remaining = remaining - 1');
  return goods?.remaining > 0;
}

async function fulfil(ticket: string, username: string): Promise<void> {
  await sleep(QUEUE_DELAY_MS);
  if (!(await takeUnit())) return void resultsByTicket.set(ticket, { code: Code.soldOut });
  const [order] = await db.query<ResultSetHeader>("INSERT INTO t_order VALUES (NULL, 1, ?, 1, 'NEW')", [username]);
  resultsByTicket.set(ticket, { code: Code.ok, data: { orderNo: String(order.insertId) } });
}

const app = Fastify();

app.post<{ Body: { stock: number } }>('/admin/reset', async ({ headers, body }, reply) => {
  if (headers['x-admin-key'] !== SHOP_ADMIN_KEY) return reply.code(403).send();
  await db.query('DELETE FROM t_order');
  await db.query('REPLACE INTO goods VALUES (1, ?, ?)', [body.stock, body.stock]);
  return { code: Code.ok };
});

app.post<{ Body: { username: string; password: string } }>('/api/login', ({ body }) => {
  if (body.password !== `${body.username}-demo-password`) return { code: Code.badLogin };
  const token = randomUUID();
  usernamesByToken.set(token, body.username);
  return { code: Code.ok, data: { token } };
});

app.post('/api/seckill', ({ headers }) => {
  const username = usernamesByToken.get(headers.authorization?.replace('Bearer ', '') ?? '');
  if (!username) return { code: Code.badLogin };
  const ticket = randomUUID();
  resultsByTicket.set(ticket, { code: Code.queued });
  void fulfil(ticket, username);
  return { code: Code.queued, data: { ticket } };
});

app.get<{ Params: { ticket: string } }>(
  '/api/result/:ticket',
  ({ params }) => resultsByTicket.get(params.ticket) ?? {},
);

console.log(await app.listen({ host: '127.0.0.1', port: Number(PORT) }));
