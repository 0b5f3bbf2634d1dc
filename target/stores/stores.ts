import { SingleFlight } from '../bounds/single-flight.ts';
import { noteFailure } from '../jobs.ts';
import { gauge } from '../metrics.ts';
import { type Launch, SetupError } from '../settings.ts';
import { Clock } from './clock.ts';
import { Database, type PoolOptions } from './database.ts';
import { migrate, type Migrations } from './migrate.ts';
import { RedisStore } from './redis.ts';
import { HOT_MIGRATIONS, MAIN_MIGRATIONS, ORDER_MIGRATIONS } from './schema.ts';

const SALE_POOL_SIZE = 10;
/** HikariCP makes a thread wait this long for a connection. */
const SERVLET_POOL_WAIT = { maxWaitMs: 30_000, maxWaiting: 100_000 };

const salePoolSize = gauge('db_pool_max', 'Connections that sales may hold to one database.');

/** A database that sells items. Its jobs have a pool of their own, so that buyers cannot starve them. */
export interface Site {
  name: 'main' | 'hot';
  selling: Database;
  jobs: Database;
}

export interface Stores {
  redis: RedisStore;
  clock: Clock;
  main: Site;
  hot: Site | null;
  /** The main site, then the hot one if there is one. */
  sites: Site[];
  /** The main database, for the catalogue and ordinary orders. */
  shop: Database;
  shards: { primary: Database; replica: Database | null }[];
  close(): Promise<void>;
}

type Place = Pick<PoolOptions, 'url' | 'database'> & { prepare(): Promise<void> };

function placeFor(url: string, database: string, purpose: string, migrations: Migrations): Place {
  const flight = new SingleFlight<void>();
  let isReady = false;
  const prepare = async (): Promise<void> => {
    if (!isReady) await flight.run(database, () => migrate(url, database, purpose, migrations));
    isReady = true;
  };
  return { url, database, prepare };
}

/** Only the main database has to be up at the start. */
async function prepareIfUp(place: Place): Promise<void> {
  await place.prepare().catch((error) => {
    if (error instanceof SetupError) throw error;
    noteFailure(`preparing ${place.database}`, error);
  });
}

async function warnIfNotDurable(database: Database): Promise<void> {
  const [server] = await database.rows<{ flush: number }>('SELECT @@innodb_flush_log_at_trx_commit AS flush');
  if (server?.flush === 0 || server?.flush === 2)
    console.error('innodb_flush_log_at_trx_commit is not 1, so a crash of the database can lose acknowledged wins');
}

export async function openStores(launch: Launch): Promise<Stores> {
  const { namespace, settings } = launch;
  const givenOrderUrls = launch.orderMysqlUrls.length > 0 ? launch.orderMysqlUrls : [launch.mysqlUrl];
  const orderUrls = settings.shardedOrders ? givenOrderUrls : givenOrderUrls.slice(0, 1);

  const mainPlace = placeFor(launch.mysqlUrl, `${namespace}_sale`, 'sales', MAIN_MIGRATIONS);
  const hotPlace = launch.hotMysqlUrl && placeFor(launch.hotMysqlUrl, `${namespace}_hot`, 'hot sales', HOT_MIGRATIONS);
  const orderPlaces = orderUrls.map((url, i) =>
    placeFor(url, `${namespace}_orders_${i}`, `order shard ${i + 1} of ${orderUrls.length}`, ORDER_MIGRATIONS),
  );
  await Promise.all([mainPlace.prepare(), hotPlace && prepareIfUp(hotPlace), ...orderPlaces.map(prepareIfUp)]);

  const pools: Database[] = [];
  const pool = (options: PoolOptions): Database => {
    const database = new Database(options);
    pools.push(database);
    return database;
  };
  const size = (salePoolSize.value = settings.caps?.dbPoolSize ?? SALE_POOL_SIZE);
  const site = (name: Site['name'], place: Place): Site => ({
    name,
    selling: pool({ ...place, label: name === 'hot' ? 'hot' : 'sale', size, ...(settings.caps && SERVLET_POOL_WAIT) }),
    jobs: pool({ ...place, label: 'jobs', size: 3 }),
  });
  const main = site('main', mainPlace);
  const hot = hotPlace ? site('hot', hotPlace) : null;
  const shop = settings.separateApis ? pool({ ...mainPlace, label: 'shop', size: 5 }) : main.selling;
  const shards = orderPlaces.map((place, i) => {
    const url = launch.replicaMysqlUrls[i];
    return {
      primary: pool({ ...place, label: 'orders', size: 4 }),
      replica: url ? pool({ url, database: place.database, label: 'replica', size: 4 }) : null,
    };
  });

  const redis = new RedisStore(launch.redisUrls, namespace);
  const clock = new Clock(main.jobs);
  await Promise.all([redis.connected(), clock.sync().then(() => warnIfNotDurable(main.jobs))]);
  const close = async (): Promise<void> => {
    redis.close();
    await Promise.all(pools.map((database) => database.close()));
  };
  return { redis, clock, main, hot, sites: hot ? [main, hot] : [main], shop, shards, close };
}
