// Builds dist/. A file named NAME.entry.ts is a Node program, and NAME.browser.ts(x) a script for a page.
import { existsSync } from 'node:fs';
import { chmod, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

const sourceFolders = ['cli', 'workflows', 'runner', 'scenarios', 'target', 'reports'];

const listings = await Promise.all(
  sourceFolders
    .filter(existsSync)
    .map(async (folder) => (await readdir(folder, { recursive: true })).map((file) => join(folder, file))),
);

function entries(suffix: RegExp): Record<string, string> {
  const files = listings.flat().filter((file) => suffix.test(file));
  return Object.fromEntries(files.map((file) => [basename(file).replace(suffix, ''), file]));
}

/** Pages inline Vega and Vega-Lite as their makers minified them, each under its licence. */
async function vegaScript(): Promise<string> {
  const parts = ['vega', 'vega-lite'].map(async (name) => {
    const licence = await readFile(`node_modules/${name}/LICENSE`, 'utf8');
    const code = await readFile(`node_modules/${name}/build/${name}.min.js`, 'utf8');
    return `/* ${name}\n${licence}*/\n${code.replace(/^\/\/# sourceMappingURL.*/m, '')}`;
  });
  return (await Promise.all(parts)).join('\n');
}

await rm('dist', { recursive: true, force: true });
await Promise.all([
  build({
    entryPoints: entries(/\.entry\.ts$/),
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
  }),
  build({ entryPoints: entries(/\.browser\.tsx?$/), outdir: 'dist/browser', bundle: true, minify: true }),
]);
await writeFile('dist/browser/vega.js', await vegaScript());
await chmod('dist/stampede.js', 0o755);
