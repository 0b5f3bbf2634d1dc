import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../test/support/cli.ts';
import { readSampleFile, SampleWriter } from './sample-file.ts';

function records(count) {
  return Array.from({ length: count }, (_, user) => [
    {
      user,
      step: `秒杀 ${user % 7}`,
      outcome: 'won',
      dueMs: user / 3,
      startMs: user,
      endMs: user + 0.1,
      lateMs: 0.5,
      status: 201,
      fate: 'served',
      endsStep: user % 2 === 0,
      claim: user % 3 ? { item: 'i', buyer: `买家${user}`, orderId: '' } : undefined,
    },
    { user, journey: 'j', dueMs: user / 3, fate: 'crashed' },
  ]).flat();
}

function write(all) {
  const path = join(scratch(), 'samples.bin');
  const writer = new SampleWriter(path);
  for (const record of all) writer['step' in record ? 'sample' : 'userEnd'](record);
  writer.close();
  return path;
}

function read(path) {
  const all = [];
  readSampleFile(path, { sample: (record) => all.push(record), userEnd: (record) => all.push(record) });
  return all;
}

test('records come back whole across many chunks', () => {
  const all = records(12_000);
  expect(read(write(all))).toEqual(all);
});

test('a file cut at any byte gives the records before the cut', () => {
  const all = records(4);
  const path = write(all);
  const bytes = readFileSync(path);
  const counts = Array.from({ length: bytes.length + 1 }, (_, length) => {
    writeFileSync(path, bytes.subarray(0, length));
    const kept = read(path);
    expect(kept).toEqual(all.slice(0, kept.length));
    return kept.length;
  });
  expect(new Set(counts).size).toBe(all.length + 1);
});

test('a damaged file is refused', () => {
  const path = write(records(1));
  writeFileSync(path, 'not samples');
  expect(() => read(path)).toThrow(/damaged/);
});
