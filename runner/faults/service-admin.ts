// The reference service's admin routes and tables, as far as faults use them.
import { randomInt } from 'node:crypto';
import type { Connection } from 'mysql2/promise';
import type { RunEvent } from '../../core/evidence.ts';
import { selectRows } from '../stack/clients.ts';
import type { Stack } from '../stack/stack.ts';

const ADMIN_TIMEOUT_MS = 3000;

interface ServiceEvent {
  atMs: number;
  kind: 'switch' | 'alert' | 'move';
  name: string;
  active: boolean;
}

/** Any process will do, and a retry may find one that is up. */
async function callAdmin(stack: Stack, method: string, path: string, body?: object): Promise<string> {
  const response = await fetch(`${stack.serviceUrls[randomInt(stack.serviceUrls.length)]}${path}`, {
    method,
    headers: { authorization: `Bearer ${stack.adminToken}`, ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(ADMIN_TIMEOUT_MS),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path} was answered ${response.status}`);
  return text;
}

export async function warmUp(stack: Stack, saleId: string): Promise<void> {
  await callAdmin(stack, 'POST', `/admin/sales/${saleId}/warm-up`);
}

export async function setPaused(stack: Stack, paused: boolean): Promise<void> {
  await callAdmin(stack, 'PUT', '/admin/switch', { paused });
}

/** Switch changes and alerts since time zero, each lasting until it was cleared. */
export async function serviceEvents(stack: Stack, zeroEpochMs: number): Promise<RunEvent[]> {
  const { events } = JSON.parse(await callAdmin(stack, 'GET', '/admin/events')) as { events: ServiceEvent[] };
  const marks: RunEvent[] = [];
  for (const { atMs, kind, name, active } of events.toSorted((a, b) => a.atMs - b.atMs)) {
    const timeMs = atMs - zeroEpochMs;
    // Each step of a move has an event, and the report needs only the one that ends it.
    if (kind === 'move') {
      if (!active) marks.push({ timeMs, kind: 'sale', label: 'moved to the hot database' });
      continue;
    }
    const label = `${kind}: ${name}`;
    const open = marks.find((mark) => mark.label === label && mark.untilMs === undefined);
    if (open && !active) open.untilMs = timeMs;
    if (!open && active && timeMs >= 0) marks.push({ timeMs, kind, label });
  }
  return marks;
}

/** Where a sale's row may be: an isolated item moves to the hot database. */
export function saleDatabases({ stores, namespace }: Stack): { url: string; name: string }[] {
  const { mysqlUrl, hotMysqlUrl } = stores.urls;
  const hot = hotMysqlUrl ? [{ url: hotMysqlUrl, name: `${namespace}_hot` }] : [];
  return [{ url: mysqlUrl, name: `${namespace}_sale` }, ...hot];
}

/** The fewest of any sale, or Infinity where none is here. It counts bookings, as not every strategy keeps a count. */
export async function unitsLeft(connection: Connection, database: string, saleIds: string[]): Promise<number> {
  const sql = `SELECT stock - (SELECT COUNT(*) FROM ??.bookings WHERE sale_id = sales.id) AS units
               FROM ??.sales WHERE id IN (?)`;
  const rows = await selectRows<{ units: number }>(connection, sql, [database, database, saleIds]);
  return Math.min(...rows.map(({ units }) => units));
}

/** The lock lasts until the connection ends. Returns whether the row was there. */
export async function lockSaleRow(connection: Connection, database: string, saleId: string): Promise<boolean> {
  const rows = await selectRows(connection, 'SELECT id FROM ??.sales WHERE id = ? FOR UPDATE', [database, saleId]);
  return rows.length > 0;
}
