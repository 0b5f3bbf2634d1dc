import { readdirSync, readFileSync } from 'node:fs';
import { BYTES_PER_MIB, type Reading, type Source } from './source.ts';

// USER_HZ, which Linux fixes at 100.
const SECONDS_PER_TICK = 0.01;
// Past this, reading a file for each thread would itself disturb the run.
const MAX_THREADS_TIMED = 64;

/** Empty for a process that has gone, and for a file that this kernel or user does not get. */
function procFile(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function field(text: string, name: string): string | undefined {
  return new RegExp(`^${name}:\\s*(\\S+)`, 'm').exec(text)?.[1];
}

function withDescendants(pid: number): number[] {
  const children = procFile(`${pid}/task/${pid}/children`).match(/\d+/g) ?? [];
  return [pid, ...children.map(Number).flatMap(withDescendants)];
}

/** The scheduler's count in nanoseconds. It leaves out threads that have ended. */
function liveThreadSeconds(pid: number): number {
  try {
    const times = readdirSync(`/proc/${pid}/task`).map((id) => parseInt(procFile(`${pid}/task/${id}/schedstat`)) || 0);
    return times.reduce((sum, ns) => sum + ns, 0) / 1e9;
  } catch {
    return 0;
  }
}

/** The cores that a process may run on, or undefined where /proc does not say. */
export function allowedCores(pid: number): number[] | undefined {
  return field(procFile(`${pid}/status`), 'Cpus_allowed_list')
    ?.split(',')
    .flatMap((range) => {
      const [first = 0, last = first] = range.split('-').map(Number);
      return Array.from({ length: last - first + 1 }, (_, i) => first + i);
    });
}

/** Samples a tier's processes and their children from /proc. `pids` is asked each time, so restarts are followed. */
export function processSource(tier: string, pids: () => number[]): Source {
  let highestSeconds = new Map<string, number>();
  return {
    label: `the ${tier} processes`,
    async read() {
      const earlier = highestSeconds;
      highestSeconds = new Map();
      return [...new Set(pids().flatMap(withDescendants))].flatMap((pid): Reading[] => {
        // The fields after the command's name, which may hold spaces.
        const stat = procFile(`${pid}/stat`).split(') ').at(-1)?.split(' ').map(Number) ?? [];
        const [userTicks = 0, systemTicks = 0, threads = 0, startTicks] = [stat[11], stat[12], stat[17], stat[19]];
        if (startTicks === undefined) return [];
        const part = `${pid}@${startTicks}`;
        // Each count is a lower bound: ticks are rounded down, and the other loses threads.
        const cpuSeconds = Math.max(
          (userTicks + systemTicks) * SECONDS_PER_TICK,
          threads <= MAX_THREADS_TIMED ? liveThreadSeconds(pid) : 0,
          earlier.get(part) ?? 0,
        );
        highestSeconds.set(part, cpuSeconds);
        const io = procFile(`${pid}/io`);
        const ioMiB = (name: string): number => Number(field(io, name)) / BYTES_PER_MIB;
        const memoryMiB = Number(field(procFile(`${pid}/status`), 'VmRSS')) / 1024;
        return [
          { name: `${tier}.cpuSeconds`, unit: 's', kind: 'counter', value: cpuSeconds, part },
          { name: `${tier}.memoryMiB`, unit: 'MiB', kind: 'level', value: memoryMiB },
          { name: `${tier}.diskReadMiB`, unit: 'MiB', kind: 'counter', value: ioMiB('read_bytes'), part },
          { name: `${tier}.diskWriteMiB`, unit: 'MiB', kind: 'counter', value: ioMiB('write_bytes'), part },
        ];
      });
    },
    close() {},
  };
}
