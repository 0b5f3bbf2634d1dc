import { isBlankSlate, withAssumedSystem } from '../../capacity/blank-slate.ts';
import { withInput } from '../../capacity/inputs.ts';
import { type Fleet, modelOf } from '../../capacity/model.ts';
import type { Plan } from '../../capacity/plan.ts';
import { exactly } from '../../core/config/estimate.ts';
import type { Config } from '../../core/config/file.ts';
import { MAX_REDIS_NODES, MAX_SERVERS } from '../../core/config/system.ts';
import { hasChart, type Report } from '../document.ts';
import type { Control } from './controls.ts';
import { shareableFile } from './shareable.ts';

const SLIDER_SPAN = 8;
const RAISED_CONNECTION_LIMIT = 100_000;

/** A plan from `demand` alone designs its own system, and the page starts from that design. */
function asDesigned(config: Config, { model: { redis, mysql }, conditions }: Plan): Config {
  if (!isBlankSlate(config) || !redis || !mysql) return { system: { app: {} }, ...config };
  const needsMoreInserts = conditions.some(({ resource }) => resource === 'mysql.writes');
  const design = {
    'system.redis.buckets': redis.buckets,
    'system.redis.maxClients': RAISED_CONNECTION_LIMIT,
    'system.mysql.batchSize': mysql.batchSize,
    'system.mysql.maxConnections': RAISED_CONNECTION_LIMIT,
    ...(needsMoreInserts && { 'system.mysql.insertsPerSecond': Math.ceil(mysql.insertsPerSecond) }),
  };
  return Object.entries(design).reduce(
    (designed, [key, value]) => withInput(designed, key, exactly(value, 'assumed', 'as the plan requires')),
    withAssumedSystem(config),
  );
}

function controlsOf(config: Config, fleet: Fleet): Control[] {
  const { system = {}, client, planning } = config;
  const { inputs } = modelOf(config);
  const input = (key: string): number | null => inputs.find((each) => each.key === key)?.likely ?? null;
  const control = (
    group: string,
    label: string,
    key: string,
    start = input(key),
    own: Partial<Control> = {},
  ): Control => {
    const [min, max] = [Math.ceil((start ?? 1) / SLIDER_SPAN), (start ?? 1) * SLIDER_SPAN];
    return { key, group, label, unit: '', start, min, max, ...own };
  };
  const servers = system.app ? fleet.appServers : null;
  const nodes = system.redis ? fleet.redisNodes : null;
  const upTo = (count: number | null, limit: number): Partial<Control> => ({
    min: 1,
    max: Math.min(Math.max((count ?? 1) * 4, 16), limit),
  });
  const factor = planning.trafficFactor?.likely ?? 1;
  return [
    control('Users', 'Traffic', 'planning.trafficFactor', factor, { unit: '×', min: factor / 10, max: factor * 10 }),
    control('Users', 'Timeout', 'client.timeout', client.timeoutMs, { unit: 'ms' }),
    control('Users', 'Retries', 'client.retries', client.retries, { min: 0, max: Math.max(10, client.retries) }),
    control('Users', 'Wait before a retry', 'client.backoff', client.backoffMs, {
      unit: 'ms',
      min: 0,
      max: Math.max(5000, client.backoffMs),
    }),
    control('Application', 'Servers', 'system.app.servers', servers, upTo(servers, MAX_SERVERS)),
    control('Application', 'Threads a server', 'system.app.maxThreads'),
    control('Application', 'Connections a server', 'system.app.maxConnections'),
    control('Application', 'Listen backlog', 'system.app.acceptCount'),
    control('Stores', 'Redis nodes', 'system.redis.nodes', nodes, upTo(nodes, MAX_REDIS_NODES)),
    control(
      'Stores',
      'Hot key buckets',
      'system.redis.buckets',
      system.redis ? (input('system.redis.buckets') ?? 1) : null,
    ),
    control('Stores', 'Database pool a server', 'system.app.dbPoolSize'),
    control('Stores', 'MySQL connections', 'system.mysql.maxConnections'),
    control(
      'Stores',
      'Orders a commit',
      'system.mysql.batchSize',
      system.mysql ? (input('system.mysql.batchSize') ?? 1) : null,
      { max: 1000 },
    ),
  ];
}

/** Gives a sizing report's page its controls, starting at the recommended counts. */
export function withWhatIf(report: Report, config: Config, plan: Plan): Report {
  // The evidence for the answer goes first, as far as its first chart.
  const afterSections = report.sections.findIndex(hasChart) + 1;
  const designed = asDesigned(config, plan);
  const controls = controlsOf(designed, plan.fleet);
  return { ...report, whatIf: { file: shareableFile(designed), controls, afterSections } };
}
