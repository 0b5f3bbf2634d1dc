// Initialising a data directory takes seconds, and copying one takes milliseconds, so an empty one is cached.
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { UsageError } from '../../core/errors.ts';
import type { Job } from '../../core/progress.ts';
import { cachePath, describeProgram, onPath, type Program } from '../programs/find.ts';
import { spawnWatched, temporaryFolder } from './child.ts';

/** What every start of the server needs. `--no-defaults` must come first. */
export function baseArgs(program: Program, dataFolder: string): string[] {
  return [
    '--no-defaults',
    `--datadir=${dataFolder}`,
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
    // Emulators lack asynchronous I/O.
    ...(program.native ? [] : ['--innodb-use-native-aio=0']),
  ];
}

function initialiseCommand(program: Program, dataFolder: string): string[] {
  const args = baseArgs(program, dataFolder);
  if (program.name === 'mysql')
    return [...program.command, ...args, '--initialize-insecure', '--loose-innodb-redo-log-capacity=8M'];
  const beside = join(dirname(realpathSync(program.path)), '../bin/mariadb-install-db');
  const installer = existsSync(beside) ? beside : onPath('mariadb-install-db');
  if (!installer) throw new UsageError('MariaDB is here without mariadb-install-db. Install its whole server package.');
  return [installer, ...args, '--skip-test-db', '--skip-name-resolve', '--innodb-log-file-size=4M'];
}

async function initialise(program: Program, template: string, job: Job): Promise<void> {
  job.progress?.say(`Preparing ${describeProgram(program)} for its first use`);
  await mkdir(dirname(template), { recursive: true });
  const draft = await temporaryFolder(`${template}-draft-`);
  try {
    const data = join(draft.path, 'data');
    const child = spawnWatched([...initialiseCommand(program, data), `--tmpdir=${draft.path}`]);
    const [[exitCode], ...output] = await Promise.all([
      once(child, 'exit', { signal: job.signal }),
      text(child.stdout),
      text(child.stderr),
    ]).finally(() => child.kill('SIGKILL'));
    if (exitCode !== 0) throw new UsageError(`${describeProgram(program)} could not initialise:\n${output.join('')}`);
    // It holds MySQL's server id, which a replica must not share with its primary.
    await rm(join(data, 'auto.cnf'), { force: true });
    await rename(data, template).catch((error: unknown) => {
      const anotherRunWasFirst = existsSync(template);
      if (!anotherRunWasFirst) throw error;
    });
  } finally {
    await draft.remove();
  }
}

/** An initialised data directory with no password in it, to copy and never to start. */
export async function databaseTemplate(program: Program, job: Job): Promise<string> {
  const template = cachePath('templates', `${program.name}-${program.version}`);
  if (!existsSync(template)) await initialise(program, template, job);
  return template;
}
