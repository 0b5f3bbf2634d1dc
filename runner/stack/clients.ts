// Short connections to a store, for set-up, clean-up and faults. They never retry, and their errors hold no password.
import { Redis } from 'ioredis';
import { type Connection, createConnection, type RowDataPacket } from 'mysql2/promise';
import { messageOf, UsageError } from '../../core/errors.ts';

const TIMEOUT_MS = 30_000;

function unreachable(store: string, url: string, error: unknown): UsageError {
  const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
  return new UsageError(`Cannot use ${store} at ${new URL(url).host}: ${reason}`);
}

export async function withRedis<T>(url: string, use: (redis: Redis) => Promise<T>): Promise<T> {
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null, commandTimeout: TIMEOUT_MS });
  // `connect` rejects only with "Connection is closed". The cause comes as an event.
  let cause: unknown;
  redis.on('error', (error) => (cause ??= error));
  try {
    await redis.connect().catch((error: unknown) => Promise.reject(unreachable('Redis', url, cause ?? error)));
    return await use(redis);
  } finally {
    if (redis.status !== 'end') redis.disconnect();
  }
}

export async function connectToDatabase(url: string): Promise<Connection> {
  const connection = await createConnection({ uri: url, connectTimeout: TIMEOUT_MS }).catch((error: unknown) =>
    Promise.reject(unreachable('the database', url, error)),
  );
  // A lost connection also fails the query that is using it.
  return connection.on('error', () => {});
}

export async function withDatabase<T>(url: string, use: (connection: Connection) => Promise<T>): Promise<T> {
  const connection = await connectToDatabase(url);
  try {
    return await use(connection);
  } finally {
    await connection.end().catch(() => connection.destroy());
  }
}

export async function selectRows<Row>(
  connection: Connection,
  sql: string,
  values: (string | string[])[] = [],
): Promise<Row[]> {
  const [rows] = await connection.query<RowDataPacket[]>(sql, values);
  return rows as Row[];
}
