import type { Job, Progress } from '../core/progress.ts';
import { EXIT_CODES } from '../core/verdict.ts';

const PLAIN_LINE_EVERY_MS = 5000;
const REPEATED_SIGNAL_MS = 1000;

async function liveProgress(): Promise<Progress & { end(): void }> {
  const { createLogUpdate } = await import('log-update');
  const live = createLogUpdate(process.stderr, { showCursor: true });
  return {
    say(line) {
      live.clear();
      console.error(line);
    },
    update: (line) => live(`  ${line}`),
    end: () => live.clear(),
  };
}

function plainProgress(): Progress & { end(): void } {
  let lastLineMs = Date.now();
  const say = (line: string): void => {
    lastLineMs = Date.now();
    console.error(line);
  };
  return {
    say,
    update(line) {
      if (Date.now() - lastLineMs >= PLAIN_LINE_EVERY_MS) say(`  ${line}`);
    },
    end() {},
  };
}

/** Runs a workflow with progress on standard error. The first Ctrl-C asks it to stop, and a second exits at once. */
export async function runJob<T>(work: (job: Job) => Promise<T>): Promise<T> {
  const progress = process.stderr.isTTY ? await liveProgress() : plainProgress();
  const controller = new AbortController();
  let firstSignalMs: number | undefined;
  const interrupt = (): void => {
    // npm passes on the Ctrl-C that the terminal has already sent, so one key press can arrive twice.
    if (Date.now() - (firstSignalMs ??= Date.now()) > REPEATED_SIGNAL_MS) process.exit(EXIT_CODES.inconclusive);
    controller.abort();
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, interrupt);
  try {
    return await work({ progress, signal: controller.signal });
  } finally {
    progress.end();
  }
}
