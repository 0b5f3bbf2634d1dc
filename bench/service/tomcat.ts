import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { selectRows, withDatabase, withRedis } from '../../runner/stack/clients.ts';
import { LOOPBACK, type Server, startServer } from '../../runner/stack/server.ts';
import type { Stores } from '../../runner/stack/stores.ts';
import { ENDLESS_STOCK } from './sale.ts';

const PACKAGES = 'default-jdk-headless libtomcat10-embed-java libtomcat10-java libmariadb-java libhikaricp-java wrk';
const JARS = [
  'tomcat10-embed-core',
  'tomcat10-annotations-api',
  'HikariCP',
  'mariadb-java-client',
  'slf4j-api',
  'slf4j-nop',
].map((name) => `/usr/share/java/${name}.jar`);

export async function startTomcat(stores: Stores, folder: string, poolSize: number): Promise<Server> {
  if (!JARS.every(existsSync)) throw new Error(`The Tomcat peer needs: apt-get install ${PACKAGES}`);
  await withDatabase(stores.mysqlUrl, async (database) => {
    await database.query('CREATE DATABASE IF NOT EXISTS tomcat CHARACTER SET ascii COLLATE ascii_bin');
    await database.query(`CREATE TABLE IF NOT EXISTS tomcat.orders (id BIGINT AUTO_INCREMENT PRIMARY KEY,
      sale VARCHAR(16) NOT NULL, buyer VARCHAR(128) NOT NULL, UNIQUE (sale, buyer))`);
  });
  return startServer(
    (port) => ({
      title: 'Tomcat',
      command: ['java', '-cp', JARS.join(delimiter), 'bench/service/TomcatSale.java'],
      env: {
        REDIS: stores.redisUrl,
        MYSQL: stores.mysqlUrl,
        PORT: `${port}`,
        FOLDER: folder,
        POOL_SIZE: `${poolSize}`,
      },
      port,
      url: `http://${LOOPBACK}:${port}`,
      ready: /ready to sell/,
    }),
    {},
  );
}

export async function createTomcatSale(stores: Stores): Promise<string> {
  const id = Date.now().toString(16);
  await withRedis(stores.redisUrl, (redis) => redis.set(`tomcat:${id}`, ENDLESS_STOCK));
  return id;
}

export async function countTomcatOrders(stores: Stores, id: string): Promise<number> {
  const [row] = await withDatabase(stores.mysqlUrl, (database) =>
    selectRows<{ count: number }>(database, 'SELECT COUNT(*) AS count FROM tomcat.orders WHERE sale = ?', [id]),
  );
  return row?.count ?? 0;
}
