import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { distPath } from '../../runner/paths.ts';
import { scratch, stampede, stampedeJson, writeConfig } from '../support/cli.ts';
import { evenly, serve } from '../support/http.ts';

const buy = {
  name: 'buy',
  method: 'POST',
  path: '/buy/{{user}}',
  outcomes: { won: { status: 201 }, sold_out: { status: 409 } },
};
const file = (url, more) => ({
  target: { url },
  traffic: evenly(50, '1s'),
  journeys: [{ name: 'buyer', steps: [buy] }],
  ...more,
});
const failed = ({ findings }) => findings.filter(({ verdict }) => verdict === 'fail').map(({ name }) => name);

function run(config, args = []) {
  const cwd = scratch();
  return stampedeJson(['run', writeConfig(cwd, config), '--driver', 'node', ...args], { cwd });
}

test('a dead port fails, and a long run against it stops early', async () => {
  const { url, server } = await serve(() => {});
  server.close();
  const { exitCode, json } = await run(file(url, { traffic: evenly(20, '2m') }));
  expect(exitCode).toBe(1);
  expect(failed(json)).toEqual(['errors persisted', 'served share']);
  expect(json.summary.users).toBeLessThan(600);
});

test('a run with no samples is inconclusive', async () => {
  const { url } = await serve(() => {});
  const { exitCode, json } = await run(file(url, { traffic: evenly(0, '200ms') }));
  expect([exitCode, json.verdict, json.summary.latencyMs.p99]).toEqual([3, 'inconclusive', null]);
});

test('purchases that hang are not hidden by fast sold-out answers', async () => {
  let stock = 3;
  const { url } = await serve((_, response) => (stock-- > 0 ? undefined : response.writeHead(409).end()));
  const { exitCode, json } = await run(
    file(url, { traffic: evenly(500, '1s'), client: { timeout: '1s' }, slo: { p99: '900ms' } }),
  );
  expect(json.summary.servedShare).toBeGreaterThan(0.99);
  expect(exitCode).not.toBe(0);
  expect(failed(json)).toContain('served share before sell-out');
});

test('set-up restocks before every repeat, teardown follows it, and several URLs share the users', async () => {
  const answer = ({ url }, response) => response.writeHead(url.startsWith('/buy') ? 201 : 200).end('{"id":7}');
  const [first, second] = [await serve(answer), await serve(answer)];
  const chores = { setup: [{ path: '/restock', extract: { id: 'id' } }], teardown: [{ path: '/clean/{{id}}' }] };
  const { json } = await run(file([first.url, second.url], { traffic: evenly(10, '400ms'), ...chores }), [
    '--repeat',
    '2',
  ]);
  const once = ['/restock', '/buy/0', '/buy/2', '/clean/7'];
  expect(first.seen.map(({ url }) => url).sort()).toEqual([...once, ...once].sort());
  expect(first.seen[4].url).toBe('/restock');
  expect(second.seen).toHaveLength(4);
  expect(json.runs.map(({ unchecked }) => unchecked[0])).toEqual(
    Array(2).fill('Stock was not checked: this run has no audit.'),
  );
});

test('a generator that runs out of descriptors makes the run inconclusive, and says what to change', async () => {
  const { url } = await serve(() => {});
  const cwd = scratch();
  const path = writeConfig(cwd, file(url, { traffic: evenly(500, '1s'), client: { timeout: '1s' } }));
  const command = [process.execPath, distPath('stampede.js'), 'run', path, '--driver', 'node', '--json'];
  const { exitCode, stdout } = await execa('sh', ['-c', 'ulimit -n 300; exec "$@"', 'sh', ...command], {
    cwd,
    reject: false,
  });
  expect(exitCode).toBe(3);
  expect(JSON.parse(stdout).findings.find(({ name }) => name === 'generator sockets').message).toContain('ulimit -n');
});

test('a failed set-up names the request, leaves no directory, and sends no load', async () => {
  const { url, seen } = await serve((_, response) => response.writeHead(403).end());
  const cwd = scratch();
  const config = file(url, { setup: [{ path: '/restock?key={{env.KEY}}' }] });
  const { exitCode, stderr } = await stampede(['run', writeConfig(cwd, config), '--out', 'out'], {
    cwd,
    env: { KEY: 'hunter2' },
  });
  expect(exitCode).toBe(2);
  expect(stderr).toContain('setup[0] (GET /restock) was answered with status 403');
  expect(stderr).not.toContain('hunter2');
  expect([seen.length, existsSync(join(cwd, 'out'))]).toEqual([1, false]);
});

test('init writes a file that a dry run accepts, and never replaces one', async () => {
  const { url, seen } = await serve(() => {});
  const cwd = scratch();
  await stampede(['init', '--url', url], { cwd });
  const text = readFileSync(join(cwd, 'stampede.yaml'), 'utf8');
  const { json } = await stampedeJson(['run', '--dry-run', '--peak', '1,000'], { cwd });
  expect(json).toMatchObject({ targets: [url], peakUsersPerSecond: 1000, durationMs: 13_000 });
  expect(seen).toEqual([]);
  expect((await stampede(['init'], { cwd })).exitCode).toBe(2);
  expect(readFileSync(join(cwd, 'stampede.yaml'), 'utf8')).toBe(text);
});
