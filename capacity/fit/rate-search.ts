import type { Verdict } from '../../core/verdict.ts';

/** The search ends once the failing rate is within this of the passing one. */
export const DEFAULT_PRECISION = 0.03;
export const MIN_RATE = 1;
const MAX_TRIALS = 60;
const MAX_TRIALS_A_RATE = 3;
/** Latency that rises by this share of the time played means that load exceeds capacity by as much. */
const MAX_QUEUE_GROWTH = 0.03;

/** What one trial showed. */
export interface Observation {
  verdict: Verdict;
  /** Why it did not pass. */
  reason: string | null;
  p90Ms: number | null;
  /** No other rate can change the answer: an invariant broke. */
  isFinal?: boolean;
}

export type Trial<T extends Observation = Observation> = T & { rate: number; durationMs: number };

export interface SearchOptions<T extends Observation> {
  fromRate: number;
  maxRate: number;
  durationMs: number;
  precision: number;
  play(rate: number, durationMs: number): Promise<T>;
}

export interface Bracket<T extends Observation = Observation> {
  passRate: number | null;
  failRate: number | null;
  /** The last trial at the lowest rate that did not pass. */
  limit: Trial<T> | undefined;
  /** False when the trials ran out before the two rates were close and repeated. */
  settled: boolean;
  trials: Trial<T>[];
}

function bracketOf<T extends Observation>(trials: Trial<T>[]): Omit<Bracket<T>, 'settled'> {
  const latest = [...new Map(trials.map((trial) => [trial.rate, trial])).values()].sort((a, b) => a.rate - b.rate);
  const limit = latest.find((trial) => trial.verdict !== 'pass');
  const passRate = latest.findLast((trial) => trial.rate < (limit?.rate ?? Infinity))?.rate ?? null;
  return { passRate, failRate: latest.find((trial) => trial.verdict === 'fail')?.rate ?? null, limit, trials };
}

/** Twice the same verdict, or two of three. */
function isConfirmed(trials: Trial[], rate: number): boolean {
  const verdicts = trials.filter((trial) => trial.rate === rate).map((trial) => trial.verdict);
  return verdicts.length >= MAX_TRIALS_A_RATE || (verdicts.length === 2 && verdicts[0] === verdicts[1]);
}

/** A short trial can pass above capacity, because its queue had no time to grow past the SLO. */
function mayHideQueue(trials: Trial[], trial: Trial): boolean {
  const others = trials.filter(({ rate, p90Ms }) => rate < trial.rate && p90Ms !== null);
  const unloadedMs = others.length > 0 ? Math.min(...others.map((other) => other.p90Ms as number)) : 0;
  return trial.verdict === 'pass' && (trial.p90Ms ?? 0) - unloadedMs > MAX_QUEUE_GROWTH * trial.durationMs;
}

function judgeGrowth<T extends Observation>(short: Trial<T>, long: Trial<T>): Trial<T> {
  const growth = ((long.p90Ms ?? 0) - (short.p90Ms ?? Infinity)) / (long.durationMs - short.durationMs);
  if (long.verdict !== 'pass' || growth <= MAX_QUEUE_GROWTH) return long;
  return { ...long, verdict: 'fail', reason: 'The queue kept growing, so a longer run would miss the SLO.' };
}

function nextRate(trials: Trial[], { fromRate, maxRate, precision }: SearchOptions<Observation>): number | undefined {
  const last = trials.at(-1);
  if (!last) return fromRate;
  if (last.isFinal) return undefined;
  if (mayHideQueue(trials, last) && !isConfirmed(trials, last.rate)) return last.rate;
  const { passRate, failRate, limit } = bracketOf(trials);
  const rounded = (rate: number): number => Number(rate.toPrecision(3));
  if (passRate === null) {
    if (limit && limit.rate > MIN_RATE) return Math.max(MIN_RATE, rounded(limit.rate / 2));
  } else if (!limit) {
    if (passRate < maxRate) return Math.min(maxRate, rounded(passRate * 2));
  } else if (limit.rate > passRate * (1 + precision)) {
    const middle = rounded(Math.sqrt(passRate * limit.rate));
    if (middle > passRate && middle < limit.rate) return middle;
  }
  return [passRate ?? [], limit?.rate ?? [], failRate ?? []].flat().find((rate) => !isConfirmed(trials, rate));
}

/** Doubles or halves the rate, bisects, then repeats both ends. A rate that passed is repeated for twice as long. */
export async function searchRate<T extends Observation>(options: SearchOptions<T>): Promise<Bracket<T>> {
  const trials: Trial<T>[] = [];
  let rate: number | undefined;
  while ((rate = nextRate(trials, options)) !== undefined && trials.length < MAX_TRIALS) {
    const passed = trials.find((trial) => trial.rate === rate && trial.verdict === 'pass');
    const durationMs = options.durationMs * (passed ? 2 : 1);
    const trial = { ...(await options.play(rate, durationMs)), rate, durationMs };
    trials.push(passed ? judgeGrowth(passed, trial) : trial);
  }
  return { ...bracketOf(trials), settled: rate === undefined };
}
