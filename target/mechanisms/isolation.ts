import { SingleFlight } from '../bounds/single-flight.ts';
import type { Events } from '../events.ts';
import { noteFailure } from '../jobs.ts';
import { counter } from '../metrics.ts';
import { bookingPages, type Sale, SALE_COLUMNS, type SaleRow } from '../sale/sale.ts';
import type { MOVE_STEPS, Settings } from '../settings.ts';
import type { Site, Stores } from '../stores/stores.ts';
import { HotSpots } from './hot-spots.ts';

const RETRY_MS = 1000;

const moves = counter('isolated_items', 'Sales that this process moved to the hot database.');

/**
 * Moves a hot sale to the hot database while it sells.
 *
 *   step      main      hot        who sells
 *   announce  copying              main
 *   copy      copying   arriving   main
 *   fence     fenced    arriving   nobody: buyers wait
 *   catch up  fenced    arriving   nobody
 *   open      fenced    here       hot
 *   retire    gone      here       hot
 *
 * Each step is safe to repeat and moves only forwards, so any process can finish a move that another began.
 */
export class Isolation {
  private readonly hotSpots: HotSpots | undefined;
  private readonly flights = new SingleFlight<void>();
  private readonly tryAtMs = new WeakMap<Sale, number>();

  constructor(
    private readonly settings: Settings,
    private readonly stores: Stores,
    private readonly events: Events,
  ) {
    if (this.isOn && settings.hotSpots) this.hotSpots = new HotSpots(settings.hotSpots);
  }

  get isOn(): boolean {
    return this.settings.isolation !== null && this.stores.hot !== null;
  }

  /** Counts one attempt to buy, and starts the move once the sale is hot. */
  watch(sale: Sale): void {
    if (!this.hotSpots || sale.home.name === 'hot' || sale.finished || !this.hotSpots.record(sale.id)) return;
    if (performance.now() < (this.tryAtMs.get(sale) ?? 0)) return;
    this.tryAtMs.set(sale, performance.now() + RETRY_MS);
    this.move(sale.id).catch((error) => noteFailure('moving a sale', error));
  }

  async finishMoves(): Promise<void> {
    const unfinished = await this.stores.main.jobs.rows<{ id: string }>(
      "SELECT id FROM sales WHERE placement IN ('copying', 'fenced')",
    );
    for (const { id } of unfinished) await this.move(id);
  }

  move(id: string): Promise<void> {
    return this.flights.run(id, async () => {
      const { main } = this.stores;
      const hot = this.stores.hot as Site;
      const announced = await this.advance(main, id, 'here', 'copying');
      if (announced.placement === 'gone') return;
      await this.finishStep(id, 'announce');

      await this.copyTerms(hot, id);
      await this.copyBookings(hot, id, 0);
      await this.finishStep(id, 'copy');

      // This waits for the sale's row lock, so every booking in the main database is complete after it.
      const { sold } = await this.advance(main, id, 'copying', 'fenced');
      await this.finishStep(id, 'fence');

      await this.copyBookings(hot, id, announced.sold);
      await this.finishStep(id, 'catch up');

      await this.open(hot, id, sold);
      await this.finishStep(id, 'open');

      await this.advance(main, id, 'fenced', 'gone');
      moves.value++;
      await this.finishStep(id, 'retire');
    });
  }

  private async finishStep(id: string, step: (typeof MOVE_STEPS)[number]): Promise<void> {
    this.events.add({ kind: 'move', name: step, active: step !== 'retire', detail: `Moving sale ${id}: ${step}` });
    // For a drill that kills the mover between two steps.
    if (this.settings.isolation?.haltAfter === step) await new Promise(() => {});
  }

  private async advance(site: Site, id: string, from: string, to: string): Promise<SaleRow> {
    await site.jobs.write('UPDATE sales SET placement = ? WHERE id = ? AND placement = ?', [to, id, from]);
    const [row] = await site.jobs.durableRows<SaleRow>(`SELECT ${SALE_COLUMNS} FROM sales WHERE id = ?`, [id]);
    if (!row || row.placement === from) throw new Error(`the ${site.name} database lost a step in moving sale ${id}`);
    return row;
  }

  private async copyTerms(hot: Site, id: string): Promise<void> {
    const { jobs } = this.stores.main;
    const [sale] = await jobs.rows<object>('SELECT * FROM sales WHERE id = ?', [id]);
    await hot.jobs.write('INSERT INTO sales SET ? ON DUPLICATE KEY UPDATE id = id', [
      { ...sale, placement: 'arriving' },
    ]);
    const [cursor] = await jobs.rows<object>('SELECT * FROM drain_cursors WHERE sale_id = ?', [id]);
    if (cursor) await hot.jobs.write('INSERT INTO drain_cursors SET ? ON DUPLICATE KEY UPDATE unit = unit', [cursor]);
  }

  private async copyBookings(hot: Site, id: string, afterUnit: number): Promise<void> {
    for await (const page of bookingPages(this.stores.main, id, afterUnit)) {
      await hot.jobs.write(
        `INSERT INTO bookings (sale_id, buyer, unit, order_id, committed_ms) VALUES ?
         ON DUPLICATE KEY UPDATE sale_id = sale_id`,
        [page.map(({ buyer, unit, orderId, committedAtMs }) => [id, buyer, unit, orderId, committedAtMs])],
      );
    }
  }

  /** Opens the hot copy only if it holds every booking. */
  private async open(hot: Site, id: string, sold: number): Promise<void> {
    const count = 'SELECT COUNT(*) AS count FROM bookings WHERE sale_id = ?';
    const [original] = await this.stores.main.jobs.rows<{ count: number }>(count, [id]);
    await hot.jobs.write(
      `UPDATE sales SET placement = 'here', sold = ? WHERE id = ? AND placement = 'arriving' AND (${count}) = ?`,
      [sold, id, id, original?.count],
    );
    const [copy] = await hot.jobs.durableRows<SaleRow>('SELECT placement FROM sales WHERE id = ?', [id]);
    if (copy?.placement !== 'here') throw new Error(`the hot copy of sale ${id} is not complete`);
  }
}
