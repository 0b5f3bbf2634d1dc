// The p99 of ordinary orders beside a sale, with the hot item in the main database and in its own.
// Two cores play two machines: the shop and the main database on one, and everything of the sale's on the other.
import { execa } from 'execa';
import { formatNumber } from '../../core/format.ts';
import { type Stack, startStack } from '../../runner/stack/stack.ts';
import { createOrdinaryProduct, orderOrdinary } from '../../scenarios/sale.ts';
import { paths } from '../../target/contract.ts';
import { describe, interleave, judge, median, type Size } from './figures.ts';
import { play } from './play.ts';
import { admin, audit, createSale, ENDLESS_STOCK } from './sale.ts';
import { CONNECTIONS, wrk } from './wrk.ts';

const [SHOP_CORE, SALE_CORE] = [0, 1];
const ORDINARY_PER_SECOND = 200;
/** The sale is under way before the first ordinary order, and goes on after the last. */
const MARGIN_SECONDS = 2;

async function pin(cores: number | string, pids: (number | undefined)[]): Promise<void> {
  for (const pid of pids) await execa`taskset -a -p -c ${cores} ${String(pid)}`;
}

async function ordinaryP99Ms(stack: Stack, seconds: number): Promise<number> {
  const { summary } = await play(stack, ORDINARY_PER_SECOND, seconds, {
    setup: [createOrdinaryProduct],
    journeys: [{ name: 'ordinary customer', steps: [orderOrdinary] }],
  });
  if (summary.servedShare !== 1) throw new Error('Some ordinary orders were not served');
  return summary.latencyMs.p99 ?? NaN;
}

export async function benchIsolation(size: Size, strategy = 'batched'): Promise<void> {
  const stack = await startStack({
    topology: { hotDatabase: true, orderDatabase: true },
    settings: { strategy, roles: ['orders'] },
  });
  const ownCores = (await execa`taskset -p -c ${process.pid}`).stdout.split(' ').at(-1) as string;
  try {
    const roles = ['sale', 'drain', 'monitor'];
    const [isolating, sharing] = await Promise.all([
      stack.addProcess({ roles }),
      stack.addProcess({ roles: ['sale'], isolation: false }),
    ]);
    const [mainDatabase, ...otherDatabases] = stack.pids.database;
    await pin(SHOP_CORE, [process.pid, mainDatabase, ...stack.pids.service]);
    await pin(SALE_CORE, [isolating.pid, sharing.pid, ...otherDatabases, ...stack.pids.redis]);

    const besideSale = (url: string) => async (seconds: number) => {
      const { id } = await createSale(stack, { stock: ENDLESS_STOCK });
      const [sale, p99Ms] = await Promise.all([
        wrk('POST', url + paths.orders(id), seconds + MARGIN_SECONDS, { core: SALE_CORE }),
        ordinaryP99Ms(stack, seconds),
      ]);
      const wins = sale.requests - sale.refused;
      await audit(stack, id, wins, CONNECTIONS);
      const { events } = await admin<{ events: { detail: string }[] }>(stack, paths.events);
      if (events.some(({ detail }) => detail.includes(id)) !== (url === isolating.url))
        throw new Error('The sale was not in the database that this case is about');
      return { p99Ms, salePerSecond: wins / sale.seconds };
    };
    const runs = await interleave(
      {
        quiet: async (seconds) => ({ p99Ms: await ordinaryP99Ms(stack, seconds), salePerSecond: 0 }),
        'not isolated': besideSale(sharing.url),
        isolated: besideSale(isolating.url),
      },
      size,
    );
    const p99s = (name: string): number[] => (runs[name] ?? []).map((run) => run.p99Ms);
    for (const [name, results] of Object.entries(runs)) {
      const saleRate = formatNumber(median(results.map((run) => run.salePerSecond)));
      console.log(`${name.padEnd(14)} p99 ${describe(p99s(name))} ms, beside ${saleRate} ${strategy} orders/s`);
    }
    const overQuiet = (name: string): number => median(p99s(name)) / median(p99s('quiet'));
    judge(
      'p99 over its quiet value when not isolated, over 2',
      overQuiet('not isolated'),
      overQuiet('not isolated') > 2,
    );
    judge('p99 over its quiet value when isolated, at most 2', overQuiet('isolated'), overQuiet('isolated') <= 2);
  } finally {
    await Promise.all([pin(ownCores, [process.pid]), stack.stop()]);
  }
}
