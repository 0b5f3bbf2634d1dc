// The reference flash-sale service, as a process. docs/service.md describes STAMPEDE_SERVICE.
import { startService } from './service.ts';
import { parseLaunch } from './settings.ts';

/** With a store down, a process cannot finish its work. Whatever it has acknowledged is durable anyway. */
const STOP_LIMIT_MS = 15_000;

try {
  const service = await startService(parseLaunch(process.env.STAMPEDE_SERVICE));
  let stopping: Promise<void> | undefined;
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.on(signal, () => {
      setTimeout(() => process.exit(1), STOP_LIMIT_MS);
      stopping ??= service.stop().then(() => process.exit(0));
    });
  }
  console.log(JSON.stringify({ url: service.url }));
} catch (error) {
  console.error(`The service cannot start: ${(error as Error).message}`);
  process.exit(2);
}
