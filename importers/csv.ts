// A cursor over CSV rows that decodes only the fields asked for. Result files run to gigabytes and most of their
// columns go unread, so a parser that builds every field would take longer than the rest of an import together.
import { UsageError } from '../core/errors.ts';
import { FieldCache } from './field-cache.ts';
import { MAX_RECORD_BYTES } from './text.ts';

const QUOTE = 0x22;
const NEWLINE = 0x0a;
const RETURN = 0x0d;
const ZERO = 0x30;
const MAX_EXACT_DIGITS = 15;

export class Row {
  /** Where the row starts in the file, from 1. */
  line = 1;
  /** The number of fields. */
  width = 0;
  /** Whether it may span lines. */
  hasQuotes = false;
  private readonly cache = new FieldCache();
  private bytes: Buffer = Buffer.alloc(0);
  /** Where each field starts, and last where another would. */
  private readonly starts: number[] = [];

  constructor(private readonly delimiter: number) {}

  /** The field's text, or '' for a column that the row or the file lacks. */
  text(column: number): string {
    if (column < 0 || column >= this.width) return '';
    return this.cache.textOf(this.bytes, this.starts[column]!, this.starts[column + 1]! - 1);
  }

  /** The field as a number where it is plain digits, which nearly all are. Otherwise NaN. */
  digits(column: number): number {
    if (column < 0 || column >= this.width) return NaN;
    const { bytes } = this;
    const start = this.starts[column]!;
    const end = this.starts[column + 1]! - 1;
    if (end === start || end - start > MAX_EXACT_DIGITS) return NaN;
    let value = 0;
    for (let at = start; at < end; at++) {
      const digit = bytes[at]! - ZERO;
      if (digit < 0 || digit > 9) return NaN;
      value = value * 10 + digit;
    }
    return value;
  }

  fields(): string[] {
    return Array.from({ length: this.width }, (_, column) => this.text(column));
  }

  /** Finds the fields of the row at `start`. Returns where its line break is, or -1 if the bytes stop first. */
  read(bytes: Buffer, start: number): number {
    const { starts, delimiter } = this;
    const { length } = bytes;
    let width = 0;
    starts[0] = start;
    this.hasQuotes = false;
    for (let at = start; at < length; at++) {
      const byte = bytes[at]!;
      if (byte === delimiter) starts[++width] = at + 1;
      else if (byte > QUOTE) continue;
      else if (byte === NEWLINE || byte === RETURN) {
        starts[++width] = at + 1;
        this.width = width;
        this.bytes = bytes;
        return at;
      } else if (byte === QUOTE && at === starts[width]) {
        at = closingQuote(bytes, at);
        this.hasQuotes = true;
      }
    }
    return -1;
  }
}

/** Where the quote at `open` is closed, or else the end. Two quotes in a row close nothing. */
function closingQuote(bytes: Buffer, open: number): number {
  let at = open + 1;
  for (; at < bytes.length; at++) if (bytes[at] === QUOTE && bytes[++at] !== QUOTE) return at - 1;
  return at;
}

function countNewlines(bytes: Buffer, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (bytes[at] === NEWLINE) count++;
  return count;
}

export class RowScanner {
  private readonly row: Row;
  private rest: Buffer = Buffer.alloc(0);
  private endedInReturn = false;

  constructor(delimiter: string) {
    this.row = new Row(delimiter.charCodeAt(0));
  }

  /** Hands over each row that this chunk completes. The row is valid only during the call. */
  write(chunk: Buffer, onRow: (row: Row) => void): void {
    const { row } = this;
    const bytes = Buffer.concat([this.rest, chunk]);
    let start = 0;
    for (let end; (end = row.read(bytes, start)) >= 0; start = end + 1) {
      const isBlank = end === start;
      if (!isBlank) onRow(row);
      if (row.hasQuotes) row.line += countNewlines(bytes, start, end);
      if (!(isBlank && this.endedInReturn && bytes[end] === NEWLINE)) row.line++;
      this.endedInReturn = bytes[end] === RETURN;
    }
    this.rest = bytes.subarray(start);
    if (this.rest.length > MAX_RECORD_BYTES)
      throw new UsageError(`line ${row.line}: the row is past the limit of 4 MB. Is a quote left open?`);
  }

  /** Hands over a last row that has no line break. Returns false if the text stopped inside quotes. */
  end(onRow: (row: Row) => void): boolean {
    this.write(Buffer.of(NEWLINE), onRow);
    return this.rest.length === 0;
  }
}
