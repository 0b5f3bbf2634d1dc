import { noteFailure } from '../jobs.ts';
import { counter } from '../metrics.ts';
import { NOW_MS } from '../stores/clock.ts';
import type { Database } from '../stores/database.ts';

const MAX_PENDING = 10_000;

const merged = counter(
  'merged_updates',
  'Last-modified updates that were never sent, since a later one stood for them.',
);

/** Each order changes its product's last-modified time. Only the last change in an interval is written. */
export class MergedUpdates {
  private readonly pending = new Set<string>();

  constructor(
    private readonly isOn: boolean,
    private readonly database: Database,
  ) {}

  touch(productId: string, times: number): void {
    if (times === 0) return;
    if (this.isOn && (this.pending.size < MAX_PENDING || this.pending.has(productId))) {
      merged.value += this.pending.has(productId) ? times : times - 1;
      this.pending.add(productId);
      return;
    }
    for (let i = 0; i < times; i++) this.write([productId]).catch((error) => noteFailure('touching a product', error));
  }

  async flush(): Promise<void> {
    const ids = [...this.pending];
    if (ids.length === 0) return;
    this.pending.clear();
    await this.write(ids).catch((error) => {
      for (const id of ids) this.touch(id, 1);
      throw error;
    });
  }

  private write(ids: string[]): Promise<unknown> {
    return this.database.write(`UPDATE products SET modified_ms = ${NOW_MS} WHERE id IN (?)`, [ids]);
  }
}
