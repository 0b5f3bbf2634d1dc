// The simulator against what is known without it: queueing theory, and bursts measured on a real Tomcat.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fileSchema } from '../core/config/file.ts';
import { modelOf } from './model.ts';
import { steadyState, waitQuantile } from './queueing.ts';
import { simulate } from './simulate.ts';
import { World } from './simulator/world.ts';

const data = process.env.STAMPEDE_TEST_DATA;
const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const exponential = (ms) => ({ mean: `${ms}ms`, distribution: 'exponential' });

/** A 99.9% interval from ten seeds, which must also be narrow enough to prove something. */
function expectWithinInterval(values, expected, widest = 0.06) {
  const centre = mean(values);
  const halfWidth = 4.78 * Math.sqrt(mean(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
  expect(Math.abs(centre - expected)).toBeLessThan(halfWidth);
  expect(halfWidth / expected).toBeLessThan(widest);
}

function tenRuns(rate, seconds, app) {
  const file = { traffic: { stages: [{ rate, duration: `${seconds}s` }] }, client: { timeout: '1h' }, system: { app } };
  return Array.from({ length: 10 }, (_, seed) => simulate(fileSchema.parse({ ...file, seed })).summary);
}
const meansOf = (runs) => runs.map(({ latencyMs }) => latencyMs.mean);

describe('in a steady state', () => {
  test.each([
    [1, 7],
    [10, 85],
    [200, 1900],
  ])('M/M/%i at %i a second has the mean response of Erlang C', (servers, rate) => {
    const runs = tenRuns(rate, 60_000 / rate, { maxThreads: servers, serviceTime: exponential(100) });
    expectWithinInterval(
      meansOf(runs),
      steadyState({ arrivalRate: rate / 1000, serviceRate: 0.01, servers }).meanResponse,
    );
  });

  test('M/M/1 has the p99 of the formula', () => {
    // Its response time is exponential, so a quantile of the wait shifts by ln(1 / load) mean responses.
    const runs = tenRuns(5, 10_000, { maxThreads: 1, serviceTime: exponential(100) });
    const p99 = waitQuantile({ arrivalRate: 0.005, serviceRate: 0.01, servers: 1 }, 0.99) + Math.log(2) * 200;
    expectWithinInterval(
      runs.map(({ latencyMs }) => latencyMs.p99),
      p99,
    );
  });

  test('M/M/4/6 refuses the share of the formula', () => {
    const runs = tenRuns(50, 500, { maxThreads: 4, maxQueueSize: 2, serviceTime: exponential(100) });
    const { blocked, meanResponse } = steadyState({ arrivalRate: 0.05, serviceRate: 0.01, servers: 4, capacity: 6 });
    expectWithinInterval(
      runs.map(({ servedShare }) => 1 - servedShare),
      blocked,
    );
    expectWithinInterval(meansOf(runs), meanResponse);
  });

  test.each([
    ['fixed', 0],
    ['lognormal', 0.5],
  ])('one thread with %s times follows Pollaczek and Khinchine', (distribution, variation) => {
    const serviceTime = { mean: '100ms', distribution, variation: variation || 1 };
    expectWithinInterval(meansOf(tenRuns(6, 5000, { maxThreads: 1, serviceTime })), 100 + 75 * (1 + variation ** 2));
  });

  test('threads that share one core are slowed as in processor sharing', () => {
    expectWithinInterval(meansOf(tenRuns(5, 2000, { cores: 1, cpuPerRequest: '100ms' })), 100 / (1 - 0.5) - 3);
  });
});

describe.skipIf(!data)('against reference data', () => {
  test('a burst on M(t)/M/4/20 fills and drains as the exact solution does', () => {
    const rows = readFileSync(join(data, 'queueing/transient_mmck_computed.csv'), 'utf8').trim().split('\n').slice(1);
    const stages = [
      [2, 2],
      [12, 4],
      [2, 14],
    ].map(([rate, seconds]) => ({ rate, duration: `${seconds}s` }));
    const app = { maxThreads: 4, maxQueueSize: 16, serviceTime: exponential(1000) };
    const model = modelOf(fileSchema.parse({ traffic: { stages }, client: { timeout: '1h' }, system: { app } }));
    const runs = 4000;
    const inSystem = rows.map(() => 0);
    const sample = ({ startMs, endMs }) => {
      for (let second = Math.ceil(startMs / 1000); second * 1000 < endMs && second <= 20; second++)
        inSystem[second - 1]++;
    };
    for (let seed = 0; seed < runs; seed++)
      new World({ ...model, seed }, { appServers: 1, redisNodes: 1 }, { sample, userEnd() {} }).advance(Infinity);
    // The count's standard deviation stays under 6, so four standard errors are under 0.4.
    rows.forEach((row, index) =>
      expect(Math.abs(inSystem[index] / runs - Number(row.split(',')[2]))).toBeLessThan(0.4),
    );
  });

  test('seven bursts come out as a real Tomcat served them', () => {
    const { cases } = JSON.parse(readFileSync(join(data, 'tomcat-measured.json'), 'utf8'));
    const p99Errors = cases.map(({ name, config, runs }) => {
      const median = (key) => runs.map((run) => run[key]).sort((a, b) => a - b)[1];
      const { servedShare, latencyMs } = simulate(fileSchema.parse(config)).summary;
      expect(Math.abs(servedShare - median('servedShare')), name).toBeLessThanOrEqual(0.03);
      for (const key of ['p50', 'p99']) {
        const measured = median(`${key}Ms`);
        expect(Math.abs(latencyMs[key] - measured), `${name} ${key}`).toBeLessThanOrEqual(Math.max(10, measured * 0.2));
      }
      return Math.abs(latencyMs.p99 / median('p99Ms') - 1);
    });
    expect(p99Errors).toHaveLength(7);
    expect(mean(p99Errors)).toBeLessThanOrEqual(0.05);
  });
});
