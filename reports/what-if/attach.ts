import type { Input } from '../../capacity/inputs.ts';
import type { Config } from '../../core/config/file.ts';
import { MAX_REDIS_NODES, MAX_SERVERS } from '../../core/config/system.ts';
import { hasChart, type Report } from '../document.ts';
import type { Control } from './controls.ts';
import { shareableFile } from './shareable.ts';

interface Sizing {
  recommended: { appServers: number | null; redisNodes: number | null } | null;
  inputs: Input[];
}

const SLIDER_SPAN = 8;

function controlsOf({ system = { app: {} }, client, planning }: Config, { recommended, inputs }: Sizing): Control[] {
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
  const servers = system.app ? (recommended?.appServers ?? system.app.servers ?? 1) : null;
  const nodes = system.redis ? (recommended?.redisNodes ?? system.redis.nodes ?? 1) : null;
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
    control('Stores', 'Database pool a server', 'system.app.dbPoolSize'),
    control('Stores', 'MySQL connections', 'system.mysql.maxConnections'),
  ];
}

/** Gives a sizing report's page its controls, starting at the recommended counts. */
export function withWhatIf(report: Report, config: Config, plan: Sizing): Report {
  // The evidence for the answer goes first, as far as its first chart.
  const afterSections = report.sections.findIndex(hasChart) + 1;
  return { ...report, whatIf: { file: shareableFile(config), controls: controlsOf(config, plan), afterSections } };
}
