// Systems whose costs nobody has told the model. Each is calibrated well under its limit, and then pushed to it.
import { execa } from 'execa';
import type { ConfigInput } from '../../core/config/file.ts';
import { withDatabase } from '../../runner/stack/clients.ts';
import { startStack } from '../../runner/stack/stack.ts';
import { startStores, type Stores } from '../../runner/stack/stores.ts';
import { ADMIN_TOKEN_VARIABLE } from '../../scenarios/sale.ts';
import { JOURNEYS, type Jvm, type Settings, startJvm, warmUp } from './tomcat.ts';

/** The generator is on core 0, and so is whatever else is not meant to be the limit. */
const OWN_CORE = 1;

type Addresses = Pick<ConfigInput, 'target' | 'probes'>;

export interface CalibratedCase {
  config: ConfigInput;
  withSystem<T>(use: (addresses: Addresses) => Promise<T>): Promise<T>;
}

export async function pin(pid: number | undefined, cores: number | string): Promise<void> {
  await execa('taskset', ['--all-tasks', '--cpu-list', '--pid', String(cores), String(pid)]);
}

async function using<R extends { stop(): Promise<void> }, T>(
  start: Promise<R>,
  use: (it: R) => Promise<T>,
): Promise<T> {
  const resource = await start;
  return use(resource).finally(() => resource.stop());
}

async function onTomcat<T>(
  prepare: (jvm: Jvm, stores: Stores) => Promise<Settings>,
  use: (addresses: Addresses) => Promise<T>,
): Promise<T> {
  return using(startStores(), (stores) =>
    using(startJvm(), async (jvm) => {
      const settings = await prepare(jvm, stores);
      await warmUp(jvm);
      // Every case has every probe, so calibration is not told where to look.
      const probes = { redis: stores.redisUrl, mysql: stores.mysqlUrl, pids: { app: jvm.pid } };
      return jvm.withTomcats(1, settings, (url) => use({ target: { url, stopOnErrors: false }, probes }));
    }),
  );
}

async function cpuBound(jvm: Jvm): Promise<Settings> {
  await pin(jvm.pid, OWN_CORE);
  return { cpuRounds: 1_200_000, sleepMs: 20, distribution: 'exponential' };
}

async function redisBound(_: Jvm, stores: Stores): Promise<Settings> {
  await pin(stores.servers.redis[0]?.pid, OWN_CORE);
  const { port, password } = new URL(stores.redisUrl);
  return { sleepMs: 10, redisPort: port, redisPassword: password, redisRounds: 150_000 };
}

async function rowBound(_: Jvm, stores: Stores): Promise<Settings> {
  await pin(stores.servers.database[0]?.pid, OWN_CORE);
  await withDatabase(stores.mysqlUrl, (sql) => sql.query('CREATE DATABASE shop'));
  const { host, username, password } = new URL(stores.mysqlUrl);
  return { sleepMs: 10, underLockMs: 2, jdbcUrl: `jdbc:mariadb://${host}/shop?user=${username}&password=${password}` };
}

/** The reference service from outside, as a user's system: all that calibration gets is its address and process. */
function onService<T>(caps: object, use: (addresses: Addresses) => Promise<T>): Promise<T> {
  return using(startStack({ settings: { caps } }), async (stack) => {
    await pin(stack.pids.service[0], OWN_CORE);
    process.env[ADMIN_TOKEN_VARIABLE] = stack.adminToken;
    const probes = { redis: stack.redisUrl, prometheus: `${stack.url}/metrics`, pids: { app: stack.pids.service } };
    return use({ target: { url: stack.url, stopOnErrors: false }, probes });
  });
}

const ON_TOMCAT: ConfigInput = { journeys: JOURNEYS, client: { timeout: '2s' }, slo: { p99: '250ms' } };

export const CALIBRATED_CASES: Record<string, CalibratedCase> = {
  'tomcat-cpu': { config: ON_TOMCAT, withSystem: (use) => onTomcat(cpuBound, use) },
  'node-cpu': {
    config: { scenario: 'hot-read', client: { timeout: '2s' }, slo: { p99: '250ms' } },
    withSystem: (use) => onService({ cpuPerRequestMs: 1.5, serviceTimeMs: 30 }, use),
  },
  'node-cpu-orders': {
    config: { scenario: 'hot-write', client: { timeout: '2s' }, slo: { p99: '250ms' } },
    withSystem: (use) => onService({ cpuPerRequestMs: 3, serviceTimeMs: 15 }, use),
  },
  'redis-script': { config: ON_TOMCAT, withSystem: (use) => onTomcat(redisBound, use) },
  'hot-row': { config: ON_TOMCAT, withSystem: (use) => onTomcat(rowBound, use) },
};
