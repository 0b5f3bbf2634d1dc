import fc from 'fast-check';
import { expect, test } from 'vitest';
import { searchRate } from './rate-search.ts';

/** A server that queues whatever exceeds its capacity. */
const server = (capacity, limitMs) => (rate, durationMs) => {
  const worstMs = 50 + Math.max(0, rate / capacity - 1) * durationMs;
  return { verdict: worstMs <= limitMs ? 'pass' : 'fail', reason: null, p90Ms: 50 + 0.9 * (worstMs - 50) };
};
const search = (play, options = {}) =>
  searchRate({ fromRate: 100, maxRate: 100_000, durationMs: 5000, precision: 0.03, play, ...options });

test('brackets any capacity from any start, however lenient the SLO', async () => {
  const rates = fc.integer({ min: 5, max: 20_000 });
  await fc.assert(
    fc.asyncProperty(rates, rates, fc.constantFrom(100, 1000, 10_000), async (capacity, fromRate, limitMs) => {
      const { passRate, failRate, settled } = await search(server(capacity, limitMs), { fromRate });
      expect(settled).toBe(true);
      expect(failRate).toBeGreaterThan(capacity);
      expect(failRate / passRate).toBeLessThanOrEqual(1.03);
      expect(passRate / capacity).toBeLessThan(1.04);
    }),
    { seed: 1 },
  );
});

test('both ends are played twice', async () => {
  const { passRate, failRate, trials } = await search(server(200, 100));
  const verdictsAt = (rate) => trials.filter((trial) => trial.rate === rate).map((trial) => trial.verdict);
  expect(verdictsAt(passRate)).toEqual(['pass', 'pass']);
  expect(verdictsAt(failRate).slice(-2)).toEqual(['fail', 'fail']);
});

test('one stray failure, as on a cold JVM, does not decide the answer', async () => {
  let calls = 0;
  const cold = (rate, ms) => server(calls++ === 0 ? 1 : 500, 100)(rate, ms);
  expect((await search(cold)).passRate).toBeGreaterThan(485);
});

test("the generator's limit is no failing rate", async () => {
  const play = (rate, ms) => (rate > 300 ? { verdict: 'inconclusive', p90Ms: 50 } : server(1000, 100)(rate, ms));
  const { passRate, failRate, limit } = await search(play);
  expect([passRate > 290, failRate, limit.verdict]).toEqual([true, null, 'inconclusive']);
});

test('past a rate too close to call, the failing rate is still repeated', async () => {
  const play = (rate) => ({ verdict: rate <= 200 ? 'pass' : rate < 207 ? 'inconclusive' : 'fail', p90Ms: 50 });
  const { failRate, trials } = await search(play);
  expect(trials.filter((trial) => trial.rate === failRate).map((trial) => trial.verdict)).toEqual(['fail', 'fail']);
});

test('stays between the lowest and the highest rate allowed', async () => {
  expect(await search(server(1000, 100), { maxRate: 300 })).toMatchObject({ passRate: 300, failRate: null });
  expect(await search(server(1000, 10))).toMatchObject({ passRate: null, failRate: 1 });
});
