// What a planner should know before signing, though it does not change the count.
import type { Config } from '../core/config/file.ts';
import { formatCount, formatMs, formatShare } from '../core/format.ts';
import { Outcome } from '../core/sample.ts';
import { scheduleDurationMs } from '../core/schedule.ts';
import { ASSUMED_P99_MS, isBlankSlate } from './blank-slate.ts';
import { SCRIPT_NOT_PLAYED } from './load.ts';
import { describeUse, isFixed } from './resources.ts';
import type { Obstacle, Sizing } from './sizing.ts';
import { LONG_RUN, type Trial } from './trial.ts';

const NEARLY_FULL = 0.9;
const MYSQL_DEFAULT_CONNECTIONS = 151;

function storeWarnings({ planning }: Config, { uses, model, fleet }: Sizing): string[] {
  const warnings = uses.flatMap((use) => {
    if (use.resource === 'mysql.connections')
      return use.utilization > NEARLY_FULL
        ? [`The pools take ${formatCount(use.used)} of MySQL's ${formatCount(use.capacity)} connections.`]
        : [];
    const limit = formatShare(planning.maxUtilization);
    return isFixed(use.resource) && use.utilization > planning.maxUtilization + 1e-9
      ? [
          `${describeUse(use)} The simulated sale still meets the SLO, but that is over ${limit}, and no count lowers it.`,
        ]
      : [];
  });
  const connections = fleet.appServers * (model.app?.dbPoolSize ?? 0);
  if (model.mysql?.maxConnections === Infinity && connections > MYSQL_DEFAULT_CONNECTIONS)
    warnings.push(
      `The pools open ${formatCount(connections)} connections. Raise max_connections from 151, or shrink them.`,
    );
  return warnings;
}

function fileWarnings(config: Config, { model, uses }: Sizing): string[] {
  const { app, client, traffic, journeys, stepCosts, outcomeCosts } = model;
  const warnings: string[] = [];
  if (Object.values(config.slo.latencyMs).every((limit) => limit === undefined)) {
    const taken = isBlankSlate(config)
      ? `a p99 of ${formatMs(ASSUMED_P99_MS)} was assumed`
      : `any answer within the timeout of ${formatMs(client.timeoutMs)} counts`;
    warnings.push(`The SLO sets no latency limit, so ${taken}. Set \`slo.p99\` to change that.`);
  }
  if (config.script) warnings.push(SCRIPT_NOT_PLAYED);
  if (config.demand && config.traffic) warnings.push('The plan is for `demand`. `traffic` is left to load tests.');
  if (app?.cores === Infinity) warnings.push('CPU was not sized: the file gives no `cpuPerRequest`.');
  const isIdleBound = client.connection === 'keep-alive' && uses[0]?.resource === 'app.connections';
  if (app && isIdleBound && scheduleDurationMs(traffic.stages) < app.keepAliveTimeoutMs)
    warnings.push(
      'Connection slots are sized for the peak rate lasting a whole keepAliveTimeout. This traffic is shorter.',
    );
  const steps = journeys.flatMap((journey) => journey.steps);
  const unused = (section: string, costs: Map<string, unknown>, known: string[]): string[] =>
    [...costs.keys()]
      .filter((name) => !known.includes(name))
      .map(
        (name) => `\`system.${section}.${name}\` was not used. The ${section} are ${[...new Set(known)].join(', ')}.`,
      );
  const outcomes = [Outcome.ok, Outcome.won, Outcome.soldOut, Outcome.notStarted, Outcome.turnedAway];
  return [
    ...warnings,
    ...unused(
      'steps',
      stepCosts,
      steps.map(({ name }) => name),
    ),
    ...unused('outcomes', outcomeCosts, [...outcomes, ...steps.flatMap((step) => step.outcomes)]),
  ];
}

export function warningsOf(config: Config, sizing: Sizing, prediction: Trial, cautious: Obstacle | null): string[] {
  if (sizing.obstacle) return fileWarnings(config, sizing);
  return [
    ...(cautious
      ? [`This count is for the likely values. Toward the harsh ends no count works. ${cautious.reason}`]
      : []),
    ...prediction.misses.map(({ message }) => `The whole fleet does worse than a smaller one. ${message}`),
    ...(prediction.isShortened
      ? [`The traffic is long, so each stage was simulated for at most ${formatMs(LONG_RUN.stageMs)}.`]
      : []),
    ...storeWarnings(config, sizing),
    ...fileWarnings(config, sizing),
  ];
}
