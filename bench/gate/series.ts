// Records one long series in which three copies of the reference service take turns: two alike, and one that burns
// a tenth more CPU on each request.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { mean } from '../../analysis/regression/difference.ts';
import { type RunFigures, runFigures } from '../../analysis/regression/metrics.ts';
import type { Config } from '../../core/config/file.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import { type Stack, startStack } from '../../runner/stack/stack.ts';
import { startStores } from '../../runner/stack/stores.ts';
import { configFrom } from '../../workflows/config.ts';
import { runLoad } from '../../workflows/run.ts';

export const PLANTED_RISE = 0.1;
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

function rowOf({ segment, arm, run }: Entry): string {
  const { p50, p95, p99 } = run.latencyMs;
  const figures = [p50, p95, p99, run.servedPerSecond, run.cpuPerRequestMs].map((value) => value?.toPrecision(5));
  return `${[segment, arm, run.startedAt, ...figures].join(',')}\n`;
}

async function measure(config: Config, stack: Stack): Promise<RunFigures> {
  const folder = await temporaryFolder();
  const run = await runLoad(config, { stack, driver: 'node', outDir: folder.path }).finally(folder.remove);
  if (run.summary.servedShare !== 1) throw new Error(`A run served only ${run.summary.servedShare} of its users.`);
  return runFigures(run);
}

/** Adds one segment to the file. */
export async function recordSegment(path: string, { seconds, rate, runMs, burnMs }: SeriesOptions): Promise<void> {
  const deadlineMs = Date.now() + seconds * 1000;
  const segment = (readSeries(path).at(-1)?.segment ?? 0) + 1;
  const config = configFrom({ scenario: 'hot-write', peak: rate, duration: `${runMs}ms` });
  const warmUp = configFrom({ scenario: 'hot-write', peak: 2 * rate, duration: '2s' });
  const stores = await startStores({});
  const stacks: Stack[] = [];
  const start = async (cpuPerRequestMs: number): Promise<Stack> => {
    const stack = await startStack({ stores, settings: { caps: { cpuPerRequestMs, maxThreads: 10_000 } } });
    stacks.push(stack);
    await measure(warmUp, stack);
    await measure(config, stack);
    return stack;
  };
  try {
    const [base, same] = [await start(0), await start(0)];
    const costs: number[] = [];
    for (const stack of burnMs === undefined ? [base, same, same, base] : [])
      costs.push((await measure(config, stack)).cpuPerRequestMs!);
    const arms = { base, same, slower: await start(burnMs ?? mean(costs) * PLANTED_RISE) };
    if (!existsSync(path)) appendFileSync(path, HEADER);
    // Forwards and then backwards, so that any two arms take turns as they do in `stampede compare`.
    for (let order = [...ARMS]; Date.now() < deadlineMs; order = order.toReversed()) {
      for (const arm of order) appendFileSync(path, rowOf({ segment, arm, run: await measure(config, arms[arm]) }));
    }
  } finally {
    await Promise.all(stacks.map((stack) => stack.stop()));
    await stores.stop();
  }
}
