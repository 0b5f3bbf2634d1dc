// What one request costs each tier. Costs are slopes against the work done, so that light load does not inflate them.
import { Outcome } from '../../core/sample.ts';
import { type Estimate, leastSquares, ratio, scaled } from './least-squares.ts';
import { type Growth, growth, type LoadStep, redisNodeCpu, sum, wins, writes } from './load-step.ts';

export interface PerRequest {
  /** Of every request, or of all but the winners where `won` is known. */
  usual: Estimate;
  won?: Estimate | undefined;
}

type Watched = { step: LoadStep } & Growth;
type Column = (watched: Watched) => number;

const idle: Column = ({ seconds }) => seconds;
const isTight = ({ value, margin }: Estimate): boolean => margin !== null && margin < value / 2;

function watch(steps: LoadStep[], read: (step: LoadStep) => Growth | undefined): Watched[] {
  return steps.flatMap((step) => {
    const grown = read(step);
    return grown ? [{ step, ...grown }] : [];
  });
}

/**
 * Slopes for the columns, with an idle rate beside them if the data bears one out. Where it does not, as while a
 * compiler is still warming up, a free idle rate would swallow the cost, so all of it is charged to the columns.
 * Idling goes on at the limit too, so where a resource has a `capacity` a second, the work at that limit shares it.
 */
function slopes(rows: Watched[], columns: Column[], capacity = Infinity): Estimate[] | undefined {
  const fit = (all: Column[]): Estimate[] | undefined =>
    leastSquares(
      rows.map((row) => all.map((column) => column(row))),
      rows.map((row) => row.amount),
    );
  const isClear = (estimates: Estimate[]): boolean => {
    const largest = Math.max(...estimates.map(({ value }) => value));
    return estimates.every(({ value, margin }) => margin !== null && margin < largest && value + margin >= 0);
  };
  const [idleRate, ...withIdle] = fit([idle, ...columns]) ?? [];
  const isIdleKnown = idleRate && idleRate.value >= 0 && idleRate.value < capacity && withIdle.every(isTight);
  const best = isIdleKnown ? withIdle.map((slope) => scaled(slope, 1 / (1 - idleRate.value / capacity))) : fit(columns);
  if (!best || (columns.length > 1 && !isClear(best))) return undefined;
  return best.map(({ value, margin }) => ({ value: Math.max(0, value), margin }));
}

export function perRequest(
  steps: LoadStep[],
  read: (step: LoadStep) => Growth | undefined,
  capacity?: number,
): PerRequest | undefined {
  const rows = watch(steps, read);
  const [won, lost] =
    slopes(rows, [({ step }) => wins(step), ({ step }) => step.requests - wins(step)], capacity) ?? [];
  if (won && lost) return { usual: lost, won };
  const [usual] = slopes(rows, [({ step }) => step.requests], capacity) ?? [];
  return usual && { usual };
}

export function inMs({ usual, won }: PerRequest): PerRequest {
  return { usual: scaled(usual, 1000), won: won && scaled(won, 1000) };
}

/** Commands for each second of the main thread's CPU. Redis's own `usec_per_call` leaves out the network. */
export function redisCeiling(steps: LoadStep[], nodes: number): Estimate | undefined {
  const rows = watch(steps, (step) => growth(step, 'redis.cpuSeconds'));
  const [secondsEach] = slopes(rows, [({ step }) => growth(step, 'redis.commands')?.amount ?? 0], nodes) ?? [];
  return secondsEach?.value ? ratio({ value: 1, margin: 0 }, secondsEach) : undefined;
}

/** Where keys are otherwise spread evenly, what the busiest master does beyond its share is the hot key. */
export function hotKeyShare(step: LoadStep): Estimate | undefined {
  const nodes = redisNodeCpu(step);
  const even = 1 / nodes.length;
  const value = (Math.max(...nodes) / sum(nodes, (seconds) => seconds) - even) / (1 - even);
  return Number.isFinite(value) ? { value, margin: null } : undefined;
}

export interface RowLock {
  holdMs: Estimate;
  perOrderMs?: Estimate | undefined;
  method: string;
}

/**
 * Poisson arrivals see the lock as it is on average, so the share of writes that had to wait is the share of the time
 * that it is held: rate × hold. That needs only MySQL's count of waits, and no trial at the limit.
 */
function holdFromWaits(steps: LoadStep[], isSale: boolean): RowLock | undefined {
  const rows = watch(steps, (step) => growth(step, 'mysql.lockWaits'));
  // A sale's writes all come first, at the full rate of its buyers.
  const rateOf = (step: LoadStep): number => (isSale ? buyers(step) : writes(step, false)) / step.seconds;
  const exposure = sum(rows, ({ step }) => writes(step, isSale) * rateOf(step));
  if (exposure === 0) return undefined;
  const waits = sum(rows, (row) => row.amount);
  const variance = sum(rows, ({ step, amount }) => Math.max(0, amount * (1 - amount / (writes(step, isSale) || 1))));
  // With no wait seen, up to three could have been expected.
  const holdMs = scaled({ value: waits, margin: Math.max(3, 1.96 * Math.sqrt(variance)) }, 1000 / exposure);
  return { holdMs, method: 'the share of writes that waited for a row lock' };
}

function buyers({ answers }: LoadStep): number {
  const buying = new Set(answers.filter(({ outcome }) => outcome === Outcome.won).map(({ step }) => step));
  return sum(answers, ({ step, count }) => (buying.has(step) ? count : 0));
}

/** A service that queues for the row itself leaves MySQL no waits to count, so the reference service times its own. */
function holdFromService(steps: LoadStep[], isBatched: boolean): RowLock | undefined {
  const rows = watch(steps, (step) => growth(step, 'app.rowLockSeconds'));
  const commits: Column = ({ step }) => growth(step, 'app.rowLocks')?.amount ?? 0;
  const [hold, perOrder] =
    (isBatched ? slopes(rows, [commits, ({ step }) => wins(step)]) : undefined) ?? slopes(rows, [commits]) ?? [];
  const method = "the service's own timing of its commits";
  return hold && { holdMs: scaled(hold, 1000), perOrderMs: perOrder && scaled(perOrder, 1000), method };
}

export function rowLock(steps: LoadStep[], isSale: boolean, isBatched: boolean): RowLock | undefined {
  return holdFromService(steps, isBatched) ?? holdFromWaits(steps, isSale);
}

/** How long a request holds a pooled connection. From the lightest step, where it least waits for the row. */
export function connectionHold(steps: LoadStep[], lockMs: number, isSale: boolean): PerRequest | undefined {
  const rows = watch(steps, (step) => growth(step, 'app.dbHoldSeconds'));
  const [lightest] = rows.filter(({ amount }) => amount > 0).sort((a, b) => a.step.requests - b.step.requests);
  if (!lightest) return undefined;
  const heldMs = Math.max(0, lightest.amount * 1000 - writes(lightest.step, isSale) * lockMs);
  const borrows = perRequest(steps, (step) => growth(step, 'app.dbBorrows'));
  const [usual, won] = [borrows?.usual.value ?? 1, borrows?.won?.value];
  const winners = won === undefined ? 0 : wins(lightest.step);
  const eachMs = heldMs / (usual * (lightest.step.requests - winners) + (won ?? 0) * winners || 1);
  const times = (count: number): Estimate => ({ value: count * eachMs, margin: null });
  return { usual: times(usual), won: won === undefined ? undefined : times(won) };
}
