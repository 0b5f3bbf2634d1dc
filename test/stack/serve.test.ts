import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { selectRows, withDatabase, withRedis } from '../../runner/stack/clients.ts';
import { freePort } from '../../runner/stack/server.ts';
import { startStores } from '../../runner/stack/stores.ts';
import { scratch, stampede, stampedeJson, writeConfig } from '../support/cli.ts';
import { descendantsOf, survivorsOf } from '../support/processes.ts';

const SOON = { timeout: 20_000 };

async function serve(args = [], env = {}) {
  const temporary = scratch();
  const command = stampede(['serve', ...args], { env: { TMPDIR: temporary, ...env } });
  onTestFinished(() => void command.kill());
  const [line] = await Promise.race([
    once(createInterface(command.stdout), 'line'),
    command.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  return { command, temporary, serving: JSON.parse(line) };
}

async function buyOne({ url, adminToken }) {
  const headers = { authorization: `Bearer ${adminToken}`, 'content-type': 'application/json' };
  const { id } = await (await fetch(`${url}/admin/sales`, { method: 'POST', headers, body: '{"stock":1}' })).json();
  const answer = await fetch(`${url}/sales/${id}/orders`, { method: 'POST', headers: { 'x-buyer-id': 'ann' } });
  return (await answer.json()).outcome;
}

describe('stampede serve', () => {
  test('two at once sell apart, hide their secrets, and leave nothing after Ctrl-C or kill -9', async () => {
    const file = writeConfig(scratch(), { service: { topology: { nginx: true } } });
    const [interrupted, killed] = await Promise.all([serve(), serve([file])]);
    expect(Object.keys(interrupted.serving)).toEqual(['url', 'adminToken', 'redisUrl', 'mysqlUrl']);

    for (const [{ command, temporary, serving }, signal] of [
      [interrupted, 'SIGINT'],
      [killed, 'SIGKILL'],
    ]) {
      expect(await buyOne(serving)).toBe('won');
      const children = descendantsOf(command.pid);
      const argv = children.map(({ args }) => args).join('\n');
      expect(argv).toMatch(/redis-server/);
      const secrets = [serving.adminToken, new URL(serving.redisUrl).password, new URL(serving.mysqlUrl).password];
      for (const secret of secrets) expect(argv).not.toContain(secret);
      expect(readdirSync(temporary)).not.toEqual([]);

      command.kill(signal);
      const { exitCode, stderr } = await command;
      if (signal === 'SIGINT') expect(exitCode).toBe(0);
      for (const secret of secrets) expect(stderr).not.toContain(secret);
      await expect.poll(() => survivorsOf(children), SOON).toEqual([]);
      expect(readdirSync(temporary)).toEqual([]);
    }
  });

  test('in given stores it touches only its own names, and ignores an ambient REDIS_URL', async () => {
    const stores = await startStores();
    onTestFinished(stores.stop);
    await withRedis(stores.redisUrl, (redis) => redis.set('stampede_theirs', 'kept'));
    await withDatabase(stores.mysqlUrl, (connection) => connection.query('CREATE DATABASE stampede_theirs'));
    const contents = async () => [
      await withRedis(stores.redisUrl, (redis) => redis.keys('*')),
      await withDatabase(stores.mysqlUrl, (connection) => selectRows(connection, 'SHOW DATABASES')),
    ];
    const before = await contents();

    const ambient = await serve([], { REDIS_URL: stores.redisUrl });
    expect(await buyOne(ambient.serving)).toBe('won');
    expect(await contents()).toEqual(before);

    const { command, serving } = await serve(['--redis-url', stores.redisUrl], { STAMPEDE_MYSQL_URL: stores.mysqlUrl });
    expect(Object.keys(serving)).toEqual(['url', 'adminToken']);
    expect(await buyOne(serving)).toBe('won');
    expect(await contents()).not.toEqual(before);
    for (const running of [command, ambient.command]) running.kill('SIGINT');
    await Promise.all([command, ambient.command]);
    expect(await contents()).toEqual(before);

    const wrong = await stampede(['serve', '--redis-url', `redis://:hunter2@${new URL(stores.redisUrl).host}`]);
    expect(wrong).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/Cannot use Redis at .*WRONGPASS/) });
    const taken = await stampede(['serve', '--port', new URL(stores.redisUrl).port]);
    expect(taken).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/Port \d+ is in use/) });
  });

  test('what cannot start says why, with no password, and cleans up', async () => {
    const temporary = scratch();
    const cases = [
      [['--strategy', 'fastest'], /strategy/],
      [['--mysql-url', `mysql://me:hunter2@127.0.0.1:${await freePort()}`], /Cannot use the database at 127.0.0.1/],
      [['--redis-url', 'me:hunter2@localhost'], /--redis-url must look like/],
    ];
    for (const [args, message] of cases) {
      const { exitCode, stderr } = await stampede(['serve', ...args], { env: { TMPDIR: temporary } });
      expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringMatching(message) });
      expect(stderr).not.toMatch(/hunter2|\n\s+at /);
    }
    expect(readdirSync(temporary)).toEqual([]);
  });
});

test('stampede doctor finds the stores, and gives each shortfall a remedy', async () => {
  const { exitCode, json } = await stampedeJson(['doctor']);
  expect(exitCode).toBe(0);
  expect(json.diagnoses.find(({ name }) => name === 'Redis')).toMatchObject({
    state: 'ok',
    found: expect.stringMatching(/^Redis \d/),
  });
  for (const { state, remedy } of json.diagnoses) expect(remedy === undefined).toBe(state === 'ok');
});
