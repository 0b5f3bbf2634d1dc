import { expect, test } from 'vitest';
import { RecoveryMeter } from './recovery.ts';

const events = [
  { kind: 'alert', timeMs: 100, label: 'earlier' },
  { kind: 'fault', timeMs: 1000, untilMs: 2000, label: 'first' },
  { kind: 'switch', timeMs: 1300, untilMs: 2200, label: 'tripped' },
  { kind: 'fault', timeMs: 5000, untilMs: 6000, label: 'second' },
];

function measure(requests) {
  const meter = new RecoveryMeter(events, 250);
  for (const [user, startMs, endMs, fate, endsStep = true] of requests)
    meter.sample({ user, startMs, endMs, fate, endsStep });
  return meter.finish();
}

test('each fault gets its own detection, recovery and users', () => {
  const [first, second] = measure([
    [0, 10, 20, 'unserved'],
    [1, 1100, 1110, 'unserved', false],
    [1, 2390, 2400, 'unserved', false],
    [1, 2600, 2610, 'served'],
    [2, 1500, 1510, 'unserved'],
    [3, 900, 2100, 'served'],
    [4, 7000, 7010, 'served'],
  ]);
  expect(first).toMatchObject({ detectMs: 300, detectedBy: 'tripped', recoverMs: 400, usersAffected: 3, usersLost: 1 });
  expect(second).toMatchObject({ detectMs: null, recoverMs: 0, usersAffected: 0 });
});

test('a system that still fails at the end has not recovered', () => {
  const [, second] = measure([
    [0, 4000, 4010, 'served'],
    [1, 8000, 8010, 'unserved'],
  ]);
  expect(second.recoverMs).toBeNull();
});
