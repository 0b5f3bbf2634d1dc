import { gauge } from '../metrics.ts';
import type { Parts } from '../parts.ts';
import type { Options } from '../settings.ts';
import { NOW_MS } from '../stores/clock.ts';
import { Mailer } from './mailer.ts';
import { type SignalName, Signals } from './signals.ts';

const TITLES: Record<SignalName, string> = {
  redisReadMs: 'Redis reads are slow',
  redisWriteMs: 'Redis writes are slow',
  redisCpuCores: 'Redis is short of CPU',
  orderLatencyMs: 'Orders are slow',
  orderErrorShare: 'Orders are failing',
  orderBacklogAgeMs: 'Bookings are not reaching the order database',
  primaryCpuShare: 'The primary is short of CPU',
  primaryMemoryShare: 'The primary is short of memory',
  primaryIoPerSecond: "The primary's disk is busy",
  primaryThreadsRunning: 'Statements are piling up in the primary',
  replicaLagMs: 'A replica is behind',
  redisDown: 'Redis does not answer',
  databaseDown: 'A sale database does not answer',
  replicaDown: 'A replica is down or not replicating',
};

const crossedNow = gauge('thresholds_crossed', 'Signals that this process last saw over their threshold.');

/**
 * The timed check. An alert is a row in the main database: whoever inserts it sends the first e-mail, and whoever
 * deletes it the second, so a fleet sends one of each. While that database is down, each process speaks for itself.
 */
export class Monitor {
  private readonly signals: Signals;
  private readonly mailer: Mailer | undefined;
  /** Raised, as far as this process knows. */
  private raised = new Set<SignalName>();
  /** Announced while the database was down, and still to be written to it. */
  private readonly unrecorded = new Set<SignalName>();

  constructor(
    private readonly options: Options<'monitoring'>,
    private readonly parts: Parts,
  ) {
    this.signals = new Signals(parts);
    this.mailer = options.mail && new Mailer(options.mail);
  }

  async check(): Promise<void> {
    const limits: Partial<Record<SignalName, number>> = this.options.thresholds;
    const readings = Object.entries(await this.signals.read()) as [SignalName, number][];
    const crossed = readings.filter(([name, value]) => value > (limits[name] ?? 0));
    crossedNow.value = crossed.length;
    await Promise.all(
      crossed.map(([name, value]) => {
        const figures = name in limits ? ` (${name} is ${Number(value.toPrecision(3))}, over ${limits[name]})` : '';
        return this.raise(name, TITLES[name] + figures);
      }),
    );
    for (const name of this.unrecorded) await this.record(name);
    // A signal that could not be read has not recovered.
    if (!crossed.some(([name]) => name === 'databaseDown')) await this.clearQuietAlerts();
  }

  private async raise(name: SignalName, detail: string): Promise<void> {
    const [isKnown, isAnnounced] = [this.raised.has(name), this.unrecorded.has(name)];
    this.raised.add(name);
    const isFirst = await this.record(name).catch(() => {
      this.unrecorded.add(name);
      return !isKnown;
    });
    if (isFirst && !isAnnounced) this.announce(name, true, detail);
  }

  /** Says whether the alert is new to the fleet. */
  private async record(name: SignalName): Promise<boolean> {
    // One affected row means an insert only because the update always changes the row, which makes it two.
    const { affectedRows } = await this.parts.stores.main.jobs.write(
      `INSERT INTO alerts VALUES (?, ${NOW_MS}) ON DUPLICATE KEY UPDATE seen_ms = GREATEST(seen_ms + 1, ${NOW_MS})`,
      [name],
    );
    this.unrecorded.delete(name);
    return affectedRows === 1;
  }

  /** An alert clears once no process has seen its signal over the threshold for a while. */
  private async clearQuietAlerts(): Promise<void> {
    const { jobs } = this.parts.stores.main;
    const isQuiet = `seen_ms < ${NOW_MS} - ${this.options.intervalMs + this.options.clearAfterMs}`;
    const alerts = await jobs.rows<{ name: SignalName; quiet: number }>(`SELECT name, ${isQuiet} AS quiet FROM alerts`);
    this.raised = new Set(alerts.filter((alert) => !alert.quiet).map((alert) => alert.name));
    for (const { name } of alerts.filter((alert) => alert.quiet)) {
      const { affectedRows } = await jobs.write(`DELETE FROM alerts WHERE name = ? AND ${isQuiet}`, [name]);
      if (affectedRows === 1) this.announce(name, false, `Cleared: ${TITLES[name]}`);
    }
  }

  private announce(name: SignalName, active: boolean, detail: string): void {
    const { events, stores } = this.parts;
    events.add({ kind: 'alert', name, active, detail });
    this.mailer?.post(
      `${active ? 'ALERT' : 'CLEARED'}: ${TITLES[name]}`,
      `${detail}\n\nService: ${stores.redis.namespace}\nTime: ${new Date(stores.clock.nowMs()).toISOString()}\n`,
    );
  }
}
