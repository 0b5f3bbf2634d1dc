// What would save servers, or make a plan possible. Each option is tried in the simulator.
import type { Config } from '../core/config/file.ts';
import { behindProxy, type Change, type Lever, LEVERS, pull } from './levers.ts';
import type { Model } from './model.ts';
import { peakOf } from './peak.ts';
import { fleetForUtilization, usesOf } from './resources.ts';
import type { Counts } from './rule-of-thumb.ts';
import { countsOf, type Obstacle, size, type Sizing } from './sizing.ts';
import type { Work } from './work.ts';

const MAX_CHANGES_TOGETHER = 3;
const MAX_VALUES_TRIED = 3;
const EFFORTS = ['setting', 'deployment', 'code'];

export interface Option {
  /** To be made together. */
  changes: Change[];
  recommended: Counts;
}

/** Turns a changed file into the model to size, with the plan's own choice of values. */
export type Build = (config: Config) => Model;

const cheapestFirst = (a: Option, b: Option): number =>
  a.changes.length - b.changes.length || EFFORTS.indexOf(a.changes[0]!.effort) - EFFORTS.indexOf(b.changes[0]!.effort);

export function* findSavings(config: Config, build: Build, sizing: Sizing): Work<Option[]> {
  const { model, fleet, minimum, forUtilization } = sizing;
  const isSetBySlo = (minimum ?? 0) > forUtilization;
  const levers = LEVERS.filter(({ relieves }) => relieves.some((resource) => /^(app|redis)\./.test(resource)));
  const candidates = levers.flatMap((lever) =>
    lever
      .values(model)
      .slice(0, 1)
      .map((value) => pull(config, lever, value)),
  );
  if (model.app && model.client.connection === 'keep-alive') candidates.push(behindProxy(config));

  const options: Option[] = [];
  for (const [changedConfig, change] of candidates) {
    const changed = build(changedConfig);
    // The bounds rule most of them out, unless it was the simulator that set the count.
    const bound = fleetForUtilization(changed, peakOf(changed), config.planning);
    if (!isSetBySlo && bound.appServers >= forUtilization && bound.redisNodes >= fleet.redisNodes) continue;
    const tried = yield* size(changed, config.planning, { findsMinimum: false });
    const saved = [fleet.appServers - tried.fleet.appServers, fleet.redisNodes - tried.fleet.redisNodes];
    if (!tried.obstacle && Math.min(...saved) >= 0 && Math.max(...saved) > 0)
      options.push({ changes: [change], recommended: countsOf(tried) });
  }
  return options.sort(cheapestFirst);
}

function leversFor({ kind, resource }: Obstacle): Lever[] {
  return LEVERS.filter(({ relieves }) => relieves.includes(kind === 'latency' ? kind : resource));
}

/** The lever's values from the first that the bounds allow. */
function promisingValues(config: Config, build: Build, lever: Lever, { model, obstacle }: Sizing): number[] {
  const { planning } = config;
  const isEnough = (value: number): boolean => {
    if (obstacle?.kind === 'latency') return true;
    const changed = build(pull(config, lever, value)[0]);
    const peak = peakOf(changed);
    const bound = fleetForUtilization(changed, peak, planning);
    const uses = usesOf(changed, peak, { ...bound, appServers: bound.appServers + planning.spares });
    const limit = obstacle?.kind === 'connections' ? 1 : planning.maxUtilization;
    return uses.every(({ resource, utilization }) => resource !== obstacle?.resource || utilization <= limit);
  };
  const values = lever.values(model);
  const first = values.findIndex(isEnough);
  return first < 0 ? values.slice(-1) : values.slice(first, first + MAX_VALUES_TRIED);
}

/** Pulls one lever, and then the first that clears each further obstacle behind it. */
function* remedyFrom(config: Config, build: Build, lever: Lever, sizing: Sizing, made: Change[]): Work<Option | null> {
  for (const value of promisingValues(config, build, lever, sizing)) {
    const [changedConfig, change] = pull(config, lever, value);
    const changes = [...made, change];
    const tried = yield* size(build(changedConfig), config.planning, { findsMinimum: false });
    if (!tried.obstacle) return { changes, recommended: countsOf(tried) };
    if (tried.obstacle.resource === sizing.obstacle?.resource) continue;
    if (changes.length === MAX_CHANGES_TOGETHER) return null;
    for (const next of leversFor(tried.obstacle).filter(({ key }) => changes.every((other) => other.key !== key))) {
      const option = yield* remedyFrom(changedConfig, build, next, tried, changes);
      if (option) return option;
    }
    return null;
  }
  return null;
}

export function* findRemedies(config: Config, build: Build, sizing: Sizing, obstacle: Obstacle): Work<Option[]> {
  const options: Option[] = [];
  for (const lever of leversFor(obstacle)) {
    const option = yield* remedyFrom(config, build, lever, sizing, []);
    if (option) options.push(option);
  }
  return options.sort(cheapestFirst);
}
