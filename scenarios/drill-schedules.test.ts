import { expect, test } from 'vitest';
import { fileSchema } from '../core/config/file.ts';
import { checkFaults } from '../runner/faults/requirements.ts';
import { drillConfig } from './drill-load.ts';
import { randomDrill } from './drill-schedules.ts';
import { DRILLS } from './drills.ts';

const schedules = Array.from({ length: 200 }, (_, index) => randomDrill(index + 1));

test('a seed always gives the same schedule, and no two seeds do', () => {
  expect(randomDrill(57)).toEqual(schedules[56]);
  expect(new Set(schedules.map(({ faults }) => JSON.stringify(faults))).size).toBe(200);
});

test('every drill and schedule is a valid file whose faults fit its topology', () => {
  for (const drill of [...DRILLS, ...schedules]) {
    const { faults, service } = fileSchema.parse(drillConfig(drill, 'batched', 1));
    expect(() => checkFaults(faults, service)).not.toThrow();
  }
});

test('200 schedules draw every fault of the catalogue', () => {
  const drawn = schedules.flatMap(({ faults }) => faults.map((fault) => fault.do));
  expect(drawn).toEqual(expect.arrayContaining(DRILLS.map(({ faults }) => faults[0].do)));
});
