// Faults in a user's own system, through commands.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { faultsSchema } from '../../core/config/faults.ts';
import { startFaults } from '../../runner/faults/timeline.ts';
import { scratch } from '../support/cli.ts';

function start(faults, options = {}) {
  const clock = { zeroEpochMs: Date.now(), saleIds: [], opensMs: 0, closesMs: null };
  return startFaults(faultsSchema.parse(faults), { ...clock, ...options });
}

test('an interrupt heals a fault at once, in order, and the record holds no command', async () => {
  const log = join(scratch(), 'log');
  const interrupt = new AbortController();
  const fault = { name: 'cache down', run: `echo down >>${log}`, heal: `echo up >>${log}`, at: 'opening', for: '1h' };
  const faults = start([fault], { signal: interrupt.signal });
  await expect.poll(() => existsSync(log), { timeout: 20_000 }).toBe(true);
  interrupt.abort();
  await expect.poll(() => readFileSync(log, 'utf8'), { timeout: 20_000 }).toBe('down\nup\n');
  const record = await faults.heal();
  expect(record).toMatchObject({ events: [{ kind: 'fault', label: 'cache down' }], checks: [{ verdict: 'pass' }] });
  expect(JSON.stringify(record)).not.toContain(log);
});

test.each([
  [{ run: 'true', heal: 'true', at: '1h' }, /never fired/],
  [{ run: 'true', heal: 'true', at: 'close' }, /has no close/],
  [{ run: 'exit 7', heal: 'true', at: '0s' }, /run command failed \(7\)/],
  [{ run: 'true', heal: 'exit 9', at: '0s' }, /heal command failed \(9\)/],
])('%j is inconclusive', async (fault, message) => {
  const faults = start([fault]);
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect((await faults.heal()).checks).toMatchObject([
    { verdict: 'inconclusive', message: expect.stringMatching(message) },
  ]);
});
