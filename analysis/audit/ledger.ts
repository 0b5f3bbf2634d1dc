// The invariants that the database's rows must keep among themselves.
import type { AuditFigures, Ledger, LedgerRow } from '../../core/evidence.ts';
import { formatCount, plural } from '../../core/format.ts';
import type { Breaches } from './breaches.ts';

const MAX_STOCK_POINTS = 200;
const MAX_ROWS_SHOWN = 3;

export function unitsOf(rows: LedgerRow[]): number {
  return rows.reduce((sum, row) => sum + (row.released ? 0 : row.quantity), 0);
}

export function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export function atSeconds(timeMs: number): string {
  return `at ${(timeMs / 1000).toFixed(3)} s`;
}

export function describeRows(rows: LedgerRow[]): string {
  const ids = rows.slice(0, MAX_ROWS_SHOWN).map((row) => row.orderId || '(no id)');
  return `order ${ids.join(', ')}${rows.length > ids.length ? ' and more' : ''}`;
}

/** The latest orders are the ones past the stock. */
function lastOrders(rows: LedgerRow[], count: number): string[] {
  const inOrder = rows.filter((row) => !row.released).sort((a, b) => (a.committedMs ?? 0) - (b.committedMs ?? 0));
  return inOrder.slice(-Math.min(count, MAX_ROWS_SHOWN)).map((row) => {
    const when = row.committedMs === null ? '' : `, committed ${atSeconds(row.committedMs)}`;
    return `Past the stock: ${describeRows([row])} of buyer ${row.buyer}${when}.`;
  });
}

function checkStock({ item, stock, sold, rows }: Ledger, breaches: Breaches): void {
  const units = unitsOf(rows);
  const ordered = `${plural(units, 'unit')}${item && ` of item ${item}`}`;
  if (units > stock)
    breaches.add(
      'no oversell',
      `Oversold: ${ordered} ordered, from a stock of ${formatCount(stock)}.`,
      ...lastOrders(rows, units - stock),
    );
  if (sold !== null && sold !== units)
    breaches.add('no oversell', `The sold count is ${formatCount(sold)}, but the orders hold ${ordered}.`);
}

function checkBuyers({ rows, perBuyerLimit }: Ledger, breaches: Breaches): void {
  for (const [buyer, held] of groupBy(rows, (row) => row.buyer)) {
    if (unitsOf(held) <= perBuyerLimit) continue;
    const over = `${plural(unitsOf(held), 'unit')}, over the limit of ${perBuyerLimit}`;
    breaches.add('one order a buyer', `Buyer ${buyer} holds ${over}: ${describeRows(held)}.`);
  }
  for (const [orderId, same] of groupBy(rows, (row) => row.orderId)) {
    const buyers = [...new Set(same.map((row) => row.buyer))];
    if (orderId !== '' && buyers.length > 1)
      breaches.add('one order a buyer', `Buyers ${buyers[0]} and ${buyers[1]} share order ${orderId}.`);
  }
}

function whyClosed({ opensMs, closesMs, pauses }: Ledger, timeMs: number): string | undefined {
  if (opensMs !== null && timeMs < opensMs) return `before the opening ${atSeconds(opensMs)}`;
  if (closesMs !== null && timeMs > closesMs) return `after the close ${atSeconds(closesMs)}`;
  const pause = pauses.find(({ fromMs, untilMs }) => timeMs > fromMs && timeMs < (untilMs ?? Infinity));
  return pause && `after the pause ${atSeconds(pause.fromMs)}`;
}

function checkWindow(ledger: Ledger, breaches: Breaches): void {
  for (const { orderId, committedMs } of ledger.rows) {
    if (committedMs === null) continue;
    const why = whyClosed(ledger, committedMs);
    if (why) breaches.add('inside the window', `Order ${orderId} was committed ${atSeconds(committedMs)}, ${why}.`);
  }
}

function checkOrders({ rows, orders }: Ledger, breaches: Breaches): void {
  if (!orders) return;
  const nameOf = ({ orderId, buyer }: { orderId: string; buyer: string }): string => `${orderId} of buyer ${buyer}`;
  const ordersByName = groupBy(orders, nameOf);
  const bookings = new Set(rows.map(nameOf));
  for (const name of bookings) {
    const count = ordersByName.get(name)?.length ?? 0;
    if (count !== 1) breaches.add('bookings become orders', `Booking ${name} became ${plural(count, 'order')}.`);
  }
  for (const name of ordersByName.keys()) {
    if (!bookings.has(name)) breaches.add('bookings become orders', `Order ${name} has no booking.`);
  }
}

export function checkLedger(ledger: Ledger, breaches: Breaches): void {
  for (const check of [checkStock, checkBuyers, checkWindow, checkOrders]) check(ledger, breaches);
}

export function auditFigures(ledgers: Ledger[]): AuditFigures {
  const stock = ledgers.reduce((sum, ledger) => sum + ledger.stock, 0);
  const rows = ledgers.flatMap((ledger) => ledger.rows).filter((row) => !row.released);
  const timed = rows.filter((row) => row.committedMs !== null).sort((a, b) => a.committedMs! - b.committedMs!);
  const stride = Math.ceil(timed.length / MAX_STOCK_POINTS);
  const stockLeft: AuditFigures['stockLeft'] = timed.length > 0 ? [[Math.min(0, timed[0]!.committedMs!), stock]] : [];
  let left = stock;
  timed.forEach((row, index) => {
    left -= row.quantity;
    if (index % stride === 0 || index === timed.length - 1) stockLeft.push([row.committedMs!, left]);
  });
  const buyers = new Set(rows.map((row) => row.buyer)).size;
  return { stock, unitsSold: unitsOf(rows), orders: rows.length, buyers, stockLeft };
}
