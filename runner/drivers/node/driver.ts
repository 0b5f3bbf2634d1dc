import { fork } from 'node:child_process';
import { UsageError } from '../../../core/errors.ts';
import { type Counts, sumCounts } from '../../../core/play/counts.ts';
import { distPath } from '../../paths.ts';
import { samplePath } from '../../run-directory.ts';
import type { Driver, Generator, GeneratorEnd, Load } from '../generator.ts';

export interface Assignment {
  load: Load;
  samplePath: string;
  /** Takes the samples of the warm-up, which nothing reads. */
  warmUpPath: string;
  lane: number;
  lanes: number;
}

export interface Status extends GeneratorEnd {
  counts: Counts;
}

const STOP_GRACE_MS = 3000;
/** Each collection of young objects stops the sending, and a larger space makes them rarer. */
const NODE_FLAGS = ['--min-semi-space-size=16'];

function launch(assignment: Assignment): Generator {
  // Its own process group keeps Ctrl-C from it, so that it saves its samples before it ends.
  const child = fork(distPath('generator.js'), {
    detached: true,
    execArgv: NODE_FLAGS,
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  let status: Status = { counts: sumCounts([]), report: { finished: false, cpuSeconds: null, peakMemoryMiB: null } };
  const ended = new Promise<GeneratorEnd>((resolve) => {
    child.on('error', (error) => resolve({ ...status, failure: error.message }));
    // `close` would wait for the last message, but never comes after a disconnect.
    child.on('exit', () => (child.connected ? child.once('disconnect', () => resolve(status)) : resolve(status)));
  });
  const ready = new Promise<void>((resolve, reject) => {
    child.on('message', (message: Status | 'ready') => (message === 'ready' ? resolve() : (status = message)));
    void ended.then(({ failure = 'its process ended' }) =>
      reject(new UsageError(`A generator did not start: ${failure}.`)),
    );
  });
  child.send(assignment, () => {});
  return {
    ready,
    ended,
    start: (cue) => void child.send(cue, () => {}),
    counts: () => status.counts,
    stop() {
      if (child.connected) child.disconnect();
      // A script that never yields would not notice.
      setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS).unref();
    },
  };
}

export const nodeDriver: Driver = {
  name: 'node',
  description: 'the Node driver',
  launch: async ({ load, count, dir, scratch }) =>
    Array.from({ length: count }, (_, lane) => launch({ load, samplePath: samplePath(dir, lane), warmUpPath: samplePath(scratch, lane), lane, lanes: count })),
};
