import * as z from 'zod';

const MS_PER_UNIT: Record<string, number> = {
  us: 0.001,
  µs: 0.001,
  ms: 1,
  s: 1000,
  m: 60_000,
  min: 60_000,
  h: 3_600_000,
};
const DURATION_PART = /(\d*\.?\d+)\s*(us|µs|ms|min|s|m|h)\s*/gi;

/** Reads `250ms`, `1.5s` or `1m30s`. */
function parseDurationMs(text: string): number | undefined {
  let totalMs = 0;
  const rest = text.trim().replace(DURATION_PART, (_, amount: string, unit: string) => {
    totalMs += Number(amount) * (MS_PER_UNIT[unit.toLowerCase()] ?? NaN);
    return '';
  });
  return rest === '' && text.trim() !== '' ? totalMs : undefined;
}

function parseShare(text: string): number | undefined {
  const amount = /^(\d*\.?\d+)\s*%$/.exec(text.trim())?.[1];
  // Through the exponent, 99.9% is exactly 0.999.
  return amount !== undefined && Number(amount) <= 100 ? Number(`${amount}e-2`) : undefined;
}

type Measure = z.ZodType<number, string>;

function withUnit(parse: (text: string) => number | undefined, what: string, examples: string): Measure {
  const complain = (input: unknown): string => {
    if (input === undefined) return `is missing. Write ${what}, such as ${examples}`;
    const problem = typeof input === 'number' && input >= 0 ? 'has no unit' : `is not ${what}`;
    return `${JSON.stringify(input)} ${problem}. Write it like ${examples}`;
  };
  return z.string({ error: (issue) => complain(issue.input) }).transform((text, context) => {
    const value = parse(text);
    if (value !== undefined) return value;
    context.addIssue({ code: 'custom', message: complain(/^[\d.]+$/.test(text) ? Number(text) : text) });
    return z.NEVER;
  });
}

/** Text with a unit in, milliseconds out. */
export const durationMs = withUnit(parseDurationMs, 'a duration', '250ms, 3s or 2m');
export const positiveDurationMs = durationMs.refine((ms) => ms > 0, 'must be longer than 0');

/** `99%` in, 0.99 out. */
export const share = withUnit(parseShare, 'a share from 0% to 100%', '99% or 0.5%');

export const MAX_RATE_PER_SECOND = 10_000_000;

export const perSecond = z
  .number({ error: 'must be a plain number per second, such as 500' })
  .min(0, 'cannot be negative. Write a rate of 0 or more')
  .max(MAX_RATE_PER_SECOND, 'is past the limit of 10,000,000 per second');

export const count = z.int({ error: 'must be a whole number, such as 100' }).min(0, 'cannot be negative');
export const positiveCount = z.int({ error: 'must be a whole number, such as 100' }).min(1, 'must be 1 or more');
