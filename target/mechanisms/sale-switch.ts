import { RateLimit } from '../bounds/rate-limit.ts';
import type { SaleLedger } from '../contract.ts';
import type { Events } from '../events.ts';
import { gauge } from '../metrics.ts';
import type { Sale } from '../sale/sale.ts';
import type { Settings } from '../settings.ts';
import { NOW_MS } from '../stores/clock.ts';
import type { Stores } from '../stores/stores.ts';

export const HEARTBEAT_MS = 250;
/** Trouble is counted in heartbeats and not in commands, so that one hiccup under load does not stop a sale. */
const BEATS_WATCHED = 8;
const BAD_BEATS_TO_TRIP = 3;

const tripped = gauge('switch_tripped', "1 while Redis trouble has tripped this process's sale switch.");

interface Position {
  version: number;
  paused: number;
}

/** Stops sales: by itself when Redis fails, or on an operator's word. Neither needs Redis. */
export class SaleSwitch {
  isTripped = false;
  readonly fallsBack: boolean;
  private readonly fallbackLimit: RateLimit;
  private beats: boolean[] = [];
  private failuresSeen = 0;
  private lastFailureMs = 0;
  private lastSuccessMs = 0;
  private versionAtTrip: number | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly stores: Stores,
    private readonly events: Events,
  ) {
    this.fallsBack = settings.saleSwitch?.onRedisTrouble === 'fallback';
    this.fallbackLimit = new RateLimit(settings.saleSwitch?.fallbackPerSecond ?? 0);
  }

  allowsFallback(): boolean {
    return this.fallbackLimit.allows('');
  }

  stops({ terms: { strategy } }: Sale): boolean {
    const needsRedis = strategy === 'batched' && this.settings.redisGate !== null && !this.fallsBack;
    return this.isTripped && (needsRedis || strategy === 'redis-counter');
  }

  /** Probes Redis, so that trouble is found and its end is seen with no buyer asking. */
  async beat(): Promise<void> {
    const { redis } = this.stores;
    this.probe().catch(() => {});
    const hasFailed = redis.failures > this.failuresSeen;
    this.failuresSeen = redis.failures;
    if (hasFailed) this.lastFailureMs = performance.now();
    this.beats = [...this.beats.slice(1 - BEATS_WATCHED), hasFailed];

    if (!this.isTripped && this.beats.filter(Boolean).length >= BAD_BEATS_TO_TRIP) this.turn(true);
    else if (this.isTripped && (await this.mayReopen())) this.turn(false);
  }

  /** The operator's switch. Once this returns from a pause, nothing commits in any database. */
  async setPaused(paused: boolean): Promise<void> {
    const { jobs } = this.stores.main;
    const [[{ version }]] = await jobs.session((query) => query<[[Position]]>('CALL flip_switch(?)', [paused]));
    await this.copyToHot({ version, paused: Number(paused) });
    await jobs.write(`UPDATE switch_changes SET acknowledged_ms = ${NOW_MS} + 1 WHERE version = ?`, [version]);
    const detail = paused ? 'An operator paused all sales' : 'An operator resumed sales';
    this.events.add({ kind: 'switch', name: 'operator', active: paused, detail });
  }

  /** Finishes a change that was cut short between the two databases. */
  async repair(): Promise<void> {
    await this.copyToHot(await this.position());
  }

  /** From each acknowledged pause until the next resume was asked for. */
  async pauses(): Promise<SaleLedger['pauses']> {
    const pauses = await this.stores.main.jobs.rows<SaleLedger['pauses'][number]>(
      `SELECT acknowledged_ms AS fromMs, (SELECT asked_ms FROM switch_changes AS later
         WHERE later.version > pause.version AND NOT later.paused ORDER BY later.version LIMIT 1) AS untilMs
       FROM switch_changes AS pause WHERE paused AND acknowledged_ms IS NOT NULL ORDER BY version`,
    );
    return pauses.filter(({ fromMs, untilMs }) => untilMs === null || fromMs < untilMs);
  }

  /** A write, since a Redis that is full or read-only still answers PING. */
  private async probe(): Promise<void> {
    const { redis } = this.stores;
    const write = (key: string): Promise<unknown> =>
      redis.send('write', 'background', (client) => client.set(key, 1, 'PX', 10_000));
    await Promise.all(redis.heartbeatKeys().map(write));
    this.lastSuccessMs = performance.now();
  }

  private async mayReopen(): Promise<boolean> {
    const { reopen, reopenAfterMs = 0 } = this.settings.saleSwitch ?? {};
    if (reopen === 'automatic') return this.lastSuccessMs > this.lastFailureMs + reopenAfterMs;
    const { version, paused } = await this.position();
    this.versionAtTrip ??= version;
    return version > this.versionAtTrip && !paused;
  }

  private turn(isTripped: boolean): void {
    this.isTripped = isTripped;
    tripped.value = Number(isTripped);
    this.beats = [];
    this.versionAtTrip = undefined;
    const effect = this.fallsBack ? 'sales fell back to MySQL' : 'sales are paused';
    const detail = isTripped ? `Redis is failing, so ${effect}` : 'Sales use Redis again';
    this.events.add({ kind: 'switch', name: 'redis', active: isTripped, detail });
  }

  private async position(): Promise<Position> {
    return (await this.stores.main.jobs.rows<Position>('SELECT version, paused FROM sale_switch'))[0] as Position;
  }

  /** The version keeps a slow copy from undoing a later change. */
  private async copyToHot({ version, paused }: Position): Promise<void> {
    await this.stores.hot?.jobs.write('UPDATE sale_switch SET version = ?, paused = ? WHERE version < ?', [
      version,
      paused,
      version,
    ]);
  }
}
