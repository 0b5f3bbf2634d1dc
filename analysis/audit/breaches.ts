import { formatCount } from '../../core/format.ts';
import type { Check } from '../../core/verdict.ts';

const MAX_PROOF_LINES = 5;

const INVARIANTS = {
  'no oversell': 'Orders stay within the stock, and the sold count equals them.',
  'one order a buyer': 'No buyer is over the limit, and each order id belongs to one buyer.',
  'wins match orders': 'Every win has its row, and every row has an attempt that won or may have.',
  'sold out is true': 'Nobody who was told sold out has a row, and no stock was left.',
  'inside the window': 'Nothing was committed outside the window or during a pause.',
  'bookings become orders': 'Every booking became exactly one order.',
};

export type Invariant = keyof typeof INVARIANTS;

/** Counts what broke each invariant, and keeps the first few cases as proof. */
export class Breaches {
  private readonly found = new Map<Invariant, { count: number; proof: string[] }>();

  /** One case: what is wrong, and any lines that bear it out. */
  add(invariant: Invariant, ...proof: string[]): void {
    const breach = this.found.get(invariant) ?? { count: 0, proof: [] };
    this.found.set(invariant, breach);
    if (breach.count++ < MAX_PROOF_LINES) breach.proof.push(...proof);
  }

  check(invariant: Invariant): Check {
    const base = { kind: 'audit', name: invariant } as const;
    const breach = this.found.get(invariant);
    if (!breach) return { ...base, verdict: 'pass', message: INVARIANTS[invariant] };
    const others = breach.count > 1 ? ` There are ${formatCount(breach.count)} such cases.` : '';
    return { ...base, verdict: 'fail', message: `${breach.proof[0]}${others}`, proof: breach.proof };
  }
}
