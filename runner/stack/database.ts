import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Program } from '../programs/find.ts';
import { withDatabase } from './clients.ts';
import { baseArgs } from './database-template.ts';
import { LOOPBACK, newSecret, type Server, startServer } from './server.ts';

const USER = 'stampede';

export interface DatabaseOptions {
  program: Program;
  template: string;
  folder: string;
  /** Keeps a binary log, for a replica to follow. */
  logsChanges?: boolean;
  signal?: AbortSignal | undefined;
}

/** Runs before the first connection is taken, so no account is ever open without a password. */
function accountsSql(password: string): string {
  return [
    'SET sql_log_bin = 0',
    "DROP USER IF EXISTS 'root'@'localhost'",
    `CREATE USER IF NOT EXISTS '${USER}'@'${LOOPBACK}' IDENTIFIED BY '${password}'`,
    `GRANT ALL ON *.* TO '${USER}'@'${LOOPBACK}' WITH GRANT OPTION`,
  ]
    .map((statement) => `${statement};\n`)
    .join('');
}

/** Commits are durable: the log is flushed to disk before each is acknowledged. */
export async function startDatabase({
  program,
  template,
  folder,
  logsChanges,
  signal,
}: DatabaseOptions): Promise<Server> {
  const password = newSecret();
  const dataFolder = join(folder, 'data');
  const accountsFile = join(folder, 'accounts.sql');
  // With no TLS, MySQL's login needs the server's key. Fetching it is safe on loopback.
  const urlOptions = program.name === 'mysql' ? '/?allowPublicKeyRetrieval=true' : '';
  await cp(template, dataFolder, { recursive: true });
  await writeFile(accountsFile, accountsSql(password), { mode: 0o600 });
  return startServer(
    (port) => ({
      title: 'The database',
      command: [
        ...program.command,
        ...baseArgs(program, dataFolder),
        `--bind-address=${LOOPBACK}`,
        `--port=${port}`,
        `--server-id=${port}`,
        `--init-file=${accountsFile}`,
        `--tmpdir=${folder}`,
        // Relative to the data directory, since a socket's path must be short.
        '--socket=db.sock',
        '--pid-file=db.pid',
        '--relay-log=relay',
        '--skip-name-resolve',
        '--max-connections=1000',
        '--character-set-server=utf8mb4',
        '--innodb-flush-log-at-trx-commit=1',
        ...(logsChanges ? ['--log-bin=binlog', '--binlog-format=ROW', '--sync-binlog=1'] : ['--skip-log-bin']),
        ...(program.name === 'mysql' ? ['--mysqlx=OFF', '--performance-schema=OFF'] : []),
      ],
      port,
      url: `mysql://${USER}:${password}@${LOOPBACK}:${port}${urlOptions}`,
      ready: /ready for connections/,
    }),
    { signal },
  );
}

/** Both must be new, so that the replica can follow from the start of the log. */
export async function replicate(program: Program, primary: Server, replica: Server): Promise<void> {
  const { password } = new URL(primary.url);
  const change =
    program.name === 'mysql'
      ? 'CHANGE REPLICATION SOURCE TO SOURCE_HOST=?, SOURCE_PORT=?, SOURCE_USER=?, SOURCE_PASSWORD=?, SOURCE_CONNECT_RETRY=1, GET_SOURCE_PUBLIC_KEY=1'
      : 'CHANGE MASTER TO MASTER_HOST=?, MASTER_PORT=?, MASTER_USER=?, MASTER_PASSWORD=?, MASTER_CONNECT_RETRY=1';
  await withDatabase(replica.url, async (connection) => {
    await connection.query(change, [LOOPBACK, primary.spec.port, USER, password]);
    await connection.query('START REPLICA');
  });
}
