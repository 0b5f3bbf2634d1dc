// `plan --verify`: the plan's count, held against a fleet of reference servers that wear the plan's caps.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { observe } from '../capacity/fit/breakpoint.ts';
import { type Room, type StandIn, standInFor } from '../capacity/fit/stand-in.ts';
import { checkFleets, type Expected, type FleetTrial, nextFleet, outlookOf } from '../capacity/fit/verification.ts';
import { realMinimumOf, type Verification } from '../capacity/fit/verification.ts';
import type { Plan } from '../capacity/plan.ts';
import { simulatedMinimum } from '../capacity/search.ts';
import { simulateModel } from '../capacity/trial.ts';
import type { Config } from '../core/config/file.ts';
import { formatMs, formatShare, plural } from '../core/format.ts';
import { expectedUsers, scheduleDurationMs, steadyStage } from '../core/schedule.ts';
import { judge } from '../core/verdict.ts';
import { chooseDriver } from '../runner/drivers/choose.ts';
import { createRunDirectory } from '../runner/run-directory.ts';
import { startStack } from '../runner/stack/stack.ts';
import { startStores, type Stores } from '../runner/stack/stores.ts';
import { createSale, readStatus } from '../scenarios/sale.ts';
import { configFrom } from './config.ts';
import { runLoad, type RunOptions, type RunResult } from './run.ts';

const MAX_SPARES = 4;
const WARM_UP_MS = 1000;

/** Servers, stores and the generator share the machine, and must leave it idle enough to keep time. */
function roomHere(): Room {
  const cores = availableParallelism();
  return {
    servers: Math.min(48, 6 * cores),
    requestsPerSecond: 1000 * cores,
    sockets: 8000,
    dbConnections: 200,
    durationMs: 60_000,
  };
}

function capsOf({ model: { app, cost } }: StandIn): object {
  const { maxThreads, maxConnections, acceptCount, keepAliveTimeoutMs, maxKeepAliveRequests } = app;
  return {
    ...{ maxThreads, maxConnections, acceptCount, keepAliveTimeoutMs, maxKeepAliveRequests },
    ...(app.maxQueueSize < Infinity && { maxQueueSize: app.maxQueueSize }),
    serviceTimeMs: cost.serviceMs,
    serviceTimeDistribution: cost.distribution === 'exponential' ? 'exponential' : 'constant',
    ...(cost.cpuMs > 0 && { cores: app.cores, cpuPerRequestMs: cost.cpuMs }),
    ...(cost.dbMs > 0 && { dbPoolSize: app.dbPoolSize, dbTimeMs: cost.dbMs }),
  };
}

function loadOf({ model }: StandIn): Config {
  const { seed, traffic, client, slo } = model;
  const journeys = model.journeys.map(({ name, weight, steps }) => ({
    name,
    weight,
    steps: steps.map(({ times }) => ({ ...readStatus, repeat: { times } })),
  }));
  const config = configFrom({ journeys, setup: [createSale({ stock: 1 })], probes: { every: '5s' } });
  return { ...config, seed, traffic, client, slo };
}

async function playFleet(standIn: StandIn, servers: number, stores: Stores, options: RunOptions): Promise<RunResult> {
  const { outDir = '', signal } = options;
  const config = loadOf(standIn);
  const { stages } = standIn.model.traffic;
  const lightRate = (expectedUsers(stages) * 1000) / scheduleDurationMs(stages) / 4;
  const warmUp = { ...config, traffic: { arrivals: 'even' as const, stages: [steadyStage(lightRate, WARM_UP_MS)] } };
  const stack = await startStack({
    stores,
    topology: { processes: servers },
    settings: { caps: capsOf(standIn) },
    signal,
  });
  const play = (load: Config, name: string): Promise<RunResult> =>
    runLoad(load, { driver: options.driver, stack, audit: false, outDir: join(outDir, name), signal });
  try {
    await play(warmUp, `warm-up-${servers}`);
    const run = await play(config, `fleet-of-${servers}`);
    signal?.throwIfAborted();
    return run;
  } finally {
    await stack.stop();
  }
}

function extrapolated({ model }: Plan, { model: { cost } }: StandIn): string[] {
  return [
    "The inputs themselves: these servers were given the plan's costs. Only `calibrate` measures yours.",
    'Every request had the mean cost, with no think time between requests.',
    cost.cpuMs > 0 && 'Cores were booked for the CPU time, and not kept busy.',
    model.redis && 'The Redis count: its time was part of the service time, with no queue.',
    model.mysql && "The hot row and the database's limits: their time was part of the service time, with no queue.",
  ].filter((line) => typeof line === 'string');
}

function notRun(message: string): Verification {
  const checks = [{ kind: 'validity', name: 'a count to check', verdict: 'inconclusive', message } as const];
  return { ...judge(checks), expected: null, bottleneck: null, realMinimum: null, trials: [], scaled: [] };
}

/** Plays the plan's traffic on the recommended fleet, and then on smaller ones until the real minimum is known. */
export async function verifyPlan(plan: Plan, options: RunOptions = {}): Promise<Verification> {
  const { model, planning, bottleneck } = plan;
  const { progress } = options;
  const servers = plan.recommended?.appServers;
  if (!servers || !model.app) return notRun('The plan gives no count of application servers, so none was started.');
  const working = servers - planning.spares;
  const standIn = standInFor({ ...model, app: model.app }, working, roomHere());
  const minimum = simulatedMinimum(standIn.model);
  const played = Math.round(working * standIn.fleetShare);
  if (minimum === null || minimum > played + 1)
    return notRun('Scaled down to fit this machine, the fleet no longer behaves as the plan. Use a larger machine.');
  const spares = Math.min(MAX_SPARES, Math.ceil(planning.spares * standIn.fleetShare));
  const planMinimum = (plan.minimum.appServers ?? working) * standIn.fleetShare;
  const expected: Expected = { minimum, recommended: Math.max(minimum, played) + spares, spares, planMinimum };

  const driver = (await chooseDriver(options.driver, model.client, options)).name;
  const outDir = createRunDirectory(options.outDir);
  const stores = await startStores(options);
  const trials: FleetTrial[] = [];
  try {
    for (let count; (count = nextFleet(trials, expected)) !== undefined;) {
      progress?.say(`Verifying on ${plural(count, 'reference server')}`);
      const predicted = outlookOf(simulateModel(standIn.model, { appServers: count, redisNodes: 1 }));
      const run = await playFleet(standIn, count, stores, { ...options, driver, outDir });
      const measured = { ...outlookOf(run), reason: observe(run).reason };
      progress?.say(
        `  ${measured.verdict}: ${formatShare(measured.servedShare)} served, p99 ${formatMs(measured.p99Ms)}`,
      );
      trials.push({ servers: count, predicted, measured });
    }
  } finally {
    await stores.stop();
  }
  const judgement = judge(checkFleets(trials, expected), extrapolated(plan, standIn));
  return { ...judgement, expected, bottleneck, realMinimum: realMinimumOf(trials), trials, scaled: standIn.scaled };
}
