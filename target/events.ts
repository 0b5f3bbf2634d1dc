import type { Clock } from './stores/clock.ts';
import type { Database } from './stores/database.ts';
import type { ServiceEvent } from './contract.ts';
import { newId } from './ids.ts';

const MAX_EVENTS = 1000;

/** Switch changes, alerts and moves. They wait in memory while the database is down. */
export class Events {
  private readonly unsaved = new Map<string, ServiceEvent>();

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  add(event: Omit<ServiceEvent, 'atMs'>): void {
    if (this.unsaved.size < MAX_EVENTS) this.unsaved.set(newId(), { atMs: this.clock.nowMs(), ...event });
    // A timed job tries again.
    this.save().catch(() => {});
  }

  async save(): Promise<void> {
    const saving = [...this.unsaved];
    if (saving.length === 0) return;
    await this.database.write('INSERT INTO events (id, at_ms, event) VALUES ? ON DUPLICATE KEY UPDATE id = id', [
      saving.map(([id, event]) => [id, event.atMs, JSON.stringify(event)]),
    ]);
    for (const [id] of saving) this.unsaved.delete(id);
  }

  /** The latest events of every process, oldest first. */
  async list(): Promise<ServiceEvent[]> {
    await this.save();
    const rows = await this.database.rows<{ event: string }>('SELECT event FROM events ORDER BY at_ms DESC LIMIT ?', [
      MAX_EVENTS,
    ]);
    return rows.reverse().map((row) => JSON.parse(row.event) as ServiceEvent);
  }
}
