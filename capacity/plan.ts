// From a file to a count that a planner can sign, with what it rests on and what would change it.
import type { Config } from '../core/config/file.ts';
import type { Planning } from '../core/config/system.ts';
import { UsageError } from '../core/errors.ts';
import { expectedUsers, scaleStages } from '../core/schedule.ts';
import { builtLike, type Condition, design, isBlankSlate, withAssumedSystem } from './blank-slate.ts';
import { type Chooser, type Input, isRange } from './inputs.ts';
import { type Fleet, type Model, modelOf } from './model.ts';
import { type Bill, billOf, type DatabaseNeeds, databaseNeeds, type RedisNeeds, redisNeeds } from './needs.ts';
import { type Build, findRemedies, findSavings, type Option } from './options.ts';
import type { Peak } from './peak.ts';
import { Ranges } from './ranges.ts';
import type { Resource, Use } from './resources.ts';
import { type Counts, ruleOfThumb } from './rule-of-thumb.ts';
import { countsOf, type Obstacle, size, type Sizing } from './sizing.ts';
import { describeSystem, unsizedTiers } from './system.ts';
import { shareToPlay, type Trial, tryFleet } from './trial.ts';
import { type Uncertainty, uncertaintyOf } from './uncertainty.ts';
import { warningsOf } from './warnings.ts';
import { complete, type Watcher, type Work } from './work.ts';

export interface Plan {
  /** Spares included. null where no count works: see `obstacle` and `options`. */
  recommended: Counts | null;
  /** null only where nothing in the model has a limit. */
  bottleneck: Resource | null;
  nextBottleneck: Resource | null;
  ruleOfThumb: Counts;
  /** The two counts that the recommendation is the larger of, before the spares. */
  minimum: { appServers: number | null };
  forUtilization: { appServers: number };
  /** `measured` needs every cost of a request to come from `calibrate`. */
  basis: 'measured' | 'configured' | 'estimate';
  /** The system and the machine that the figures are of. */
  system: string;
  unsizedTiers: string[];
  obstacle: Obstacle | null;
  conditions: Condition[];
  warnings: string[];
  /** What would save servers or, where no count works, what would work. The cheapest first. */
  options: Option[];
  /** Present where an input is a range. */
  uncertainty: Uncertainty | null;
  redis: RedisNeeds | null;
  database: DatabaseNeeds | null;
  cost: Bill | null;
  peak: Peak;
  /** Of `fleet`, the bottleneck first. */
  uses: Use[];
  /** The recommended fleet or, where there is none, what the application tier alone would need. */
  fleet: Fleet;
  prediction: Trial;
  /** null where the fleet is one server, or no count works. */
  serverLost: Trial | null;
  twiceTheTraffic: { onThisFleet: Trial; recommended: Counts | null; obstacle: Obstacle | null } | null;
  planning: Planning;
  inputs: Input[];
  /** As it was sized. */
  model: Model;
}

const COST_INPUT = /\.(serviceTime|cpuPerRequest|opsPerSecond|lockHoldTime|insertsPerSecond)$/;

function basisOf(inputs: Input[]): Plan['basis'] {
  if (inputs.some((input) => input.source === 'assumed' && isRange(input))) return 'estimate';
  const costs = inputs.filter(({ key }) => COST_INPUT.test(key));
  return costs.length > 0 && costs.every(({ source }) => source === 'measured') ? 'measured' : 'configured';
}

function* stressTests(
  sizing: Sizing,
  planning: Planning,
  redesign: (model: Model) => Model,
): Work<Pick<Plan, 'serverLost' | 'twiceTheTraffic'>> {
  const { model, peak, fleet } = sizing;
  const share = shareToPlay(model, peak);
  const oneFewer = { ...fleet, appServers: fleet.appServers - 1 };
  const twice = { ...model, traffic: { ...model.traffic, stages: scaleStages(model.traffic.stages, 2) } };
  const resized = yield* size(redesign(twice), planning, { findsMinimum: false });
  return {
    serverLost: oneFewer.appServers > 0 ? yield* tryFleet(model, oneFewer, { share }) : null,
    twiceTheTraffic: {
      onThisFleet: yield* tryFleet(twice, fleet, { share: shareToPlay(twice, resized.peak) }),
      recommended: resized.obstacle ? null : countsOf(resized),
      obstacle: resized.obstacle,
    },
  };
}

export function* planInPieces(given: Config): Work<Plan> {
  const isDesigned = isBlankSlate(given);
  const config = isDesigned ? withAssumedSystem(given) : given;
  const { planning } = config;
  const ranges = new Ranges(config);
  if (expectedUsers(ranges.likely.model.traffic.stages) < 1)
    throw new UsageError('The traffic brings no users, so there is nothing to size. Give a stage a rate above 0.');

  const redesign = (model: Model): Model => (isDesigned ? design(model, planning).model : model);
  let choose: Chooser | undefined = ranges.cautious();
  const build: Build = (changed) => redesign(modelOf(changed, choose));
  let sizing = yield* size(build(config), planning);
  const cautiousObstacle = ranges.samples.length > 0 ? sizing.obstacle : null;
  if (cautiousObstacle) {
    // A count that works in the likely case, with its odds, says more than no count.
    const likely = yield* size(redesign(ranges.likely.model), planning);
    if (!likely.obstacle) [sizing, choose] = [likely, undefined];
  }

  const { model, peak, fleet, uses, obstacle } = sizing;
  const prediction = yield* tryFleet(model, fleet, { share: shareToPlay(model, peak) });
  const conditions = isDesigned ? design(modelOf(config, choose), planning).conditions : [];
  const limits = new Set([...(obstacle ? [obstacle] : conditions), ...uses].map(({ resource }) => resource));
  const [bottleneck = null, nextBottleneck = null] = limits;
  const asBuilt = (sample: Model): Model => (isDesigned ? builtLike(model, sample) : sample);
  const hasOdds = ranges.samples.length > 0 && !obstacle;
  return {
    recommended: obstacle ? null : countsOf(sizing),
    bottleneck,
    nextBottleneck,
    ruleOfThumb: ruleOfThumb(model, peak),
    minimum: { appServers: sizing.minimum },
    forUtilization: { appServers: sizing.forUtilization },
    basis: isDesigned ? 'estimate' : basisOf(model.inputs),
    system: describeSystem(config.system),
    unsizedTiers: unsizedTiers(model),
    obstacle,
    conditions,
    warnings: warningsOf(given, sizing, prediction, cautiousObstacle),
    options: yield* obstacle ? findRemedies(config, build, sizing, obstacle) : findSavings(config, build, sizing),
    uncertainty: hasOdds ? uncertaintyOf(ranges, sizing, prediction, { planning, asBuilt }) : null,
    redis: redisNeeds(sizing, planning),
    database: databaseNeeds(sizing, planning),
    cost: obstacle ? null : billOf(sizing, planning),
    peak,
    uses,
    fleet,
    prediction,
    ...(obstacle ? { serverLost: null, twiceTheTraffic: null } : yield* stressTests(sizing, planning, redesign)),
    planning,
    inputs: model.inputs,
    model,
  };
}

/** The smallest fleet that meets the SLO at the stated utilisation with the spares down. One seed gives one answer. */
export function plan(config: Config, watcher?: Watcher): Plan {
  return complete(planInPieces(config), watcher);
}
