import type { Recovery } from '../core/evidence.ts';
import { formatCount, formatMs } from '../core/format.ts';
import type { Block } from './document.ts';

export function formatDetection(detectMs: number | null): string {
  return detectMs === null ? 'no signal' : formatMs(detectMs);
}

export function formatRecovery(recoverMs: number | null): string {
  return recoverMs === null ? 'not by the end' : formatMs(recoverMs);
}

export function recoveryBlocks(recoveries: Recovery[]): Block[] {
  if (recoveries.length === 0) return [];
  const rows = recoveries.map((recovery) => [
    recovery.fault,
    formatMs(recovery.timeMs),
    formatMs(recovery.healedMs - recovery.timeMs),
    formatDetection(recovery.detectMs),
    formatRecovery(recovery.recoverMs),
    formatCount(recovery.usersAffected),
    formatCount(recovery.usersLost),
  ]);
  const columns = ['Fault', 'At', 'Lasted', 'To detect', 'To recover', 'Users affected', 'Gave up'];
  const text =
    'Detection is the first switch change or alert. Recovery runs from the healing to the last request that failed, was refused or was slow.';
  return [
    { type: 'table', columns, rows },
    { type: 'text', text },
  ];
}
