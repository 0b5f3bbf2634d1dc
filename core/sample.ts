/** `apart` is neither served nor failed, and stays out of served share and latency: the funnel's refusal. */
export type Fate = 'served' | 'unserved' | 'apart';

/** One request: the flat record between measuring and judging. Times are ms from the run's start. */
export interface Sample {
  /** The arrival's number, or -1 where users are unknown. */
  user: number;
  step: string;
  /** When the step was due. Retries share it, so the last one's `endMs - dueMs` is the step's latency. */
  dueMs: number;
  startMs: number;
  endMs: number;
  /** How long after its own due time this attempt was sent: the generator's fault, not the server's. */
  lateMs: number;
  /** 0 when no answer came. */
  status: number;
  /** A name from the step's `outcomes`, or one of `Outcome`, or `http_<status>`. */
  outcome: string;
  fate: Fate;
  /** False when a retry or another poll follows. */
  endsStep: boolean;
  /** Present on attempts to buy, for the audit. */
  claim?: Claim | undefined;
}

export interface Claim {
  item: string;
  buyer: string;
  /** Empty when the answer named none. */
  orderId: string;
}

/** One user's journey is over. `crashed` means that the journey's own code threw. */
export interface UserEnd {
  user: number;
  journey: string;
  dueMs: number;
  fate: Fate | 'crashed';
}

/** Takes evidence as it streams by. Callers may reuse the objects, so a sink copies what it keeps. */
export interface Sink {
  sample(sample: Sample): void;
  userEnd(end: UserEnd): void;
}

/** Outcome names that Stampede gives a meaning to. */
export const Outcome = {
  ok: 'ok',
  won: 'won',
  soldOut: 'sold_out',
  notStarted: 'not_started',
  ended: 'ended',
  turnedAway: 'turned_away',
  busy: 'busy',
  paused: 'paused',
  unknown: 'unknown',
  timeout: 'timeout',
  connectionError: 'connection_error',
  /** The generator ran out of ports or descriptors, so the request never left. */
  generatorLimit: 'generator_limit',
  /** The step needs a value that no earlier answer held, so it was not sent. */
  missingValue: 'missing_value',
  /** Polling ran out of time. */
  pollTimeout: 'poll_timeout',
} as const;

/** Labels past these limits are counted together, so that a run whose every URL differs stays in flat memory. */
export const MAX_STEPS = 1000;
export const MAX_OUTCOMES = 100;
export const OTHER_LABEL = '(other)';
