// The Node driver beside its peers, against nginx. Parts: cpu, lateness, connections, and `long`, which runs only when named.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ConfigInput } from '../../core/config/file.ts';
import type { StepInput } from '../../core/config/journeys.ts';
import { formatCount, formatMs, formatNumber } from '../../core/format.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import { configFrom } from '../../workflows/config.ts';
import { runLoad, type RunResult } from '../../workflows/run.ts';
import { startWinningNginx } from './nginx.ts';
import { autocannonRate, bareK6Rate, locustRate } from './peers.ts';

const ROUNDS = 3;
const SECONDS = 5;
const NODE_PER_SECOND = 25_000;
const K6_PER_SECOND = 4000;

const folder = await temporaryFolder();
const nginx = await startWinningNginx(folder.path);
const { url } = nginx;

const BUY: StepInput = {
  name: 'buy',
  method: 'POST',
  path: '/orders',
  headers: { 'x-buyer-id': 'u{{user}}' },
  outcomes: { won: { status: 201, json: { outcome: 'won' } } },
};

async function play(
  rate: number,
  seconds: number,
  more: ConfigInput = {},
  driver: 'node' | 'k6' = 'node',
): Promise<RunResult> {
  const traffic = { stages: [{ rate, duration: `${seconds}s` }] };
  const config = configFrom({ target: { url }, traffic, journeys: [{ name: 'buyer', steps: [BUY] }], ...more });
  const run = await runLoad(config, { driver, generators: 1, outDir: join(folder.path, 'run') });
  await rm(run.dir, { recursive: true });
  if (run.summary.errors !== 0) throw new Error(`Requests failed: ${Object.keys(run.summary.outcomes).join(', ')}`);
  return run;
}

const perCpuSecond = ({ summary, manifest }: RunResult): number =>
  summary.requests / manifest.generators![0]!.cpuSeconds!;
const memoryOf = ({ manifest }: RunResult): string => `${manifest.generators![0]!.peakMemoryMiB} MiB`;

async function cpu(): Promise<void> {
  const rates: Record<string, number[]> = {};
  const note = (name: string, rate: number | undefined): void => void (rate && (rates[name] ??= []).push(rate));
  for (let round = 0; round < ROUNDS; round++) {
    note('Node driver', perCpuSecond(await play(NODE_PER_SECOND, SECONDS)));
    note('autocannon', await autocannonRate(url, SECONDS));
    note('Locust', await locustRate(url, SECONDS));
    note('bare k6', await bareK6Rate(url));
    if (rates['bare k6']) note('k6 bundle', perCpuSecond(await play(K6_PER_SECOND, SECONDS, {}, 'k6')));
  }
  const median = (name: string): number => rates[name]!.toSorted((a, b) => a - b)[ROUNDS >> 1]!;
  for (const name of Object.keys(rates)) {
    const ratio = formatNumber(median('Node driver') / median(name));
    console.log(
      `${name}: ${formatCount(median(name))} requests per CPU second; the Node driver makes ${ratio} times that`,
    );
  }
  for (const name of ['Locust', 'bare k6'])
    if (!rates[name]) console.log(`${name}: not run, no native one is installed`);
}

async function lateness(): Promise<void> {
  const { latenessMs } = await play(5000, 10);
  console.log(
    `At 5,000 requests/s, sent late by ${formatMs(latenessMs!.p99)} at p99 and ${formatMs(latenessMs!.max)} at most`,
  );
}

async function connections(): Promise<void> {
  const stages = [
    { rate: 2500, duration: '4s' },
    { rate: 1, duration: '1s' },
  ];
  const run = await play(0, 1, { traffic: { arrivals: 'even', stages }, client: { connection: 'keep-alive' } });
  console.log(`${formatCount(run.summary.users)} open connections: ${memoryOf(run)}`);
}

/** 100 users who each send their next request at once, to a URL that is new each time. */
async function long(): Promise<void> {
  for (const times of [10_000, 100_000]) {
    const steps = [{ ...BUY, path: '/orders/{{uuid}}', repeat: { times } }];
    const traffic = { arrivals: 'even' as const, stages: [{ rate: 100, duration: '1s' }] };
    const run = await play(0, 1, { traffic, journeys: [{ name: 'buyer', steps }] });
    const analysedMiB = Math.round(process.resourceUsage().maxRSS / 1024);
    console.log(
      `${formatCount(run.summary.requests)} requests: recorded in ${memoryOf(run)}, analysed in ${analysedMiB} MiB`,
    );
  }
}

const PARTS: Record<string, () => Promise<void>> = { cpu, lateness, connections, long };
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : ['cpu', 'lateness', 'connections']) {
    if (!PARTS[name]) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}`);
    await PARTS[name]();
  }
} finally {
  await nginx.stop();
  await folder.remove();
}
