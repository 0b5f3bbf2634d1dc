import { expect, onTestFinished, test } from 'vitest';
import { selectRows, withDatabase, withRedis } from '../../runner/stack/clients.ts';
import { startStores } from '../../runner/stack/stores.ts';

const query = (url, sql) => withDatabase(url, (connection) => selectRows(connection, sql));

test('the full topology has a whole cluster, durable databases, and a replica of each shard', async () => {
  const stores = await startStores({ topology: { redisMasters: 3, hotDatabase: true, orderShards: 2, replica: true } });
  onTestFinished(stores.stop);
  const { redisUrls, mysqlUrl, hotMysqlUrl, orderMysqlUrls, replicaMysqlUrls } = stores.urls;
  expect(new Set([...redisUrls, mysqlUrl, hotMysqlUrl, ...orderMysqlUrls, ...replicaMysqlUrls]).size).toBe(9);
  expect(await withRedis(redisUrls[2], (redis) => redis.call('CLUSTER', 'INFO'))).toMatch(/state:ok[^]*size:3/);
  expect(await query(mysqlUrl, 'SELECT @@innodb_flush_log_at_trx_commit AS flush')).toEqual([{ flush: 1 }]);

  for (const [shard, url] of orderMysqlUrls.entries()) await query(url, `CREATE DATABASE shard${shard}`);
  for (const [shard, url] of replicaMysqlUrls.entries()) {
    const copied = async () => (await query(url, "SHOW DATABASES LIKE 'shard%'")).flatMap(Object.values);
    await expect.poll(copied, { timeout: 30_000 }).toEqual([`shard${shard}`]);
  }
});
