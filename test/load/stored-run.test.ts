import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assess } from '../../analysis/assess.ts';
import { openRun } from '../../runner/run-directory.ts';
import { scratch } from '../support/cli.ts';

const FIXTURE = 'test/fixtures/run-format-1';

test('a run directory of format 1 opens whole', () => {
  const { verdict, summary, audit, signals, events, cpuPerRequestMs } = assess(openRun(FIXTURE));
  expect({ verdict, users: summary.users, requests: summary.requests, p99: summary.latencyMs.p99 }).toEqual({
    verdict: 'pass',
    users: 32,
    requests: 80,
    p99: 107.429,
  });
  expect(audit).toMatchObject({ stock: 10, unitsSold: 10, buyers: 10 });
  expect(signals.map(({ name }) => name)).toContain('redis.cpuSeconds');
  expect(events).toContainEqual({ timeMs: 400, kind: 'sale', label: 'opens' });
  expect(cpuPerRequestMs).toBeGreaterThan(0);
});

test('a later format is refused, and not misread', () => {
  const dir = scratch();
  cpSync(FIXTURE, dir, { recursive: true });
  writeFileSync(join(dir, 'run.json'), '{"format": 2}');
  expect(() => openRun(dir)).toThrow(/run format 2.*Upgrade Stampede/);
});
