// Child processes and folders that cannot outlive this process, even when it is killed with -9. Each has a watcher:
// a shell that waits on a pipe from us, which the kernel closes however we end.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

/** `exec` keeps the pid, so that the child is the program itself. `kill 0` takes its whole group. */
const RUN_WATCHED = '(trap "" INT TERM HUP; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';
const REMOVE_WHEN_ORPHANED = 'read _; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }';

export type Child = ChildProcess & { pid: number; stdout: Readable; stderr: Readable };

/** The child leads its own process group, so Ctrl-C reaches only us, and we can still audit before stopping it. */
export function spawnWatched(command: string[], env: NodeJS.ProcessEnv = {}): Child {
  const child = spawn('/bin/sh', ['-c', RUN_WATCHED, 'sh', ...command], {
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    env: { ...process.env, ...env },
  });
  child.once('exit', () => child.stdio[3]?.destroy());
  return child as Child;
}

export interface TemporaryFolder {
  path: string;
  remove(): Promise<void>;
}

/** Readable by this user alone. */
export async function temporaryFolder(prefix = join(tmpdir(), 'stampede-')): Promise<TemporaryFolder> {
  const path = await mkdtemp(prefix);
  const watcher = spawn('/bin/sh', ['-c', REMOVE_WHEN_ORPHANED, 'sh', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const watcherEnded = once(watcher, 'exit');
  return {
    path,
    async remove() {
      await rm(path, { recursive: true, force: true });
      watcher.kill();
      await watcherEnded;
    },
  };
}
