import type { Parts } from '../parts.ts';
import type { Answer } from '../sale/answer.ts';
import { insertBooking, recordCommit } from '../sale/booker.ts';
import type { Sale } from '../sale/sale.ts';
import type { StockTaker } from './strategies.ts';

/** UPDATE and INSERT in a client-side transaction: two round trips pass under the row lock. */
export function rowLock(sale: Sale, { booker }: Parts): StockTaker {
  const takeUnit = (buyer: string): Promise<number | null> =>
    sale.home.selling.session(async (query) => {
      await query('BEGIN');
      // LAST_INSERT_ID(x) returns the new count without another statement.
      const { affectedRows, insertId: unit } = await query(
        'UPDATE sales SET sold = LAST_INSERT_ID(sold + 1) WHERE id = ? AND sold < stock',
        [sale.id],
      );
      const lockedMs = performance.now();
      if (affectedRows === 0 || !(await insertBooking(query, sale, buyer))) {
        await query('ROLLBACK');
        return null;
      }
      if (booker.addedHoldSeconds > 0) await query('DO SLEEP(?)', [booker.addedHoldSeconds]);
      await query('COMMIT');
      recordCommit(1, (performance.now() - lockedMs) / 1000);
      return unit;
    });

  return {
    async decide([buyer = '']) {
      const unit = await takeUnit(buyer);
      if (unit === null) return booker.explain(sale, [buyer]);
      sale.sold = Math.max(sale.sold, unit);
      return new Map<string, Answer>([[buyer, { orderId: `${sale.id}-${unit}`, isRepeat: false }]]);
    },
  };
}
