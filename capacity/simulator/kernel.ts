// Linux, as far as a full listen backlog shows it: net/ipv4/tcp_timer.c and kernel/time/timer.c.
import type { AppModel } from '../model.ts';

/** net.core.somaxconn, which caps every listen backlog. */
const SOMAXCONN = 4096;
/** At CONFIG_HZ=250, as Debian builds it. */
const JIFFY_MS = 4;
const WHEEL_SLOTS = 63;
const WHEEL_LEVEL_RATIO = 8;

const FIRST_SYN_TIMEOUT_MS = 1000;
/** net.ipv4.tcp_syn_linear_timeouts, from Linux 6.5: this many more waits of 1 s come before the doubling. */
const LINEAR_TIMEOUTS = 4;
const MIN_DATA_TIMEOUT_MS = 200;
const MAX_TIMEOUT_MS = 120_000;
/** net.ipv4.tcp_orphan_retries: how often a closed socket resends what it had written. */
export const ORPHAN_RESENDS = 8;

/** The kernel drops a SYN only when the queue is over its limit, so it holds one more. */
export function backlogSlots(acceptCount: number): number {
  return Math.min(acceptCount, SOMAXCONN) + 1;
}

/** The timer wheel rounds a wait up to its level's step. A 1 s timer takes up to 1.032 s, and fires with its neighbours. */
function timerMs(nowMs: number, waitMs: number): number {
  let stepMs = JIFFY_MS;
  while (waitMs >= stepMs * WHEEL_SLOTS) stepMs *= WHEEL_LEVEL_RATIO;
  return (Math.floor((nowMs + waitMs) / stepMs) + 1) * stepMs;
}

/** When a dropped SYN goes again: at about 1, 2, 3, 4, 5, 7, 11 and 19 s, or 1, 3, 7 and 15 s on older kernels. */
export function synResendMs(nowMs: number, resends: number, style: AppModel['synRetries']): number {
  const doublings = style === 'linear' ? Math.max(0, resends - LINEAR_TIMEOUTS) : resends;
  return timerMs(nowMs, Math.min(FIRST_SYN_TIMEOUT_MS * 2 ** doublings, MAX_TIMEOUT_MS));
}

/** When unacknowledged data goes again, where the round trip is short: a tail loss probe, and then doubling timeouts. */
export function dataResendMs(nowMs: number, resends: number): number {
  return timerMs(nowMs, Math.min((MIN_DATA_TIMEOUT_MS + JIFFY_MS) * 2 ** Math.max(0, resends - 1), MAX_TIMEOUT_MS));
}
