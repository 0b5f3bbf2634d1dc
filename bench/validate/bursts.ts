import { join } from 'node:path';
import type { AppConfig } from '../../core/config/system.ts';
import { configFrom } from '../../workflows/config.ts';
import { runLoad } from '../../workflows/run.ts';
import { BURST_CASES } from './burst-cases.ts';
import type { Burst } from './measurements.ts';
import { type Jvm, JOURNEYS, settingsOf } from './tomcat.ts';

const RUNS = 3;
/** A run whose generator was later than this at p99 shared the machine with something, and is made again. */
const MAX_LATENESS_MS = 10;
const MAX_ATTEMPTS = 6;

export async function measureBurst(name: string, jvm: Jvm, folder: string): Promise<Burst> {
  const input = BURST_CASES[name] ?? {};
  const app = configFrom(input).system?.app as AppConfig;
  const runs: Burst['runs'] = [];
  for (let attempt = 1; runs.length < RUNS; attempt++) {
    if (attempt > MAX_ATTEMPTS) throw new Error(`${name}: the generator keeps sending late. Use a quiet machine.`);
    const { summary, latenessMs } = await jvm.withTomcats(app.servers ?? 1, settingsOf(app), (url) =>
      runLoad(configFrom({ ...input, journeys: JOURNEYS, target: { url, stopOnErrors: false } }), {
        driver: 'node',
        outDir: join(folder, `${name}-${attempt}`),
      }),
    );
    const rounded = (value: number | null | undefined): number => Number((value ?? NaN).toPrecision(4));
    const run = {
      users: summary.users ?? 0,
      requests: summary.requests,
      servedShare: rounded(summary.servedShare),
      p50Ms: rounded(summary.latencyMs.p50),
      p99Ms: rounded(summary.latencyMs.p99),
      latenessP99Ms: rounded(latenessMs?.p99),
    };
    console.error(name, JSON.stringify(run));
    if (run.latenessP99Ms <= MAX_LATENESS_MS) runs.push(run);
  }
  return { name, config: input, runs };
}
