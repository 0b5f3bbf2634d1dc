// The rule of thumb beside the plan, and why they differ.
import type { Plan } from '../../capacity/plan.ts';
import { RESOURCES } from '../../capacity/resources.ts';
import { RULE } from '../../capacity/rule-of-thumb.ts';
import { formatCount, formatMs, formatNumber, formatShare, plural } from '../../core/format.ts';
import type { Section } from '../document.ts';

function serverReasons({ uses, fleet, peak, planning, minimum, forUtilization, model }: Plan): string[] {
  const [tightest] = uses.filter(({ resource }) => resource.startsWith('app.'));
  if (!tightest) return [];
  const perServer = peak.requestsPerSecond / tightest.utilization / fleet.appServers;
  const inFlight = formatNumber((peak.requestsPerSecond * model.cost.serviceMs) / 1000);
  return [
    `The rule gives every server ${formatCount(RULE.requestsPerServer)} requests/s. ` +
      `This one can take ${formatNumber(perServer)}, limited by ${RESOURCES[tightest.resource].words}.`,
    `The rule fills servers to 100% and has no spare. The plan stops at ${formatShare(planning.maxUtilization)} ` +
      `and adds ${plural(planning.spares, 'spare')}.`,
    ...((minimum.appServers ?? 0) > forUtilization.appServers
      ? [`The rule knows no SLO. Queueing makes this one take ${plural(minimum.appServers ?? 0, 'server')}.`]
      : []),
    ...(model.cost.serviceMs > 0 && model.cost.serviceMs < 1000
      ? [
          'The rule sometimes goes on: a request takes 100 ms, so the peak can be ten times higher. That is wrong. ' +
            `Here ${formatMs(model.cost.serviceMs)} means ${inFlight} requests in flight at the peak, not a higher rate.`,
        ]
      : []),
  ];
}

function storeReasons({ model: { redis }, obstacle }: Plan): string[] {
  const reasons: string[] = [];
  if (redis) {
    const here =
      redis.opsPerSecond === RULE.opsPerRedisNode
        ? 'So does the plan'
        : `This one can do ${formatNumber(redis.opsPerSecond)}`;
    const hot =
      redis.hotKeyShare > 0
        ? ` The rule spreads them evenly, but ${formatShare(redis.hotKeyShare)} are on one key.`
        : '';
    reasons.push(
      `The rule gives a Redis node ${formatCount(RULE.opsPerRedisNode)} operations/s. ${here}. ` +
        `The plan leaves headroom, and a cluster has at least 3 masters.${hot}`,
    );
  }
  if (obstacle)
    reasons.push('The rule always gives a count, since it never looks at what the servers share or at the SLO.');
  return reasons;
}

export function ruleSection(plan: Plan): Section {
  const { recommended, ruleOfThumb, model } = plan;
  const ours = (count: number | null | undefined): string => (recommended ? formatCount(count ?? null) : 'none works');
  const rows = [
    ...(model.app ? [['Application servers', ours(recommended?.appServers), formatCount(ruleOfThumb.appServers)]] : []),
    ...(model.redis ? [['Redis nodes', ours(recommended?.redisNodes), formatCount(ruleOfThumb.redisNodes)]] : []),
  ];
  const table = { type: 'table' as const, columns: ['Tier', 'This plan', 'Rule of thumb'], rows };
  const reasons = { type: 'list' as const, items: [...serverReasons(plan), ...storeReasons(plan)] };
  return { title: 'Beside the rule of thumb', blocks: rows.length > 0 ? [table, reasons] : [] };
}
