import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fitUsl, uslThroughput } from './usl.ts';

const data = process.env.STAMPEDE_TEST_DATA;
const read = (name) => readFileSync(join(data, 'queueing', name), 'utf8');
const pointsOf = (name) =>
  read(`usl_${name}.csv`)
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(',').map(Number))
    .map(([concurrency, perSecond]) => ({ concurrency, perSecond }));

describe.skipIf(!data)('published fits', () => {
  test.each([
    ['specsdm91', 'specsdm91', Infinity],
    ['raytracer_first6', 'raytracer', 6],
    ['raytracer_all', 'raytracer', Infinity],
    ['cisco', 'cisco', Infinity],
    ['cisco_first10', 'cisco', 10],
  ])('%s matches to five digits', (id, file, rows) => {
    const { recomputed } = JSON.parse(read('usl_fits.json')).find((fit) => fit.id === id);
    const fit = fitUsl(pointsOf(file).slice(0, rows));
    const ours = {
      ...fit,
      rse: fit.residualError,
      se_alpha: fit.standardErrors.alpha,
      se_beta: fit.standardErrors.beta,
      se_gamma: fit.standardErrors.gamma,
      peakN: fit.peak?.concurrency,
      peakX: fit.peak?.perSecond,
      X20: uslThroughput(fit, 20),
      X46: uslThroughput(fit, 46),
    };
    for (const [key, value] of Object.entries(recomputed).filter(([key]) => key !== 'sse'))
      expect(Math.abs(ours[key] - value), key).toBeLessThanOrEqual(1e-5 * value);
  });

  test('a peak past twice the measured range is labelled', () => {
    expect(fitUsl(pointsOf('cisco').slice(0, 10)).peak.extrapolated).toBe(true);
    expect(fitUsl(pointsOf('cisco')).peak.extrapolated).toBe(false);
  });
});

test('recovers any law from its own points', () => {
  const within = (min, max) => fc.double({ min, max, noNaN: true });
  const laws = fc.record({ alpha: within(0.001, 0.5), beta: within(1e-5, 0.01), gamma: within(1, 1e5) });
  fc.assert(
    fc.property(laws, (law) => {
      const fit = fitUsl([0.5, 1, 3, 8, 20, 50, 90].map((n) => ({ concurrency: n, perSecond: uslThroughput(law, n) })));
      for (const name of ['alpha', 'beta', 'gamma']) expect(fit[name] / law[name]).toBeCloseTo(1, 4);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('linear scaling has no peak, and five points or one level give no fit', () => {
  const points = [1, 2, 3, 4, 5, 6].map((n) => ({ concurrency: n, perSecond: 100 * n ** 1.01 }));
  expect(fitUsl(points)).toMatchObject({ alpha: 0, beta: 0, peak: null });
  expect(fitUsl(points.slice(1))).toBeUndefined();
  expect(fitUsl(points.map((point) => ({ ...point, concurrency: 1 + point.concurrency / 100 })))).toBeUndefined();
});
