import { readFile } from 'node:fs/promises';
import type { Config, ConfigInput } from '../core/config/file.ts';
import { parseConfig } from '../core/config/parse.ts';

/** Reads a file. Overrides, such as those from flags, replace whole sections. */
export async function loadConfig(source: string, overrides: ConfigInput = {}): Promise<Config> {
  return parseConfig(await readFile(source, 'utf8'), source, (data) => ({ ...(data as object), ...overrides }));
}
