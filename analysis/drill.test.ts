import { expect, test } from 'vitest';
import { damageOf, drillChecks, judgeDrill } from './drill.ts';

const fault = { kind: 'fault', label: 'redis.kill', timeMs: 1000, untilMs: 4000 };
const trip = { kind: 'switch', label: 'switch: redis', timeMs: 1500, untilMs: 5000 };
const alert = { kind: 'alert', label: 'alert: orderBacklogAgeMs', timeMs: 3500 };

function check(promise, { events = [], committedMs = 2000, stock = 1, state = 'complete' } = {}) {
  const ledgers = [{ stock, closesMs: null, rows: [{ quantity: 1, released: false, committedMs }] }];
  return drillChecks({ manifest: { state }, events: [fault, ...events], ledgers }, promise ? [promise] : []);
}

test('unsold stock fails, unless the run was cut short', () => {
  expect(damageOf({ findings: check(undefined, { stock: 3 }) })).toEqual(['stranded stock']);
  expect(check(undefined, { stock: 3, state: 'interrupted' })).toEqual([]);
});

test.each([
  ['switch trips', { events: [trip] }, 'pass'],
  ['switch trips', {}, 'fail'],
  ['switch trips', { events: [{ ...trip, timeMs: 3100 }] }, 'fail'],
  ['switch trips', { events: [{ ...trip, untilMs: undefined }] }, 'fail'],
  ['wins go on', {}, 'pass'],
  ['wins go on', { committedMs: 4500 }, 'fail'],
  ['backlog alert', { events: [alert] }, 'pass'],
  ['backlog alert', { events: [{ ...alert, label: 'alert: redisReadMs' }] }, 'fail'],
  ['replica alert', { events: [alert] }, 'fail'],
])('%s with %j: %s', (promise, seen, verdict) => {
  expect(check(promise, seen).at(-1)).toMatchObject({ name: promise, verdict });
});

test('an overloaded machine excuses a missed promise, and never a broken invariant', () => {
  const verdict = (generator, checks) =>
    judgeDrill({ checks: [{ kind: 'validity', name: 'generator on time', verdict: generator }, ...checks] }).verdict;
  expect(verdict('inconclusive', check())).toBe('pass');
  expect(verdict('pass', check('switch trips'))).toBe('fail');
  expect(verdict('inconclusive', check('switch trips'))).toBe('inconclusive');
  expect(verdict('inconclusive', check(undefined, { stock: 3 }))).toBe('fail');
});
