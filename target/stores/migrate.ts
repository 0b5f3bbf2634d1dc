import { createConnection } from 'mysql2/promise';
import { SetupError } from '../settings.ts';
import { CONNECT_TIMEOUT_MS, LONG_TIMEOUT_MS, serverOf } from './database.ts';

/** Migration N takes a database to format N. DDL cannot be rolled back, so each statement is safe to run again. */
export type Migrations = string[][];

/**
 * Creates the database and brings it to the latest format. Many processes may call this at once.
 * `purpose` is stored with it, so that a change of layout which would hide rows is refused.
 */
export async function migrate(url: string, name: string, purpose: string, migrations: Migrations): Promise<void> {
  // A connection of its own, because a named lock outlives a release to a pool.
  const connection = await createConnection({ uri: serverOf(url), connectTimeout: CONNECT_TIMEOUT_MS });
  connection.on('error', () => {});
  const run = async <Rows>(sql: string, values: unknown[] = []): Promise<Rows> =>
    (await connection.query({ sql, values, timeout: LONG_TIMEOUT_MS }))[0] as Rows;
  try {
    const [{ locked }] = await run<[{ locked: number }]>('SELECT GET_LOCK(?, 50) AS locked', [name]);
    if (!locked) throw new Error(`another process is still migrating ${name}`);
    await run("SET autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'");
    await run('CREATE DATABASE IF NOT EXISTS ?? CHARACTER SET ascii COLLATE ascii_bin', [name]);
    await run('USE ??', [name]);
    await run(`CREATE TABLE IF NOT EXISTS format (
      id TINYINT PRIMARY KEY, version INT NOT NULL, purpose VARCHAR(64) NOT NULL) ENGINE = InnoDB`);
    await run('INSERT IGNORE INTO format VALUES (1, 0, ?)', [purpose]);
    const [found] = await run<[{ version: number; purpose: string }]>('SELECT version, purpose FROM format');
    if (found.version > migrations.length)
      throw new SetupError(`${name} has format ${found.version}, newer than ${migrations.length}. Upgrade Stampede`);
    if (found.purpose !== purpose)
      throw new SetupError(
        `${name} holds ${found.purpose}, not ${purpose}. Restore the layout, or use a new namespace`,
      );
    for (const statements of migrations.slice(found.version)) {
      for (const sql of statements) await run(sql);
      await run('UPDATE format SET version = version + 1');
    }
  } finally {
    connection.destroy();
  }
}
