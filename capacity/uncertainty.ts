import type { Planning } from '../core/config/system.ts';
import type { Percentile } from '../core/summary.ts';
import type { Model } from './model.ts';
import type { Case, Question, Ranges } from './ranges.ts';
import { busyServers, roundUp, usesOf } from './resources.ts';
import type { Sizing } from './sizing.ts';
import type { Trial } from './trial.ts';

export interface Uncertainty {
  /** The share of sampled cases in which the recommended fleet is enough. */
  odds: number;
  /** With every range at its kind end, at its likely value, and at its harsh end. Spares included. */
  appServers: { low: number; likely: number; high: number };
  /** The odds that each count is enough. */
  curve: [appServers: number, odds: number][];
  questions: Question[];
}

const holdMs = ({ cost }: Model): number => Math.max(cost.serviceMs, cost.cpuMs) + cost.dbMs;

/** Whether a case's latency, scaled from the simulated one by its service time, stays within the SLO. */
function isFastEnough({ model }: Case, sized: Model, { summary }: Trial): boolean {
  const scale = holdMs(sized) > 0 ? holdMs(model) / holdMs(sized) : 1;
  const limits = Object.entries({ ...model.slo.latencyMs }) as [Percentile, number | undefined][];
  return [...limits, ['p50', model.client.timeoutMs] as const].every(
    ([percentile, limit = Infinity]) => (summary.latencyMs[percentile] ?? 0) * scale <= limit,
  );
}

/** A store holds while it is under its ceiling, or no busier than in the case that the simulator passed. */
function storesHold({ model, peak }: Case, { fleet, uses }: Sizing): boolean {
  return usesOf(model, peak, fleet).every(({ resource, utilization }) => {
    const passed = uses.find((use) => use.resource === resource)?.utilization ?? 0;
    return resource.startsWith('app.') || utilization <= Math.max(1, passed);
  });
}

/** `asBuilt` gives a sampled case the design that the plan itself chose, where it chose one. */
export function uncertaintyOf(
  ranges: Ranges,
  sizing: Sizing,
  prediction: Trial,
  { planning, asBuilt }: { planning: Planning; asBuilt: (model: Model) => Model },
): Uncertainty {
  const { model, peak, fleet, minimum, forUtilization } = sizing;
  // Where the SLO asked for more servers than utilisation did, other cases are taken to ask in proportion.
  const perBusyServer =
    minimum !== null && minimum > forUtilization
      ? minimum / (busyServers(model, peak) || 1)
      : 1 / planning.maxUtilization;
  const spares = model.app ? planning.spares : 0;
  const serversFor = (each: Case): number => roundUp(busyServers(each.model, each.peak) * perBusyServer) + spares;

  const needs = ranges.samples
    .filter(
      (each) => isFastEnough(each, model, prediction) && storesHold({ ...each, model: asBuilt(each.model) }, sizing),
    )
    .map(serversFor)
    .sort((a, b) => a - b);
  const oddsOf = (servers: number): number =>
    (needs.findLastIndex((need) => need <= servers) + 1) / ranges.samples.length;
  return {
    odds: oddsOf(fleet.appServers),
    appServers: {
      low: Math.min(serversFor(ranges.extreme(-1)), fleet.appServers),
      likely: serversFor(ranges.likely),
      high: Math.max(serversFor(ranges.extreme(1)), fleet.appServers),
    },
    curve: [...new Set(needs)].map((servers) => [servers, oddsOf(servers)]),
    questions: ranges.questions(serversFor),
  };
}
