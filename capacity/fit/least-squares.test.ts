import { expect, test } from 'vitest';
import { draw } from '../../core/random.ts';
import { leastSquares, ratio } from './least-squares.ts';

test("a slope's interval holds the truth 95 times in 100", () => {
  const xs = [100, 200, 400, 800, 1600];
  let held = 0;
  for (let trial = 0; trial < 1000; trial++) {
    const noise = (i) => Math.sqrt(-2 * Math.log(draw(trial, i, 0))) * Math.cos(2 * Math.PI * draw(trial, i, 1));
    const [, slope] = leastSquares(
      xs.map((x) => [1, x]),
      xs.map((x, i) => 3 + 0.02 * x + noise(i)),
    );
    if (Math.abs(slope.value - 0.02) <= slope.margin) held++;
  }
  expect(Math.abs(held - 950)).toBeLessThan(20);
});

test('columns that say the same give no fit, and an exact fit gives no margin', () => {
  const twice = [1, 2, 3].map((x) => [x, 2 * x]);
  expect(leastSquares(twice, [1, 2, 3])).toBeUndefined();
  expect(leastSquares([[2]], [6])).toEqual([{ value: 3, margin: null }]);
});

test('relative errors add in quadrature', () => {
  expect(ratio({ value: 100, margin: 3 }, { value: 10, margin: 0.4 })).toEqual({ value: 10, margin: 0.5 });
});
