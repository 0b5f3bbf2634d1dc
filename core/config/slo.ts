import * as z from 'zod';
import type { Percentile } from '../summary.ts';
import { positiveDurationMs, share } from './units.ts';

export interface Slo {
  latencyMs: Partial<Record<Percentile, number | undefined>>;
  servedShare: number;
}

const limit = positiveDurationMs.optional();

export const latencyLimits = { p50: limit, p90: limit, p95: limit, p99: limit, p999: limit, max: limit };

export const sloSchema = z
  .strictObject({ ...latencyLimits, served: share.prefault('99%') })
  .transform(({ served, ...latencyMs }): Slo => ({ latencyMs, servedShare: served }))
  .describe('The objective: latency limits over served steps, and the share of users served');
