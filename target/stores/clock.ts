import type { Database } from './database.ts';

/** Unix ms on the database's clock, whatever its time zone. */
export const NOW_MS = "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)) DIV 1000)";

/** The database's clock, carried forward on the monotonic one. This machine's wall clock is never trusted. */
export class Clock {
  private offsetMs = 0;
  private errorMs = Infinity;

  constructor(private readonly database: Database) {}

  async sync(): Promise<void> {
    await this.database.session(async (query) => {
      const sentMs = performance.now();
      const [{ nowMs }] = await query<[{ nowMs: number }]>(`SELECT ${NOW_MS} AS nowMs`);
      this.errorMs = (performance.now() - sentMs) / 2 + 1;
      this.offsetMs = nowMs - (sentMs + performance.now()) / 2;
    });
  }

  nowMs(): number {
    return Math.round(performance.now() + this.offsetMs);
  }

  isSurelyBefore(timeMs: number): boolean {
    return this.nowMs() + this.errorMs < timeMs;
  }

  isSurelyPast(timeMs: number): boolean {
    return this.nowMs() - this.errorMs >= timeMs;
  }
}
