import { readFile, stat } from 'node:fs/promises';
import { UsageError } from '../core/errors.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path',
  EISDIR: 'it is a folder. Name a file',
  EACCES: 'permission is denied',
};

/** A user's UTF-8 file, without its byte-order mark and with plain line ends. */
export async function readTextFile(path: string, maxMiB: number): Promise<string> {
  try {
    if ((await stat(path)).size > maxMiB * 2 ** 20) throw new Error(`it is over the limit of ${maxMiB} MiB`);
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)).replace(/\r\n?/g, '\n');
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const cause = error instanceof TypeError ? 'it is not UTF-8 text. Save it as UTF-8' : (CAUSES[code] ?? message);
    throw new UsageError(`Cannot read ${path}: ${cause}.`);
  }
}
