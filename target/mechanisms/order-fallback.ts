import { counter } from '../metrics.ts';
import { type Booking, BOOKING_COLUMNS } from '../sale/sale.ts';
import { NOW_MS } from '../stores/clock.ts';
import type { Site, Stores } from '../stores/stores.ts';
import type { NewOrder, Orders } from './sharded-orders.ts';

const PAGE_SIZE = 2000;

/** For a query that joins the sale's cursor as `drained`. */
export const UNDRAINED = '(bookings.unit IS NULL OR bookings.unit > COALESCE(drained.unit, 0))';

const SALES_WITH_BACKLOG = `FROM sales LEFT JOIN drain_cursors AS drained ON drained.sale_id = id
  WHERE placement IN ('here', 'copying') AND (sold > COALESCE(drained.unit, 0)
    OR (strategy = 'redis-counter' AND (SELECT 1 FROM bookings WHERE sale_id = id AND unit IS NULL LIMIT 1)))`;

const drained = counter('drained', 'Bookings that this process moved to the order database.');

export interface Backlog {
  bookings: number;
  oldestAgeMs: number;
}

/**
 * A win is a booking. This job turns each into an order, so the order database can be slow or down without harm.
 * It writes the orders first and notes that afterwards, and writing twice changes nothing.
 * So any number of jobs may run, and any may be killed.
 */
export class Drain {
  constructor(
    private readonly stores: Stores,
    private readonly orders: Orders,
  ) {}

  /** Gives each sale a page in turn, for as long as any page is full. One site's failure does not hold up another. */
  async run(): Promise<void> {
    const passes = [...this.stores.sites.map((site) => () => this.drainSales(site)), () => this.drainProducts()];
    const results = await Promise.allSettled(
      passes.map(async (pass) => {
        while ((await pass()) >= PAGE_SIZE);
      }),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  async backlog(): Promise<Backlog> {
    const ofSales = `SELECT
      sold - COALESCE(drained.unit, 0) + (SELECT COUNT(*) FROM bookings WHERE sale_id = id AND unit IS NULL) AS bookings,
      ${NOW_MS} - COALESCE(
        (SELECT committed_ms FROM bookings WHERE sale_id = id AND unit = COALESCE(drained.unit, 0) + 1),
        (SELECT MIN(committed_ms) FROM bookings WHERE sale_id = id AND unit IS NULL)) AS oldestAgeMs
      ${SALES_WITH_BACKLOG}`;
    const ofProducts = `SELECT COUNT(*), ${NOW_MS} - MIN(committed_ms) FROM product_bookings`;
    const lists = await Promise.all(
      this.stores.sites.map(({ name, jobs }) =>
        jobs.rows<Backlog>(name === 'main' ? `${ofSales} UNION ALL ${ofProducts}` : ofSales),
      ),
    );
    const rows = lists.flat();
    return {
      bookings: rows.reduce((sum, row) => sum + Number(row.bookings), 0),
      oldestAgeMs: Math.max(0, ...rows.map((row) => Number(row.oldestAgeMs))),
    };
  }

  /** Returns the size of the largest page. */
  private async drainSales({ jobs }: Site): Promise<number> {
    const sales = await jobs.rows<{ id: string; strategy: string; unit: number }>(
      `SELECT id, strategy, COALESCE(drained.unit, 0) AS unit ${SALES_WITH_BACKLOG}`,
    );
    let largest = 0;
    for (const { id, strategy, unit } of sales) {
      // A cursor would skip a row that commits late, so bookings with no number are marked one by one.
      const isNumbered = strategy !== 'redis-counter';
      const seen = await jobs.durableRows<Booking & NewOrder>(
        `SELECT sale_id AS itemId, ${BOOKING_COLUMNS} FROM bookings FORCE INDEX (by_unit)
         WHERE sale_id = ? AND ${isNumbered ? `unit > ${unit} ORDER BY unit` : 'unit IS NULL'} LIMIT ?`,
        [id, PAGE_SIZE],
      );
      // A busy MariaDB's snapshot can hold a later commit without an earlier one, so the cursor stops at a gap.
      const page = isNumbered ? seen.filter((booking, i) => booking.unit === unit + i + 1) : seen;
      const lastUnit = page.at(-1)?.unit;
      if (lastUnit === undefined) continue;
      await this.place(page);
      await (isNumbered
        ? jobs.write('INSERT INTO drain_cursors VALUES (?, ?) ON DUPLICATE KEY UPDATE unit = GREATEST(unit, ?)', [
            id,
            lastUnit,
            lastUnit,
          ])
        : jobs.write('UPDATE bookings SET unit = 0 WHERE sale_id = ? AND buyer IN (?)', [
            id,
            page.map((booking) => booking.buyer),
          ]));
      largest = Math.max(largest, page.length);
    }
    return largest;
  }

  private async drainProducts(): Promise<number> {
    const { jobs } = this.stores.main;
    const page = await jobs.durableRows<NewOrder>(
      `SELECT order_id AS orderId, product_id AS itemId, buyer, committed_ms AS committedAtMs
       FROM product_bookings ORDER BY order_id LIMIT ?`,
      [PAGE_SIZE],
    );
    if (page.length === 0) return 0;
    await this.place(page);
    await jobs.write('DELETE FROM product_bookings WHERE order_id IN (?)', [page.map((order) => order.orderId)]);
    return page.length;
  }

  private async place(orders: NewOrder[]): Promise<void> {
    await this.orders.place(orders);
    drained.value += orders.length;
  }
}
