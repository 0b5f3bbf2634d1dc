import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, stampede, stampedeJson, writeConfig } from './support/cli.ts';

test.each([
  [['--strategies', 'batched'], /Nothing to compare/],
  [['--strategies', 'batched,fastest'], /strategy.*row-lock/],
  [['--off', 'cache'], /unknown key cache.*localCache/],
])('versus %j is refused before any load', async (args, message) => {
  const out = join(scratch(), 'out');
  const { exitCode, stderr } = await stampede(['versus', ...args, '--out', out]);
  expect([exitCode, existsSync(out)]).toEqual([2, false]);
  expect(stderr).toMatch(message);
});

test.runIf(process.env.STAMPEDE_TEST_FULL)(
  'versus tells committed orders from requests, and finds that no count of servers relieves a hot row',
  async () => {
    const dir = scratch();
    const file = writeConfig(dir, {
      scenario: 'hot-write',
      peak: 300,
      duration: '3s',
      service: { settings: { caps: { maxThreads: 10_000, lockHoldTimeMs: 10 } } },
    });
    const args = [
      '--strategies',
      'batched,db-queue',
      '--size-for',
      '1000',
      '--driver',
      'node',
      '--out',
      join(dir, 'out'),
    ];
    const { json } = await stampedeJson(['versus', file, ...args]);
    const [batched, queued] = json.contenders;
    expect([batched.audit, queued.audit]).toEqual(['clean', 'clean']);
    // A lock that is held for 10 ms passes at most 100 commits a second.
    expect(queued.ordersPerSecond).toBeLessThanOrEqual(100);
    expect(queued.requestsPerSecond).toBeGreaterThan(queued.ordersPerSecond);
    expect(batched.ordersPerSecond).toBeGreaterThan(100);
    expect(queued).toMatchObject({ recommended: null, bottleneck: 'mysql.hotRow' });
    expect(batched.recommended).not.toBeNull();
    expect(existsSync(join(dir, 'out', 'db-queue', 'report.html'))).toBe(true);
  },
  400_000,
);
