import * as z from 'zod';
import { latencyLimits } from './slo.ts';
import { durationMs, perSecond, positiveCount, positiveDurationMs, share } from './units.ts';

export const METRIC_FAMILIES = ['latency', 'throughput', 'cpu'] as const;
export type MetricFamily = (typeof METRIC_FAMILIES)[number];

/** Fewer runs on a side say too little of how much runs differ by chance. */
export const MIN_RUNS = 3;
/** What catches a 10% change 95% of the time where runs differ by 4%. */
export const ENOUGH_RUNS = 10;

const name = z.union([z.string(), z.number()]).transform(String).optional();

const limitSchema = z
  .strictObject({
    step: name.describe('Left out: all steps together'),
    outcome: name.describe('Such as won. Left out: every served outcome'),
    ...latencyLimits,
    served: share.optional(),
    throughput: perSecond.optional().describe('The least served requests per second'),
  })
  .refine(({ outcome, served }) => !outcome || served === undefined, 'cannot have both `outcome` and `served`')
  .refine(
    (limit) => Object.keys(limit).some((key) => key !== 'step' && key !== 'outcome'),
    'needs a limit, such as p95: 200ms',
  )
  .transform(({ step, outcome, served, throughput, ...latencyMs }) => ({
    step,
    outcome,
    latencyMs,
    servedShare: served,
    servedPerSecond: throughput,
  }));

const compareSchema = z.strictObject({
  runs: positiveCount
    .min(MIN_RUNS, `must be ${MIN_RUNS} or more`)
    .max(1000)
    .optional()
    .describe('Runs of each side. Left out: as many as fit, up to 10'),
  within: positiveDurationMs.prefault('10m').describe('The time allowed, where `runs` is left out'),
  warmUp: durationMs.optional().describe('Uncounted load on a new server. Default: 2s for a URL, none for a command'),
  readyPath: z.string().startsWith('/', 'must start with /').default('/').describe('Polled until it answers below 500'),
  readyWithin: positiveDurationMs.prefault('60s'),
});

export const gateSchema = z
  .strictObject({
    limits: z.array(limitSchema).max(1000).default([]).describe('Fixed limits, on top of `slo`'),
    minEffect: share
      .refine((value) => value < 1, 'must be under 100%')
      .prefault('5%')
      .describe('A smaller change is never a regression'),
    metrics: z
      .array(z.enum(METRIC_FAMILIES))
      .min(1, 'needs one of latency, throughput and cpu')
      .optional()
      .describe('What is compared with the baseline. Left out: all that the runs have'),
    compare: compareSchema.prefault({}),
  })
  .describe('The CI gate');

export type GateConfig = z.output<typeof gateSchema>;
export type Limit = z.output<typeof limitSchema>;
