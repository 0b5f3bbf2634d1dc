import type { Model } from './model.ts';
import type { Peak } from './peak.ts';
import { roundUp } from './resources.ts';

export const RULE = { requestsPerServer: 1000, opsPerRedisNode: 10_000 };

/** null for a tier that is not sized. */
export interface Counts {
  appServers: number | null;
  redisNodes: number | null;
}

/** One Tomcat serves 1,000 requests/s and one Redis node 10,000 operations/s, with no headroom and no spares. */
export function ruleOfThumb({ redis, cost }: Model, { requestsPerSecond }: Peak): Counts & { appServers: number } {
  return {
    appServers: roundUp(requestsPerSecond / RULE.requestsPerServer),
    redisNodes: redis && roundUp((requestsPerSecond * cost.redisOps) / RULE.opsPerRedisNode),
  };
}
