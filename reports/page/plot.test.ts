import { expect, test } from 'vitest';
import { plotOf, timeRangeOf } from './plot.ts';

const chart = (series, more = {}) => ({ type: 'chart', title: 't', x: 'time', yLabel: 'ms', series, ...more });
const points = (count, value) => Array.from({ length: count }, (_, x) => [x, value(x)]);

test('thinning keeps a lone spike and a lone dip', () => {
  const value = (x) => ({ 12_345: 900, 54_321: 0 })[x] ?? 5;
  const [{ points: kept }] = plotOf(chart([{ name: 'a', points: points(200_000, value) }]), [0, 1]).series;
  expect(kept.length).toBeLessThanOrEqual(600);
  expect(kept).toContainEqual([12_345, 900]);
  expect(kept).toContainEqual([54_321, 0]);
});

test('thinned stacks still share their x values', () => {
  const series = [7, 11].map((period) => ({ name: '', style: 'stacked', points: points(5000, (x) => x % period) }));
  const [a, b] = plotOf(chart(series), [0, 1]).series.map((each) => each.points.map(([x]) => x));
  expect(a).toEqual(b);
});

test('time charts share one range, which other axes do not stretch', () => {
  const blocks = [
    chart([{ name: 'a', points: [[500, 1]] }]),
    chart([], { marks: [{ timeMs: 9000, kind: 'alert', label: 'late' }] }),
    chart([{ name: 'b', points: [[1e6, 1]] }], { x: { label: 'servers' } }),
  ];
  expect(timeRangeOf([{ title: '', blocks }])).toEqual([0, 9000]);
});

test('a fault stays marked among hundreds of switch changes', () => {
  const marks = [
    ...points(500, () => 0).map(([timeMs]) => ({ timeMs, kind: 'switch' })),
    { timeMs: 600, kind: 'fault' },
  ];
  const plot = plotOf(chart([], { marks }), [0, 1]);
  expect(plot.marks).toContainEqual({ timeMs: 600, kind: 'fault' });
  expect(plot.leftOut).toBe(401);
});
