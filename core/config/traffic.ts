import * as z from 'zod';
import { expectedUsers, scheduleDurationMs, type Stage, steadyStage } from '../schedule.ts';
import { count, durationMs, perSecond, positiveDurationMs } from './units.ts';

const MAX_USERS = 1_000_000_000;
const MAX_SCHEDULE_MS = 7 * 24 * 3_600_000;

const stageSchema = z
  .strictObject({
    rate: perSecond.optional(),
    from: perSecond.optional(),
    to: perSecond.optional(),
    duration: positiveDurationMs,
  })
  .transform(({ rate, from, to, duration }, context): Stage => {
    if (rate !== undefined && from === undefined && to === undefined) return steadyStage(rate, duration);
    if (rate === undefined && from !== undefined && to !== undefined)
      return { fromPerSecond: from, toPerSecond: to, durationMs: duration };
    context.addIssue({ code: 'custom', message: 'needs either `rate`, or both `from` and `to`' });
    return z.NEVER;
  });

export const trafficSchema = z
  .strictObject({
    arrivals: z.enum(['poisson', 'even']).default('poisson'),
    stages: z
      .array(stageSchema)
      .min(1, 'needs a stage, such as { rate: 100, duration: 10s }')
      .max(100_000)
      .refine((stages) => !(expectedUsers(stages) > MAX_USERS), 'bring more than the limit of 1,000,000,000 users')
      .refine((stages) => !(scheduleDurationMs(stages) > MAX_SCHEDULE_MS), 'last longer than the limit of 7 days')
      .describe('New users per second, stage after stage'),
  })
  .describe('When users arrive');

export const clientSchema = z
  .strictObject({
    connection: z.enum(['pooled', 'close', 'keep-alive']).default('pooled'),
    timeout: positiveDurationMs.prefault('10s').describe('Per attempt, connecting included'),
    retries: count.max(100).default(0).describe('After a timeout, a connection error, 429 or 5xx'),
    backoff: durationMs.prefault('0ms').describe('A fixed wait before each retry'),
  })
  .transform(({ connection, timeout, retries, backoff }) => ({
    connection,
    timeoutMs: timeout,
    retries,
    backoffMs: backoff,
  }))
  .describe('How each user connects, waits and retries');

export type Client = z.output<typeof clientSchema>;
