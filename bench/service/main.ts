// npm run bench -- service [CASE...] [--seconds N] [--rounds N] [--strategies a,b]
import { parseArgs } from 'node:util';
import { benchOrders } from './orders.ts';
import { benchReads } from './reads.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: 'string', default: '5' },
    rounds: { type: 'string', default: '3' },
    strategies: { type: 'string' },
  },
});
const size = { seconds: Number(values.seconds), rounds: Number(values.rounds) };

const cases: Record<string, () => Promise<void>> = {
  orders: () => benchOrders(size, values.strategies?.split(',')),
  reads: () => benchReads(size),
};

for (const name of positionals.length > 0 ? positionals : Object.keys(cases)) {
  const run = cases[name];
  if (!run) throw new Error(`There is no case called ${name}. Choose from: ${Object.keys(cases).join(', ')}`);
  console.log(`\n## ${name}`);
  await run();
}
