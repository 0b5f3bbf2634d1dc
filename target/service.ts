import { buildServer } from './http/server.ts';
import { Jobs } from './jobs.ts';
import { HEARTBEAT_MS } from './mechanisms/sale-switch.ts';
import { Monitor } from './monitoring/monitor.ts';
import { Parts } from './parts.ts';
import { Sales } from './sale/sales.ts';
import type { Launch } from './settings.ts';
import { openStores } from './stores/stores.ts';

const UPKEEP_MS = 1000;
const CLOCK_SYNC_MS = 5000;

export interface Service {
  url: string;
  /** Finishes the work that was accepted, then closes everything. */
  stop(): Promise<void>;
}

function startJobs(parts: Parts, sales: Sales): Jobs {
  const { settings, stores, events, saleSwitch, isolation, mergedUpdates, drain } = parts;
  const { roles, monitoring } = settings;
  const sells = roles.includes('sale');
  const jobs = new Jobs();
  jobs.every(CLOCK_SYNC_MS, 'reading the clock', () => stores.clock.sync());
  jobs.every(UPKEEP_MS, 'saving events', () => events.save());
  if (settings.warmUp && (sells || roles.includes('catalogue')))
    jobs.every(UPKEEP_MS, 'warm-up', () => sales.pushUpcoming());
  if (sells && settings.saleSwitch) jobs.every(HEARTBEAT_MS, 'the sale switch', () => saleSwitch.beat());
  if (roles.includes('drain') && stores.hot) {
    jobs.every(UPKEEP_MS, 'copying the sale switch', () => saleSwitch.repair());
    jobs.every(UPKEEP_MS, 'moving a sale', () => isolation.finishMoves());
  }
  if (settings.mergedUpdates)
    jobs.every(settings.mergedUpdates.intervalMs, 'merged updates', () => mergedUpdates.flush());
  if (roles.includes('drain'))
    jobs.every(settings.orderFallback?.intervalMs ?? UPKEEP_MS, 'the drain', () => drain.run());
  if (roles.includes('monitor') && monitoring) {
    const monitor = new Monitor(monitoring, parts);
    jobs.every(monitoring.intervalMs, 'monitoring', () => monitor.check());
  }
  return jobs;
}

export async function startService(launch: Launch): Promise<Service> {
  const stores = await openStores(launch);
  const parts = new Parts(launch.settings, stores);
  const sales = new Sales(parts);
  const server = await buildServer(parts, sales, launch.adminToken);
  const url = await server.listen(launch.host, launch.port);
  const jobs = startJobs(parts, sales);

  async function stop(): Promise<void> {
    await server.close();
    await jobs.stop();
    const drains = launch.settings.roles.includes('drain');
    await Promise.allSettled([parts.mergedUpdates.flush(), parts.events.save(), drains && parts.drain.run()]);
    await stores.close();
  }
  return { url, stop };
}
