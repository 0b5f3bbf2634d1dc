// Committed orders a second on one hot item, with the default protections on and the drain running.
import { formatNumber } from '../../core/format.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import { type Stack, startStack } from '../../runner/stack/stack.ts';
import { paths } from '../../target/contract.ts';
import { describe, interleave, judge, median, type Size } from './figures.ts';
import { audit, createSale, ENDLESS_STOCK, metric } from './sale.ts';
import { countTomcatOrders, createTomcatSale, startTomcat } from './tomcat.ts';
import { CONNECTIONS, wrk } from './wrk.ts';

/** Pools of 10, 32 and 64 ran Tomcat at much the same rate. A larger one lets more commits share a flush. */
const TOMCAT_POOL_SIZE = 64;
/** With few connections, since its compiler is starved while 200 threads share the cores. */
const TOMCAT_WARM_UP_CONNECTIONS = 4;
const TOMCAT_WARM_UP_ROUNDS = 10;
/** The drain runs twice a second, so a backlog that is keeping up stays under a second or so of orders. */
const MAX_BACKLOG_SECONDS = 2;

interface Run {
  perSecond: number;
  p99Ms: number;
  /** What was still to be drained when the load stopped, in seconds of orders. */
  backlogSeconds: number;
}

async function runOurs(stack: Stack, strategy: string, seconds: number): Promise<Run> {
  const { id } = await createSale(stack, { stock: ENDLESS_STOCK, strategy });
  const drainedBefore = await metric(stack.url, 'stampede_drained_total');
  const result = await wrk('POST', stack.url + paths.orders(id), seconds);
  const drained = (await metric(stack.url, 'stampede_drained_total')) - drainedBefore;
  const wins = result.requests - result.refused;
  await audit(stack, id, wins, CONNECTIONS);
  const perSecond = wins / result.seconds;
  return { perSecond, p99Ms: result.p99Ms, backlogSeconds: Math.max(0, wins - drained) / perSecond };
}

async function runTomcat({ stores }: Stack, url: string, seconds: number, connections = CONNECTIONS): Promise<Run> {
  const id = await createTomcatSale(stores);
  const result = await wrk('POST', url + paths.orders(id), seconds, { connections });
  const wins = result.requests - result.refused;
  if ((await countTomcatOrders(stores, id)) < wins) throw new Error('Tomcat acknowledged orders that it does not have');
  return { perSecond: wins / result.seconds, p99Ms: result.p99Ms, backlogSeconds: 0 };
}

export async function benchOrders(size: Size, strategies = ['batched', 'redis-counter', 'row-lock']): Promise<void> {
  const stack = await startStack();
  const folder = await temporaryFolder();
  const tomcat = await startTomcat(stack.stores, folder.path, TOMCAT_POOL_SIZE);
  try {
    console.log(stack.description);
    const warmUps: number[] = [];
    while (warmUps.length < TOMCAT_WARM_UP_ROUNDS)
      warmUps.push((await runTomcat(stack, tomcat.url, size.seconds, TOMCAT_WARM_UP_CONNECTIONS)).perSecond);
    console.log(`Tomcat warming up: ${warmUps.map(formatNumber).join(', ')} orders/s`);
    const ours = strategies.map((name) => [name, (seconds: number) => runOurs(stack, name, seconds)]);
    const runs = await interleave<Run>(
      { tomcat: (seconds) => runTomcat(stack, tomcat.url, seconds), ...Object.fromEntries(ours) },
      size,
    );
    const each = (name: string, figure: keyof Run): number[] => (runs[name] ?? []).map((run) => run[figure]);
    for (const name of Object.keys(runs))
      console.log(
        `${name.padEnd(14)} ${describe(each(name, 'perSecond'))} orders/s, p99 ${describe(each(name, 'p99Ms'))} ms`,
      );
    for (const [peer, times] of Object.entries({ tomcat: 2, 'redis-counter': 2, 'row-lock': 5 })) {
      const ratio = median(each('batched', 'perSecond')) / median(each(peer, 'perSecond'));
      if (peer in runs) judge(`batched over ${peer}, at least ${times}`, ratio, ratio >= times);
    }
    const backlogSeconds = Math.max(...each('batched', 'backlogSeconds'));
    judge('seconds of orders in the backlog at the end', backlogSeconds, backlogSeconds < MAX_BACKLOG_SECONDS);
  } finally {
    await tomcat.kill();
    await Promise.all([stack.stop(), folder.remove()]);
  }
}
