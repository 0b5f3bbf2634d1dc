// Sold-out answers and product reads, against an empty Fastify route.
import { formatNumber } from '../../core/format.ts';
import { LOOPBACK, startServer } from '../../runner/stack/server.ts';
import { startStack } from '../../runner/stack/stack.ts';
import { paths } from '../../target/contract.ts';
import { describe, interleave, judge, median, type Size } from './figures.ts';
import { audit, createSale, metric } from './sale.ts';
import { wrk } from './wrk.ts';

const STOCK = 1000;

export async function benchReads(size: Size): Promise<void> {
  const stack = await startStack();
  const empty = await startServer(
    (port) => ({
      title: 'Fastify',
      command: [process.execPath, 'bench/service/empty-route.js'],
      env: { PORT: `${port}` },
      port,
      url: `http://${LOOPBACK}:${port}`,
      ready: /http:/,
    }),
    {},
  );
  try {
    const { id, productId } = await createSale(stack, { stock: STOCK, description: 'A fine thing. '.repeat(20) });
    const selling = await wrk('POST', stack.url + paths.orders(id), 1);
    await audit(stack, id, selling.requests - selling.refused, 0);

    // Background jobs count too.
    const storeCalls = (): Promise<number> =>
      metric(stack.url, 'stampede_redis_operations_total', 'stampede_mysql_queries_total');
    const load =
      (method: string, url: string, isRefusal = false) =>
      async (seconds: number) => {
        const callsBefore = await storeCalls();
        const result = await wrk(method, url, seconds);
        if (result.refused !== (isRefusal ? result.requests : 0)) throw new Error(`Unexpected answers from ${url}`);
        const callsPer1000 = (1000 * ((await storeCalls()) - callsBefore)) / result.requests;
        return { perSecond: result.requests / result.seconds, callsPer1000 };
      };
    const runs = await interleave(
      {
        'empty POST': load('POST', `${empty.url}/empty`),
        'sold out': load('POST', stack.url + paths.orders(id), true),
        'empty GET': load('GET', `${empty.url}/empty`),
        product: load('GET', stack.url + paths.product(productId)),
      },
      size,
    );
    const rates = (name: string): number[] => (runs[name] ?? []).map((run) => run.perSecond);
    for (const name of Object.keys(runs)) console.log(`${name.padEnd(14)} ${describe(rates(name))} requests/s`);
    for (const [name, ceiling] of Object.entries({ 'sold out': 'empty POST', product: 'empty GET' })) {
      const percent = (100 * median(rates(name))) / median(rates(ceiling));
      judge(`${name}, % of the empty route, at least 80`, percent, percent >= 80);
      const calls = Math.max(...(runs[name] ?? []).map((run) => run.callsPer1000));
      judge(`${name}, store calls in ${formatNumber(1000)} requests, under 1`, calls, calls < 1);
    }
  } finally {
    await Promise.all([empty.kill(), stack.stop()]);
  }
}
