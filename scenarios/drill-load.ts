// The load of every drill. Two sales run at once: one sells out a third of the way through, and the other closes
// with stock left at two thirds. So one run has an opening, a last unit and a close that all matter.
import type { ConfigInput } from '../core/config/file.ts';
import type { Drill } from './drills.ts';
import { buy, createSale } from './sale.ts';

const OPENS_MS = 1000;
const EARLY_MS = 200;
const BURST = { perSecond: 1000, ms: 150 };
const STEADY_PER_SECOND = 50;
/** Between one fault's healing and the next. */
const RECOVERY_MS = 2000;
const HOT_SHARE = 0.75;
/** More than its buyers can take. */
const CLOSING_STOCK = 1000;

export function drillTimes({ faultMs }: Pick<Drill, 'faultMs'>): { opensMs: number; closesMs: number } {
  return { opensMs: OPENS_MS, closesMs: OPENS_MS + 2 * (faultMs + RECOVERY_MS) };
}

export function drillConfig(drill: Drill, strategy: string, seed: number): ConfigInput {
  const { opensMs, closesMs } = drillTimes(drill);
  const usersBySellOut = (BURST.perSecond * BURST.ms + STEADY_PER_SECOND * (drill.faultMs + RECOVERY_MS)) / 1000;
  const stage = (rate: number, ms: number): { rate: number; duration: string } => ({ rate, duration: `${ms}ms` });
  return {
    seed,
    traffic: {
      stages: [
        stage(0, opensMs - EARLY_MS),
        stage(STEADY_PER_SECOND, EARLY_MS),
        stage(BURST.perSecond, BURST.ms),
        stage(STEADY_PER_SECOND, closesMs - opensMs + drill.faultMs + RECOVERY_MS / 2),
      ],
    },
    // Buyers keep asking until they get an answer, so the load lasts until the system has recovered.
    client: { timeout: '2s', retries: 100, backoff: '600ms' },
    slo: { served: '100%' },
    setup: [
      // The run's opening and close are those of its first sale.
      createSale({ variable: 'closingSale', stock: CLOSING_STOCK, opensMs, closesMs }),
      createSale({ stock: Math.round(usersBySellOut * HOT_SHARE), opensMs }),
    ],
    journeys: [
      { name: 'buyer', weight: HOT_SHARE / 2, steps: [buy()] },
      { name: 'double clicker', weight: HOT_SHARE / 2, steps: [{ ...buy(), clicks: 2 }] },
      { name: 'buyer in the closing sale', weight: 1 - HOT_SHARE, steps: [buy('closingSale')] },
    ],
    service: {
      topology: { processes: 2, ...drill.service?.topology },
      settings: { ...drill.service?.settings, strategy },
    },
    faults: drill.faults,
  };
}
