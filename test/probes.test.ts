import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startProbes } from '../runner/probes/probes.ts';
import { spawnWatched } from '../runner/stack/child.ts';
import { withDatabase, withRedis } from '../runner/stack/clients.ts';
import { startStores } from '../runner/stack/stores.ts';

let stores;
beforeAll(async () => void (stores = await startStores()));
afterAll(() => stores?.stop());

const pointsOf = (signals, name) => signals.find((signal) => signal.name === name).points;
const lastOf = (signals, name) => pointsOf(signals, name).at(-1)[1];
const pings = (count) =>
  withRedis(stores.redisUrl, (redis) => Promise.all(Array.from({ length: count }, () => redis.ping())));

async function serve(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test('counts the work done between start and stop, on the time axis given', async () => {
  const zero = Date.now();
  const probes = await startProbes({ redisUrls: [stores.redisUrl], mysqlUrls: [stores.mysqlUrl, stores.mysqlUrl] });
  await pings(5000);
  await withDatabase(stores.mysqlUrl, async (sql) => {
    await sql.query('CREATE DATABASE probed');
    await sql.query('CREATE TABLE probed.item (sold INT)');
    for (let i = 0; i < 7; i++) await sql.query('UPDATE probed.item SET sold = 1');
  });
  const signals = await probes.stop(zero);
  expect(lastOf(signals, 'redis.commands') - 5000).toBeGreaterThan(0);
  expect(lastOf(signals, 'redis.commands') - 5000).toBeLessThan(50);
  expect(lastOf(signals, 'redis.cpuSeconds')).toBeGreaterThan(0);
  expect(lastOf(signals, 'mysql.updates')).toBe(7);
  expect(signals.some(({ name }) => name.startsWith('mysql2'))).toBe(false);
  expect(pointsOf(signals, 'mysql.queries').at(-1)[0]).toBeLessThanOrEqual(Date.now() - zero);
});

test('goes on when stores die and come back', async () => {
  const servers = [stores.servers.redis[0], stores.servers.database[0]];
  const probes = await startProbes({ redisUrls: [stores.redisUrl], mysqlUrls: [stores.mysqlUrl], everyMs: 200 });
  await Promise.all(servers.map((server) => server.kill()));
  await sleep(500);
  await Promise.all(servers.map((server) => server.start()));
  const backAt = Date.now();
  await pings(1000);
  const signals = await probes.stop(backAt);
  expect(lastOf(signals, 'redis.commands')).toBeGreaterThanOrEqual(1000);
  expect(pointsOf(signals, 'mysql.connections').at(-1)[0]).toBeGreaterThanOrEqual(0);
});

test.runIf(process.platform === 'linux')("a process's CPU includes its children's", async () => {
  const burn = `console.log(); process.on('SIGUSR2', () => {
    const from = process.cpuUsage();
    for (let used; (used = process.cpuUsage(from)).user + used.system < 205_000; );
    console.log();
  }); setInterval(() => {}, 1000); console.error(process.pid);`;
  const shell = spawnWatched(['sh', '-c', '"$@"; true', 'sh', process.execPath, '-e', burn]);
  onTestFinished(() => void process.kill(-shell.pid, 'SIGKILL'));
  const [[pid]] = await Promise.all([once(shell.stderr, 'data'), once(shell.stdout, 'data')]);
  const probes = await startProbes({ pids: { app: [shell.pid] } });
  process.kill(Number(pid), 'SIGUSR2');
  await once(shell.stdout, 'data');
  const signals = await probes.stop(0);
  expect(lastOf(signals, 'app.cpuSeconds')).toBeCloseTo(0.205, 1);
  expect(lastOf(signals, 'app.memoryMiB')).toBeGreaterThan(10);
});

test('an endpoint that hangs neither stops the run nor the other probes', async () => {
  let scrapes = 0;
  const host = await serve((_, response) => scrapes++ === 0 && response.end('process_cpu_seconds_total 1\n'));
  const probes = await startProbes({ prometheusUrls: [`http://${host}`], redisUrls: [stores.redisUrl], everyMs: 100 });
  await sleep(400);
  const signals = await probes.stop(0);
  expect(pointsOf(signals, 'app.cpuSeconds')).toHaveLength(1);
  expect(pointsOf(signals, 'redis.commands').length).toBeGreaterThan(1);
});

test('a probe that cannot be read is named before the run, without its password', async () => {
  const host = await serve((request, response) =>
    request.url === '/page' ? response.end('<html></html>') : response.writeHead(302, { location: '/page' }).end(),
  );
  const [redis, mysql] = [stores.redisUrl, stores.mysqlUrl].map((url) => new URL(url).host);
  const mistakes = [
    [{ redisUrls: [`redis://nobody:hunter2@${redis}`] }, /Redis at 127.*WRONGPASS/],
    [{ mysqlUrls: [`mysql://nobody:hunter2@${mysql}`] }, /MySQL at 127.*denied/],
    [{ mysqlUrls: [`mysql://nobody:hunter2/x@${mysql}`] }, /probes.mysql is not a valid URL/],
    [{ prometheusUrls: [`http://nobody:hunter2@${host}/metrics?key=hunter2`] }, /answered 302/],
    [{ prometheusUrls: [`http://${host}/page`] }, /Prometheus's format/],
    [{ pids: { app: [2 ** 30] } }, /probes.pids.app/],
  ];
  for (const [options, message] of mistakes) {
    const error = await startProbes(options).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'UsageError', message: expect.stringMatching(message) });
    expect(error.message).not.toContain('hunter2');
  }
});
