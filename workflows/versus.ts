// One scenario against several set-ups of the reference service, each rehearsed on stores of its own.
import { join } from 'node:path';
import type { Config } from '../core/config/file.ts';
import type { Topology } from '../core/config/service.ts';
import { UsageError } from '../core/errors.ts';
import { rehearsalReport } from '../reports/rehearsal.ts';
import type { Contender } from '../reports/versus.ts';
import { checkOutDirectory, createRunDirectory } from '../runner/run-directory.ts';
import { allStarted } from '../runner/stack/server.ts';
import { startStack } from '../runner/stack/stack.ts';
import { startStores } from '../runner/stack/stores.ts';
import { rehearse, type RehearseOptions } from './rehearse.ts';
import { writeReport } from './report.ts';
import { givenUrls } from './run/target.ts';

const ALL_STRATEGIES = ['batched', 'redis-counter', 'db-queue', 'app-queue', 'row-lock'];
const MAX_CONTENDERS = 20;

/** Without these parts a mechanism has nothing to work with, and would seem to buy nothing. */
const NEEDS: Record<string, Partial<Topology>> = {
  staticCaching: { nginx: true },
  isolation: { hotDatabase: true },
  shardedOrders: { orderShards: 2 },
  replicaReads: { replica: true },
};

export interface VersusOptions extends Omit<RehearseOptions, 'url' | 'stack'> {
  /** By default all five or, with `off`, the file's own. */
  strategies?: string[] | undefined;
  /** Mechanisms, by their settings. Each is switched off in a run of its own. */
  off?: string[] | undefined;
}

function setUpsOf({ service }: Config, { strategies, off = [] }: VersusOptions): Map<string, Config['service']> {
  const topology = { ...service.topology };
  for (const [part, needed] of off.flatMap((name) => Object.entries(NEEDS[name] ?? {})))
    if (Number(needed) > Number(topology[part as keyof Topology])) Object.assign(topology, { [part]: needed });
  const allOn = {
    ...service.settings,
    ...Object.fromEntries(off.map((name) => [name, service.settings[name] || true])),
  };

  const setUps = new Map<string, Config['service']>();
  for (const strategy of strategies ?? (off.length > 0 ? [String(allOn.strategy ?? 'batched')] : ALL_STRATEGIES)) {
    setUps.set(strategy, { topology, settings: { ...allOn, strategy } });
    for (const name of off)
      setUps.set(`${strategy} without ${name}`, { topology, settings: { ...allOn, strategy, [name]: false } });
  }
  if (setUps.size < 2) throw new UsageError('Nothing to compare. Name two strategies, or a mechanism with --off.');
  if (setUps.size > MAX_CONTENDERS)
    throw new UsageError(`That makes ${setUps.size} runs. The limit is ${MAX_CONTENDERS}.`);
  return setUps;
}

/** The service checks its own settings, so each set-up is started once before minutes go into the first. */
async function checkSettings(setUps: Config['service'][], options: VersusOptions): Promise<void> {
  const stores = await startStores(options);
  const start = async ({ settings }: Config['service']): Promise<void> =>
    (await startStack({ stores, settings, signal: options.signal })).stop();
  await allStarted(setUps.map(start)).finally(stores.stop);
}

/** Each contender's own report goes into a folder of `dir`. After Ctrl-C, those that finished are returned. */
export async function versus(
  config: Config,
  options: VersusOptions = {},
): Promise<{ dir: string; contenders: Contender[]; planned: number }> {
  const { progress, signal } = options;
  if (config.target || givenUrls(config, {}).length > 0)
    throw new UsageError(
      'versus compares set-ups of the reference service. For two of your own, use `stampede compare`.',
    );
  const setUps = setUpsOf(config, options);
  checkOutDirectory(options.outDir);
  await checkSettings([...setUps.values()], options);

  const dir = createRunDirectory(options.outDir);
  const contenders: Contender[] = [];
  for (const [name, service] of setUps) {
    progress?.say(`${contenders.length + 1} of ${setUps.size}: ${name}`);
    const outDir = join(dir, name.replaceAll(' ', '-'));
    try {
      const rehearsal = await rehearse({ ...config, service }, { ...options, outDir });
      if (signal?.aborted) break;
      await writeReport(outDir, rehearsalReport(rehearsal));
      contenders.push({ name, ...rehearsal });
    } catch (error) {
      if (signal?.aborted) break;
      throw error;
    }
  }
  if (contenders.length === 0) signal?.throwIfAborted();
  return { dir, contenders, planned: setUps.size };
}
