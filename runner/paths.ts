import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const packageRoot = dirname(createRequire(import.meta.url).resolve('stampede/package.json'));

/** A built file, found the same way from the source and from an installed package. */
export function distPath(...parts: string[]): string {
  return join(packageRoot, 'dist', ...parts);
}
