import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_STEPS } from '../core/sample.ts';
import { Histogram } from './histogram.ts';
import { checkSlo } from './objectives.ts';
import { Tally } from './tally.ts';

function tallyOf(samples, users = []) {
  const tally = new Tally();
  const usual = {
    user: 0,
    step: 'buy',
    dueMs: 0,
    startMs: 0,
    endMs: 10,
    lateMs: 0,
    status: 200,
    outcome: 'ok',
    fate: 'served',
    endsStep: true,
  };
  for (const sample of samples) tally.sample({ ...usual, ...sample });
  for (const fate of users) tally.userEnd({ user: 0, journey: 'j', dueMs: 0, fate });
  return tally;
}

test('percentiles are within 0.1% of the nearest rank, and never above the maximum', () => {
  const values = fc.array(fc.double({ min: 0.001, max: 1e7, noNaN: true }), {
    minLength: 1,
    maxLength: 300,
    size: 'max',
  });
  const property = fc.property(values, fc.constantFrom(50, 90, 99, 99.9, 100), (latencies, percent) => {
    const [left, right] = [new Histogram(), new Histogram()];
    latencies.forEach((value, index) => (index % 2 ? left : right).record(value));
    left.add(right);
    const exact = latencies.toSorted((a, b) => a - b)[Math.ceil((percent * latencies.length) / 100) - 1];
    expect(Math.abs(left.percentile(percent) / exact - 1)).toBeLessThan(0.001);
    expect(left.percentile(percent)).toBeLessThanOrEqual(left.percentile(100));
  });
  fc.assert(property, { seed: 1 });
});

test('a retry is one more request and one error, but the same step', () => {
  const timedOut = { outcome: 'timeout', fate: 'unserved', endsStep: false, endMs: 1000 };
  const summary = tallyOf([timedOut, { startMs: 1700, endMs: 2000 }], ['served']).summary();
  expect(summary).toMatchObject({ users: 1, requests: 2, errors: 1, servedShare: 1, requestsPerSecond: 1 });
  expect(summary.steps.buy).toMatchObject({ users: 1, latencyMs: { p50: 2000, max: 2000 } });
});

test('users who are turned away stay out of served share and latency', () => {
  const samples = [
    {},
    { outcome: 'turned_away', fate: 'apart', endMs: 900 },
    { outcome: 'busy', fate: 'unserved', endMs: 800 },
  ];
  const summary = tallyOf(samples, ['served', 'apart', 'unserved']).summary();
  expect(summary).toMatchObject({ users: 3, errors: 1, servedShare: 0.5, latencyMs: { max: 10 } });
  expect(summary.outcomes.turned_away).toMatchObject({ count: 1, latencyMs: { p50: 900 } });
});

test('with nothing recorded, figures are unknown and not 0', () => {
  expect(tallyOf([]).summary()).toMatchObject({
    users: null,
    servedShare: null,
    requestsPerSecond: null,
    latencyMs: { p99: null },
  });
  expect(tallyOf([]).timeline().buckets).toEqual([]);
});

test('slow winners fail the SLO, though sold-out answers hide them from the whole', () => {
  const soldOut = Array(1000).fill({ outcome: 'sold_out', dueMs: 3000, endMs: 3001 });
  const checks = checkSlo(tallyOf([{ outcome: 'won', endMs: 2000 }, ...soldOut]).summary(), {
    latencyMs: { p99: 250 },
    servedShare: 0.99,
  });
  expect(checks.filter(({ verdict }) => verdict !== 'pass').map(({ name }) => name)).toEqual(['p99 of winners']);
});

test('a sale with no win does not pass', () => {
  const checks = checkSlo(tallyOf([{ outcome: 'sold_out' }]).summary(), { latencyMs: {}, servedShare: 0.99 });
  expect(checks.find(({ name }) => name === 'someone won').verdict).toBe('inconclusive');
});

test('steps and time buckets stay bounded, and lose no request', () => {
  const samples = Array.from({ length: 5000 }, (_, index) => ({
    step: `/${index}`,
    dueMs: index * 1e4,
    endMs: index * 1e4 + 5,
  }));
  const tally = tallyOf([{ step: '__proto__' }, ...samples]);
  const { steps, requests } = tally.summary();
  expect([Object.keys(steps).length, requests, Object.hasOwn(steps, '__proto__')]).toEqual([MAX_STEPS + 1, 5001, true]);
  const { buckets } = tally.timeline();
  expect(buckets.length).toBeLessThanOrEqual(300);
  expect(buckets.reduce((sum, bucket) => sum + bucket.served, 0)).toBe(5001);
});
