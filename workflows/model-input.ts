// What `simulate` and `plan` share: reading the user's own settings files, and running without blocking Ctrl-C.
import { existsSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Work } from '../capacity/work.ts';
import type { Config } from '../core/config/file.ts';
import type { Job } from '../core/progress.ts';
import type { Limits } from '../importers/settings/limits.ts';
import { readTextFile } from '../runner/text-file.ts';
import { pathIn } from './config.ts';

const MAX_SETTINGS_MIB = 2;
const PAUSE_EVERY_MS = 100;

/** Fills `system.app` from server.xml, then from Spring's files. Figures in the file itself win over both. */
export async function withSettingsFiles(config: Config): Promise<Config> {
  const { serverXml, spring, profiles, port, ...app } = config.system?.app ?? {};
  if (!serverXml && !spring) return config;
  const read = (fileName: string): Promise<string> => readTextFile(pathIn(config, fileName), MAX_SETTINGS_MIB);
  const exists = (fileName: string): boolean => existsSync(pathIn(config, fileName));
  const variables = process.env;
  const layers: Limits[] = [];
  if (serverXml) {
    const { readServerXml } = await import('../importers/settings/server-xml.ts');
    layers.push(readServerXml(await read(serverXml), serverXml, variables, port));
  }
  if (spring) {
    const { readSpring } = await import('../importers/settings/spring.ts');
    layers.push(await readSpring({ files: spring, profiles, variables, read, exists }));
  }
  const found = layers.flatMap((limits) => Object.entries(limits)).filter(([, value]) => value !== undefined);
  return { ...config, system: { ...config.system, app: { ...Object.fromEntries(found), ...app } } };
}

/** Runs a computation, showing its progress and letting signals in between its pieces. */
export async function perform<T>(work: Work<T>, { progress, signal }: Job): Promise<T> {
  let pausedAtMs = performance.now();
  for (;;) {
    const piece = work.next();
    if (piece.done) return piece.value;
    if (performance.now() - pausedAtMs < PAUSE_EVERY_MS) continue;
    progress?.update(piece.value);
    await setImmediate(undefined, { signal });
    pausedAtMs = performance.now();
  }
}
