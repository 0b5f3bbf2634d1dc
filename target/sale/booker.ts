import { counter, counters, histogram } from '../metrics.ts';
import type { Settings } from '../settings.ts';
import { ER_DUP_ENTRY, errnoOf, type Query } from '../stores/database.ts';
import type { Answer } from './answer.ts';
import type { Sale } from './sale.ts';

export const decisions = counters('decisions', 'Attempts to buy, by the layer that decided them.', 'layer');
const decidedByDatabase = decisions('database');
const lockHold = histogram('row_lock_hold_seconds', "Time from taking a sale's row lock to the end of the commit.");
const batchSize = histogram('batch_size', 'Buyers in one transaction.', [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]);
const commits = counter('commits', "Transactions that booked under a sale's row lock.");
const commitSeconds = counter('commit_seconds', "Time for which those transactions held the sale's row lock.");

/** NOW() is when the statement began, perhaps long before it got its locks. Sessions are in UTC. */
const THIS_MS = "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', SYSDATE(6)) DIV 1000)";
const LAST_OPEN_MS = `COALESCE(ends_ms - 1, ${Number.MAX_SAFE_INTEGER})`;

interface Verdict {
  state: 'open' | 'elsewhere' | 'not_started' | 'ended' | 'sold_out' | 'paused';
  soldBefore: number;
  booked: number;
  heldUs: number;
}
type BookResult = [[Verdict], { buyer: string; unit: number | null; orderId: string }[]];

export function recordCommit(buyers: number, heldSeconds: number): void {
  batchSize.observe(buyers);
  lockHold.observe(heldSeconds);
  commits.value++;
  commitSeconds.value += heldSeconds;
}

/**
 * Inserts one booking if the sale is open, and says whether it did.
 * With no `orderId` the caller holds the row lock and has counted the unit, which gives the id.
 */
export async function insertBooking(query: Query, sale: Sale, buyer: string, orderId?: string): Promise<boolean> {
  const unitAndId = orderId ? 'NULL, ?' : "sold, CONCAT(sales.id, '-', sold)";
  try {
    const { affectedRows } = await query(
      `INSERT INTO bookings (sale_id, buyer, unit, order_id, committed_ms)
       SELECT sales.id, ?, ${unitAndId}, LEAST(${THIS_MS}, ${LAST_OPEN_MS})
       FROM sales STRAIGHT_JOIN sale_switch ON sale_switch.id = 1
       WHERE sales.id = ? AND placement IN ('here', 'copying') AND NOT paused
         AND ${THIS_MS} BETWEEN COALESCE(starts_ms, 0) AND ${LAST_OPEN_MS} LOCK IN SHARE MODE`,
      orderId ? [buyer, orderId, sale.id] : [buyer, sale.id],
    );
    if (affectedRows === 1) decidedByDatabase.value++;
    return affectedRows === 1;
  } catch (error) {
    if (errnoOf(error) === ER_DUP_ENTRY) return false;
    throw error;
  }
}

/** The write that decides: one call of the `book` procedure, under the sale's row lock. */
export class Booker {
  readonly addedHoldSeconds: number;

  constructor(private readonly settings: Settings) {
    this.addedHoldSeconds = (settings.caps?.lockHoldTimeMs ?? 0) / 1000;
  }

  book(sale: Sale, buyers: string[]): Promise<Map<string, Answer>> {
    return this.call(sale, buyers, true);
  }

  /** Books nobody, but finds who has won already, and why the others cannot. */
  explain(sale: Sale, buyers: string[]): Promise<Map<string, Answer>> {
    return this.call(sale, buyers, false);
  }

  private async call(sale: Sale, buyers: string[], take: boolean): Promise<Map<string, Answer>> {
    const { commitOnSuccess } = this.settings;
    const [[verdict], bookings] = await sale.home.selling.session(async (query) => {
      const values = [sale.id, JSON.stringify(buyers), take, commitOnSuccess, this.addedHoldSeconds];
      const result = await query<BookResult>('CALL book(?, ?, ?, ?, ?)', values);
      if (commitOnSuccess) return result;
      const sentMs = performance.now();
      await query('COMMIT');
      result[0][0].heldUs += (performance.now() - sentMs) * 1000;
      return result;
    });

    const { state, soldBefore, booked } = verdict;
    const answers = new Map<string, Answer>();
    if (state === 'elsewhere') {
      // Nothing was booked, so a failed look-up only means that the buyers wait.
      await sale.relocate().catch(() => {});
      return answers;
    }
    if (booked > 0) recordCommit(booked, verdict.heldUs / 1e6);
    sale.sold = Math.max(sale.sold, soldBefore + booked);
    if (state === 'sold_out' || state === 'ended') sale.finished = state;

    if (booked === buyers.length) {
      buyers.forEach((buyer, i) =>
        answers.set(buyer, { orderId: `${sale.id}-${soldBefore + i + 1}`, isRepeat: false }),
      );
    } else {
      if (state !== 'open') for (const buyer of buyers) answers.set(buyer, state);
      for (const { buyer, unit, orderId } of bookings)
        answers.set(buyer, { orderId, isRepeat: (unit ?? 0) <= soldBefore });
    }
    decidedByDatabase.value += answers.size;
    return answers;
  }
}
