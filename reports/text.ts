// Wording and layout decisions that every renderer shares.
import { formatCount, formatMs, formatNumber, formatShare } from '../core/format.ts';
import type { Check, Verdict } from '../core/verdict.ts';
import type { Table } from './document.ts';

/** Each verdict has a shape of its own, so that colour is never the only sign. */
export const VERDICT_SIGNS: Record<Verdict, string> = { pass: '✓', fail: '✗', inconclusive: '?' };

const VERDICT_ORDER: Verdict[] = ['fail', 'inconclusive', 'pass'];
// Control characters drive a terminal, and the direction overrides reorder the text around them.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** One line of harmless text, whatever a label held. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (/\s/.test(character) ? ' ' : '\ufffd'));
}

/** A message such as `The p99 is 12 ms` needs no name before it. */
export function namesItself({ name, message }: Check): boolean {
  return message.toLowerCase().includes(name.toLowerCase());
}

export function worstFirst(checks: Check[]): Check[] {
  return VERDICT_ORDER.flatMap((verdict) => checks.filter((check) => check.verdict === verdict));
}

/** The value in each run behind a check, or undefined where there was only one. */
export function describeRuns({ runs, unit }: Check): string | undefined {
  if (!runs || (runs.candidate.length < 2 && !runs.baseline?.length)) return undefined;
  const format = { ms: formatMs, share: formatShare, perSecond: formatNumber, count: formatCount }[unit ?? 'perSecond'];
  const list = (values: (number | null)[]): string => values.map((value) => format(value)).join(', ');
  return `Runs: ${list(runs.candidate)}.${runs.baseline?.length ? ` Baseline: ${list(runs.baseline)}.` : ''}`;
}

/** Which columns hold figures, and so align to the right. */
export function figureColumns({ columns, rows }: Table): boolean[] {
  const isFigure = (cell = ''): boolean => /^([<>≤≥~+−-]? ?\d[\d,.]*\S* ?\S*|n\/a|[–-]?)$/.test(cell);
  return columns.map((_, index) => index > 0 && rows.every((row) => isFigure(row[index])));
}

/** The first `limit` items, and a sentence about the rest. */
export function firstOf<T>(items: T[], limit: number): { shown: T[]; rest: string | undefined } {
  const restCount = items.length - limit;
  return { shown: items.slice(0, limit), rest: restCount > 0 ? `… and ${formatCount(restCount)} more` : undefined };
}
