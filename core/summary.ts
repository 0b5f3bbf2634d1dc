export const PERCENTILES = { p50: 50, p90: 90, p95: 95, p99: 99, p999: 99.9, max: 100 } as const;
export type Percentile = keyof typeof PERCENTILES;

/** null where unknown, never 0. */
export type Latency = Record<Percentile | 'mean', number | null>;

export interface OutcomeFigures {
  /** Steps that ended so. */
  count: number;
  served: boolean;
  latencyMs: Latency;
}

export interface Figures {
  /** Users started; for a step, the times that it was started. null where users are unknown. */
  users: number | null;
  requests: number;
  /** Requests that were not served. */
  errors: number | null;
  servedShare: number | null;
  requestsPerSecond: number | null;
  /** Over served steps. */
  latencyMs: Latency;
  outcomes: Record<string, OutcomeFigures>;
}

export interface Summary extends Figures {
  steps: Record<string, Figures>;
  /** From the first start to the last end. */
  spanMs: number | null;
  /** Present once a sold-out answer was seen: the steps that were due before the first. */
  beforeSellOut?: { sellOutMs: number; steps: number; servedShare: number | null; latencyMs: Latency };
}

export interface TimeBucket {
  startMs: number;
  /** Steps that fell due in this bucket. */
  offered: number;
  /** Steps that ended in it, served. */
  served: number;
  /** Requests that ended in it, by outcome. */
  outcomes: Record<string, number>;
  /** Of the served steps that ended in it. */
  latencyMs: { p50: number | null; p99: number | null; max: number | null };
}

/** A bounded number of buckets, however long the run. */
export interface Timeline {
  bucketMs: number;
  buckets: TimeBucket[];
}
