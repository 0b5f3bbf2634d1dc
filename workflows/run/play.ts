// One run against a target that is up: set-up, load, faults, probes, the audit's snapshot and teardown.
import { availableParallelism } from 'node:os';
import type { Config } from '../../core/config/file.ts';
import { messageOf } from '../../core/errors.ts';
import type { Manifest } from '../../core/evidence.ts';
import { formatCount, formatMs, plural } from '../../core/format.ts';
import { CHORE_TIMEOUT_MS, playChores, setUp, startTimeMs } from '../../core/play/chores.ts';
import type { Playbook, Surroundings } from '../../core/play/playbook.ts';
import type { Transport } from '../../core/play/transport.ts';
import type { Job } from '../../core/progress.ts';
import { peakPerSecond, scheduleDurationMs } from '../../core/schedule.ts';
import type { Check } from '../../core/verdict.ts';
import type { Driver, Generator, Load } from '../../runner/drivers/generator.ts';
import { nodeTransport } from '../../runner/drivers/node/transport.ts';
import { supervise } from '../../runner/drivers/supervise.ts';
import { startFaults } from '../../runner/faults/timeline.ts';
import { startProbes } from '../../runner/probes/probes.ts';
import {
  createRunDirectory,
  openRun,
  removeIfUnstarted,
  writeManifest,
  writeObservations,
} from '../../runner/run-directory.ts';
import type { Stack } from '../../runner/stack/stack.ts';
import { referenceSales } from '../../scenarios/sale.ts';
import { type Auditor, auditorFor, saleIdsOf } from './ledgers.ts';
import { crashChecks, newManifest } from './manifest.ts';
import { probesFor } from './target.ts';

/** A third of what one core sends when it has nothing else to do. */
const USERS_PER_SECOND_PER_GENERATOR = 10_000;

export interface PlayOptions extends Job {
  config: Config;
  load: Load;
  driver: Driver;
  stack: Stack | undefined;
  generators: number | undefined;
  outDir: string | undefined;
  scratch: string;
  audit: boolean;
}

interface Running extends PlayOptions {
  dir: string;
  manifest: Manifest;
  started: Generator[];
  surroundings: Surroundings;
}

/** k6 uses every core by itself. The Node driver takes another process for each share of the peak. */
export function defaultGenerators(driver: Driver['name'], { traffic }: Pick<Playbook, 'traffic'>): number {
  const wanted = Math.ceil(peakPerSecond(traffic.stages) / USERS_PER_SECOND_PER_GENERATOR);
  return driver === 'k6' ? 1 : Math.max(1, Math.min(wanted, availableParallelism() - 1));
}

export function choreTransport(playbook: Playbook): Transport {
  return nodeTransport({
    ...playbook,
    client: { ...playbook.client, connection: 'close', timeoutMs: CHORE_TIMEOUT_MS },
  });
}

/** The run's evidence is complete by now, so a failure is reported and the verdict stands. */
export async function tearDown(playbook: Playbook, surroundings: Surroundings, { progress }: Job): Promise<void> {
  const tearingDown = playChores('teardown', playbook, surroundings, choreTransport(playbook));
  await tearingDown.catch((error: unknown) => progress?.say(`Teardown failed. ${messageOf(error)}`));
}

/** Adds the audit's snapshot to a run directory. A ledger that cannot be read makes the run inconclusive. */
export async function recordAudit(dir: string, auditor: Auditor, { signal }: Job): Promise<void> {
  const { manifest, replay, signals, events } = openRun(dir);
  try {
    writeObservations(dir, { signals, events, ledgers: await auditor.collect(replay, signal) });
  } catch (error) {
    const message = `The stock could not be audited: ${messageOf(error).replace(/\.$/, '')}.`;
    // Not a flaw of the samples: a service that died still fails its SLO.
    const check: Check = { kind: 'audit', name: 'audit taken', verdict: 'inconclusive', message };
    writeManifest(dir, { ...manifest, checks: [...(manifest.checks ?? []), check] });
  }
}

async function playLoad(run: Running): Promise<void> {
  const { config, load, stack, dir, manifest, started, surroundings, progress, signal } = run;
  const { runId, variables } = surroundings;
  const auditor = run.audit ? auditorFor(config, load.playbook.urls[0]!, surroundings) : undefined;
  await auditor?.check();
  const probes = await startProbes(probesFor(config, stack));
  const zeroEpochMs = startTimeMs(surroundings.zeroEpochMs);
  surroundings.zeroEpochMs = zeroEpochMs;

  manifest.startedAt = new Date(zeroEpochMs).toISOString();
  manifest.generators = started.map(() => ({ finished: false, cpuSeconds: null, peakMemoryMiB: null }));
  writeManifest(dir, manifest);
  const plannedUsers = manifest.scenario.plannedUsers ?? 0;
  const scheduleMs = scheduleDurationMs(load.playbook.traffic.stages);
  progress?.say(
    `Playing ${manifest.scenario.name} on ${run.driver.description}: ${plural(plannedUsers, 'user')} in ${formatMs(scheduleMs)}`,
  );

  const sales = referenceSales(config.setup);
  const opensMs = sales[0]?.opensMs ?? config.opensAtMs ?? null;
  const closesMs = sales.find((sale) => sale.closesMs !== null)?.closesMs ?? null;
  const saleIds = saleIdsOf(config, surroundings);
  const faults = startFaults(config.faults, { stack, zeroEpochMs, saleIds, opensMs, closesMs, progress, signal });
  const stopsOnErrors = !stack && !config.faults?.length && (config.target?.stopOnErrors ?? true);
  const watching = { plannedUsers, scheduleMs, stopsOnErrors, progress, signal };
  const { state, ends, counts } = await supervise(started, { runId, zeroEpochMs, variables }, watching);
  const [signals, { events, checks }] = await Promise.all([probes.stop(zeroEpochMs), faults.heal()]);

  for (const problem of new Set(
    ends.flatMap(({ crash, failure }) => [crash && `A journey threw. ${crash}`, failure]),
  )) {
    if (problem) progress?.say(problem);
  }
  if (opensMs) events.unshift({ timeMs: opensMs, kind: 'sale', label: 'opens' });
  if (closesMs) events.push({ timeMs: closesMs, kind: 'sale', label: 'closes' });
  const generators = ends.map((end) => end.report);
  writeManifest(dir, { ...manifest, state, generators, checks: [...checks, ...crashChecks(counts.crashes)] });
  writeObservations(dir, { signals, events, ledgers: null });
  if (!auditor) return;
  progress?.say(`Auditing the stock against ${formatCount(counts.requests)} requests`);
  await recordAudit(dir, auditor, run);
}

/** Returns the run directory. */
export async function playRun(options: PlayOptions): Promise<string> {
  const { config, load, driver, stack, scratch, signal } = options;
  const { playbook, env, data } = load;
  const manifest = newManifest(config, load, driver.name, stack?.description);
  const dir = createRunDirectory(options.outDir);
  const count = options.generators ?? defaultGenerators(driver.name, playbook);
  const started = await driver.launch({ load, count, dir, scratch });
  let surroundings: Surroundings | undefined;
  try {
    await Promise.all(started.map((generator) => generator.ready));
    signal?.throwIfAborted();
    surroundings = {
      ...(await setUp(playbook, { runId: manifest.id, env, data }, choreTransport(playbook))),
      env,
      data,
    };
    await playLoad({ ...options, dir, manifest, started, surroundings });
    return dir;
  } finally {
    for (const generator of started) generator.stop();
    await Promise.all(started.map((generator) => generator.ended));
    removeIfUnstarted(dir);
    if (surroundings) await tearDown(playbook, surroundings, options);
  }
}
