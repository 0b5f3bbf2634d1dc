// CSV as people save it: any of four delimiters, a title above the header, empty rows, the header again further down.
import { UsageError } from '../core/errors.ts';
import { type Row, RowScanner } from './csv.ts';
import type { Text } from './text.ts';

const DELIMITERS = [',', '\t', ';', '|'];
const MAX_TITLE_LINES = 20;

export interface Table {
  delimiter: string;
  /** Column names, as `columnKey` spells them. */
  columns: string[];
  /** Rows before this line are a title or the header. */
  firstLine: number;
}

interface FoundRow {
  delimiter: string;
  fields: string[];
  line: number;
}

export function columnKey(name: string): string {
  return name.toLowerCase().replace(/[\s_\uFEFF-]/g, '');
}

/** The first of the file's opening rows that fits, under any delimiter. */
export function findRow(head: string, fits: (fields: string[]) => boolean): FoundRow | undefined {
  for (const delimiter of DELIMITERS) {
    let found: FoundRow | undefined;
    const look = (row: Row): void => {
      if (found || row.line > MAX_TITLE_LINES) return;
      const fields = row.fields();
      if (fits(fields)) found = { delimiter, fields, line: row.line };
    };
    const scanner = new RowScanner(delimiter);
    scanner.write(Buffer.from(head), look);
    scanner.end(look);
    if (found) return found;
  }
  return undefined;
}

/** Finds a header that has every one of these columns. */
export function findHeader(head: string, names: string[]): Table | undefined {
  const keys = names.map(columnKey);
  const header = findRow(head, (fields) => keys.every((key) => fields.some((field) => columnKey(field) === key)));
  return header && { delimiter: header.delimiter, columns: header.fields.map(columnKey), firstLine: header.line + 1 };
}

/** The place of the first of these columns that the table has, or -1. */
export function columnOf({ columns }: Table, ...names: string[]): number {
  const key = names.map(columnKey).find((name) => columns.includes(name));
  if (key === undefined) return -1;
  if (columns.indexOf(key) !== columns.lastIndexOf(key))
    throw new UsageError(`it has two columns named ${names[0]}. Remove one`);
  return columns.indexOf(key);
}

function holdsNoData(row: Row, table: Table): boolean {
  const keys = row.fields().map(columnKey);
  return keys.every((key) => key === '') || keys.every((key, column) => key === table.columns[column]);
}

/**
 * Hands each row to `onRow`, which throws a UsageError for one that it cannot read. Only then is the row looked at
 * more closely, so good rows cost nothing. Returns false if the file stops in the middle of a row.
 */
export async function readRows(text: Text, table: Table, onRow: (row: Row) => void): Promise<boolean> {
  const take = (row: Row): void => {
    if (row.line < table.firstLine) return;
    try {
      // Two rows run together, as when files are joined, would otherwise count as one.
      if (
        row.width > table.columns.length &&
        row
          .fields()
          .slice(table.columns.length)
          .some((field) => field.trim() !== '')
      )
        throw new UsageError(
          `the row has ${row.width} columns, and should have ${table.columns.length}. Is a line break or a quote missing?`,
        );
      onRow(row);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      if (!holdsNoData(row, table)) throw new UsageError(`line ${row.line}: ${error.message}`);
    }
  };
  const scanner = new RowScanner(table.delimiter);
  for await (const chunk of text.chunks) scanner.write(chunk, take);

  let isWhole = true;
  const width = table.columns.findLastIndex((name) => name !== '') + 1;
  const quotesClosed = scanner.end((row) => {
    if (row.width >= width) take(row);
    else isWhole = row.line < table.firstLine || holdsNoData(row, table);
  });
  return isWhole && quotesClosed;
}
