// Reads the ledger from a user's own tables.
import { type Connection, escape, type RowDataPacket } from 'mysql2/promise';
import type { AuditConfig } from '../core/config/audit.ts';
import { messageOf, UsageError } from '../core/errors.ts';
import type { Ledger, LedgerRow } from '../core/evidence.ts';
import { compileText, compileValue, type Scope } from '../core/play/template.ts';
import { withDatabase } from './stack/clients.ts';

const QUERY_TIMEOUT_MS = 120_000;
const QUOTED_OR_PLACEHOLDER = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\{\{[^{}]*\}\}/g;

type Row = Record<string, string | null | undefined>;

/** A value is escaped inside quotes, and becomes a literal outside them. */
function fillSql(sql: string, scope: Scope): string {
  return sql.replace(QUOTED_OR_PLACEHOLDER, (part) =>
    part.startsWith('{{')
      ? escape(compileValue(part)(scope) as string)
      : compileText(part, (value) => escape(value).slice(1, -1))(scope),
  );
}

/** Every value as text, so that a BIGINT keeps its digits. Column names ignore case and underscores. */
async function select(connection: Connection, key: string, sql: string, column: string): Promise<Row[]> {
  const [rows, fields] = await connection
    .query<RowDataPacket[][]>({
      sql,
      rowsAsArray: true,
      timeout: QUERY_TIMEOUT_MS,
      typeCast: (field) => (field.type === 'BIT' ? (field.buffer()?.some(Boolean) ? '1' : '0') : field.string('utf8')),
    })
    .catch((error: unknown) => Promise.reject(new UsageError(`audit.${key} failed: ${messageOf(error)}`)));
  const names = fields.map(({ name }) => name.toLowerCase().replaceAll('_', ''));
  if (!names.includes(column)) throw new UsageError(`audit.${key} needs a column named ${column}. Use AS ${column}.`);
  return rows.map((values) => Object.fromEntries(names.map((name, index) => [name, values[index]])) as Row);
}

function numberIn(row: Row, column: string): number {
  const value = Number(row[column] ?? NaN);
  if (Number.isNaN(value)) throw new UsageError(`The audit's column ${column} must hold numbers, with no NULL.`);
  return value;
}

function ledgerRow(row: Row): LedgerRow {
  return {
    orderId: row.orderid ?? '',
    buyer: row.buyer ?? '',
    quantity: 'quantity' in row ? numberIn(row, 'quantity') : 1,
    released: typeof row.released === 'string' && numberIn(row, 'released') !== 0,
    committedMs: null,
  };
}

/** Both queries see one snapshot, in a session that the server keeps from writing. */
export async function readSqlLedgers(audit: AuditConfig, stock: number | string, scope: Scope): Promise<Ledger[]> {
  const url = compileText(audit.mysqlUrl, audit.mysqlUrl.startsWith('{{') ? undefined : encodeURIComponent)(scope);
  if (!URL.canParse(url))
    throw new UsageError('audit.mysql is not a URL. Write it like mysql://user:password@host/shop.');
  const [orders, stocks] = await withDatabase(url, async (connection) => {
    await connection.query('SET SESSION TRANSACTION READ ONLY');
    await connection.query('START TRANSACTION WITH CONSISTENT SNAPSHOT');
    return [
      await select(connection, 'orders', fillSql(audit.orders, scope), 'buyer'),
      typeof stock === 'string' ? await select(connection, 'stock', fillSql(stock, scope), 'stock') : undefined,
    ] as const;
  });

  if (stocks?.length === 0) throw new UsageError('audit.stock found no row, so the stock is unknown.');
  if (stocks && stocks.length > 1 && (stocks[0]?.item === undefined || orders.some((row) => row.item === undefined)))
    throw new UsageError('audit.stock found several rows, so both queries need a column named item.');
  const isByItem = stocks ? stocks[0]?.item !== undefined && orders[0]?.item !== undefined : true;

  const ledgers = new Map<string, Ledger>();
  const open = (item: string, units: number, sold: number | null): Ledger => {
    const untimed = { opensMs: null, closesMs: null, pauses: [], orders: null };
    ledgers.set(item, { item, stock: units, sold, perBuyerLimit: audit.perBuyer, rows: [], ...untimed });
    return ledgers.get(item)!;
  };
  for (const row of stocks ?? []) {
    const item = isByItem || stocks!.length > 1 ? (row.item ?? '') : '';
    open(item, numberIn(row, 'stock'), 'sold' in row ? numberIn(row, 'sold') : null);
  }
  const unlistedStock = typeof stock === 'number' ? stock : 0;
  for (const row of orders) {
    const item = isByItem ? (row.item ?? '') : '';
    (ledgers.get(item) ?? open(item, unlistedStock, null)).rows.push(ledgerRow(row));
  }
  return ledgers.size > 0 ? [...ledgers.values()] : [open('', unlistedStock, null)];
}
