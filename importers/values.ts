// Numbers, flags and times in result files. What could be read in two ways is refused.
import { UsageError } from '../core/errors.ts';
import { redact } from './labels.ts';

const FROM_THE_TOOL = 'Import the file as the tool wrote it';
const MAX_DURATION_MS = 7 * 24 * 3_600_000;

function refuse(name: string, text: string, problem: string): never {
  const shown = text === '' ? 'is empty' : `${JSON.stringify(redact(text).slice(0, 40))} ${problem}`;
  throw new UsageError(`${name} ${shown}. ${FROM_THE_TOOL}`);
}

/** A number of 0 or more, with a decimal point or comma. */
export function parseDecimal(name: string, field: string): number {
  const text = field.trim();
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) refuse(name, text, 'could have a thousands separator or a decimal comma');
  if (!/^\+?(\d+[.,]?\d*|\.\d+)(e[+-]?\d{1,2})?$/i.test(text)) refuse(name, text, 'is not a number of 0 or more');
  return Number(text.replace(',', '.'));
}

/** For a column that its tool writes in whole numbers, where 1.300 may well be thirteen hundred. */
export function parseWhole(name: string, field: string): number {
  if (/^\s*[1-9]\d{0,2}\.\d{3}\s*$/.test(field)) refuse(name, field, 'could have a thousands separator or decimals');
  return parseDecimal(name, field);
}

export function checkDurationMs(ms: number): number {
  if (!(ms >= 0 && ms <= MAX_DURATION_MS)) refuse('the duration', String(ms), 'is not from 0 ms to 7 days');
  return ms;
}

export function parseFlag(name: string, field: string): boolean {
  if (field === 'true') return true;
  if (field === 'false') return false;
  if (/^\s*(true|yes|1)\s*$/i.test(field)) return true;
  if (/^\s*(false|no|0)\s*$/i.test(field)) return false;
  return refuse(name, field, 'is neither true nor false');
}

const DATE_TIME =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)[T ]+(\d\d?):(\d\d):(\d\d)(?:[.,:](\d{1,9}))? ?(Z|UTC|GMT|[+-]\d\d:?\d\d)?$/i;
const YEAR_LAST = /^\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}(?= )/;
/** 1.64797E+12, a date that lost its seconds, or minutes that lost their date. */
const SPREADSHEET_TIME = /^\d([.,]\d+)?E\+?\d+$|^[\d/.-]+ \d\d?:\d\d( [AP]M)?$|^\d\d:\d\d[.,]\d$/i;

/** Reads times as Unix ms, and remembers what they left unsaid. */
export class Clock {
  /** False once a time had no zone. It was read as UTC, which keeps the times between samples right. */
  knowsZone = true;
  /** False while every time has been a whole second. */
  hasFractions = false;
  /** The text around the last time's fraction of a second. The next time mostly shares it. */
  private lastSecond = { before: '\0', after: '', ms: 0 };
  private firstDate: { text: string; isAmbiguous: boolean } | undefined;

  /** Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size. */
  fromNumber(value: number): number {
    const ms = value < 1e9 || (value >= 1e11 && value < 1e14) ? value : toMs(value);
    if (!this.hasFractions) this.hasFractions = ms % 1000 !== 0;
    return ms;
  }

  fromText(field: string): number {
    const text = field.trim();
    const { before, after, ms } = this.lastSecond;
    if (text.startsWith(before) && text.endsWith(after)) {
      const digits = text.slice(before.length, text.length - after.length);
      if (/^\d{1,9}$/.test(digits)) return this.withFraction(ms, digits);
    }
    if (/^\d{1,19}(\.\d+)?$/.test(text)) return this.fromNumber(Number(text));
    const parts = DATE_TIME.exec(text.replace(YEAR_LAST, (date) => this.withYearFirst(date)));
    if (!parts) {
      const problem = SPREADSHEET_TIME.test(text)
        ? 'was rewritten by a spreadsheet such as Excel, which loses the real time'
        : 'is neither a Unix time nor a date such as 2015/10/29 12:00:00.123';
      return refuse('the time', text, problem);
    }
    const [, year, month = '', day = '', hour = '', minute, second, fraction = '0', zone = ''] = parts;
    const [mm, dd, hh] = [month, day, hour].map((part) => part.padStart(2, '0'));
    const wholeMs = Date.parse(`${year}-${mm}-${dd}T${hh}:${minute}:${second}${/^[+-]/.test(zone) ? zone : 'Z'}`);
    if (Number.isNaN(wholeMs)) refuse('the time', text, 'is not in the calendar');
    this.knowsZone &&= zone !== '';
    const around = /^(.*:\d\d:\d\d[.,:])\d+(.*)$/.exec(text);
    if (around) this.lastSecond = { before: around[1]!, after: around[2]!, ms: wholeMs };
    return this.withFraction(wholeMs, fraction);
  }

  private withFraction(wholeMs: number, digits: string): number {
    const fractionMs = (Number(digits) * 1000) / 10 ** digits.length;
    this.hasFractions ||= fractionMs > 0;
    return wholeMs + fractionMs;
  }

  /** Whether 01/02/2024 is in January does not matter while every row has that date. */
  private withYearFirst(text: string): string {
    const [first = 0, second = 0, year = 0] = text.split(/\D/).map(Number);
    const isAmbiguous = first <= 12 && second <= 12 && first !== second;
    this.firstDate ??= { text, isAmbiguous };
    if (text !== this.firstDate.text && (isAmbiguous || this.firstDate.isAmbiguous))
      refuse(
        'the date',
        text,
        `follows ${this.firstDate.text}, and either could have the day or the month first. Have the year written first`,
      );
    this.knowsZone &&= !isAmbiguous;
    const [month, day] = first > 12 ? [second, first] : [first, second];
    return `${year < 100 ? 2000 + year : year}-${month}-${day}`;
  }
}

function toMs(unixTime: number): number {
  if (unixTime < 1e11) return unixTime * 1000;
  return unixTime < 1e17 ? unixTime / 1000 : unixTime / 1e6;
}
