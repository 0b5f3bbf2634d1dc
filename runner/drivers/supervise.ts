import type { Manifest } from '../../core/evidence.ts';
import { formatCount, plural } from '../../core/format.ts';
import { type Counts, sumCounts } from '../../core/play/counts.ts';
import type { Cue } from '../../core/play/playbook.ts';
import type { Job } from '../../core/progress.ts';
import { EarlyStop } from './early-stop.ts';
import type { Generator, GeneratorEnd } from './generator.ts';

const LOOK_EVERY_MS = 500;

export interface SuperviseOptions extends Job {
  plannedUsers: number;
  scheduleMs: number;
  stopsOnErrors: boolean;
}

export interface Played {
  state: Manifest['state'];
  ends: GeneratorEnd[];
  counts: Counts;
}

function progressLine(counts: Counts, perSecond: number, elapsedMs: number, options: SuperviseOptions): string {
  return [
    `${Math.max(0, Math.round(elapsedMs / 1000))} s of ${Math.round(options.scheduleMs / 1000)}`,
    `${formatCount(counts.users)} of ${plural(options.plannedUsers, 'user')} done`,
    `${formatCount(perSecond)} requests/s`,
    plural(counts.errors, 'error'),
  ].join(', ');
}

/** Gives the cue, and watches the generators until they end, the user interrupts, or errors persist. */
export async function supervise(generators: Generator[], cue: Cue, options: SuperviseOptions): Promise<Played> {
  const { progress, signal, stopsOnErrors, scheduleMs } = options;
  const totals = (): Counts => sumCounts(generators.map((generator) => generator.counts()));
  let state: Played['state'] = 'complete';
  const stop = (why: Played['state']): void => {
    if (state === 'complete') state = why;
    for (const generator of generators) generator.stop();
  };
  const interrupt = (): void => stop('interrupted');

  const earlyStop = new EarlyStop();
  let lastRequests = 0;
  const looking = setInterval(() => {
    const counts = totals();
    const elapsedMs = Date.now() - cue.zeroEpochMs;
    progress?.update(
      progressLine(counts, ((counts.requests - lastRequests) * 1000) / LOOK_EVERY_MS, elapsedMs, options),
    );
    lastRequests = counts.requests;
    // Once everyone has arrived, stopping spares the target little and loses the end of the run.
    if (stopsOnErrors && earlyStop.shouldStop(counts, elapsedMs) && elapsedMs < scheduleMs) stop('stopped');
  }, LOOK_EVERY_MS);

  signal?.addEventListener('abort', interrupt);
  if (signal?.aborted) interrupt();
  else for (const generator of generators) generator.start(cue);
  const ends = await Promise.all(generators.map((generator) => generator.ended));
  clearInterval(looking);
  signal?.removeEventListener('abort', interrupt);
  return { state, ends, counts: totals() };
}
