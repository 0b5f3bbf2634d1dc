// What a planner would have predicted without a simulator.
import type { Model } from '../../capacity/model.ts';
import { steadyState, waitQuantile } from '../../capacity/queueing.ts';
import { RULE } from '../../capacity/rule-of-thumb.ts';
import { expectedUsers } from '../../core/schedule.ts';
import type { Result } from './measurements.ts';

/** The rule's own figure for how long a request takes. */
const RULE_LATENCY_MS = 100;

/** A server serves 1,000 requests/s at 100 ms each, and whatever comes faster is lost. */
export function byRuleOfThumb({ traffic: { stages } }: Model, servers: number): Result {
  const cap = (rate: number): number => Math.min(rate, servers * RULE.requestsPerServer);
  const capped = stages.map((stage) => ({
    ...stage,
    fromPerSecond: cap(stage.fromPerSecond),
    toPerSecond: cap(stage.toPerSecond),
  }));
  return { servedShare: expectedUsers(capped) / expectedUsers(stages), p50Ms: RULE_LATENCY_MS, p99Ms: RULE_LATENCY_MS };
}

/**
 * M/M/c at one rate, or M/M/c/K with a bounded queue. It is given every help: the true shape of the service time,
 * and waits that end at the queue's bound or the client's timeout, where the formula says they never end.
 */
export function bySteadyState({ app, cost, client }: Model, servers: number, ratePerSecond: number): Result {
  const { maxThreads = Infinity, maxQueueSize = Infinity } = app ?? {};
  const queue = { arrivalRate: ratePerSecond / servers / 1000, serviceRate: 1 / cost.serviceMs, servers: maxThreads };
  const { throughput } = steadyState({ ...queue, capacity: maxThreads + maxQueueSize });
  const longestWaitMs = (maxQueueSize * cost.serviceMs) / maxThreads;
  const latencyMs = (share: number): number => {
    const serviceMs = cost.serviceMs * (cost.distribution === 'exponential' ? -Math.log(1 - share) : 1);
    return Math.min(client.timeoutMs, serviceMs + Math.min(longestWaitMs, waitQuantile(queue, share)));
  };
  return { servedShare: throughput / queue.arrivalRate, p50Ms: latencyMs(0.5), p99Ms: latencyMs(0.99) };
}
