import {
  type Breakpoint,
  commonestOutcome,
  judgeBracket,
  observe,
  type RateObservation,
} from '../capacity/fit/breakpoint.ts';
import { DEFAULT_PRECISION, MIN_RATE, searchRate } from '../capacity/fit/rate-search.ts';
import type { Config } from '../core/config/file.ts';
import { MAX_RATE_PER_SECOND } from '../core/config/units.ts';
import { UsageError } from '../core/errors.ts';
import { formatMs, formatNumber, formatShare } from '../core/format.ts';
import { peakPerSecond } from '../core/schedule.ts';
import type { RunOptions } from './run.ts';
import { withSteadyLoad } from './steady-load.ts';

const DEFAULTS = { fromRate: 100, maxRate: 100_000, durationMs: 5000 };
/** A file's peak may be for a whole fleet, so the search starts no higher than this. */
const MAX_FIRST_RATE = 500;
const LIGHT = { rate: 10, durationMs: 1000 };

export interface BreakpointOptions extends RunOptions {
  fromRate?: number | undefined;
  maxRate?: number | undefined;
  /** Of one trial. */
  durationMs?: number | undefined;
  /** How far above the passing rate the failing one may be, as a share. */
  precision?: number | undefined;
}

/** The full load is on only once the first users have reached their last step. */
function trialMs({ journeys = [] }: Config): number {
  const thinkingMs = journeys.map(({ steps }) =>
    steps.reduce((sum, { think, repeat }) => sum + (think?.maxMs ?? 0) * (repeat?.while ? 1 : (repeat?.times ?? 1)), 0),
  );
  return Math.max(DEFAULTS.durationMs, 2 * Math.max(0, ...thinkingMs));
}

/** Searches for the highest steady rate of new users that meets the SLO. */
export async function findBreakpoint(
  config: Config,
  options: BreakpointOptions = {},
): Promise<Breakpoint & { dir: string }> {
  const { durationMs = trialMs(config), precision = DEFAULT_PRECISION, progress } = options;
  const maxRate = Math.min(options.maxRate ?? Math.max(DEFAULTS.maxRate, options.fromRate ?? 0), MAX_RATE_PER_SECOND);
  const usualRate = Math.min(peakPerSecond(config.traffic?.stages ?? []) || DEFAULTS.fromRate, MAX_FIRST_RATE, maxRate);
  const { fromRate = Math.max(MIN_RATE, usualRate) } = options;
  if (fromRate > maxRate) throw new UsageError('The search cannot start above its limit. Lower --from or raise --max.');

  return withSteadyLoad(config, options, async (load) => {
    // A light first run warms the target, and tells one that is down or misaddressed from one that is overloaded.
    const light = await load.play(Math.min(LIGHT.rate, fromRate), LIGHT.durationMs, { arrivals: 'even' });
    if (light.summary.servedShare === 0) {
      const message = `Nobody was served, even at a light rate. Most steps ended in ${commonestOutcome(light)}.`;
      return {
        verdict: 'fail',
        passRate: null,
        failRate: Math.min(LIGHT.rate, fromRate),
        message,
        trials: [],
        dir: load.dir,
      };
    }
    let needsDraining = false;
    const play = async (rate: number, ms: number): Promise<RateObservation> => {
      if (needsDraining) await load.drain();
      const seen = observe(await load.play(rate, ms));
      const figures = `${formatShare(seen.servedShare)} served, p99 ${formatMs(seen.p99Ms)}`;
      progress?.say(`${formatNumber(rate)} users/s for ${formatMs(ms)}: ${seen.verdict} (${figures})`);
      needsDraining = seen.verdict !== 'pass';
      return seen;
    };
    return { ...judgeBracket(await searchRate({ fromRate, maxRate, durationMs, precision, play })), dir: load.dir };
  });
}
