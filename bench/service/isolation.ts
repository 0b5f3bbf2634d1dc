// The p99 of ordinary orders beside a sale, with the hot item in the main database and in its own.
// Two cores play two machines: the shop and the main database on one, and everything of the sale's on the other.
import { execa } from 'execa';
import { Tally } from '../../analysis/tally.ts';
import { formatNumber } from '../../core/format.ts';
import { type Stack, startStack } from '../../runner/stack/stack.ts';
import { createOrdinaryProduct, orderOrdinary } from '../../scenarios/sale.ts';
import { paths } from '../../target/contract.ts';
import { describe, interleave, judge, median, type Size } from './figures.ts';
import { play } from './play.ts';
import { admin, audit, createSale, ENDLESS_STOCK } from './sale.ts';
import { CONNECTIONS, wrk } from './wrk.ts';

const [SHOP_CORE, SALE_CORE] = [0, 1];
const ORDINARY_PER_SECOND = 300;
/** Left out of the p99: the generator is still compiling, and the sale is still moving. */
const SETTLING_SECONDS = 1;

/** `db-queue` is given no queue and a connection for each buyer, as a fleet of servers would pile onto the row. */
const SALE_SETTINGS: Record<string, object> = {
  batched: {},
  'db-queue': { hotRowQueue: false, caps: { maxThreads: CONNECTIONS, dbPoolSize: CONNECTIONS } },
};

interface Run {
  p99Ms: number;
  salePerSecond: number;
}

async function pin(cores: number | string, pids: (number | undefined)[]): Promise<void> {
  for (const pid of pids) await execa`taskset -a -p -c ${cores} ${String(pid)}`;
}

async function ordinaryP99Ms(stack: Stack, seconds: number): Promise<number> {
  const tally = new Tally();
  const { summary } = await play(
    stack,
    ORDINARY_PER_SECOND,
    SETTLING_SECONDS + seconds,
    { setup: [createOrdinaryProduct], journeys: [{ name: 'ordinary customer', steps: [orderOrdinary] }] },
    { sample: (sample) => void (sample.dueMs >= SETTLING_SECONDS * 1000 && tally.sample(sample)), userEnd() {} },
  );
  if (summary.servedShare !== 1) throw new Error('Some ordinary orders were not served');
  return tally.summary().latencyMs.p99 ?? NaN;
}

async function besideSale(
  stack: Stack,
  strategy: string,
  isolation: boolean,
): Promise<(seconds: number) => Promise<Run>> {
  const seller = await stack.addProcess({
    ...SALE_SETTINGS[strategy],
    roles: ['sale'],
    isolation,
    hotSpots: { perSecond: 50 },
  });
  await pin(SALE_CORE, [seller.pid]);
  return async (seconds) => {
    const { id } = await createSale(stack, { stock: ENDLESS_STOCK, strategy });
    // The sale starts first and ends last.
    const [sale, p99Ms] = await Promise.all([
      wrk('POST', seller.url + paths.orders(id), SETTLING_SECONDS + seconds + 1, { core: SALE_CORE }),
      ordinaryP99Ms(stack, seconds),
    ]);
    const wins = sale.requests - sale.refused;
    await audit(stack, id, wins, CONNECTIONS);
    const { events } = await admin<{ events: { detail: string }[] }>(stack, paths.events);
    if (events.some(({ detail }) => detail.includes(id)) !== isolation)
      throw new Error('The sale was not in the database that this case is about');
    return { p99Ms, salePerSecond: wins / sale.seconds };
  };
}

export async function benchIsolation(size: Size, strategies = Object.keys(SALE_SETTINGS)): Promise<void> {
  const stack = await startStack({
    topology: { hotDatabase: true, orderDatabase: true },
    settings: { roles: ['orders'] },
  });
  const ownCores = (await execa`taskset -p -c ${process.pid}`).stdout.split(' ').at(-1) as string;
  try {
    const jobs = await stack.addProcess({ roles: ['drain', 'monitor'] });
    const cases: Record<string, (seconds: number) => Promise<Run>> = {
      quiet: async (seconds) => ({ p99Ms: await ordinaryP99Ms(stack, seconds), salePerSecond: 0 }),
    };
    for (const strategy of strategies) {
      cases[`${strategy}, shared`] = await besideSale(stack, strategy, false);
      cases[`${strategy}, isolated`] = await besideSale(stack, strategy, true);
    }
    const [mainDatabase, ...otherDatabases] = stack.pids.database;
    await pin(SHOP_CORE, [process.pid, mainDatabase, ...stack.pids.service]);
    await pin(SALE_CORE, [jobs.pid, ...otherDatabases, ...stack.pids.redis]);

    const runs = await interleave(cases, size);
    const each = (name: string, figure: keyof Run): number[] => (runs[name] ?? []).map((run) => run[figure]);
    for (const name of Object.keys(runs)) {
      const saleRate = formatNumber(median(each(name, 'salePerSecond')));
      console.log(`${name.padEnd(20)} p99 ${describe(each(name, 'p99Ms'))} ms, beside ${saleRate} sale orders/s`);
    }
    const overQuiet = (name: string): number => median(each(name, 'p99Ms')) / median(each('quiet', 'p99Ms'));
    const worst = Math.max(...strategies.map((strategy) => overQuiet(`${strategy}, shared`)));
    judge('p99 over its quiet value beside the worst shared sale, over 2', worst, worst > 2);
    for (const strategy of strategies) {
      const ratio = overQuiet(`${strategy}, isolated`);
      judge(`p99 over its quiet value with ${strategy} isolated, at most 2`, ratio, ratio <= 2);
    }
  } finally {
    await Promise.all([pin(ownCores, [process.pid]), stack.stop()]);
  }
}
