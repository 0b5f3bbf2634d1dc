// What people and schedulers do to a sale.
import type { Server } from '../stack/server.ts';
import type { Stack } from '../stack/stack.ts';
import { killFor } from './process-faults.ts';
import { setPaused, warmUp } from './service-admin.ts';
import type { Arm } from './strike.ts';
import { persist } from './waiting.ts';

const FLIP_EVERY_MS = 150;
const OPERATOR_PATIENCE_MS = 30_000;

function startDrainJob(stack: Stack): Promise<Server> {
  return persist(OPERATOR_PATIENCE_MS, () => stack.addProcess({ roles: ['drain'] }));
}

export const warmUpTwice: Arm =
  ({ stack, saleIds }) =>
  async () => {
    await Promise.all([...saleIds, ...saleIds].map((id) => persist(OPERATOR_PATIENCE_MS, () => warmUp(stack, id))));
  };

export const secondDrain: Arm =
  ({ stack }) =>
  async ({ hold }) => {
    const job = await startDrainJob(stack);
    await hold();
    await job.stop();
  };

/** One job for all of a stack's faults, so that it can be the only one that drains. It ends with the stack. */
const drainJobs = new WeakMap<Stack, Promise<Server>>();

export const killDrain: Arm = ({ stack }) => {
  const job = drainJobs.get(stack) ?? startDrainJob(stack);
  drainJobs.set(stack, job);
  // A failure to start is reported when the fault is due.
  job.catch(() => {});
  return async (window) => killFor([await job], window);
};

export const flipSwitch: Arm =
  ({ stack }) =>
  async ({ repeat }) => {
    let paused = false;
    try {
      await repeat(FLIP_EVERY_MS, () => setPaused(stack, !paused).then(() => (paused = !paused)));
    } finally {
      await persist(OPERATOR_PATIENCE_MS, () => setPaused(stack, false));
    }
  };
