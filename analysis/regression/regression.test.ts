import { describe, expect, test } from 'vitest';
import { userRandom } from '../../core/random.ts';
import { studentTail } from '../student.ts';
import { blocked, rankChance, welch } from './difference.ts';
import { checkRegression } from './regression.ts';
import { findTrend } from './trend.ts';

const RULES = { minEffect: 0.05 };
const MACHINE = { cpu: 'Test CPU', cores: 2, memoryGiB: 8, platform: 'linux', arch: 'arm64' };

function run(figures = {}) {
  const base = { startedAt: null, scenario: { name: 'sale', fingerprint: 'a' }, driver: 'node', machine: MACHINE };
  return { ...base, latencyMs: {}, servedPerSecond: null, cpuPerRequestMs: null, ...figures };
}
const withCpu = (values, more) => values.map((cpuPerRequestMs) => run({ cpuPerRequestMs, ...more }));
const withThroughput = (values) => values.map((servedPerSecond) => run({ servedPerSecond }));
const withP95 = (values) => values.map((p95) => run({ latencyMs: { p95 } }));
const around = (centre, count) => Array.from({ length: count }, (_, at) => centre + 0.002 * at);
const checksOf = (baseline, candidate, rules = RULES) => checkRegression(baseline, candidate, rules).checks;
const verdictsOf = (...sides) => checksOf(...sides).map(({ verdict }) => verdict);

function normals(seed) {
  const random = userRandom(seed, 0);
  return () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
}

describe('the statistics', () => {
  // Student's sleep data, for which R's t.test prints t = 1.8608, df = 17.776 and p = 0.07939.
  const first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2];
  const second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];

  test("Welch's test gives the known answer", () => {
    const { estimate, standardError, degrees } = welch(first, second);
    expect(estimate / standardError).toBeCloseTo(1.8608, 4);
    expect(degrees).toBeCloseTo(17.776, 3);
    expect(2 * studentTail(estimate / standardError, degrees)).toBeCloseTo(0.07939, 5);
  });

  test('the rank test gives the known answer', () => {
    // R's wilcox.test prints p = 0.06933, with a slight correction for ties.
    expect(2 * rankChance(first, second)).toBeCloseTo(0.06933, 3);
  });

  test('blocks take out what their runs share', () => {
    // Every residual is ±1, and there are 8 runs less 2 blocks and 1 difference.
    const expected = { estimate: 5, degrees: 5, standardError: expect.closeTo(Math.sqrt((2 * 8) / 5 / 4), 10) };
    expect(blocked([1, 3, 101, 103], [8, 6, 108, 106])).toEqual(expected);
  });
});

describe('one comparison', () => {
  test('throughputs of 4,455, 5,259 and 9,129, then 4,485, are no regression', () => {
    const baseline = withThroughput([4455, 5259, 9129]);
    expect(checksOf(baseline, withThroughput([4485]))).toMatchObject([
      { verdict: 'inconclusive', message: expect.stringMatching(/^No regression.*at least 3 runs a side/) },
    ]);
    expect(verdictsOf(baseline, withThroughput([4485, 4485, 4485]))).not.toContain('fail');
  });

  test('a finding has the limit, the value, its interval and every run', () => {
    const [check] = checksOf(withCpu([0.99, 1, 1.01]), withCpu([1.49, 1.5, 1.51]));
    expect(check).toMatchObject({ verdict: 'fail', limit: expect.closeTo(1.05), value: expect.closeTo(1.5) });
    expect(check.interval).toEqual([expect.closeTo(1.46), expect.closeTo(1.54)]);
    expect(check.runs).toEqual({ baseline: [0.99, 1, 1.01], candidate: [1.49, 1.5, 1.51] });
  });

  test.each([
    ['a certain but small rise', withCpu([1, 1, 1]), withCpu([1.04, 1.04, 1.04]), 'pass'],
    ['a certain and larger one', withCpu([1, 1, 1]), withCpu([1.06, 1.06, 1.06]), 'fail'],
    ['less CPU', withCpu([1, 1, 1]), withCpu([0.5, 0.5, 0.5]), 'pass'],
    ['more throughput', withThroughput([100, 101, 99]), withThroughput([200, 201, 199]), 'pass'],
    ['less throughput', withThroughput([100, 101, 99]), withThroughput([80, 81, 79]), 'fail'],
    ['no throughput', withThroughput([100, 101, 99]), withThroughput([0, 0, 0]), 'fail'],
    ['one step of a clock in whole ms', withP95([1, 1, 1]), withP95([2, 2, 2]), 'pass'],
    ['several steps of it', withP95([0, 0, 0]), withP95([9, 9, 9]), 'fail'],
    ['a rise within the noise of five wild runs', withCpu([1, 2, 1.2, 3, 1]), withCpu([3, 1.1, 2.5, 1, 2]), 'pass'],
    ['a rise behind one wild run', withCpu([...around(1, 9), 0.5]), withCpu([...around(1.1, 9), 2]), 'fail'],
    [
      'runs in two clusters, split unevenly by luck',
      withCpu([...around(1, 7), ...around(1.2, 3)]),
      withCpu([...around(1, 3), ...around(1.2, 7)]),
      'pass',
    ],
    ['a large rise in a few wild runs', withCpu([1, 2, 1.2]), withCpu([3, 1.1, 2.5]), 'inconclusive'],
  ])('%s', (_, baseline, candidate, verdict) => {
    expect(verdictsOf(baseline, candidate)).toEqual([verdict]);
  });

  test.each([
    ['scenario', { scenario: { name: 'other', fingerprint: 'b' } }],
    ['driver', { driver: 'k6' }],
    ['hardware', { machine: { ...MACHINE, cores: 4 } }],
  ])('another %s is inconclusive', (name, change) => {
    expect(checksOf(withCpu([1, 1, 1]), withCpu([2, 2, 2], change))).toMatchObject([
      { name: `same ${name}`, verdict: 'inconclusive' },
    ]);
  });

  test('a figure that one side lacks, or that was asked for and none has, is inconclusive', () => {
    const without = withThroughput([1, 1, 1]);
    expect(verdictsOf(withCpu([1, 1, 1], { servedPerSecond: 1 }), without)).toEqual(['pass', 'inconclusive']);
    expect(verdictsOf(without, without, { ...RULES, metrics: ['cpu'] })).toEqual(['inconclusive']);
  });
});

describe('error rates, on simulated runs with five metrics', () => {
  const TRIALS = 1500;
  const slowTest = test.runIf(process.env.STAMPEDE_TEST_FULL);

  function failShare({ runs = 10, rise = 0, noise = 0.04, driftPerRun = 0, tookTurns = true }) {
    const normal = normals(7);
    let failures = 0;
    for (let trial = 0; trial < TRIALS; trial++) {
      const sides = [[], []];
      for (let turn = 0; turn < 2 * runs; turn++) {
        const side = [0, 1, 1, 0][turn % 4];
        const value = () => Math.exp(noise * normal() + driftPerRun * turn);
        sides[side].push(
          run({
            startedAt: tookTurns ? new Date(turn * 1000).toISOString() : null,
            latencyMs: { p50: value(), p95: value(), p99: value() },
            servedPerSecond: value(),
            cpuPerRequestMs: value() * (1 + side * rise),
          }),
        );
      }
      if (verdictsOf(...sides).includes('fail')) failures++;
    }
    return failures / TRIALS;
  }

  // At 30% noise the minimum effect shields nothing, so the rate is the nominal 1%, give or take the trials' own error.
  slowTest.each([{}, { runs: 3 }, { tookTurns: false }, { driftPerRun: 0.2 }])(
    'false alarms stay at 1% with %j',
    (options) => {
      expect(failShare({ noise: 0.3, ...options })).toBeLessThan(0.016);
    },
  );

  test.each([{}, { tookTurns: false }, { noise: 0.03, driftPerRun: 0.01 }])(
    'a 10% rise is caught 95% of the time with %j',
    (options) => {
      expect(failShare({ rise: 0.1, ...options })).toBeGreaterThanOrEqual(0.95);
    },
  );
});

describe('a trend', () => {
  const trendOf = (levels, seed, more = () => ({})) => {
    const normal = normals(seed);
    const points = levels.map((level, at) => ({
      label: `v${at}`,
      runs: withCpu([level * Math.exp(0.03 * normal())], more(at)),
    }));
    return findTrend(points, 0.05);
  };
  const startsOf = (trend) => trend.metrics[0].shifts.map(({ point, isWorse }) => [point, isWorse]);
  const flat = (count, level) => Array(count).fill(level);

  test('marks where a change began, and where it was undone', () => {
    expect(startsOf(trendOf([...flat(7, 1), ...flat(5, 1.3)], 1))).toEqual([[7, true]]);
    expect(startsOf(trendOf([...flat(6, 1), ...flat(4, 1.3), ...flat(6, 1)], 2))).toEqual([
      [6, true],
      [10, false],
    ]);
  });

  test('marks neither one odd run nor, but rarely, noise', () => {
    expect(startsOf(trendOf([...flat(6, 1), 2, ...flat(6, 1)], 3))).toEqual([]);
    const marked = Array.from({ length: 400 }, (_, seed) => startsOf(trendOf(flat(20, 1), seed)).length > 0);
    expect(marked.filter(Boolean).length).toBeLessThanOrEqual(8);
  });

  test('compares nothing across a change of hardware', () => {
    const trend = trendOf([...flat(6, 1), ...flat(6, 2)], 4, (at) => ({
      machine: { ...MACHINE, cores: at < 6 ? 2 : 4 },
    }));
    expect([trend.breaks, startsOf(trend)]).toEqual([[6], []]);
  });
});
