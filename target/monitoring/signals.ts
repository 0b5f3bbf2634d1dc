import { availableParallelism, totalmem } from 'node:os';
import { requestDurations } from '../http/lean-routes.ts';
import { purchases } from '../http/responses.ts';
import { noteFailure } from '../jobs.ts';
import { type Distribution, gauge } from '../metrics.ts';
import type { Parts } from '../parts.ts';
import type { Options } from '../settings.ts';
import { type Database, errnoOf } from '../stores/database.ts';
import { redisDurations } from '../stores/redis.ts';
import { PrimaryProcess } from './primary-process.ts';

const ER_PARSE_ERROR = 1064;

export type SignalName = keyof Options<'monitoring'>['thresholds'] | `${'redis' | 'database' | 'replica'}Down`;
/** A signal that could not be read is left out, or NaN. */
export type Readings = Partial<Record<SignalName, number>>;

const gauges = {
  redisCpu: gauge('redis_cpu_cores', "CPU use of the busiest Redis master's main thread.", NaN),
  backlog: gauge('order_backlog', 'Bookings that have not reached the order database.', NaN),
  backlogAge: gauge('order_backlog_age_seconds', 'The age of the oldest of them.', NaN),
  primaryCpu: gauge('primary_cpu_cores', 'CPU use of the main database, if it is on this machine.', NaN),
  primaryMemory: gauge('primary_memory_bytes', 'Resident memory of the main database, if it is on this machine.', NaN),
  primaryIo: gauge('primary_io_per_second', 'Reads, writes and flushes by InnoDB in the main database.', NaN),
  primaryThreads: gauge('primary_threads_running', 'Statements running in the main database.', NaN),
  replicaLag: gauge('replica_lag_seconds', 'How far the slowest replica is behind.', NaN),
};

/** NaN while replication is stopped. */
async function lagSeconds(replica: Database): Promise<number> {
  type Status = Record<string, number | null>;
  const [status] = await replica.rows<Status>('SHOW REPLICA STATUS').catch((error) => {
    // MySQL before 8.0.22 has only the older words.
    if (errnoOf(error) !== ER_PARSE_ERROR) throw error;
    return replica.rows<Status>('SHOW SLAVE STATUS');
  });
  return status?.Seconds_Behind_Source ?? status?.Seconds_Behind_Master ?? NaN;
}

/** Reads each signal for the time since the last reading. */
export class Signals {
  private readonly totals = new Map<string, number>();
  private readonly primaryProcess: PrimaryProcess;

  constructor(private readonly parts: Parts) {
    this.primaryProcess = new PrimaryProcess(parts.stores.main.jobs);
  }

  async read(): Promise<Readings> {
    const from = (store: 'redis' | 'database' | 'replica', reading: Promise<Readings>): Promise<Readings> =>
      reading.catch((error) => {
        noteFailure(`monitoring the ${store}`, error);
        return { [`${store}Down`]: 1 };
      });
    const ofStores = await Promise.all([
      from('redis', this.redis()),
      from('database', this.backlog()),
      from('database', this.primary()),
      from('replica', this.replicas()),
    ]);
    return Object.assign(this.requests(), ...ofStores) as Readings;
  }

  private requests(): Readings {
    const attempts = this.growth('attempts', requestDurations.purchase.count);
    return {
      redisReadMs: this.meanMs('redis reads', redisDurations.read),
      redisWriteMs: this.meanMs('redis writes', redisDurations.write),
      orderLatencyMs: this.meanMs('purchases', requestDurations.purchase),
      orderErrorShare: this.growth('errors', purchases('unknown').value + purchases('busy').value) / attempts,
    };
  }

  private async redis(): Promise<Readings> {
    const { redis } = this.parts.stores;
    const infos = await redis.send('read', 'background', () =>
      Promise.all(redis.masters().map((node) => node.info('cpu'))),
    );
    const cores = infos.map((info, i) => {
      const seconds = [...info.matchAll(/used_cpu_(?:sys|user)_main_thread:([\d.]+)/g)].map((match) =>
        Number(match[1]),
      );
      return this.perSecond(`redis cpu ${i}`, (seconds[0] ?? NaN) + (seconds[1] ?? NaN));
    });
    return { redisCpuCores: (gauges.redisCpu.value = Math.max(...cores)) };
  }

  private async backlog(): Promise<Readings> {
    const { bookings, oldestAgeMs } = await this.parts.drain.backlog();
    gauges.backlog.value = bookings;
    gauges.backlogAge.value = oldestAgeMs / 1000;
    return { orderBacklogAgeMs: oldestAgeMs };
  }

  private async primary(): Promise<Readings> {
    const rows = await this.parts.stores.main.jobs.rows<{ Variable_name: string; Value: string }>(
      'SHOW GLOBAL STATUS WHERE Variable_name IN (?)',
      [['Innodb_data_reads', 'Innodb_data_writes', 'Innodb_data_fsyncs', 'Threads_running']],
    );
    const total = (prefix: string): number =>
      rows.reduce((sum, row) => sum + (row.Variable_name.startsWith(prefix) ? Number(row.Value) : 0), 0);
    const use = await this.primaryProcess.read();
    gauges.primaryIo.value = this.perSecond('primary io', total('Innodb_data'));
    gauges.primaryThreads.value = total('Threads_running');
    gauges.primaryCpu.value = this.perSecond('primary cpu', use?.cpuSeconds ?? NaN);
    gauges.primaryMemory.value = use?.memoryBytes ?? NaN;
    return {
      primaryIoPerSecond: gauges.primaryIo.value,
      primaryThreadsRunning: gauges.primaryThreads.value,
      primaryCpuShare: gauges.primaryCpu.value / availableParallelism(),
      primaryMemoryShare: gauges.primaryMemory.value / totalmem(),
    };
  }

  private async replicas(): Promise<Readings> {
    const replicas = this.parts.stores.shards.flatMap((shard) => shard.replica ?? []);
    if (replicas.length === 0) return {};
    const seconds = (gauges.replicaLag.value = Math.max(...(await Promise.all(replicas.map(lagSeconds)))));
    return Number.isNaN(seconds) ? { replicaDown: 1 } : { replicaLagMs: seconds * 1000 };
  }

  /** NaN for a total that has gone down, as it does when a server restarts. */
  private growth(name: string, total: number, firstTotal = 0): number {
    const growth = total - (this.totals.get(name) ?? firstTotal);
    this.totals.set(name, total);
    return growth >= 0 ? growth : NaN;
  }

  private perSecond(name: string, total: number): number {
    return this.growth(name, total, NaN) / this.growth(`${name} seconds`, performance.now() / 1000);
  }

  private meanMs(name: string, { sum, count }: Distribution): number {
    return (1000 * this.growth(`${name} sum`, sum)) / this.growth(`${name} count`, count);
  }
}
