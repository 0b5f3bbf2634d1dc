import slotOf from 'cluster-key-slot';
import { expect, test } from 'vitest';
import { spreadTags, tagOnEachMaster } from './slots.ts';

test("every sale's three buckets fall on three masters", () => {
  const masterOf = (tag) => [5460, 10_922, 16_383].findIndex((lastSlot) => slotOf(tag) <= lastSlot);
  for (let sale = 0; sale < 2000; sale++) expect(spreadTags(`sale${sale}`, 3).map(masterOf)).toEqual([0, 1, 2]);
});

test('the most buckets allowed get a tag each', () => {
  expect(new Set(spreadTags('sale', 64).map((tag) => slotOf(tag) >> 8)).size).toBe(64);
});

test('each master gets a tag, even one with a single slot', () => {
  const owners = Array.from({ length: 16_384 }, (_, slot) => [slot === 77 ? 'tiny' : slot < 900 ? 'small' : 'big']);
  const masters = tagOnEachMaster('heartbeat', owners).map((tag) => owners[slotOf(tag)][0]);
  expect(masters.sort()).toEqual(['big', 'small', 'tiny']);
  expect(tagOnEachMaster('heartbeat', [])).toEqual([]);
});
