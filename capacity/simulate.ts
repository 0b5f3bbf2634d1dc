// A predicted run. It yields the same evidence as a load test, and is summarised and judged by the same code.
import { assess } from '../analysis/assess.ts';
import { Tally } from '../analysis/tally.ts';
import type { Config } from '../core/config/file.ts';
import { MAX_SERVERS } from '../core/config/system.ts';
import { UsageError } from '../core/errors.ts';
import { type Assessment, type Manifest, RUN_FORMAT, type RunEvent } from '../core/evidence.ts';
import { formatCount } from '../core/format.ts';
import { expectedUsers } from '../core/schedule.ts';
import type { Summary } from '../core/summary.ts';
import type { Input } from './inputs.ts';
import { isSale, SCRIPT_NOT_PLAYED } from './load.ts';
import { type Fleet, type Model, modelOf } from './model.ts';
import { peakOf, requestsPerUser, visitsOf } from './peak.ts';
import { rank, type Resource, type Use, usesOf } from './resources.ts';
import { Gauges } from './simulator/gauges.ts';
import { World } from './simulator/world.ts';
import { describeSystem, unsizedTiers } from './system.ts';
import { complete, type Watcher, type Work } from './work.ts';

const MAX_REQUESTS = 1_000_000_000;

export interface Simulation extends Assessment {
  fleet: Fleet;
  /** The most used resource at the highest scheduled rate. */
  bottleneck: Resource | null;
  uses: Use[];
  /** What a load test cannot see. */
  inside: { droppedHandshakes: number; rejectedRequests: number; wastedRequests: number; orders: number };
  inputs: Input[];
}

export interface SimulateOptions extends Watcher {
  /** In place of `system.app.servers`. */
  servers?: number | undefined;
}

function manifestOf(config: Config, model: Model): Manifest {
  const { seed, traffic, slo } = model;
  return {
    format: RUN_FORMAT,
    id: `simulation-${seed}`,
    startedAt: null,
    state: 'complete',
    driver: 'simulator',
    scenario: { name: config.scenario ?? 'simulation', fingerprint: '', seed, traffic, isSale: isSale(model) },
    system: `A model of ${describeSystem(config.system)}`,
    machine: null,
    slo,
  };
}

function eventsOf({ opensAtMs }: Model, { beforeSellOut }: Summary): RunEvent[] {
  const events: RunEvent[] = opensAtMs > 0 ? [{ timeMs: opensAtMs, kind: 'sale', label: 'opens' }] : [];
  return beforeSellOut ? [...events, { timeMs: beforeSellOut.sellOutMs, kind: 'sale', label: 'sold out' }] : events;
}

export function* simulateInPieces(config: Config, servers?: number): Work<Simulation> {
  // A prediction is held against a load test, and that plays `traffic`.
  const model = modelOf(config.traffic ? { ...config, demand: undefined } : config);
  const fleet = {
    appServers: servers ?? config.system?.app?.servers ?? 1,
    redisNodes: config.system?.redis?.nodes ?? 1,
  };
  if (fleet.appServers > MAX_SERVERS) throw new UsageError(`A fleet has at most ${formatCount(MAX_SERVERS)} servers.`);
  const visits = visitsOf(model);
  const users = expectedUsers(model.traffic.stages);
  if (users * requestsPerUser(visits) > MAX_REQUESTS) {
    throw new UsageError(`The traffic makes over ${formatCount(MAX_REQUESTS)} requests. Simulate its busiest part.`);
  }
  const tally = new Tally();
  const world = new World(model, fleet, tally);
  const gauges = new Gauges(world);
  while (!world.isOver) {
    world.advance();
    yield `Simulating: ${world.progress}`;
  }
  const { droppedHandshakes, rejectedRequests, wastedRequests } = world.counts;
  const uses = rank(usesOf(model, peakOf(model, visits), fleet), 1);
  const events = eventsOf(model, tally.summary());
  return {
    ...assess(
      { manifest: manifestOf(config, model), replay() {}, signals: gauges.signals, events, ledgers: null },
      tally,
    ),
    unchecked: [
      'This is a prediction: nothing was measured.',
      ...(config.script ? [SCRIPT_NOT_PLAYED] : []),
      ...unsizedTiers(model).map((tier) => `${tier} has no limits here: the file leaves it out.`),
    ],
    fleet,
    bottleneck: uses[0]?.resource ?? null,
    uses,
    inside: { droppedHandshakes, rejectedRequests, wastedRequests, orders: world.sale.orders },
    inputs: model.inputs,
  };
}

/** Predicts the run that a file describes, with each range at its likely value. One seed gives one answer. */
export function simulate(config: Config, options: SimulateOptions = {}): Simulation {
  return complete(simulateInPieces(config, options.servers), options);
}
