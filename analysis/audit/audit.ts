import type { AuditFigures, Ledger, LedgerRow } from '../../core/evidence.ts';
import { plural } from '../../core/format.ts';
import { type Claim, Outcome, type Sample, type Sink } from '../../core/sample.ts';
import type { Check } from '../../core/verdict.ts';
import { Breaches, type Invariant } from './breaches.ts';
import { atSeconds, auditFigures, checkLedger, describeRows, groupBy, unitsOf } from './ledger.ts';

/** Answers that promise that the attempt did nothing. Any other may have committed. */
const REFUSALS = new Set<string>([
  Outcome.soldOut,
  Outcome.notStarted,
  Outcome.ended,
  Outcome.turnedAway,
  Outcome.busy,
  Outcome.paused,
  Outcome.generatorLimit,
  Outcome.missingValue,
]);

/** One item's rows, and what its buyers were told. */
interface Book {
  ledger: Ledger;
  rowsByBuyer: Map<string, LedgerRow[]>;
  rowsByOrderId: Map<string, LedgerRow[]>;
  /** Holders of rows who made an attempt that won, or may have. */
  explained: Set<string>;
  firstSoldOut?: string;
}

export interface AuditResult {
  checks: Check[];
  unchecked: string[];
  figures: AuditFigures;
}

/** Holds what clients were told against the database. Memory grows with the rows, never with the requests. */
export class Audit implements Sink {
  private readonly books = new Map<string, Book>();
  private readonly breaches = new Breaches();
  private claims = 0;

  constructor(private readonly ledgers: Ledger[]) {
    for (const ledger of ledgers) {
      this.books.set(ledger.item, {
        ledger,
        rowsByBuyer: groupBy(ledger.rows, (row) => row.buyer),
        rowsByOrderId: groupBy(ledger.rows, (row) => row.orderId),
        explained: new Set(),
      });
    }
  }

  sample({ claim, outcome, endMs }: Sample): void {
    if (!claim) return;
    this.claims++;
    const book = this.books.get(claim.item) ?? this.books.get('');
    if (outcome === Outcome.won) this.checkWin(book, claim, endMs);
    if (!book) return;
    if (outcome === Outcome.soldOut) this.checkSoldOut(book, claim, endMs);
    const mayHaveWon = !REFUSALS.has(outcome) && !outcome.startsWith('http_4');
    if (mayHaveWon && book.rowsByBuyer.has(claim.buyer)) book.explained.add(claim.buyer);
  }

  userEnd(): void {}

  /** Without the whole history, a row's attempt may be among the samples that were lost. */
  finish({ hasWholeHistory }: { hasWholeHistory: boolean }): AuditResult {
    const { ledgers, breaches, claims } = this;
    for (const book of this.books.values()) {
      checkLedger(book.ledger, breaches);
      this.checkStockLeft(book);
      if (hasWholeHistory && claims > 0) this.checkRowsExplained(book);
    }
    const invariants: Invariant[] = ['no oversell', 'one order a buyer'];
    const unchecked: string[] = [];
    if (claims > 0) invariants.push('wins match orders', 'sold out is true');
    else unchecked.push('What buyers were told was not held against the orders: no step with a `claim` was recorded.');
    if (!hasWholeHistory) unchecked.push('Orders were not traced back to requests, since some samples are missing.');
    if (ledgers.some(hasWindow)) invariants.push('inside the window');
    if (ledgers.some((ledger) => ledger.orders)) invariants.push('bookings become orders');
    return { checks: invariants.map((name) => breaches.check(name)), unchecked, figures: auditFigures(ledgers) };
  }

  private checkWin(book: Book | undefined, { buyer, orderId }: Claim, endMs: number): void {
    const held = book?.rowsByBuyer.get(buyer);
    const told = `Buyer ${buyer} was told won ${atSeconds(endMs)}${orderId && ` with order ${orderId}`}`;
    if (held?.some((row) => orderId === '' || row.orderId === '' || row.orderId === orderId)) return;
    const owner = orderId === '' ? undefined : book?.rowsByOrderId.get(orderId)?.[0];
    if (owner) this.breaches.add('one order a buyer', `${told}, which belongs to buyer ${owner.buyer}.`);
    else if (held) this.breaches.add('one order a buyer', `${told}, but holds ${describeRows(held)}.`);
    if (!held) this.breaches.add('wins match orders', `${told}, and has no row.`);
  }

  private checkSoldOut(book: Book, { buyer }: Claim, endMs: number): void {
    const told = (): string => `Buyer ${buyer} was told sold out ${atSeconds(endMs)}`;
    book.firstSoldOut ??= told();
    const held = book.rowsByBuyer.get(buyer);
    // Where a buyer may order again, a later sold-out answer is true.
    if (held && book.ledger.perBuyerLimit === 1 && unitsOf(held) > 0)
      this.breaches.add('sold out is true', `${told()}, and holds ${describeRows(held)}.`);
  }

  private checkStockLeft({ ledger, firstSoldOut }: Book): void {
    // Released units were taken when the answer was given, and fewer units than an order asks for cannot fill it.
    const everTaken = ledger.rows.reduce((sum, row) => sum + row.quantity, 0);
    const largestOrder = ledger.rows.reduce((largest, row) => Math.max(largest, row.quantity), 1);
    const left = ledger.stock - everTaken;
    if (firstSoldOut && left >= largestOrder)
      this.breaches.add('sold out is true', `Stranded stock: ${firstSoldOut}, with ${plural(left, 'unit')} unsold.`);
  }

  private checkRowsExplained({ rowsByBuyer, explained }: Book): void {
    for (const [buyer, held] of rowsByBuyer) {
      if (explained.has(buyer)) continue;
      const proof = `Buyer ${buyer} holds ${describeRows(held)}, and made no attempt that won or may have.`;
      this.breaches.add('wins match orders', proof);
    }
  }
}

function hasWindow({ opensMs, closesMs, pauses }: Ledger): boolean {
  return opensMs !== null || closesMs !== null || pauses.length > 0;
}
