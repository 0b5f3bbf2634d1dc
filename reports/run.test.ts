import { describe, expect, test } from 'vitest';
import { madeUpRun } from '../test/support/made-up-run.ts';
import { runReport } from './run.ts';
import { signalCharts } from './run/signals.ts';
import { findUpturn } from './run/upturn.ts';
import { renderTerminal } from './terminal.ts';

const run = madeUpRun();
const chartsOf = ({ sections }) => sections.flatMap(({ blocks }) => blocks).filter(({ type }) => type === 'chart');

test('the headline gives the reason for the verdict', () => {
  expect(runReport(run).headline).toMatch(/^It did not hold\. .*p99.* 100 ms/);
  const oversold = { kind: 'audit', name: 'no oversell', verdict: 'fail', message: '3 too many were sold. Do this.' };
  const findings = [...run.findings, oversold];
  const report = runReport({ ...run, findings, checks: findings });
  expect(report.headline).toBe('The sale went wrong. 3 too many were sold.');
  expect(report.answers[0].answer).toMatch(/^No/);
});

test("a larger job's answers come first", () => {
  const answers = [{ question: 'How many servers?', answer: '9' }];
  expect(runReport(run, { answers }).answers[0]).toEqual(answers[0]);
});

test('every chart marks the fault, the switch, the alert and the upturn', () => {
  for (const { marks } of chartsOf(runReport(run)))
    expect(marks.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['fault', 'switch', 'alert', 'note']));
});

test('a failed run names the pool that filled first', () => {
  const gauge = (name, ...values) => ({ name, unit: '', kind: 'gauge', points: values.map((y, at) => [at * 1000, y]) });
  const signals = [
    gauge('threads', 5, 9, 200),
    gauge('threads.max', 200),
    gauge('pool', 1, 10, 10),
    gauge('pool.max', 10),
  ];
  expect(runReport({ ...run, signals }).answers).toContainEqual({
    question: 'What breaks first?',
    answer: 'pool',
    detail: 'It reached its limit of 10 at 1 s.',
  });
});

test('unknown figures are unavailable, never 0', () => {
  const latencyMs = Object.fromEntries(Object.keys(run.summary.latencyMs).map((key) => [key, null]));
  const unknown = { users: null, errors: null, servedShare: null, requestsPerSecond: null, spanMs: null };
  const summary = { ...unknown, requests: 12, latencyMs, outcomes: {}, steps: {} };
  const timeline = { bucketMs: 1000, buckets: [] };
  const bare = { verdict: 'pass', findings: [], checks: [], audit: null, latenessMs: null, signals: [], events: [] };
  const report = runReport({ ...run, ...bare, summary, timeline });
  expect(renderTerminal(report)).toMatch(/How fast\? +Unavailable/);
  expect(renderTerminal(report)).not.toMatch(/\b0( ms|%)|NaN|null|undefined/);
  expect(chartsOf(report)).toEqual([]);
});

describe('where latency turned upward', () => {
  const turnOf = (p99s) =>
    findUpturn({
      bucketMs: 1000,
      buckets: p99s.map((p99, at) => ({ startMs: at * 1000, offered: 10, latencyMs: { p99 } })),
    })?.timeMs;

  test.each([
    ['a step', [5, 6, 5, 6, 80, 90, 85], 4000],
    ['a slow warm-up, then a step', [90, 40, 5, 6, 5, 6, 5, 80, 90, 85], 7000],
    ['a step across a silent bucket', [5, 6, 5, null, 80, null, 90, 85], 4000],
    ['one spike', [5, 6, 5, 400, 5, 6, 5], undefined],
    ['a rise too small to feel', [1, 1, 1, 1, 5, 5, 5], undefined],
    ['slow all along', [900, 950, 900, 980, 940, 990], undefined],
  ])('%s', (_, p99s, timeMs) => expect(turnOf(p99s)).toBe(timeMs));

  test('a queue that grows steadily', () => {
    expect(turnOf(Array.from({ length: 30 }, (_, at) => 5 + at * 100))).toBeLessThan(6000);
  });
});

describe('signals', () => {
  test('a counter is a rate, unknown across a restart', () => {
    const points = [0, 10, 30, 2].map((value, at) => [at * 500, value]);
    const [chart] = signalCharts([{ name: 'redis.commands', unit: 'commands', kind: 'counter', points }], []);
    expect(chart.yLabel).toBe('commands/s');
    expect(chart.series[0].points.map(([, rate]) => rate)).toEqual([20, 40, null]);
  });

  test('each is charted, and a configured limit is a line on its chart', () => {
    const { signals } = madeUpRun({ requests: 10, signalCount: 80 });
    const charts = signalCharts(signals, []);
    const drawn = charts.flatMap(({ series }) => series.map(({ name }) => name));
    expect([...drawn, 'app.threads.max'].sort()).toEqual(signals.map(({ name }) => name).sort());
    expect(charts.find(({ title }) => title === 'app.threads').limit.y).toBe(200);
  });
});
