import { expect, test } from 'vitest';
import { validate } from '../../core/config/parse.ts';
import { systemSchema } from '../../core/config/system.ts';
import { draw } from '../../core/random.ts';
import { calibrationOf } from './calibration.ts';
import { nextRate, warmUpRate } from './ladder.ts';
import { StepTally } from './load-step.ts';

const SECONDS = 10;
const counter = (name, amount) => ({
  name,
  unit: '',
  kind: 'counter',
  points: [
    [0, 0],
    [SECONDS * 1000, amount],
  ],
});
const gauge = (name, value) => ({
  name,
  unit: '',
  kind: 'gauge',
  points: [
    [0, value],
    [SECONDS * 1000, value],
  ],
});

/** Poisson arrivals at `workers` that each take `serviceMs`, the first `stock` of them winning. */
function stepAt(rate, { serviceMs = () => 20, workers = 1000, stock = 0, signals = () => [] }) {
  const tally = new StepTally();
  const freeAtMs = Array(workers).fill(0);
  const seen = { requests: 0, wins: 0, waits: 0 };
  for (let startMs = 0; (startMs -= (Math.log(draw(rate, seen.requests, 0)) * 1000) / rate) < SECONDS * 1000;) {
    const isWon = seen.requests++ < stock;
    const worker = freeAtMs.indexOf(Math.min(...freeAtMs));
    seen.wins += Number(isWon);
    seen.waits += Number(freeAtMs[worker] > startMs);
    const endMs = (freeAtMs[worker] =
      Math.max(startMs, freeAtMs[worker]) + serviceMs(isWon, draw(rate, seen.requests, 1)));
    tally.sample({ step: 'buy', outcome: isWon ? 'won' : 'sold_out', fate: 'served', startMs, endMs });
  }
  return tally.finish(rate, SECONDS, signals(seen));
}

function climb(system, maxRate, limits = { servers: 1 }) {
  const steps = [];
  const play = (rate) => stepAt(rate, { workers: 100, ...system });
  const warmUp = play(warmUpRate(6, maxRate));
  for (let rate; (rate = nextRate(warmUp, steps, 6, maxRate, limits));) steps.push(play(rate));
  const calibration = calibrationOf([steps], limits);
  return { ...calibration, parsed: validate(systemSchema, calibration.system) };
}

test("a server's idling costs only its share of the core, and the steps stop well short of its limit", () => {
  const signals = ({ requests }) => [counter('app.cpuSeconds', 0.05 * SECONDS + 0.002 * requests)];
  const { parsed, steps } = climb({ signals }, 5000, { servers: 1, cores: 1 });
  // 95% of a core at 2 ms each is 475 a second.
  expect(parsed.app.cpuPerRequest).toMatchObject({ likely: 2.11, source: 'measured' });
  expect(parsed.app.serviceTime).toMatchObject({ mean: { likely: 20 }, distribution: 'fixed' });
  expect(Math.max(...steps.map((step) => step.busiest.share))).toBeLessThan(0.75);
});

test('a service that batches is measured at a load where it does', () => {
  // A batch costs 2 ms and takes in whatever came during the last 5 ms. An order in it costs 0.02 ms.
  const cpuSeconds = (requests) => (0.002 * requests) / (1 + (0.005 * requests) / SECONDS) + 0.00002 * requests;
  const signals = ({ requests }) => [counter('app.cpuSeconds', cpuSeconds(requests))];
  const { parsed, steps } = climb({ serviceMs: () => 5, signals }, 4000, { servers: 1, cores: 1 });
  expect(steps.at(-1).usersPerSecond).toBeGreaterThan(2500);
  // It serves 4,000 a second on under half a core, so the model must not put that past the limit.
  expect(parsed.app.cpuPerRequest.likely).toBeLessThan(1000 / 4000);
});

test('a compiler that is still warming up does not hide the cost', () => {
  const cpuSeconds = [1.5, 1.2, 1.3, 1.6];
  const steps = [50, 100, 200, 300].map((rate, i) =>
    stepAt(rate, { signals: () => [counter('app.cpuSeconds', cpuSeconds[i])] }),
  );
  const { figures } = calibrationOf([steps], { servers: 1 });
  expect(figures.find(({ path }) => path.includes('cpuPerRequest')).value).toBeGreaterThan(0.5);
});

test('the hot row is measured from lock waits alone, and taken out of the service time', () => {
  const signals = ({ requests, waits }) => [counter('mysql.updates', requests), counter('mysql.lockWaits', waits)];
  const { parsed, steps } = climb({ workers: 1, serviceMs: () => 4, signals }, 1000);
  expect(parsed.mysql.lockHoldTime.low).toBeLessThan(4);
  expect(parsed.mysql.lockHoldTime.high).toBeGreaterThan(4);
  expect(parsed.mysql.lockHoldTime.high - parsed.mysql.lockHoldTime.low).toBeLessThan(0.4);
  expect(parsed.app.serviceTime.mean.likely).toBeLessThan(1);
  expect(Math.max(...steps.map((step) => step.usersPerSecond))).toBeLessThan(190);
});

test('one winner who waited does not make the hot row look full', () => {
  const signals = () => [counter('mysql.lockWaits', 1)];
  expect(climb({ stock: 1, signals }, 300).steps.at(-1).usersPerSecond).toBe(300);
});

test('winners and losers get costs of their own', () => {
  const signals = ({ requests, wins }) => [
    counter('app.cpuSeconds', 0.0001 * requests + 0.001 * wins),
    counter('redis.commands', requests + 2 * wins),
    counter('redis.cpuSeconds', (requests + 2 * wins) / 50_000),
  ];
  const { parsed } = climb({ stock: 1000, serviceMs: (isWon) => (isWon ? 30 : 5), signals }, 300);
  expect([parsed.app.cpuPerRequest.likely, parsed.outcomes.won.cpuPerRequest.likely]).toEqual([0.1, 1.1]);
  expect([parsed.redis.opsPerRequest.likely, parsed.outcomes.won.opsPerRequest.likely]).toEqual([1, 3]);
  expect(parsed.redis.opsPerSecond.likely).toBe(50_000);
  expect(parsed.outcomes.won.serviceTime.mean.likely).toBeCloseTo(30, 0);
  expect(parsed.outcomes.sold_out.serviceTime.mean.likely).toBeCloseTo(5, 0);
});

test('with no probes, an overshoot is left out of the service time and gives the workers', () => {
  const { parsed, steps, notes, scaling } = climb({ workers: 10, serviceMs: () => 50 }, 1000);
  expect(steps.some((step) => step.saturated)).toBe(true);
  expect(parsed.app.serviceTime.mean.likely).toBeCloseTo(50, 0);
  expect(parsed.app.maxThreads).toMatchObject({ likely: 10, source: 'measured' });
  expect(notes).toContainEqual(expect.stringMatching(/CPU was not measured/));
  expect(scaling.gamma).toBeGreaterThan(15);
});

test("Micrometer gives the server's own time, its limits, the pool's time and, when old, CPU from a gauge", () => {
  const signals = ({ requests }) => [
    counter('app.requests', requests),
    counter('app.requestSeconds', requests * 0.017),
    counter('app.dbBorrows', requests),
    counter('app.dbHoldSeconds', requests * 0.005),
    gauge('app.cpuShare', (requests * 0.001) / SECONDS / 4),
    gauge('app.cores.max', 4),
    gauge('app.threads.max', 400),
  ];
  const { app } = climb({ signals }, 300).parsed;
  const likely = [app.serviceTime.mean, app.dbTime, app.cpuPerRequest, app.cores, app.maxThreads].map(
    (it) => it.likely,
  );
  expect(likely).toEqual([12, 5, 1, 4, 400]);
});

test('an exponential service time is recognised, and its interval holds the mean', () => {
  const { serviceTime } = climb({ serviceMs: (_, uniform) => -40 * Math.log(uniform) }, 300).parsed.app;
  expect(serviceTime.distribution).toBe('exponential');
  expect([serviceTime.mean.low < 40, serviceTime.mean.high > 40]).toEqual([true, true]);
});
