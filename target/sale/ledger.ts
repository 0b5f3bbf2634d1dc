import type { SaleLedger } from '../contract.ts';
import type { SaleSwitch } from '../mechanisms/sale-switch.ts';
import type { Orders } from '../mechanisms/sharded-orders.ts';
import { UNDRAINED } from '../mechanisms/order-fallback.ts';
import { LONG_TIMEOUT_MS } from '../stores/database.ts';
import type { Stores } from '../stores/stores.ts';
import { readSale, type Sale } from './sale.ts';

/** What the databases hold for a sale, read past every cache. */
export async function readLedger(
  sale: Sale,
  stores: Stores,
  orders: Orders,
  saleSwitch: SaleSwitch,
): Promise<SaleLedger> {
  const { id, stock, startsAtMs, endsAtMs } = sale.terms;
  await sale.relocate();
  // Until a move has opened the hot copy, the main one is the whole truth.
  const site = (await readSale(sale.home.jobs, id))?.placement === 'arriving' ? stores.main : sale.home;

  const { sold, undrained, bookings } = await site.jobs.session(async (query) => {
    await query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
    await query('START TRANSACTION WITH CONSISTENT SNAPSHOT');
    const [counts] = await query<[{ sold: number; undrained: number }]>(
      `SELECT sold, (SELECT COUNT(*) FROM bookings WHERE sale_id = sales.id AND ${UNDRAINED}) AS undrained
       FROM sales LEFT JOIN drain_cursors AS drained ON drained.sale_id = id WHERE id = ?`,
      [id],
    );
    const bookings = await query<SaleLedger['bookings']>(
      'SELECT order_id AS orderId, buyer, committed_ms AS committedAtMs FROM bookings WHERE sale_id = ?',
      [id],
    );
    await query('COMMIT');
    return { ...counts, bookings };
  }, LONG_TIMEOUT_MS);
  const placed = await orders.scan(id);
  // A booking made since the snapshot may be among the orders, so the audit has to look again.
  const bookedSince = (await sale.countBookings(site)) - bookings.length;

  return {
    stock,
    sold: sale.countsInDatabase ? sold : null,
    startsAtMs,
    endsAtMs,
    pauses: await saleSwitch.pauses(),
    bookings,
    orders: placed,
    backlog: undrained + bookedSince,
  };
}
