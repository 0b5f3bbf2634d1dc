import { expect, test } from 'vitest';
import { studentCritical, studentTail } from './student.ts';

// As in any printed table of Student's t.
test.each([
  [0.025, 1, 12.706],
  [0.001, 1, 318.309],
  [0.005, 2, 9.925],
  [0.001, 4, 7.173],
  [0.05, 9, 1.833],
  [0.005, 14, 2.977],
  [0.001, 18, 3.61],
  [0.025, 100, 1.984],
  [0.025, 100_000, 1.96],
])('the tail %d at %d degrees begins at %d', (tail, degrees, critical) => {
  expect(studentCritical(tail, degrees)).toBeCloseTo(critical, 3);
});

test.each([-30, -1, 0, 0.01, 0.5, 2, 1000])('agrees at %d with the closed forms for 1 and 2 degrees', (t) => {
  expect(studentTail(t, 1)).toBeCloseTo(0.5 - Math.atan(t) / Math.PI, 10);
  expect(studentTail(t, 2)).toBeCloseTo(0.5 - t / (2 * Math.sqrt(2 + t * t)), 10);
});

test('nothing lies beyond infinity', () => {
  expect(studentTail(Infinity, 5)).toBe(0);
});
