import { expect, test } from 'vitest';
import { HotSpots } from './hot-spots.ts';

test('one hot key is found among a hundred thousand cold ones, in fixed memory', () => {
  const hotSpots = new HotSpots({ perSecond: 200, trackedKeys: 256 });
  const found = new Set();
  for (let i = 0; i < 100_000; i++) {
    for (const key of i % 100 === 0 ? ['hot', `cold${i}`] : [`cold${i}`]) if (hotSpots.record(key, 1)) found.add(key);
  }
  expect([...found]).toEqual(['hot']);
  expect(hotSpots.size).toBeLessThanOrEqual(256);
});

test('a key that is asked for often, but slowly, is not hot', () => {
  const hotSpots = new HotSpots({ perSecond: 200, trackedKeys: 256 });
  expect(Array.from({ length: 5000 }, (_, i) => hotSpots.record('steady', i * 10))).not.toContain(true);
});
