import { BYTES_PER_MIB, type Reading } from './source.ts';

type Meaning = [name: string, unit: string, kind: Reading['kind'], scale?: number];

/** Micrometer's names under Spring Boot, the standard process metrics, and what calibration reads of the reference service. */
const KNOWN: Record<string, Meaning> = {
  process_cpu_seconds_total: ['app.cpuSeconds', 's', 'counter'],
  process_cpu_time_ns_total: ['app.cpuSeconds', 's', 'counter', 1e-9],
  process_cpu_usage: ['app.cpuShare', 'share', 'peak'],
  process_resident_memory_bytes: ['app.memoryMiB', 'MiB', 'level', 1 / BYTES_PER_MIB],
  system_cpu_count: ['app.cores.max', 'cores', 'peak'],
  jvm_memory_used_bytes: ['app.jvmMemoryMiB', 'MiB', 'level', 1 / BYTES_PER_MIB],
  jvm_gc_pause_seconds_sum: ['app.gcSeconds', 's', 'counter'],
  http_server_requests_seconds_count: ['app.requests', 'requests', 'counter'],
  http_server_requests_seconds_sum: ['app.requestSeconds', 's', 'counter'],
  tomcat_threads_busy_threads: ['app.threads', 'threads', 'peak'],
  tomcat_threads_config_max_threads: ['app.threads.max', 'threads', 'peak'],
  tomcat_connections_current_connections: ['app.connections', 'connections', 'peak'],
  tomcat_connections_config_max_connections: ['app.connections.max', 'connections', 'peak'],
  hikaricp_connections_active: ['app.dbPool', 'connections', 'peak'],
  hikaricp_connections_max: ['app.dbPool.max', 'connections', 'peak'],
  hikaricp_connections_pending: ['app.dbPoolWaiting', 'threads', 'peak'],
  hikaricp_connections_usage_seconds_count: ['app.dbBorrows', 'borrows', 'counter'],
  hikaricp_connections_usage_seconds_sum: ['app.dbHoldSeconds', 's', 'counter'],
  stampede_busy_threads: ['app.threads', 'threads', 'peak'],
  stampede_threads_max: ['app.threads.max', 'threads', 'peak'],
  stampede_connections_open: ['app.connections', 'connections', 'peak'],
  stampede_connections_max: ['app.connections.max', 'connections', 'peak'],
  stampede_db_pool_max: ['app.dbPool.max', 'connections', 'peak'],
  stampede_batch_max: ['app.batch.max', 'orders', 'peak'],
  stampede_commits_total: ['app.rowLocks', 'commits', 'counter'],
  stampede_commit_seconds_total: ['app.rowLockSeconds', 's', 'counter'],
};

const OURS = 'stampede_';
const LINE = /^([a-zA-Z_:][\w:]*)(\{.*\})?\s+(\S+)/;

interface Series {
  metric: string;
  labels: string;
  value: number;
}

function ownName(family: string, labels: string): string {
  const words = family.slice(OURS.length).replace(/_total$/, '');
  const values = [...labels.matchAll(/="([^"]*)"/g)].map(([, value]) => value);
  return ['service', words.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()), ...values].join('.');
}

/** Ours get a signal for each set of labels. A user's are summed, since labels may hold anything, and without end. */
function generic({ metric, labels, value }: Series, values: Map<string, number>): Reading[] {
  const family = metric.replace(/_sum$/, '');
  const count = values.get(`${family}_count${labels}`);
  const isSeconds = /_seconds(_total)?$/.test(family);
  const named = (text: string): string => (metric.startsWith(OURS) ? ownName(text, labels) : text);
  if (family !== metric && count !== undefined) {
    const [name, unit, scale] = isSeconds ? [family.replace(/_seconds$/, '_ms'), 'ms', 1000] : [family, '', 1];
    return [{ name: named(name), unit, kind: 'mean', value: value * scale, count, part: labels }];
  }
  const isDistribution =
    values.has(`${metric.replace(/_count$/, '')}_sum${labels}`) || /[{,](le|quantile)="/.test(labels);
  if (isDistribution) return [];
  // Each of our processes reports the same lag or backlog, so these are not summed.
  const gauge = metric.startsWith(OURS) ? 'peak' : 'level';
  const kind = metric.endsWith('_total') ? 'counter' : gauge;
  return [{ name: named(metric), unit: isSeconds ? 's' : '', kind, value, part: labels }];
}

/** Reads Prometheus's text format: the known metrics, all of the reference service's, and those named in `extra`. */
export function readExposition(text: string, extra: string[] = []): Reading[] {
  const wanted = new Set(extra.flatMap((name) => [name, `${name}_total`, `${name}_sum`, `${name}_count`]));
  const series = text.split('\n').flatMap((line): Series[] => {
    const [, metric = '', labels = '', value] = LINE.exec(line) ?? [];
    const isWanted = Object.hasOwn(KNOWN, metric) || metric.startsWith(OURS) || wanted.has(metric);
    // Our own scrapes are no part of the load.
    return isWanted && !labels.includes('uri="/actuator') ? [{ metric, labels, value: Number(value) }] : [];
  });
  const values = new Map(series.map(({ metric, labels, value }) => [metric + labels, value]));
  const readings = series.flatMap((one): Reading[] => {
    const known = KNOWN[one.metric];
    if (!known) return generic(one, values);
    const [name, unit, kind, scale = 1] = known;
    // Tomcat reports -1 for a limit that an external executor holds.
    return one.value < 0 ? [] : [{ name, unit, kind, value: one.value * scale, part: one.labels }];
  });
  // A JVM may expose its CPU time under both names.
  return [...new Map(readings.map((reading) => [`${reading.name}\n${reading.part}`, reading])).values()];
}
