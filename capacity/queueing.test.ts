import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { erlangB, erlangC, occupancy, steadyState, waitQuantile } from './queueing.ts';

const data = process.env.STAMPEDE_TEST_DATA;
const read = (name) => readFileSync(join(data, 'queueing', name), 'utf8');

test('an M/M/1 queue at half load has its textbook figures', () => {
  const queue = { arrivalRate: 1, serviceRate: 2, servers: 1 };
  expect(steadyState(queue)).toMatchObject({ meanWait: 0.5, meanResponse: 1, meanInSystem: 1 });
  expect(waitQuantile(queue, 0.99)).toBeCloseTo(Math.log(50));
  expect(waitQuantile(queue, 0.4)).toBe(0);
});

test('an overloaded queue waits for ever, unless it is bounded', () => {
  const queue = { arrivalRate: 4000, serviceRate: 10, servers: 200 };
  expect(steadyState(queue)).toMatchObject({ meanWait: Infinity, throughput: 2000 });
  expect(steadyState({ ...queue, capacity: 8192 }).blocked).toBeCloseTo(0.5);
});

describe.skipIf(!data)('published values', () => {
  test('Erlang B and C, from 1 to 8,192 servers', () => {
    const rows = read('erlang_grid_computed.csv').trim().split('\n').slice(1);
    expect(rows).toHaveLength(28);
    for (const [servers, load, b, c] of rows.map((row) => row.split(',').map(Number))) {
      expect(Math.abs(erlangB(servers, load) - b)).toBeLessThanOrEqual(b * 1e-9 + 1e-300);
      expect(Math.abs(erlangC(servers, load) - c)).toBeLessThanOrEqual(c * 1e-9 + 1e-300);
    }
  });

  test('a trunk group and a call centre', () => {
    const [trunks, centre] = JSON.parse(read('erlang.json'));
    expect(erlangB(trunks.input.servers, trunks.recomputed.maxLoad)).toBeCloseTo(trunks.input.blocking, 9);
    const { load, serviceSec, targetSec } = centre.input;
    const { servers, pWait, serviceLevel } = centre.recomputed;
    expect(erlangC(servers, load)).toBeCloseTo(pWait, 12);
    const queue = { arrivalRate: load / serviceSec, serviceRate: 1 / serviceSec, servers };
    expect(waitQuantile(queue, serviceLevel)).toBeCloseTo(targetSec, 6);
  });

  test('M/M/c and M/M/c/K', () => {
    for (const { input, recomputed } of JSON.parse(read('mmck.json'))) {
      const queue = {
        arrivalRate: input.lambda,
        serviceRate: input.mu,
        servers: input.c,
        capacity: input.K ?? undefined,
      };
      const { blocked, meanInSystem, throughput, meanResponse, meanWait } = steadyState(queue);
      const ours = {
        pK: blocked,
        L: meanInSystem,
        X: throughput,
        R: meanResponse,
        Wq: meanWait,
        Lq: meanWait * throughput,
      };
      if (input.K) ours.p0 = occupancy(queue, input.K)[0];
      for (const [name, value] of Object.entries(recomputed)) expect(ours[name], name).toBeCloseTo(value, 10);
    }
  });
});
