import type { Socket } from 'node:net';
import { createPool, type Pool, type PoolConnection, type ResultSetHeader } from 'mysql2';
import { Limiter, Refused } from '../bounds/limiter.ts';
import { counters } from '../metrics.ts';

export const ER_DUP_ENTRY = 1062;
const ER_LOCK_WAIT_TIMEOUT = 1205;
const ER_LOCK_DEADLOCK = 1213;

const TIMEOUT_MS = 4000;
export const LONG_TIMEOUT_MS = 60_000;
export const CONNECT_TIMEOUT_MS = 3000;

// Set here so that nothing depends on the server's own defaults.
const SESSION_SETUP = [
  'SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED',
  "SET time_zone = '+00:00', autocommit = 1, innodb_lock_wait_timeout = 2, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
];

const queries = counters('mysql_queries', 'Statements sent to MySQL.', 'pool');

export type Query = <T = ResultSetHeader>(sql: string, values?: unknown[]) => Promise<T>;

export interface PoolOptions {
  url: string;
  database: string;
  label: string;
  size: number;
  maxWaiting?: number;
  maxWaitMs?: number;
  /** Must succeed before the first statement, so a process can start while this server is down. */
  prepare?: () => Promise<void>;
}

export function errnoOf(error: unknown): number | undefined {
  return (error as { errno?: number }).errno;
}

/** After any other error a write may have committed, or may still. */
export function didNothing(error: unknown): boolean {
  return error instanceof Refused || errnoOf(error) === ER_LOCK_WAIT_TIMEOUT || errnoOf(error) === ER_LOCK_DEADLOCK;
}

/** The URL without its path: the service uses only databases that it creates. */
export function serverOf(url: string): string {
  return Object.assign(new URL(url), { pathname: '' }).href;
}

function discard(connection: PoolConnection): void {
  connection.destroy();
  // mysql2 only half-closes, and a silent server would keep the socket open.
  (connection as PoolConnection & { stream: Socket }).stream.destroy();
}

/** A pool whose queue, wait and statements are all bounded, which mysql2's own are not. */
export class Database {
  private readonly pool: Pool;
  private readonly limiter: Limiter;
  private readonly setUp = new WeakSet<PoolConnection>();

  constructor(private readonly options: PoolOptions) {
    const { url, database, label, size, maxWaiting = 1000, maxWaitMs = 2000 } = options;
    this.limiter = new Limiter(`the ${label} pool`, { size, maxWaiting, maxWaitMs });
    this.pool = createPool({
      uri: serverOf(url),
      database,
      connectionLimit: size,
      connectTimeout: CONNECT_TIMEOUT_MS,
      supportBigNumbers: true,
    });
  }

  /** Lends one connection. After any error it is closed, since it could be in mid-transaction. */
  session<T>(work: (query: Query) => Promise<T>, timeoutMs = TIMEOUT_MS): Promise<T> {
    return this.limiter.run(async () => {
      const connection = await this.connect();
      try {
        const result = await work(this.queryOn(connection, timeoutMs));
        connection.release();
        return result;
      } catch (error) {
        discard(connection);
        throw error;
      }
    });
  }

  rows<Row>(sql: string, values?: unknown[], timeoutMs?: number): Promise<Row[]> {
    return this.session((query) => query<Row[]>(sql, values), timeoutMs);
  }

  write(sql: string, values?: unknown[]): Promise<ResultSetHeader> {
    return this.session((query) => query(sql, values));
  }

  /**
   * Rows that will survive a crash. InnoDB shows a commit to others just before it is flushed,
   * so we commit a write of our own after reading, which flushes everything before it.
   */
  durableRows<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
    return this.session(async (query) => {
      const rows = await query<Row[]>(sql, values);
      if (rows.length > 0) await query('UPDATE flushes SET flushes = flushes + 1');
      return rows;
    });
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.pool.end(() => resolve()));
  }

  private queryOn(connection: PoolConnection, timeoutMs: number): Query {
    const sent = queries(this.options.label);
    return (sql, values) =>
      new Promise((resolve, reject) => {
        sent.value++;
        connection.query({ sql, values, timeout: timeoutMs }, (error, result) =>
          error ? reject(error) : resolve(result as never),
        );
      });
  }

  private async connect(): Promise<PoolConnection> {
    let connection: PoolConnection | undefined;
    try {
      await this.options.prepare?.();
      connection = await new Promise<PoolConnection>((resolve, reject) =>
        this.pool.getConnection((error, lent) => (error ? reject(error) : resolve(lent))),
      );
      if (this.setUp.has(connection)) return connection;
      for (const sql of SESSION_SETUP) await this.queryOn(connection, CONNECT_TIMEOUT_MS)(sql);
      this.setUp.add(connection);
      return connection;
    } catch (error) {
      if (connection) discard(connection);
      throw new Refused(`no connection in the ${this.options.label} pool: ${(error as Error).message}`);
    }
  }
}
