// A cursor over CSV rows that finds only the fields asked for. Result files run to gigabytes and most of their
// columns go unread, so a parser that builds every field would take longer than the rest of an import together.
import { UsageError } from '../core/errors.ts';
import { FieldCache } from './field-cache.ts';
import { MAX_RECORD_BYTES } from './text.ts';

const QUOTE = 0x22;
const RETURN = 0x0d;
const ZERO = 0x30;
const MAX_EXACT_DIGITS = 15;

export class Row {
  /** Where the row starts in the file, from 1. */
  line = 1;
  private readonly cache = new FieldCache();
  private bytes: Buffer = Buffer.alloc(0);
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private found = 0;
  /** Where the next field starts, and where the row ends. */
  private next = 0;
  private end = 0;

  constructor(private readonly delimiter: number) {}

  /** The field's text, or '' for a column that the row or the file lacks. */
  text(column: number): string {
    if (!this.reach(column)) return '';
    return this.cache.textOf(this.bytes, this.starts[column]!, this.ends[column]!);
  }

  /** The field as a number where it is plain digits, which nearly all are. Otherwise NaN. */
  digits(column: number): number {
    if (!this.reach(column)) return NaN;
    const { bytes } = this;
    const start = this.starts[column]!;
    const end = this.ends[column]!;
    if (end === start || end - start > MAX_EXACT_DIGITS) return NaN;
    let value = 0;
    for (let at = start; at < end; at++) {
      const digit = bytes[at]! - ZERO;
      if (digit < 0 || digit > 9) return NaN;
      value = value * 10 + digit;
    }
    return value;
  }

  isEmpty(): boolean {
    return this.found === 0 && this.next === this.end;
  }

  fields(): string[] {
    this.reach(Infinity);
    return Array.from({ length: this.found }, (_, column) => this.text(column));
  }

  pointAt(bytes: Buffer, start: number, end: number): void {
    this.bytes = bytes;
    this.next = start;
    this.end = end > start && bytes[end - 1] === RETURN ? end - 1 : end;
    this.found = 0;
  }

  private reach(column: number): boolean {
    const { bytes, end, delimiter } = this;
    while (this.found <= column) {
      let at = this.next;
      if (at > end) return false;
      this.starts[this.found] = at;
      if (bytes[at] === QUOTE) at = afterQuoted(bytes, at);
      while (at < end && bytes[at] !== delimiter) at++;
      this.ends[this.found++] = at;
      this.next = at + 1;
    }
    return column >= 0;
  }
}

/** The place after the quote that closes the one at `open`, or -1. Two quotes in a row close nothing. */
function afterQuoted(bytes: Buffer, open: number): number {
  let close = bytes.indexOf(QUOTE, open + 1);
  while (close >= 0 && bytes[close + 1] === QUOTE) close = bytes.indexOf(QUOTE, close + 2);
  return close < 0 ? -1 : close + 1;
}

export function newlineOf(head: string): string {
  return head.includes('\n') || !head.includes('\r') ? '\n' : '\r';
}

export class RowScanner {
  private readonly row: Row;
  private rest: Buffer = Buffer.alloc(0);

  constructor(
    private readonly delimiter: string,
    private readonly newline: string,
  ) {
    this.row = new Row(delimiter.charCodeAt(0));
  }

  /** Hands over each row that this chunk completes. The row is valid only during the call. */
  write(chunk: Buffer, onRow: (row: Row) => void): void {
    const { row, newline, delimiter } = this;
    const bytes = Buffer.concat([this.rest, chunk]);
    // A character for each byte, since a string is searched several times as fast as a buffer.
    const view = bytes.toString('latin1');
    let start = 0;
    let quote = view.indexOf('"');
    for (let end; (end = view.indexOf(newline, start)) >= 0; start = end + 1) {
      let lines = 1;
      while (quote >= 0 && quote < end) {
        // Only a quote that starts a field opens anything.
        const after = quote === start || view[quote - 1] === delimiter ? afterQuoted(bytes, quote) : quote + 1;
        if (after < 0) end = -1;
        for (; end >= 0 && end < after; lines++) end = view.indexOf(newline, end + 1);
        quote = view.indexOf('"', after);
      }
      if (end < 0) break;
      row.pointAt(bytes, start, end);
      onRow(row);
      row.line += lines;
    }
    this.rest = bytes.subarray(start);
    if (this.rest.length > MAX_RECORD_BYTES)
      throw new UsageError(`line ${row.line}: the row is past the limit of 4 MB. Is a quote left open?`);
  }

  /** Hands over a last row that has no line break. Returns false if the text stopped inside quotes. */
  end(onRow: (row: Row) => void): boolean {
    if (this.rest.length > 0) this.write(Buffer.from(this.newline), onRow);
    return this.rest.length === 0;
  }
}
