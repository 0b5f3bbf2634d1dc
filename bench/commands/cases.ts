import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { ConfigInput } from '../../core/config/file.ts';
import { formatCount } from '../../core/format.ts';
import { writeJtl } from '../import/jtl.ts';

export interface Bench {
  /** 1 for the usual size, 10 for ten times that. */
  scale: number;
  /** The working directory, which the cases of one scale share. */
  dir: string;
  /** A server that answers at once. */
  url: string;
  stampede(...args: string[]): Promise<unknown>;
}

export interface Case {
  name: string;
  /** What grows with the scale, and its usual amount. Left out where the command takes no input. */
  size?: [amount: number, of: string];
  /** True where it plays load, and so lasts as long as its schedule. */
  isLive?: boolean;
  /** Makes the input, untimed, and returns the arguments to time. OUT stands for a new directory. */
  prepare(amount: number, bench: Bench): string | Promise<string>;
}

export function sizeText({ size }: Case, scale: number): string {
  return size ? `${formatCount(size[0] * scale)} ${size[1]}` : '';
}

export function writeFile({ dir }: Pick<Bench, 'dir'>, name: string, file: ConfigInput): string {
  writeFileSync(join(dir, name), stringify(file));
  return name;
}

/** A burst, then a tail, on all three tiers, with a fleet that holds. */
export function saleOf(users: number): ConfigInput {
  const stages = [
    { rate: users / 10, duration: '4s' },
    { from: users / 25, to: 0, duration: '30s' },
  ];
  return {
    stock: 500,
    traffic: { stages },
    client: { timeout: '2s', retries: 1, backoff: '500ms' },
    slo: { p99: '1s' },
    system: {
      app: { servers: Math.ceil(users / 12_000), serviceTime: { mean: '100ms', distribution: 'exponential' } },
      redis: { nodes: 3, opsPerSecond: users, opsPerRequest: 2, hotKeyShare: '10%' },
      mysql: { lockHoldTime: '1ms', maxConnections: 5000 },
    },
  };
}

function loadFile(rate: number, bench: Bench): string {
  const journeys = [{ name: 'user', steps: [{ name: 'get', path: '/' }] }];
  const traffic = { stages: [{ rate, duration: '1s' }] };
  return writeFile(bench, 'load.yaml', { target: { url: bench.url }, traffic, journeys, slo: { p99: '1s' } });
}

const made = new Set<string>();

async function once(name: string, { dir }: Bench, make: () => unknown): Promise<string> {
  if (!made.has(join(dir, name))) await make();
  made.add(join(dir, name));
  return name;
}

function jtl(rows: number, bench: Bench): Promise<string> {
  return once(`${rows}.jtl`, bench, () => writeJtl(join(bench.dir, `${rows}.jtl`), rows));
}

function importedRun(rows: number, bench: Bench, name = `run-${rows}`): Promise<string> {
  return once(name, bench, async () => bench.stampede('import', await jtl(rows, bench), '--out', name));
}

async function savedBaseline(rows: number, bench: Bench): Promise<string> {
  const run = await importedRun(rows, bench);
  return once('base.json', bench, () => bench.stampede('baseline', 'save', run, '--out', 'base.json'));
}

const USERS: Case['size'] = [100_000, 'users'];
const ROWS: Case['size'] = [200_000, 'requests'];
const RATE: Case['size'] = [500, 'users/s'];

export const CASES: Case[] = [
  { name: '--help', prepare: () => '--help' },
  { name: 'init', prepare: () => 'init OUT' },
  { name: 'doctor', prepare: () => 'doctor' },
  { name: 'bundle', prepare: () => 'bundle flash-sale' },
  {
    name: 'k8s',
    size: RATE,
    prepare: (rate, bench) => `k8s write ${loadFile(rate, bench)} --generators 4 --claim results --out OUT`,
  },
  {
    name: 'simulate',
    size: USERS,
    prepare: (users, bench) => `simulate ${writeFile(bench, 'sale.yaml', saleOf(users))}`,
  },
  { name: 'plan', size: USERS, prepare: (users, bench) => `plan ${writeFile(bench, 'sale.yaml', saleOf(users))}` },
  {
    name: 'plan --users',
    size: [500_000, 'users'],
    prepare: (users) => `plan --users ${users} --within 60s --stock 5000`,
  },
  { name: 'import', size: ROWS, prepare: async (rows, bench) => `import ${await jtl(rows, bench)}` },
  { name: 'report', size: ROWS, prepare: async (rows, bench) => `report ${await importedRun(rows, bench)}` },
  {
    name: 'baseline',
    size: ROWS,
    prepare: async (rows, bench) => `baseline save ${await importedRun(rows, bench)} --out OUT`,
  },
  {
    name: 'gate',
    size: ROWS,
    prepare: async (rows, bench) =>
      `gate ${await importedRun(rows, bench)} --baseline ${await savedBaseline(rows, bench)}`,
  },
  { name: 'run', size: RATE, isLive: true, prepare: (rate, bench) => `run ${loadFile(rate, bench)} --driver node` },
  {
    name: 'compare',
    size: RATE,
    isLive: true,
    prepare: (rate, bench) =>
      `compare ${bench.url} ${bench.url}/ --config ${loadFile(rate, bench)} --runs 3 --driver node`,
  },
  {
    name: 'breakpoint',
    size: RATE,
    isLive: true,
    prepare: (rate, bench) =>
      `breakpoint ${loadFile(rate, bench)} --from ${rate / 2} --max ${rate} --duration 1s --driver node`,
  },
  {
    name: 'calibrate',
    size: RATE,
    isLive: true,
    prepare: (rate, bench) => `calibrate ${loadFile(rate, bench)} --steps 2 --duration 1s --driver node`,
  },
  { name: 'serve', isLive: true, prepare: () => 'serve --json' },
  { name: 'drill', isLive: true, prepare: () => 'drill redis-killed' },
  {
    name: 'versus',
    isLive: true,
    prepare: () => 'versus --strategies batched,row-lock --peak 500 --duration 2s --driver node',
  },
  { name: 'rehearse', isLive: true, prepare: () => 'rehearse --driver node' },
];
