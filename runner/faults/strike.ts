import type { BuiltInFault } from '../../core/config/faults.ts';
import type { Stack } from '../stack/stack.ts';

/** The time for which a fault lasts. It is cut short when the run ends or is interrupted. */
export interface FaultWindow {
  /** Resolves when the fault is to be healed. */
  hold(): Promise<void>;
  /** Calls the function until it works, and from then on at intervals until the fault is to be healed. */
  repeat(everyMs: number, act: () => Promise<unknown>): Promise<void>;
}

/** Causes a fault, and returns once it is healed. It throws if the fault did not fire, or did not heal. */
export type Strike = (window: FaultWindow) => Promise<void>;

export interface FaultContext {
  fault: BuiltInFault;
  stack: Stack;
  saleIds: string[];
  /** Aborted when the run ends. */
  ended: AbortSignal;
}

/** Called as the run starts, so that a fault can get ready before it is due. */
export type Arm = (context: FaultContext) => Strike;
