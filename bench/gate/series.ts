// Records one long series in which three copies of the reference service take turns: two alike, and one that burns
// a tenth more CPU on each request.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { mean } from '../../analysis/regression/difference.ts';
import type { RunFigures } from '../../analysis/regression/metrics.ts';
import { type Stack, startStack } from '../../runner/stack/stack.ts';
import { startStores } from '../../runner/stack/stores.ts';
import { configFrom } from '../../workflows/config.ts';
import { type Figures, playerFor } from './player.ts';

const WARM_UP_RUNS = 4;
const PLANTED_RISE = 0.1;
const ARMS = ['base', 'same', 'slower'] as const;
const HEADER = 'segment,arm,startedAt,p50Ms,p95Ms,p99Ms,servedPerSecond,cpuPerRequestMs\n';

export type Arm = (typeof ARMS)[number];

export interface Entry {
  /** Each has its own server processes. */
  segment: number;
  arm: Arm;
  run: RunFigures;
}

export interface SeriesOptions {
  scenario: string;
  seconds: number;
  rate: number;
  runMs: number;
  /** The CPU that `slower` burns. Left out, a tenth of what the base is measured to use. */
  burnMs: number | undefined;
}

export function readSeries(path: string): Entry[] {
  if (!existsSync(path)) return [];
  const rows = readFileSync(path, 'utf8').trim().split('\n').slice(1);
  return rows.map((row) => {
    const [segment, arm, startedAt = null, ...figures] = row.split(',');
    const [p50, p95, p99, servedPerSecond, cpuPerRequestMs] = figures.map(Number) as [
      number,
      number,
      number,
      number,
      number,
    ];
    const conditions = { scenario: { name: 'series', fingerprint: '' }, driver: 'node', machine: null };
    const run = { ...conditions, startedAt, latencyMs: { p50, p95, p99 }, servedPerSecond, cpuPerRequestMs };
    return { segment: Number(segment), arm: arm as Arm, run };
  });
}

function rowOf(segment: number, arm: Arm, run: Figures): string {
  const { p50, p95, p99 } = run.latencyMs;
  const figures = [p50, p95, p99, run.servedPerSecond, run.cpuPerRequestMs].map((value) => value?.toPrecision(5));
  return `${[segment, arm, run.startedAt, ...figures].join(',')}\n`;
}

/** Adds one segment to the file. */
export async function recordSegment(path: string, options: SeriesOptions): Promise<void> {
  const deadlineMs = Date.now() + options.seconds * 1000;
  const segment = (readSeries(path).at(-1)?.segment ?? 0) + 1;
  const config = configFrom({ scenario: options.scenario, peak: options.rate, duration: `${options.runMs}ms` });
  const stores = await startStores({});
  const stacks: Stack[] = [];
  const start = async (cpuPerRequestMs: number): Promise<() => Promise<Figures>> => {
    const stack = await startStack({ stores, settings: { caps: { cpuPerRequestMs, maxThreads: 10_000 } } });
    stacks.push(stack);
    const play = await playerFor(config, stack);
    for (let run = 0; run < WARM_UP_RUNS; run++) await play();
    return play;
  };
  try {
    const [base, same] = [await start(0), await start(0)];
    const costs = [await base(), await same()].map((run) => run.cpuPerRequestMs!);
    const burnMs = options.burnMs ?? mean(costs) * PLANTED_RISE;
    console.log(`Segment ${segment} burns ${burnMs.toFixed(4)} ms on top of ${mean(costs).toFixed(4)} ms a request`);
    const arms = { base, same, slower: await start(burnMs) };
    if (!existsSync(path)) appendFileSync(path, HEADER);
    // Forwards and then backwards, so that any two arms take turns as they do in `stampede compare`.
    for (let order = [...ARMS]; Date.now() < deadlineMs; order = order.toReversed()) {
      for (const arm of order) appendFileSync(path, rowOf(segment, arm, await arms[arm]()));
    }
  } finally {
    await Promise.all(stacks.map((stack) => stack.stop()));
    await stores.stop();
  }
}
