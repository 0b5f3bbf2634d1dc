// The simulator against the recorded measurements. A change to the model that costs accuracy fails here.
import { describe, expect, test } from 'vitest';
import { predictLimit } from './calibrated.ts';
import { compare, isWithinTolerance, meanAbsoluteError, TOLERANCE } from './errors.ts';
import { readMeasurements } from './measurements.ts';

const { bursts, calibrated } = readMeasurements();

describe('held-out bursts', () => {
  const comparisons = bursts.map(compare);

  test('there are ten or more, and half have a p99 under half their timeout', () => {
    const unclipped = comparisons.filter(({ measured, timeoutMs }) => measured.p99Ms < timeoutMs / 2);
    expect(comparisons.length).toBeGreaterThanOrEqual(10);
    expect(unclipped.length).toBeGreaterThanOrEqual(comparisons.length / 2);
  });

  test.each(comparisons)('$name is within tolerance', (comparison) => {
    expect(isWithinTolerance(comparison, 'simulator'), JSON.stringify(comparison)).toBe(true);
  });

  test('the mean p99 error is 5% or less', () => {
    expect(meanAbsoluteError(comparisons, 'simulator', 'p99Ms')).toBeLessThanOrEqual(TOLERANCE.meanP99);
  });
});

test.each(calibrated)('$name: the calibration predicts the limit and its cause', async (measured) => {
  const { passRate, bottleneck } = await predictLimit(measured);
  expect(Math.abs(passRate / measured.passRate - 1)).toBeLessThanOrEqual(TOLERANCE.rate);
  expect(bottleneck).toBe(measured.busiest.resource);
});
