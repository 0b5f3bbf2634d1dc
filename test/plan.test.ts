import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { distPath } from '../runner/paths.ts';
import { scratch, stampede, stampedeJson, writeConfig } from './support/cli.ts';

const file = {
  traffic: { stages: [{ rate: 10_000, duration: '3s' }] },
  slo: { p99: '250ms' },
  system: { app: { serviceTime: '100ms' }, redis: { opsPerRequest: 2 } },
};

test('plan needs nothing but Node, and writes every format', async () => {
  const dir = scratch();
  const out = join(dir, 'out');
  const { exitCode, json } = await stampedeJson(['plan', writeConfig(dir, file), '--out', out], { env: { PATH: '' } });
  expect(exitCode).toBe(0);
  expect(json).toMatchObject({
    recommended: { appServers: 9, redisNodes: 3 },
    ruleOfThumb: { appServers: 10, redisNodes: 2 },
  });
  expect(json.headline).toContain('MySQL was not sized');
  expect(readdirSync(out).sort()).toEqual(['plan.csv', 'plan.json', 'report.html', 'report.json', 'report.md']);
  expect(readFileSync(join(out, 'plan.csv'), 'utf8')).toContain('recommended,appServers,9,servers');
  for (const name of ['report.md', 'report.html'])
    expect(readFileSync(join(out, name), 'utf8')).toContain('9 application servers');
});

test('plan with no file gives an estimate with its range, and three questions', async () => {
  const { exitCode, stdout } = await stampede(['plan', '--users', '20,000', '--within', '60s', '--stock', '200'], {
    cwd: scratch(),
  });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/estimate: \d+ application servers \(range \d+ to \d+\)/);
  expect(stdout).toContain('demand.burstShare');
});

test('plan exits 1 where no count works', async () => {
  const { exitCode, json } = await stampedeJson(['plan', 'examples/planning/hot-row.yaml', '--out', scratch()]);
  expect([exitCode, json.recommended, json.bottleneck]).toEqual([1, null, 'mysql.hotRow']);
});

test('simulate reads the limits of server.xml and Spring, and gives a verdict', async () => {
  const { exitCode, json } = await stampedeJson(['simulate', 'examples/planning/shop.yaml', '--servers', '1']);
  expect([exitCode, json.verdict]).toEqual([1, 'fail']);
  const used = Object.fromEntries(json.inputs.map(({ key, used }) => [key, used]));
  expect(used).toMatchObject({ 'system.app.maxThreads': 300, 'system.app.dbPoolSize': 8 });
});

test.each([
  ['system:\n  app:\n    maxThread: 200', /bad\.yaml:3: .*Did you mean maxThreads\?/],
  ['traffic:\n  stages:\n    - { rate: -5, duration: 1s }', /bad\.yaml:3: .*cannot be negative/],
  ['system:\n  app:\n    serviceTime: 100', /bad\.yaml:3: .*has no unit/],
  ['system:\n  app:\n    serviceTime:\n      mean: 100', /bad\.yaml:4: .*has no unit/],
  ['demand:\n  within: 1m\n  users: { low: 9, high: 1 }', /bad\.yaml:3: .*out of order/],
  ['system: {}', /Add `traffic`/],
])('plan refuses %j', async (text, message) => {
  const dir = scratch();
  writeFileSync(join(dir, 'bad.yaml'), text);
  const { exitCode, stderr } = await stampede(['plan', 'bad.yaml'], { cwd: dir });
  expect([exitCode, readdirSync(dir)]).toEqual([2, ['bad.yaml']]);
  expect(stderr).toMatch(message);
});

test('plan leaves a report that is not its own alone', async () => {
  const dir = scratch();
  writeFileSync(join(dir, 'report.md'), 'mine');
  const { exitCode } = await stampede(['plan', writeConfig(dir, file), '--out', dir]);
  expect([exitCode, readFileSync(join(dir, 'report.md'), 'utf8')]).toEqual([2, 'mine']);
});

test('a long simulation shows progress, and stops on Ctrl-C', async () => {
  const long = { ...file, traffic: { stages: [{ rate: 1000, duration: '100h' }] } };
  const child = execa(process.execPath, [distPath('stampede.js'), 'simulate', writeConfig(scratch(), long)], {
    reject: false,
    timeout: 60_000,
  });
  child.stderr.once('data', () => child.kill('SIGINT'));
  const { exitCode, stderr } = await child;
  expect(stderr).toMatch(/Simulating: [\d,]+ of about 360,000,000 users/);
  expect(exitCode).toBe(3);
});
