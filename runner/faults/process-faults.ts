import type { Server } from '../stack/server.ts';
import type { Arm, FaultWindow } from './strike.ts';
import { persist } from './waiting.ts';

/** A service process starts only while its stores are up, and they may be under a fault of their own. */
const RESTART_LIMIT_MS = 60_000;

export function restart(server: Server): Promise<void> {
  return persist(RESTART_LIMIT_MS, () => server.start());
}

export async function killFor(servers: Server[], { hold }: FaultWindow): Promise<void> {
  await Promise.all(servers.map((server) => server.kill()));
  await hold();
  await Promise.all(servers.map(restart));
}

export async function freezeFor(servers: Server[], { hold }: FaultWindow): Promise<void> {
  for (const server of servers) server.freeze();
  await hold();
  for (const server of servers) server.thaw();
}

export const killService: Arm =
  ({ stack }) =>
  (window) =>
    killFor(stack.services.slice(0, 1), window);

export const freezeService: Arm =
  ({ stack }) =>
  (window) =>
    freezeFor(stack.services.slice(0, 1), window);

export const rollingRestart: Arm =
  ({ stack }) =>
  async () => {
    for (const service of stack.services) {
      await service.stop();
      await restart(service);
    }
  };

/** Each SIGUSR2 makes the preloaded clock jump: ahead, then back. */
export const skewClock: Arm =
  ({ stack }) =>
  async ({ hold }) => {
    const [pid] = stack.pids.service;
    if (!pid || !stack.hasSkewableClock) throw new Error('the service was not started with a clock that can be skewed');
    process.kill(pid, 'SIGUSR2');
    await hold();
    process.kill(pid, 'SIGUSR2');
  };
