import { expect, test } from 'vitest';
import { MAX_POINTS, Recorder } from './recorder.ts';

const [a, b] = [{}, {}];
const reading = (kind, value, more = {}) => ({ name: 'x', unit: '', kind, value, ...more });

/** Each round is a list of [source, ...readings], one second after the last. */
function record(rounds) {
  const recorder = new Recorder();
  rounds.forEach((round, i) => recorder.record(i * 1000, new Map(round.map(([source, ...rest]) => [source, rest]))));
  return recorder.signals(0)[0].points;
}
const values = (rounds) => record(rounds).map(([, value]) => value);

test('a counter starts at 0, and goes on through a restart and a gap', () => {
  const counter = (value) => [[a, reading('counter', value)]];
  expect(values([counter(100), counter(110), [], counter(130), counter(5)])).toEqual([0, 10, 30, 35]);
});

test('a process that starts in mid-run counts from its birth, and one that ends keeps its share', () => {
  const cpu = (part, value) => reading('counter', value, { part });
  expect(values([[[a, cpu('1', 50)]], [[a, cpu('1', 52), cpu('2', 1)]], [[a, cpu('2', 4)]]])).toEqual([0, 3, 6]);
});

test('a counter that appears late still starts from 0', () => {
  expect(values([[[a]], [[a, reading('counter', 7)]]])).toEqual([0, 7]);
});

test('levels add up, peaks do not, and a mean is over the interval', () => {
  const both = (kind) => [
    [
      [a, reading(kind, 2)],
      [b, reading(kind, 3)],
    ],
  ];
  expect([values(both('level')), values(both('peak'))]).toEqual([[5], [3]]);
  const mean = (value, count) => [[a, reading('mean', value, { count })]];
  expect(values([mean(1000, 10), mean(1000, 10), mean(1030, 20)])).toEqual([3]);
});

test('a week of readings stays bounded, and keeps its ends and its peak', () => {
  const seconds = 7 * 86_400;
  const points = record(Array.from({ length: seconds }, (_, i) => [[a, reading('level', i === 123_457 ? 99 : i % 7)]]));
  expect(points.length).toBeLessThanOrEqual(MAX_POINTS + 2);
  expect([points[0][0], points.at(-1)[0]]).toEqual([0, (seconds - 1) * 1000]);
  expect(points).toContainEqual([123_457_000, 99]);
  expect(points.every(([timeMs], i) => i === 0 || timeMs > points[i - 1][0])).toBe(true);
});
