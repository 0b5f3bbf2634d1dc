import fc from 'fast-check';
import { expect, test } from 'vitest';
import { journeyPicker } from './random.ts';
import { Arrivals, countUsers, expectedUsers, expectedUsersBy, scheduleDurationMs, steadyStage } from './schedule.ts';

const ramp = (fromPerSecond, toPerSecond, durationMs) => ({ fromPerSecond, toPerSecond, durationMs });

function dueTimes(traffic, seed = 1) {
  const arrivals = new Arrivals(traffic, seed);
  const times = [];
  for (let dueMs; (dueMs = arrivals.next()) !== Infinity;) times.push(dueMs);
  return times;
}

test.each([
  ['a steady rate', [steadyStage(4, 1000)], [0, 250, 500, 750]],
  ['a pause', [steadyStage(2, 1000), steadyStage(0, 3000), steadyStage(1, 1000)], [0, 500, 4000]],
  ['a ramp from 0', [ramp(0, 4, 2000)], [0, 1000, 1414, 1732]],
  ['a ramp to 0', [ramp(4, 0, 2000)], [0, 268, 586, 1000]],
  ['a rate of 0', [steadyStage(0, 1000)], []],
])('even arrivals follow %s', (_, stages, expected) => {
  expect(dueTimes({ arrivals: 'even', stages }).map(Math.round)).toEqual(expected);
});

test('each even arrival comes when the running total of users reaches its number', () => {
  const stage = fc.tuple(fc.nat(200), fc.nat(200), fc.integer({ min: 1, max: 3000 })).map((args) => ramp(...args));
  const property = fc.property(fc.array(stage, { minLength: 1, maxLength: 5 }), (stages) => {
    const times = dueTimes({ arrivals: 'even', stages });
    expect(Math.abs(times.length - expectedUsers(stages))).toBeLessThan(1);
    expect(times.every((dueMs, user) => Math.abs(expectedUsersBy(stages, dueMs) - user) < 1e-4)).toBe(true);
    expect(times.every((dueMs) => dueMs <= scheduleDurationMs(stages))).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('Poisson counts have a variance equal to their mean', () => {
  const counts = Array.from({ length: 2000 }, (_, seed) =>
    countUsers({ arrivals: 'poisson', stages: [ramp(0, 200, 1000)] }, seed),
  );
  const mean = counts.reduce((sum, count) => sum + count) / counts.length;
  const variance = counts.reduce((sum, count) => sum + (count - mean) ** 2, 0) / counts.length;
  expect(mean).toBeCloseTo(100, 0);
  expect(Math.abs(variance - 100)).toBeLessThan(10);
});

test('journeys are picked by weight', () => {
  const journeys = [7, 1, 2].map((weight) => ({ weight, users: 0 }));
  const pick = journeyPicker(1, journeys);
  for (let user = 0; user < 100_000; user++) pick(user).users++;
  expect(journeys.map(({ users }) => Math.round(users / 1000))).toEqual([70, 10, 20]);
});
