// Plays runs from this process. `stampede run` starts a generator for each run and then audits, which takes three
// times as long as one of these runs, and would leave a series with too few windows to give a rate.
import type { RunFigures } from '../../analysis/regression/metrics.ts';
import { servedPerSecond } from '../../analysis/regression/metrics.ts';
import { Tally } from '../../analysis/tally.ts';
import type { Config } from '../../core/config/file.ts';
import { setUp } from '../../core/play/chores.ts';
import { playLane } from '../../core/play/lane.ts';
import { nodeTransport } from '../../runner/drivers/node/transport.ts';
import { startProbes } from '../../runner/probes/probes.ts';
import { newRunId } from '../../runner/run-directory.ts';
import type { Stack } from '../../runner/stack/stack.ts';
import { ADMIN_TOKEN_VARIABLE } from '../../scenarios/sale.ts';
import { prepareLoad } from '../../workflows/run/load.ts';

export type Figures = Pick<RunFigures, 'startedAt' | 'latencyMs' | 'servedPerSecond' | 'cpuPerRequestMs'>;

/** Returns the function that plays one run, on a new sale. */
export async function playerFor(config: Config, stack: Stack): Promise<() => Promise<Figures>> {
  const { playbook } = await prepareLoad(config, stack.urls, '');
  const transport = nodeTransport(playbook);
  const given = { env: { [ADMIN_TOKEN_VARIABLE]: stack.adminToken }, data: undefined };
  return async () => {
    const cue = await setUp(playbook, { ...given, runId: newRunId() }, transport);
    const probes = await startProbes({ pids: { app: stack.pids.service } });
    const surroundings = { ...given, ...cue, zeroEpochMs: Date.now() + 5 };
    const tally = new Tally();
    await playLane({ playbook, scripts: [], surroundings, transport, sink: tally, lane: 0, lanes: 1 });
    const cpu = (await probes.stop(surroundings.zeroEpochMs)).find(({ name }) => name === 'app.cpuSeconds')!.points;

    const summary = tally.summary();
    if (summary.servedShare !== 1) throw new Error(`A run served only ${summary.servedShare} of its users.`);
    const { p50, p95, p99 } = summary.latencyMs;
    return {
      startedAt: new Date(surroundings.zeroEpochMs).toISOString(),
      latencyMs: { p50: p50!, p95: p95!, p99: p99! },
      servedPerSecond: servedPerSecond(summary),
      cpuPerRequestMs: ((cpu.at(-1)![1] - cpu[0]![1]) * 1000) / summary.requests,
    };
  };
}
