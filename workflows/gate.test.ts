import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { judgeGate } from '../analysis/regression/gate.ts';
import { scratch } from '../test/support/cli.ts';
import { jtl, steady, writeIn } from '../test/support/results.ts';
import { saveBaseline } from './baseline.ts';
import { readBaselineFile } from './baseline-file.ts';
import { fitToTime } from './compare.ts';
import { configFrom } from './config.ts';
import { checkGateFiles, gate, gateRules } from './gate.ts';
import { sizerFor } from './gate-sizer.ts';
import { openRuns } from './gate-sources.ts';

const FIXTURE = fileURLToPath(new URL('../test/fixtures/baseline-format-1.json', import.meta.url));

const files = (...runs) => runs.map((rows) => writeIn(scratch(), 'run.jtl', jtl(rows)));
const at = (...latencies) => files(...latencies.map((elapsed) => steady(100, { elapsed })));
const gateWith = (runs, config, baseline) => gate(runs, { config: configFrom(config), baseline });

describe('fixed limits', () => {
  const slo = { p95: '100ms' };

  test('judge the middle run, never the best, and show every run', async () => {
    expect((await gateWith(at(50, 60, 500), { slo })).verdict).toBe('pass');
    expect((await gateWith(at(50, 500), { slo })).verdict).toBe('fail');
    const { findings } = await gateWith(at(50, 400, 500), { slo });
    expect(findings).toMatchObject([
      { verdict: 'fail', limit: 100, value: 400, interval: [50, 500], runs: { candidate: [50, 400, 500] } },
    ]);
  });

  test('errors in any one run fail, with no file at all', async () => {
    expect((await gate(files(steady(10), steady(10), [...steady(9), { code: 500 }]))).verdict).toBe('fail');
  });

  test("one scenario's good runs do not outvote another's bad one", async () => {
    const runs = [...at(50, 50), ...files(steady(10, { label: 'search', elapsed: 500 }))];
    expect((await gateWith(runs, { slo })).verdict).toBe('fail');
  });

  test.each([
    [{ step: 'pay', p95: '100ms' }, 'fail'],
    [{ step: 'buy', p95: '100ms' }, 'pass'],
    [{ step: 'pay', served: '60%' }, 'fail'],
    [{ step: 'pay', outcome: 'http_503', max: '20ms' }, 'pass'],
    [{ outcome: 'ok', max: '100ms' }, 'fail'],
    [{ throughput: 990 }, 'pass'],
    [{ step: 'pay', throughput: 2 }, 'fail'],
    [{ step: 'pya', p95: '1s' }, 'inconclusive'],
    [{ outcome: 'won', p95: '1s' }, 'inconclusive'],
  ])('%j is a %s', async (limit, verdict) => {
    const runs = files([...steady(1000, {}, 990), { label: 'pay', elapsed: 900 }, { label: 'pay', code: 503 }]);
    expect((await gateWith(runs, { gate: { limits: [limit] } })).verdict).toBe(verdict);
  });

  test('a figure that a summary lacks is inconclusive', async () => {
    const metrics = {
      http_reqs: { count: 5 },
      http_req_failed: { passes: 0, fails: 5 },
      http_req_duration: { max: 9 },
    };
    expect((await gateWith([writeIn(scratch(), 's', { metrics })], { slo: { p99: '1s' } })).verdict).toBe(
      'inconclusive',
    );
  });

  test('a file with no slo leaves the runs their own', async () => {
    const [run] = await openRuns(at(500), {});
    run.assessment.manifest.slo = configFrom({ slo }).slo;
    expect(judgeGate([run], undefined, await gateRules(configFrom({}))).verdict).toBe('fail');
  });
});

describe('the order of checks', () => {
  test('invalid evidence is inconclusive before any limit, but a broken invariant fails', async () => {
    const runs = await openRuns([...at(500, 500), ...files([])], {});
    const rules = await gateRules(configFrom({ slo: { p95: '100ms' } }));
    expect(judgeGate(runs, undefined, rules)).toMatchObject({
      verdict: 'inconclusive',
      findings: [{ kind: 'validity' }],
    });
    runs[0].assessment.checks.push({ kind: 'audit', name: 'no oversell', verdict: 'fail', message: 'Oversold.' });
    expect(judgeGate(runs, undefined, rules).verdict).toBe('fail');
  });

  test('a missed limit fails even when there are too few runs to compare', async () => {
    expect((await gateWith(at(500), { slo: { p95: '100ms' } }, at(50))).verdict).toBe('fail');
  });

  test('an unsound baseline is inconclusive', async () => {
    expect((await gateWith(at(50, 50, 50), {}, [...at(50, 50, 50), ...files([])])).findings).toMatchObject([
      { name: 'sound baseline' },
    ]);
  });
});

test('a slow step is caught behind many fast answers', async () => {
  const runs = (elapsed) =>
    files(
      ...[0, 1, 2].map((jitter) => [...steady(5000), ...steady(20, { label: 'pay', elapsed: elapsed + jitter }, 1)]),
    );
  expect((await gate(runs(200), { baseline: runs(100) })).findings).toMatchObject([
    { name: 'p95 of step pay against the baseline' },
  ]);
});

test('servers follow the ratio of CPU, and the difference in latency', () => {
  const system = { app: { cpuPerRequest: '2ms', cores: 4, serviceTime: '50ms' } };
  const size = sizerFor(configFrom({ traffic: { stages: [{ rate: 28_000, duration: '10s' }] }, system }));
  // 56 busy cores at 70% of 4 a server, and a spare.
  expect(size({ baselineMs: 0.1, ratio: 1 }, undefined)).toBe(21);
  expect(size({ baselineMs: 0.1, ratio: 1.15 }, undefined)).toBe(24);
  expect(size(undefined, { baselineMs: 1, ratio: 5 })).toBe(21);
});

describe('baselines', () => {
  test('a file of format 1 opens', () => {
    const { label, runs } = readBaselineFile(FIXTURE);
    expect([label, runs.length]).toEqual(['v1', 3]);
    expect(runs[0]).toMatchObject({
      driver: 'node',
      latencyMs: { p99: expect.any(Number) },
      cpuPerRequestMs: expect.any(Number),
    });
  });

  test.each([
    [(text) => text.replace('"stampedeBaseline": 1', '"stampedeBaseline": 2'), /Upgrade/],
    [(text) => text.slice(0, 300), /damaged/],
    [(text) => text.replace('"p50": ', '"p50": -'), /runs\[0\]\.latencyMs\.p50/],
  ])('a changed one is refused (%#)', (change, message) => {
    expect(() => readBaselineFile(writeIn(scratch(), 'b', change(readFileSync(FIXTURE, 'utf8'))))).toThrow(message);
  });

  test('saving loses no file, and takes no unsound run', async () => {
    const path = join(scratch(), 'baseline.json');
    const runs = at(1, 2, 3);
    await expect(saveBaseline(files([]), path)).rejects.toThrow(/sound runs/);
    await saveBaseline(runs, path);
    await expect(saveBaseline(runs, path)).rejects.toThrow(/--force/);
    await saveBaseline(runs, path, { force: true, label: 'again' });
    expect(readBaselineFile(path).label).toBe('again');
    await expect(saveBaseline(runs, runs[0], { force: true })).rejects.toThrow(/not a baseline/);
  });
});

test('slips on the command line are named', async () => {
  const [run] = at(1);
  await expect(gate([run, run])).rejects.toThrow(/given twice/);
  await expect(gate([scratch()])).rejects.toThrow(/holds none/);
  await expect(gate([run], { baseline: ['nowhere.json'] })).rejects.toThrow(/does not exist/);
  await expect(gate([FIXTURE])).rejects.toThrow(/after --baseline/);
  expect(() => checkGateFiles({ junit: run }, [run])).toThrow(/written over/);
});

test('compare shortens a long schedule to fit ten pairs, unless the clock matters to it', () => {
  const fit = (config) => fitToTime(configFrom(config), { within: 600_000 }, {});
  expect(fit({ scenario: 'soak' }).traffic.stages).toMatchObject([
    { fromPerSecond: 200, durationMs: expect.closeTo(27_000) },
  ]);
  expect(fit({ scenario: 'hot-write' }).traffic.stages[0].durationMs).toBe(10_000);
  expect(() => fit({ scenario: 'flash-sale', duration: '5m' })).toThrow(/do not fit/);
});
