import { setTimeout as sleep } from 'node:timers/promises';
import type { Stack } from '../../runner/stack/stack.ts';
import { paths, type SaleLedger } from '../../target/contract.ts';

export const ENDLESS_STOCK = 100_000_000;

export async function admin<T>(stack: Stack, path: string, body?: object): Promise<T> {
  const response = await fetch(stack.url + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${stack.adminToken}` },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return (await response.json()) as T;
}

export function createSale(stack: Stack, terms: object): Promise<{ id: string; productId: string }> {
  return admin(stack, paths.sales, terms);
}

/** The sum over every series of these metrics. */
export async function metric(url: string, ...names: string[]): Promise<number> {
  const lines = (await (await fetch(url + paths.metrics)).text()).split('\n');
  const series = lines.filter((line) => names.includes(line.split(/[{ ]/)[0] ?? ''));
  return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/** wrk keeps no answers, so wins are held against the rows by count: it leaves `inFlight` requests unanswered. */
export async function audit(stack: Stack, saleId: string, wins: number, inFlight: number): Promise<void> {
  let ledger: SaleLedger;
  let tries = 0;
  do {
    await sleep(700);
    ledger = await admin(stack, paths.ledger(saleId));
  } while (ledger.backlog > 0 && ++tries < 20);
  if (ledger.backlog > 0) throw new Error(`${ledger.backlog} bookings are still waiting to become orders`);
  const { bookings, orders, sold, stock } = ledger;
  const buyerOf = new Map(bookings.map(({ orderId, buyer }) => [orderId, buyer]));
  const invariants = {
    'no oversell': bookings.length <= stock && (sold ?? bookings.length) === bookings.length,
    'one order a buyer': new Set(buyerOf.values()).size === bookings.length,
    'wins match rows': bookings.length >= wins && bookings.length <= wins + inFlight,
    'bookings become orders':
      orders.length === bookings.length &&
      orders.every(({ orderId, buyer }) => buyerOf.get(orderId) === buyer && buyerOf.delete(orderId)),
  };
  for (const [name, holds] of Object.entries(invariants)) if (!holds) throw new Error(`The audit failed: ${name}`);
}
