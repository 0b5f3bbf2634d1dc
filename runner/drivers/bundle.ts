import { join } from 'node:path';
import { build, type BuildFailure, type BuildOptions } from 'esbuild';
import { UsageError } from '../../core/errors.ts';
import { distPath } from '../paths.ts';
import type { Load } from './generator.ts';

/** What both k6 and Node can run. */
const PORTABLE = {
  bundle: true,
  format: 'esm',
  platform: 'neutral',
  mainFields: ['module', 'main'],
  target: 'es2020',
  logLevel: 'silent',
} satisfies BuildOptions;

/** Bundles a user's journeys with what they import, and returns the bundle's path. */
export async function bundleScript(path: string, folder: string): Promise<string> {
  const outfile = join(folder, 'journeys.mjs');
  try {
    await build({ ...PORTABLE, entryPoints: [path], outfile, alias: { stampede: distPath('journey.js') } });
  } catch (error) {
    const problems = (error as BuildFailure).errors.map(({ location, text }) => {
      const hint = /resolve "(node:|k6)/.test(text) ? '. A journey runs on both drivers, so it cannot use either' : '';
      return `${location ? `${location.file}:${location.line}: ` : ''}${text}${hint}`;
    });
    throw new UsageError(problems.join('\n'));
  }
  return outfile;
}

/** One file that k6 can run, alone or under Stampede. It holds no value from the environment or the CSV. */
export async function bundleForK6(
  { playbook, scriptPath }: Pick<Load, 'playbook' | 'scriptPath'>,
  lanes: number,
): Promise<string> {
  const contents = [
    `import { k6Script } from './k6-runtime.js';`,
    scriptPath ? `import scripts from ${JSON.stringify(scriptPath)};` : 'const scripts = [];',
    `const script = k6Script(JSON.parse(${JSON.stringify(JSON.stringify(playbook))}), [scripts].flat(), ${lanes});`,
    'export const { options, setup, teardown } = script;',
    'export default script.play;',
  ].join('\n');
  const { outputFiles } = await build({
    ...PORTABLE,
    stdin: { contents, resolveDir: distPath() },
    external: ['k6', 'k6/*'],
    // Also drops the comments that name this machine's paths.
    minifyWhitespace: true,
    lineLimit: 120,
    write: false,
  });
  return outputFiles[0]!.text;
}
