import * as z from 'zod';

export const SOURCES = ['measured', 'configured', 'default', 'assumed'] as const;
export type Source = (typeof SOURCES)[number];

/** An input of the model, in its schema's unit. A plain value has all three figures equal. */
export interface Estimate {
  low: number;
  likely: number;
  high: number;
  source: Source;
  /** Where it came from, such as `server.xml:69`. */
  note?: string | undefined;
}

/** The long form of an input, as users and `calibrate` write it. */
export interface RangeInput<T> {
  low?: T | undefined;
  likely?: T | undefined;
  high?: T | undefined;
  source?: Source | undefined;
  note?: string | undefined;
}

type Field<T> = z.ZodOptional<z.ZodType<number, T>>;
type RangeFields<T> = Record<'low' | 'likely' | 'high', Field<T>> & {
  source: z.ZodOptional<z.ZodType<Source, Source>>;
  note: z.ZodOptional<z.ZodString>;
};

export function exactly(value: number, source: Source = 'configured', note?: string): Estimate {
  return { low: value, likely: value, high: value, source, note };
}

export function rangeFields<T>(unit: z.ZodType<number, T>): RangeFields<T> {
  return {
    low: unit.optional(),
    likely: unit.optional(),
    high: unit.optional(),
    source: z.enum(SOURCES).optional(),
    note: z.string().max(500).optional(),
  };
}

export function toEstimate(range: RangeInput<number>, context: z.RefinementCtx): Estimate {
  const likely = range.likely ?? ((range.low ?? NaN) + (range.high ?? NaN)) / 2;
  const { low = likely, high = likely, source = 'configured', note } = range;
  if (low <= likely && likely <= high) return { low, likely, high, source, note };
  const message = Number.isNaN(likely)
    ? 'needs `likely`, or both `low` and `high`'
    : 'is out of order. Make `low` at most `likely`, and `likely` at most `high`';
  context.addIssue({ code: 'custom', message });
  return z.NEVER;
}

/** A value, or `{ low, likely, high, source }`. */
export function estimate<T>(unit: z.ZodType<number, T>): z.ZodType<Estimate, T | RangeInput<T>> {
  return z
    .union([unit, z.strictObject(rangeFields(unit))])
    .transform((value, context) => (typeof value === 'number' ? exactly(value) : toEstimate(value, context)));
}
