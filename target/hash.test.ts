import { expect, test } from 'vitest';
import { placeOf } from './hash.ts';

test("a buyer's shard never changes, or stored orders would be lost", () => {
  expect(['ann', 'bob', 'u0', 'u1', 'u2'].map((buyer) => placeOf(buyer, 1000))).toEqual([646, 974, 204, 142, 44]);
});

test('ids that differ only in a counter are spread evenly', () => {
  const counts = [0, 0, 0, 0];
  for (let i = 0; i < 40_000; i++) counts[placeOf(`u${i}`, 4)]++;
  for (const count of counts) expect(Math.abs(count - 10_000)).toBeLessThan(400);
});
