// npm run bench -- service [CASE...] [--seconds N] [--rounds N] [--strategies a,b]
import { parseArgs } from 'node:util';
import { benchIsolation } from './isolation.ts';
import { benchOrders } from './orders.ts';
import { benchOverload } from './overload.ts';
import { benchReads } from './reads.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: 'string', default: '4' },
    rounds: { type: 'string', default: '3' },
    strategies: { type: 'string' },
  },
});
const size = { seconds: Number(values.seconds), rounds: Number(values.rounds) };

const cases: Record<string, () => Promise<void>> = {
  orders: () => benchOrders(size, values.strategies?.split(',')),
  reads: () => benchReads(size),
  overload: () => benchOverload(size),
  isolation: () => benchIsolation(size, values.strategies?.split(',')),
};

for (const name of positionals.length > 0 ? positionals : Object.keys(cases)) {
  const run = cases[name];
  if (!run) throw new Error(`There is no case called ${name}. Choose from: ${Object.keys(cases).join(', ')}`);
  console.log(`\n## ${name}`);
  await run();
}
