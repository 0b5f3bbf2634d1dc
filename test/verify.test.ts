import { join } from 'node:path';
import { expect, test } from 'vitest';
import { plan } from '../capacity/plan.ts';
import { configFrom } from '../workflows/config.ts';
import { verifyPlan } from '../workflows/verify.ts';
import { scratch, stampedeJson, writeConfig } from './support/cli.ts';

// Each server does 10 requests/s. Two keep up easily, and one falls seconds behind, however busy the machine is.
const config = {
  traffic: { arrivals: 'even', stages: [{ rate: 18, duration: '2s' }] },
  client: { timeout: '3s' },
  slo: { p99: '1500ms' },
  system: { app: { serviceTime: '400ms', maxThreads: 4 } },
  planning: { spares: 0, maxUtilization: '95%' },
};

test('plan --verify finds the real minimum on reference servers', async () => {
  const dir = scratch();
  const { json, exitCode } = await stampedeJson([
    'plan',
    writeConfig(dir, config),
    '--verify',
    '--out',
    join(dir, 'out'),
  ]);
  const { trials, realMinimum } = json.verification;
  expect(trials.map(({ servers, measured }) => [servers, measured.verdict])).toEqual([
    [2, 'pass'],
    [1, 'fail'],
  ]);
  expect([exitCode, realMinimum, json.basis]).toEqual([0, 2, 'configured']);
});

test('a plan with no count starts nothing, and proves nothing', async () => {
  const hopeless = plan(configFrom({ ...config, slo: { p99: '100ms' } }));
  expect(await verifyPlan(hopeless)).toMatchObject({ verdict: 'inconclusive', trials: [] });
});
