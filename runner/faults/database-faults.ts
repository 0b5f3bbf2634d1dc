import { selectRows, withDatabase } from '../stack/clients.ts';
import { lockSaleRow, saleDatabases } from './service-admin.ts';
import { serversOf } from './store-faults.ts';
import type { Arm } from './strike.ts';

const KILL_EVERY_MS = 200;

function killConnectionsTo(url: string, namespace: string): Promise<void> {
  return withDatabase(url, async (connection) => {
    const sql = 'SELECT id FROM information_schema.processlist WHERE LOCATE(?, db) = 1';
    const rows = await selectRows<{ id: number }>(connection, sql, [namespace]);
    // Some end by themselves before their turn.
    const kills = await Promise.allSettled(rows.map(({ id }) => connection.query('KILL CONNECTION ?', [Number(id)])));
    if (!kills.some(({ status }) => status === 'fulfilled')) throw new Error('the service had no connection to kill');
  });
}

export const killConnections: Arm =
  ({ stack }) =>
  async ({ repeat }) => {
    const servers = serversOf(stack, 'database');
    await repeat(KILL_EVERY_MS, () => Promise.all(servers.map(({ url }) => killConnectionsTo(url, stack.namespace))));
  };

export const holdHotRow: Arm =
  ({ stack, saleIds }) =>
  async ({ hold }) => {
    serversOf(stack, 'database');
    const holdings = saleDatabases(stack).map(({ url, name }) =>
      withDatabase(url, async (connection) => {
        await connection.beginTransaction();
        const locked = await Promise.all(saleIds.map((saleId) => lockSaleRow(connection, name, saleId)));
        await hold();
        return locked.includes(true);
      }),
    );
    if (!(await Promise.all(holdings)).includes(true)) throw new Error("the sale's row was not found");
  };

export const stallReplica: Arm =
  ({ stack }) =>
  async ({ hold }) => {
    const onReplicas = (sql: string): Promise<unknown> =>
      Promise.all(
        serversOf(stack, 'replica').map(({ url }) => withDatabase(url, (connection) => connection.query(sql))),
      );
    try {
      await onReplicas('STOP REPLICA SQL_THREAD');
      await hold();
    } finally {
      await onReplicas('START REPLICA SQL_THREAD');
    }
  };
