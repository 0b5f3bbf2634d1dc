// A plan for programs and spreadsheets.
import type { Plan } from '../../capacity/plan.ts';
import type { Trial } from '../../capacity/trial.ts';
import { type CsvCell, renderCsv } from '../csv.ts';
import { planHeadline } from './answers.ts';

function trialData({ fleet, verdict, summary, misses }: Trial): object {
  const { servedShare, latencyMs } = summary;
  return {
    appServers: fleet.appServers,
    verdict,
    servedShare,
    latencyMs,
    misses: misses.map(({ message }) => message),
  };
}

/** Without the model and the series that only charts need. */
export function planData(plan: Plan): object {
  const { prediction, serverLost, twiceTheTraffic: twice, uncertainty, peak } = plan;
  const { usersPerSecond, requestsPerSecond } = peak;
  return {
    headline: planHeadline(plan),
    ...plan,
    model: undefined,
    peak: { usersPerSecond, requestsPerSecond },
    uncertainty: uncertainty && { ...uncertainty, curve: undefined },
    prediction: trialData(prediction),
    serverLost: serverLost && trialData(serverLost),
    twiceTheTraffic: twice && { ...twice, onThisFleet: trialData(twice.onThisFleet) },
  };
}

/** One figure a row. */
export function planCsv(plan: Plan): string {
  const { recommended, redis, database, uncertainty, ruleOfThumb, cost, twiceTheTraffic: twice } = plan;
  const range = uncertainty?.appServers;
  const rows: CsvCell[][] = [
    ['recommended', 'appServers', recommended?.appServers, 'servers', range?.low, range?.high, plan.basis],
    ['recommended', 'redisNodes', recommended?.redisNodes, 'nodes'],
    ['recommended', 'redisReplicas', recommended && redis?.replicas, 'nodes'],
    ['recommended', 'odds', uncertainty?.odds, 'share'],
    ['plan', 'headline', planHeadline(plan)],
    ['plan', 'system', plan.system],
    ['plan', 'bottleneck', plan.bottleneck],
    ['plan', 'nextBottleneck', plan.nextBottleneck],
    ['plan', 'simulatedMinimum', plan.minimum.appServers, 'servers'],
    ['plan', 'forUtilization', plan.forUtilization.appServers, 'servers'],
    ['plan', 'peak', plan.peak.requestsPerSecond, 'requests/s'],
    ['plan', 'atTwiceTheTraffic', twice?.recommended?.appServers, 'servers'],
    ['database', 'poolSize', database?.poolSize, 'connections'],
    ['database', 'connections', database?.connections, 'connections'],
    ['database', 'writes', database?.writesPerSecond, 'orders/s'],
    ['ruleOfThumb', 'appServers', ruleOfThumb.appServers, 'servers'],
    ['ruleOfThumb', 'redisNodes', ruleOfThumb.redisNodes, 'nodes'],
    ...(cost?.lines ?? []).map(({ item, count, price }) => [
      'cost',
      item,
      count * price,
      `${cost?.currency}/${cost?.per}`,
    ]),
    ...plan.uses.map(({ resource, utilization }) => ['utilization', resource, utilization, 'share']),
    ...plan.options.map(({ changes, recommended: counts }) => {
      return ['option', changes.map(({ text }) => text).join('; '), counts.appServers, 'servers'];
    }),
    ...plan.inputs.map(({ key, used, unit, low, high, source }) => ['input', key, used, unit, low, high, source]),
  ];
  const header = ['section', 'name', 'value', 'unit', 'low', 'high', 'source'];
  return renderCsv([header, ...rows.map((row) => header.map((_, column) => row[column]))]);
}
