import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startStack } from '../runner/stack/stack.ts';
import { loadConfig } from '../workflows/config.ts';
import { scratch, stampede, stampedeJson } from './support/cli.ts';

test("measures a system from outside into the user's file, and leaves no secret behind", async () => {
  const caps = { serviceTimeMs: 200, cpuPerRequestMs: 3, lockHoldTimeMs: 4, maxThreads: 77 };
  const stack = await startStack({ settings: { strategy: 'row-lock', caps } });
  onTestFinished(stack.stop);
  const dir = scratch();
  const file = join(dir, 'stampede.yaml');
  const text = `# The spring sale
target: { url: ${stack.url} }
traffic: { stages: [{ rate: 60, duration: 10s }] }
probes:
  redis: '{{env.REDIS}}'
  mysql: '{{env.MYSQL}}'
  prometheus: ${stack.url}/metrics
system:
  app:
    maxConnections: 5000 # as in production
`;
  writeFileSync(file, text);
  const env = { REDIS: stack.redisUrl, MYSQL: stack.mysqlUrl, STAMPEDE_ADMIN_TOKEN: stack.adminToken };
  const out = join(dir, 'out');
  const flags = ['--driver', 'node', '--steps', '2', '--duration', '1s', '--out', out];
  const { exitCode } = await stampedeJson(['calibrate', file, ...flags], { env });
  expect(exitCode).toBe(0);

  const written = readFileSync(file, 'utf8');
  expect(written).toContain(text);
  const { app, mysql } = (await loadConfig(file)).system;
  // A busy machine can only lengthen these.
  expect(app.serviceTime.mean).toMatchObject({
    source: 'measured',
    likely: expect.toSatisfy((ms) => ms > 190 && ms < 500),
  });
  expect(app.cpuPerRequest.high).toBeGreaterThan(3);
  expect(mysql.lockHoldTime.high).toBeGreaterThan(4);
  expect([app.maxThreads.likely, app.maxConnections.likely]).toEqual([77, 5000]);

  const secrets = [stack.adminToken, new URL(stack.mysqlUrl).password];
  const kept = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  for (const content of [written, ...kept.map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))])
    expect(secrets.filter((secret) => content.includes(secret))).toEqual([]);
});

/** JMeter's threads rise from 1 to 24 against eight workers that take 40 ms. */
function rampJtl() {
  const rows = ['timeStamp,elapsed,label,responseCode,success'];
  for (let timeMs = 0; timeMs < 24_000;) {
    const threads = 1 + Math.floor(timeMs / 1000);
    const elapsed = 5 * Math.max(8, threads);
    rows.push(`${1_700_000_000_000 + Math.round(timeMs)},${elapsed},buy,200,true`);
    timeMs += elapsed / threads;
  }
  return rows.join('\n') + '\n';
}

test('takes the service time and the scaling law from a JMeter ramp, with no load', async () => {
  const dir = scratch();
  writeFileSync(join(dir, 'ramp.jtl'), rampJtl());
  writeFileSync(join(dir, 'sale.json'), '{ "demand": { "users": 1000, "within": "10s" } }');
  const { json } = await stampedeJson(['calibrate', 'sale.json', '--results', 'ramp.jtl'], { cwd: dir });
  expect(JSON.parse(readFileSync(join(dir, 'sale.json'), 'utf8')).system.app.serviceTime.likely).toBe('40ms');
  expect(json.scaling.peak.perSecond).toSatisfy((rate) => rate > 190 && rate < 220);
});

test('results that hold no served request change nothing', async () => {
  const dir = scratch();
  writeFileSync(join(dir, 'down.jtl'), rampJtl().replaceAll('200,true', '500,false'));
  writeFileSync(join(dir, 'stampede.yaml'), 'seed: 2\n');
  const { exitCode, stderr } = await stampede(['calibrate', '--results', 'down.jtl'], { cwd: dir });
  expect([exitCode, readFileSync(join(dir, 'stampede.yaml'), 'utf8')]).toEqual([2, 'seed: 2\n']);
  expect(stderr).toMatch(/too few requests were served/);
});
