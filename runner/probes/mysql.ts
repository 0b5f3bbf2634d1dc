import { type Connection, createConnection, type RowDataPacket } from 'mysql2/promise';
import { READ_TIMEOUT_MS, type Reading, type Source } from './source.ts';

const STATUS: Record<string, [name: string, unit: string, kind: Reading['kind']]> = {
  Questions: ['queries', 'queries', 'counter'],
  Com_insert: ['inserts', 'statements', 'counter'],
  Com_update: ['updates', 'statements', 'counter'],
  Innodb_row_lock_waits: ['lockWaits', 'waits', 'counter'],
  Innodb_row_lock_time: ['lockWaitMs', 'ms', 'counter'],
  Threads_running: ['threadsRunning', 'threads', 'level'],
  Threads_connected: ['connections', 'connections', 'level'],
};

async function rows(connection: Connection, sql: string, values: unknown[] = []): Promise<RowDataPacket[]> {
  const [result] = await connection.query<RowDataPacket[]>({ sql, timeout: READ_TIMEOUT_MS }, values);
  return result;
}

/** Nothing on a primary, a stopped replica, or without the privilege to ask. */
async function replicaLag(connection: Connection): Promise<Reading[]> {
  const [status] = await rows(connection, 'SHOW REPLICA STATUS').catch(() => []);
  const lagSeconds: unknown = status?.Seconds_Behind_Source ?? status?.Seconds_Behind_Master;
  if (lagSeconds === null || lagSeconds === undefined) return [];
  return [{ name: 'mysql.replicaLagSeconds', unit: 's', kind: 'peak', value: Number(lagSeconds) }];
}

async function readings(connection: Connection, prefix: string): Promise<Reading[]> {
  const status = await rows(connection, 'SHOW GLOBAL STATUS WHERE Variable_name IN (?)', [Object.keys(STATUS)]);
  const [limits] = await rows(connection, 'SELECT @@max_connections AS connections');
  return [
    ...status.flatMap((row): Reading[] => {
      const known = STATUS[row.Variable_name as string];
      return known ? [{ name: `${prefix}.${known[0]}`, unit: known[1], kind: known[2], value: Number(row.Value) }] : [];
    }),
    { name: `${prefix}.connections.max`, unit: 'connections', kind: 'peak', value: Number(limits?.connections) },
    ...(await replicaLag(connection)),
  ];
}

/** Samples global status, which needs no privilege. The first server's signals are `mysql.*`, the next `mysql2.*`. */
export function mysqlSource(url: URL, index: number): Source {
  let connection: Connection | undefined;
  let closed = false;
  const disconnect = (): void => {
    connection?.destroy();
    connection = undefined;
  };
  return {
    label: `MySQL at ${url.host}`,
    async read() {
      try {
        if (!connection) {
          connection = await createConnection({ uri: url.href, connectTimeout: READ_TIMEOUT_MS });
          connection.on('error', () => {});
        }
        return await readings(connection, index === 0 ? 'mysql' : `mysql${index + 1}`);
      } catch (error) {
        disconnect();
        throw error;
      } finally {
        if (closed) disconnect();
      }
    },
    close() {
      closed = true;
      disconnect();
    },
  };
}
