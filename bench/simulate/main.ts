// The whole `simulate` and `plan` commands, start-up included, and SimPy on the same M/M/200 model.
//   npm run bench -- simulate [simpy] [plans] [memory]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { ConfigInput } from '../../core/config/file.ts';
import { formatCount, formatNumber } from '../../core/format.ts';
import { distPath } from '../../runner/paths.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';

const PYTHON = process.env.PYTHON ?? '/usr/bin/python3';
const ROUNDS = 3;
const TARGETS = { timesSimpy: 20, planSeconds: 10, peakMB: 500 };
const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

const folder = await temporaryFolder();

interface Measurement {
  summary: { requests: number; latencyMs: { mean: number } };
  wallSeconds: number;
  cpuSeconds: number;
  peakMB: number;
}

async function measure(command: 'simulate' | 'plan', file: ConfigInput): Promise<Measurement> {
  const path = join(folder.path, 'stampede.json');
  writeFileSync(path, JSON.stringify(file));
  const out = command === 'plan' ? ['--out', join(folder.path, 'plan')] : [];
  const args = ['--import', REPORT_USAGE, distPath('stampede.js'), command, path, '--json', ...out];
  const { stdout, stderr, durationMs } = await execa(process.execPath, args, { reject: false });
  if (stdout === '') throw new Error(stderr);
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.split('\n').at(-1)!);
  return {
    summary: JSON.parse(stdout).summary,
    wallSeconds: durationMs / 1000,
    cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    peakMB: (usage.maxRSS * 1024) / 1e6,
  };
}

function report(line: string, isMet: boolean): void {
  console.log(`${line}${isMet ? '' : '  MISSED'}`);
  if (!isMet) process.exitCode = 1;
}

const steady = (rate: number, seconds: number): ConfigInput['traffic'] => ({
  stages: [{ rate, duration: `${seconds}s` }],
});

async function againstSimpy(): Promise<void> {
  const system = { app: { serviceTime: { mean: '100ms', distribution: 'exponential' as const } } };
  const ratios: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const peer = JSON.parse((await execa(PYTHON, [fileURLToPath(new URL('mm200.py', import.meta.url)), '60'])).stdout);
    const { summary, cpuSeconds } = await measure('simulate', { traffic: steady(1800, 10_000), system });
    ratios.push(summary.requests / cpuSeconds / peer.perSecond);
    console.log(
      `M/M/200, requests per CPU second: ${formatCount(summary.requests / cpuSeconds)} against SimPy's ` +
        `${formatCount(peer.perSecond)}. Mean latency: ${summary.latencyMs.mean.toFixed(1)} and ${peer.meanMs.toFixed(1)} ms`,
    );
  }
  const median = ratios.sort((a, b) => a - b)[ROUNDS >> 1]!;
  report(`Median: ${formatNumber(median)} times SimPy`, median >= TARGETS.timesSimpy);
}

async function plans(): Promise<void> {
  const slo = { p99: '500ms' };
  const app = { serviceTime: '100ms' };
  const files: Record<string, ConfigInput> = {
    '100,000 users, demand alone': { demand: { users: 100_000, within: '60s', stock: 1000 } },
    '1,000,000 users, demand alone': { demand: { users: 1_000_000, within: '60s', stock: 10_000 } },
    '1,000,000 users, a given system': {
      traffic: steady(10_000, 100),
      slo,
      system: { app, redis: { opsPerRequest: 2 } },
    },
    '1,000,000 users, no count works': {
      traffic: steady(10_000, 100),
      slo,
      stock: 5000,
      system: { app, mysql: { lockHoldTime: '2ms' } },
    },
    '10,000,000 users, demand alone': { demand: { users: 10_000_000, within: '10m', stock: 100_000 } },
  };
  for (const [name, file] of Object.entries(files)) {
    const { wallSeconds, peakMB } = await measure('plan', file);
    const isMet = peakMB <= TARGETS.peakMB && (name.startsWith('10,') || wallSeconds <= TARGETS.planSeconds);
    report(`plan, ${name}: ${formatNumber(wallSeconds)} s, ${formatCount(peakMB)} MB`, isMet);
  }
}

async function memory(): Promise<void> {
  for (const [name, servers] of Object.entries({ 'enough servers': 60, 'a fifth of the servers needed': 10 })) {
    const file = { traffic: steady(100_000, 100), system: { app: { servers, serviceTime: '100ms' } } };
    const { wallSeconds, peakMB } = await measure('simulate', file);
    report(
      `simulate, 10,000,000 users, ${name}: ${formatNumber(wallSeconds)} s, ${formatCount(peakMB)} MB`,
      peakMB <= TARGETS.peakMB,
    );
  }
}

const parts = { simpy: againstSimpy, plans, memory };
try {
  for (const [name, part] of Object.entries(parts))
    if (process.argv.length === 2 || process.argv.includes(name)) await part();
} finally {
  await folder.remove();
}
