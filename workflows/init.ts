import { readFile, writeFile } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import { messageOf, UsageError } from '../core/errors.ts';
import { distPath } from '../runner/paths.ts';

/** Writes the commented starter file. An existing file is never replaced. */
export async function writeStarter(path: string, url: string | undefined): Promise<void> {
  if (url !== undefined && !/^https?:\/\/[^\s#]+$/.test(url))
    throw new UsageError('--url must be like http://127.0.0.1:8080.');
  const starter = await readFile(distPath('..', 'examples', 'starter.yaml'), 'utf8');
  const schema = `# yaml-language-server: $schema=${relative(dirname(path), distPath('stampede.schema.json'))}\n`;
  const text = url === undefined ? starter : starter.replace(/(?<=url: )\S+/, () => url);
  await writeFile(path, schema + text, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    const exists = error.code === 'EEXIST';
    throw new UsageError(
      exists ? `${path} exists already. Name another file.` : `Cannot write ${path}: ${messageOf(error)}`,
    );
  });
}
