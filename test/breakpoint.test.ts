import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, stampede, stampedeJson, writeConfig } from './support/cli.ts';
import { startWorkerPool } from './support/worker-pool.ts';

function fileFor(url, more = {}) {
  const dir = scratch();
  const config = {
    target: { url },
    setup: [{ method: 'POST', path: '/restock' }],
    journeys: [{ name: 'user', steps: [{ name: 'work', path: '/' }] }],
    ...more,
  };
  return ['breakpoint', writeConfig(dir, config), '--driver', 'node', '--out', join(dir, 'out')];
}

test('restocks before each trial, drains after an overload, and repeats both ends', async () => {
  const { url, restocks } = await startWorkerPool(10, 50);
  // 360/s for a second leaves 800 ms of work, much of it for users who have left.
  const args = fileFor(url, {
    client: { timeout: '500ms' },
    traffic: { arrivals: 'even', stages: [{ rate: 360, duration: '1s' }] },
  });
  const { json, exitCode } = await stampedeJson([...args, '--duration', '1s', '--precision', '100%']);
  expect(json.trials.length).toBeGreaterThan(3);
  // One more for the light first run, and at least one for a look at whether it has drained.
  expect(restocks()).toBeGreaterThan(json.trials.length + 1);
  expect(json.passRate).toBeLessThanOrEqual(180);
  expect(json.trials.filter(({ rate }) => rate === json.passRate).length).toBeGreaterThan(1);
  expect(exitCode).toBe({ pass: 0, inconclusive: 3 }[json.verdict]);
  expect(existsSync(json.report)).toBe(true);
});

test.runIf(process.env.STAMPEDE_TEST_FULL)('10 workers at 50 ms are bracketed at 200/s within 10%', async () => {
  const { url } = await startWorkerPool(10, 50);
  const { json, exitCode } = await stampedeJson(
    fileFor(url, { slo: { p99: '500ms' }, traffic: { arrivals: 'even', stages: [{ rate: 150, duration: '1s' }] } }),
  );
  expect(exitCode, json.message).toBe(0);
  expect(json.passRate).toBeGreaterThanOrEqual(180);
  expect(json.failRate).toBeGreaterThan(json.passRate);
  expect(json.failRate).toBeLessThanOrEqual(220);
});

test('a target that serves nobody fails at once, and says how', async () => {
  const { url } = await startWorkerPool(10, 50);
  const { json, exitCode } = await stampedeJson(
    fileFor(url, { journeys: [{ name: 'user', steps: [{ name: 'work', path: '/private' }] }] }),
  );
  expect([exitCode, json.passRate, json.trials]).toEqual([1, null, []]);
  expect(json.message).toContain('http_401');
});

test('a duration with no unit is refused before anything is sent', async () => {
  const { url, restocks } = await startWorkerPool(10, 50);
  const { exitCode, stderr } = await stampede([...fileFor(url), '--duration', '5']);
  expect([exitCode, restocks()]).toEqual([2, 0]);
  expect(stderr).toMatch(/--duration 5 has no unit/);
});
