// The load side of the model: a rate curve and journeys, given or derived from `demand`.
import { exactly } from '../core/config/estimate.ts';
import type { Config } from '../core/config/file.ts';
import type { Journey, Step } from '../core/config/journeys.ts';
import type { Demand } from '../core/config/system.ts';
import { UsageError } from '../core/errors.ts';
import { Outcome } from '../core/sample.ts';
import { scaleStages, type Stage, steadyStage } from '../core/schedule.ts';
import { assumed, type Inputs } from './inputs.ts';
import type { JourneyModel, LoadModel, StepModel } from './model.ts';

/** An opening burst is taken to last a twelfth of the window, such as 5 s of a minute, within these bounds. */
const BURST = { partOfWindow: 1 / 12, minMs: 1000, maxMs: 60_000 };

export const SCRIPT_NOT_PLAYED =
  'The model cannot play `script`. Describe its steps under `journeys` to have them counted.';

function plainStep(name: string, isPurchase: boolean, times = 1): StepModel {
  const unused = { thinkMs: undefined, when: undefined, repeatWhile: undefined, poll: undefined };
  return { name, ...unused, clicks: 1, times, isPurchase, outcomes: [] };
}

function stepOf({ name, think, when, clicks, repeat, poll, outcomes = {} }: Step): StepModel {
  return {
    name,
    thinkMs: think,
    when,
    clicks,
    times: repeat?.times ?? 1,
    repeatWhile: repeat?.while,
    poll,
    isPurchase: Outcome.won in outcomes,
    outcomes: Object.keys(outcomes).filter((outcome) => outcomes[outcome]?.served),
  };
}

/** Where there is stock and no step says that it buys, the last step of each journey does. */
function journeysOf(journeys: Journey[], hasStock: boolean): JourneyModel[] {
  const models = journeys.map(({ name, weight, steps }) => ({ name, weight, steps: steps.map(stepOf) }));
  if (hasStock && !models.some(({ steps }) => steps.some((step) => step.isPurchase)))
    for (const { steps } of models) steps.at(-1)!.isPurchase = true;
  return models;
}

/** Users browse and then buy. A mean of 2.3 requests is 70% who make two and 30% who make three. */
function buyers(requestsPerUser: number): JourneyModel[] {
  const fewer = Math.floor(requestsPerUser);
  const journey = (requests: number, weight: number): JourneyModel => ({
    name: 'buyer',
    weight,
    steps: [...(requests > 1 ? [plainStep('browse', false, requests - 1)] : []), plainStep('buy', true)],
  });
  return [journey(fewer, fewer + 1 - requestsPerUser), journey(fewer + 1, requestsPerUser - fewer)].filter(
    ({ weight }) => weight > 0,
  );
}

function demandStages(demand: Demand, inputs: Inputs): Stage[] {
  const users = inputs.read('demand.users', demand.users);
  const withinMs = inputs.read('demand.within', demand.within);
  const usualBurstMs = Math.min(Math.max(demand.within.likely * BURST.partOfWindow, BURST.minMs), BURST.maxMs);
  const burstShare = inputs.read('demand.burstShare', demand.burstShare ?? assumed(0, 0.35, 0.5));
  const burstMs = inputs.read('demand.burstWithin', demand.burstWithin ?? exactly(usualBurstMs, 'assumed'));
  const spread = (share: number, ms: number): Stage => steadyStage((users * share * 1000) / ms, ms);
  if (burstShare <= burstMs / withinMs) return [spread(1, withinMs)];
  return [spread(burstShare, burstMs), spread(1 - burstShare, withinMs - burstMs)];
}

function readJourneys({ demand, journeys }: Config, hasStock: boolean, inputs: Inputs): JourneyModel[] {
  if (journeys && !demand?.requestsPerUser) return journeysOf(journeys, hasStock);
  if (demand) return buyers(inputs.read('demand.requestsPerUser', demand.requestsPerUser ?? assumed(1, 2, 3)));
  return [{ name: 'user', weight: 1, steps: [plainStep('request', hasStock)] }];
}

/** `demand` takes the place of `traffic` where a file has both. */
export function readLoad(config: Config, inputs: Inputs): LoadModel {
  const { demand, traffic, planning } = config;
  const stages = demand ? demandStages(demand, inputs) : traffic?.stages;
  if (!stages) {
    throw new UsageError(
      'The file says nothing of the load. Add `traffic` with stages, or `demand: { users: 500000, within: 60s }`.',
    );
  }
  const factor = inputs.read('planning.trafficFactor', planning.trafficFactor) ?? 1;
  const stock =
    inputs.read('demand.stock', demand?.stock) ??
    inputs.read('stock', config.stock === undefined ? undefined : exactly(config.stock)) ??
    Infinity;
  return {
    traffic: { arrivals: traffic?.arrivals ?? 'poisson', stages: scaleStages(stages, factor) },
    journeys: readJourneys(config, stock < Infinity, inputs),
    opensAtMs: demand ? 0 : (config.opensAtMs ?? 0),
    stock,
  };
}

export function isSale({ journeys }: LoadModel): boolean {
  return journeys.some(({ steps }) => steps.some((step) => step.isPurchase));
}
