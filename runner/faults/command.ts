// A fault in the user's own system, caused and healed by the user's commands.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { CommandFault } from '../../core/config/faults.ts';
import type { Strike } from './strike.ts';

/** How long `run` may go on after the fault's time is up, before it is healed all the same. */
const RUN_GRACE_MS = 5000;
const HEAL_LIMIT_MS = 120_000;

/** The pipe closes when we say so, or when we die. So the system is healed even if Stampede is killed with -9. */
const HEAL_WHEN_RELEASED = 'read _; exec /bin/sh -c "$1"';

/** In a process group of its own, where Ctrl-C cannot cut it short. Its errors go to the terminal, never to a file. */
function shell(stdin: 'pipe' | 'ignore', ...args: string[]): ChildProcess {
  return spawn('/bin/sh', ['-c', ...args], { detached: true, stdio: [stdin, 'ignore', 'inherit'] });
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

async function endOf(child: ChildProcess, limitMs: number): Promise<void> {
  if (isRunning(child)) await once(child, 'exit', { signal: AbortSignal.timeout(limitMs) }).catch(() => {});
}

export function commandStrike({ run, heal }: CommandFault): Strike {
  return async ({ hold }) => {
    const healer = shell('pipe', HEAL_WHEN_RELEASED, 'sh', heal);
    const cause = shell('ignore', run);
    await hold();
    await endOf(cause, RUN_GRACE_MS);
    // A command that is still running is the fault itself, such as a CPU burner.
    const runFailure = isRunning(cause) ? 0 : (cause.exitCode ?? cause.signalCode);

    healer.stdin?.end();
    await endOf(healer, HEAL_LIMIT_MS);
    const healFailure = isRunning(healer) ? 'no answer in 2 minutes' : (healer.exitCode ?? healer.signalCode);
    for (const child of [cause, healer]) if (child.pid && isRunning(child)) process.kill(-child.pid, 'SIGKILL');

    if (healFailure) throw new Error(`its heal command failed (${healFailure}), so YOUR SYSTEM MAY STILL BE FAULTY`);
    if (runFailure) throw new Error(`its run command failed (${runFailure})`);
  };
}
