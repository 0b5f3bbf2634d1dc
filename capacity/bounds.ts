// A count from the bounds alone, for a steady rate. It takes microseconds, and knows nothing of bursts or the SLO.
import { exactly } from '../core/config/estimate.ts';
import { type Config, fileSchema } from '../core/config/file.ts';
import type { Planning, System } from '../core/config/system.ts';
import { formatCount, formatShare, plural } from '../core/format.ts';
import { steadyStage } from '../core/schedule.ts';
import { withInput } from './inputs.ts';
import { type Fleet, modelOf } from './model.ts';
import { peakOf } from './peak.ts';
import { fleetForUtilization, isFixed, rank, type Resource, RESOURCES, type Use, usesOf } from './resources.ts';
import { type Counts, ruleOfThumb } from './rule-of-thumb.ts';
import { describeSystem } from './system.ts';

const STEADY_MS = 60_000;

export interface Bounds {
  requestsPerSecond: number;
  /** Spares included. null where no count works: see `bottleneck`. */
  recommended: Counts | null;
  /** The fleet that the other figures are for, even where it cannot work. */
  fleet: Fleet;
  bottleneck: Resource | null;
  /** The most used first. */
  uses: Use[];
  ruleOfThumb: Counts;
  /** The system and the machine that were measured. */
  basis: string;
  /** All of the above, in words. */
  sentence: string;
}

export interface BoundsOptions {
  planning?: Planning | undefined;
  /** The share of requests that lock the hot row, in place of the system's own. */
  writeShare?: number | undefined;
}

export function describeCounts({ appServers, redisNodes }: Counts): string {
  const tiers = [
    appServers && plural(appServers, 'application server'),
    redisNodes && plural(redisNodes, 'Redis node'),
  ];
  return tiers.filter(Boolean).join(' and ');
}

function sentenceOf({ requestsPerSecond, recommended, uses: [most], ruleOfThumb, basis }: Bounds): string {
  const rate = `${formatCount(requestsPerSecond)} requests/s`;
  const answer = recommended ? `${rate} need ${describeCounts(recommended)}` : `No count serves ${rate}`;
  const limit = most
    ? ` The bottleneck is ${RESOURCES[most.resource].words}, at ${formatShare(most.utilization)}.`
    : '';
  return `${answer}, going by ${basis}.${limit} The rule of thumb says ${describeCounts(ruleOfThumb)}.`;
}

export function sizeByBounds(system: System, requestsPerSecond: number, options: BoundsOptions = {}): Bounds {
  const defaults: Config = fileSchema.parse({});
  const { planning = defaults.planning, writeShare } = options;
  const traffic = { arrivals: 'even' as const, stages: [steadyStage(requestsPerSecond, STEADY_MS)] };
  const config: Config = { ...defaults, system, traffic };
  const isOverridden = writeShare !== undefined && system.mysql;
  const model = modelOf(isOverridden ? withInput(config, 'system.mysql.writeShare', exactly(writeShare)) : config);
  const peak = peakOf(model);
  const { appServers, redisNodes } = fleetForUtilization(model, peak, planning);
  const fleet = { appServers: appServers + planning.spares, redisNodes };
  const uses = rank(usesOf(model, peak, fleet), planning.maxUtilization);
  const isFeasible = !uses.some(({ resource, utilization }) => isFixed(resource) && utilization > 1);
  const bounds: Bounds = {
    requestsPerSecond,
    recommended: isFeasible
      ? { appServers: model.app && fleet.appServers, redisNodes: model.redis && redisNodes }
      : null,
    fleet,
    bottleneck: uses[0]?.resource ?? null,
    uses,
    ruleOfThumb: ruleOfThumb(model, peak),
    basis: describeSystem(system),
    sentence: '',
  };
  return { ...bounds, sentence: sentenceOf(bounds) };
}
