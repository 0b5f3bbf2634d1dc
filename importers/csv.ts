// A cursor over CSV rows that finds only the fields asked for. Result files run to gigabytes and most of their
// columns go unread, so a parser that builds every field would take longer than the rest of an import together.
import { UsageError } from '../core/errors.ts';
import { MAX_RECORD_CHARS } from './text.ts';

const QUOTE = 0x22;
const RETURN = 0x0d;
const ZERO = 0x30;
const MAX_EXACT_DIGITS = 15;

export class Row {
  /** Where the row starts in the file, from 1. */
  line = 1;
  private source = '';
  private end = 0;
  /** Where each field found so far starts, and after them where the next would. */
  private readonly starts = [0];
  private found = 0;
  /** The fields of a row with quotes, which is split at once. */
  private unquoted: string[] | null = null;

  constructor(readonly delimiter: string) {}

  /** The field's text, or '' for a column that the row or the file lacks. */
  text(column: number): string {
    if (this.unquoted) return this.unquoted[column] ?? '';
    return this.reach(column) ? this.source.slice(this.starts[column], this.starts[column + 1]! - 1) : '';
  }

  /** The field as a number where it is plain digits, which nearly all are. Otherwise NaN. */
  digits(column: number): number {
    if (this.unquoted) return /^\d{1,15}$/.test(this.text(column)) ? Number(this.text(column)) : NaN;
    if (!this.reach(column)) return NaN;
    const start = this.starts[column]!;
    const end = this.starts[column + 1]! - 1;
    if (end === start || end - start > MAX_EXACT_DIGITS) return NaN;
    let value = 0;
    for (let at = start; at < end; at++) {
      const digit = this.source.charCodeAt(at) - ZERO;
      if (digit < 0 || digit > 9) return NaN;
      value = value * 10 + digit;
    }
    return value;
  }

  isEmpty(): boolean {
    return !this.unquoted && this.end === this.starts[0];
  }

  fields(): string[] {
    return this.unquoted ?? this.source.slice(this.starts[0], this.end).split(this.delimiter);
  }

  pointAt(source: string, start: number, end: number): void {
    this.source = source;
    this.starts[0] = start;
    this.end = source.charCodeAt(end - 1) === RETURN && end > start ? end - 1 : end;
    this.found = 0;
    this.unquoted = null;
  }

  /** Splits a row that has quotes. Returns where its line break is, or -1 if the text stops first. */
  split(source: string, start: number, newline: string): number {
    const fields: string[] = [];
    for (let at = start, lineEnd = -1; ;) {
      let quoted = '';
      if (source.charCodeAt(at) === QUOTE) {
        let close = source.indexOf('"', at + 1);
        while (close >= 0 && source.charCodeAt(close + 1) === QUOTE) close = source.indexOf('"', close + 2);
        if (close < 0) return -1;
        quoted = source.slice(at + 1, close).replaceAll('""', '"');
        at = close + 1;
      }
      if (lineEnd < at) lineEnd = source.indexOf(newline, at);
      if (lineEnd < 0) return -1;
      const next = source.indexOf(this.delimiter, at);
      if (next < 0 || next > lineEnd) {
        fields.push(quoted + source.slice(at, lineEnd).replace(/\r$/, ''));
        this.unquoted = fields;
        return lineEnd;
      }
      fields.push(quoted + source.slice(at, next));
      at = next + 1;
    }
  }

  private reach(column: number): boolean {
    const { starts, source, end, delimiter } = this;
    while (this.found <= column) {
      const start = starts[this.found]!;
      if (start > end) return false;
      const next = source.indexOf(delimiter, start);
      starts[++this.found] = (next < 0 || next > end ? end : next) + 1;
    }
    return column >= 0;
  }
}

export function newlineOf(head: string): string {
  return head.includes('\n') || !head.includes('\r') ? '\n' : '\r';
}

export class RowScanner {
  private readonly row: Row;
  private rest = '';

  constructor(
    delimiter: string,
    private readonly newline: string,
  ) {
    this.row = new Row(delimiter);
  }

  /** Hands over each row that this chunk completes. The row is valid only during the call. */
  write(chunk: string, onRow: (row: Row) => void): void {
    const { row, newline } = this;
    // Joining makes one flat string, which is much faster to index than the rope that + makes.
    const text = [this.rest, chunk].join('');
    let start = 0;
    let quote = text.indexOf('"');
    for (let end; (end = text.indexOf(newline, start)) >= 0; start = end + 1) {
      let lines = 1;
      if (quote < 0 || quote > end) row.pointAt(text, start, end);
      else {
        let lineEnd = end;
        if ((end = row.split(text, start, newline)) < 0) break;
        for (; lineEnd < end; lines++) lineEnd = text.indexOf(newline, lineEnd + 1);
        quote = text.indexOf('"', end);
      }
      onRow(row);
      row.line += lines;
    }
    this.rest = text.slice(start);
    if (this.rest.length > MAX_RECORD_CHARS)
      throw new UsageError(
        `line ${row.line}: the row is past the limit of 4 million characters. Is a quote left open?`,
      );
  }

  /** Hands over a last row that has no line break. Returns false if the text stopped inside quotes. */
  end(onRow: (row: Row) => void): boolean {
    if (this.rest !== '') this.write(this.newline, onRow);
    return this.rest === '';
  }
}
