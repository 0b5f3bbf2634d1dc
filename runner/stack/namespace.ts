// A service keeps all its keys and databases under one random prefix, which is all that is ever removed from a store.
import { randomBytes } from 'node:crypto';
import type { Connection } from 'mysql2/promise';
import { selectRows, withDatabase, withRedis } from './clients.ts';

export function newNamespace(): string {
  return `stampede_${randomBytes(5).toString('hex')}`;
}

export async function databasesOf(connection: Connection, namespace: string): Promise<string[]> {
  const sql = 'SELECT schema_name AS name FROM information_schema.schemata WHERE LOCATE(?, schema_name) = 1';
  return (await selectRows<{ name: string }>(connection, sql, [namespace])).map(({ name }) => name);
}

export function removeKeys(redisUrl: string, namespace: string): Promise<void> {
  return withRedis(redisUrl, async (redis) => {
    // One key a command, since a cluster refuses keys of different slots together.
    for await (const keys of redis.scanStream({ match: `${namespace}*`, count: 1000 }) as AsyncIterable<string[]>)
      await Promise.all(keys.map((key) => redis.unlink(key)));
  });
}

export function removeDatabases(mysqlUrl: string, namespace: string): Promise<void> {
  return withDatabase(mysqlUrl, async (connection) => {
    for (const name of await databasesOf(connection, namespace)) await connection.query('DROP DATABASE ??', [name]);
  });
}
