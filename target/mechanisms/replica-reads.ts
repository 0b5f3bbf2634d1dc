import { noteFailure } from '../jobs.ts';
import { counters } from '../metrics.ts';
import type { Sale } from '../sale/sale.ts';
import type { Database } from '../stores/database.ts';
import type { Orders } from './sharded-orders.ts';

/** Short, since the primary can still answer. */
const REPLICA_TIMEOUT_MS = 500;

const reads = counters('order_reads', 'Orders shown, by where they were found.', 'source');

export interface ShownOrder {
  orderId: string;
  itemId: string;
  committedAtMs: number;
  /** `booking` means that the win has not reached the order database yet. */
  source: 'replica' | 'primary' | 'booking';
}

/** Shows an order from the replica, and looks further only when the replica lacks the buyer's own. */
export class ReplicaReads {
  constructor(
    private readonly isOn: boolean,
    private readonly orders: Orders,
    private readonly shop: Database,
  ) {}

  /** `sale` is the sale that the order's id names, if any. */
  async find(buyer: string, orderId: string, sale: Sale | undefined): Promise<ShownOrder | undefined> {
    const { primary, replica } = this.orders.shardOf(buyer);
    let failure: unknown;
    const look = async (
      source: ShownOrder['source'],
      database: Database,
      table: string,
      item: string,
    ): Promise<ShownOrder | undefined> => {
      const [row] = await database
        .rows<Omit<ShownOrder, 'source'>>(
          `SELECT order_id AS orderId, ${item} AS itemId, committed_ms AS committedAtMs
           FROM ${table} WHERE buyer = ? AND order_id = ? ${table === 'bookings' ? 'AND sale_id = ?' : ''}`,
          [buyer, orderId, sale?.id],
          source === 'replica' ? REPLICA_TIMEOUT_MS : undefined,
        )
        .catch((error) => {
          noteFailure(`reading orders from the ${source}`, error);
          if (source !== 'replica') failure = error;
          return [];
        });
      if (row) reads(source).value++;
      return row && { ...row, source };
    };
    const inHolding = async (): Promise<ShownOrder | undefined> => {
      if (!sale) return look('booking', this.shop, 'product_bookings', 'product_id');
      await sale.relocate();
      return look('booking', sale.home.jobs, 'bookings', 'sale_id');
    };

    const order =
      (this.isOn && replica ? await look('replica', replica, 'orders', 'item_id') : undefined) ??
      (await look('primary', primary, 'orders', 'item_id')) ??
      (await inHolding()) ??
      // The drain may have moved it between the last two looks.
      (failure ? undefined : await look('primary', primary, 'orders', 'item_id'));
    // "No such order" needs every store's word.
    if (!order && failure) throw failure;
    return order;
  }
}
