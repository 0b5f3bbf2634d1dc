import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { configFrom } from '../../workflows/config.ts';
import { runScope } from '../../core/play/template.ts';
import { readSqlLedgers } from '../../runner/sql-ledger.ts';
import { withDatabase } from '../../runner/stack/clients.ts';
import { startStores } from '../../runner/stack/stores.ts';
import { scratch, stampedeJson, writeConfig } from '../support/cli.ts';

let stores;
beforeAll(async () => void (stores = await startStores({})));
afterAll(() => stores?.stop());

async function testShop(args, { oversell = '', edit = (config) => config } = {}) {
  const env = { SHOP_MYSQL_URL: stores.mysqlUrl, SHOP_ADMIN_KEY: 'the-admin-key', SHOP_OVERSELL: oversell, PORT: '0' };
  const shop = execa(process.execPath, ['--import', 'tsx', 'examples/shop/server.ts'], { env, reject: false });
  onTestFinished(() => void shop.kill());
  const url = String(await once(shop.stdout, 'data')).trim();
  const cwd = scratch();
  cpSync('examples/shop', cwd, { recursive: true });
  writeConfig(cwd, edit(parse(readFileSync('examples/shop/stampede.yaml', 'utf8'))));
  const result = await stampedeJson(['run', '--url', url, '--out', 'out', ...args], { cwd, env });
  return { ...result, dir: join(cwd, 'out') };
}

const audited = ({ checks }) =>
  Object.fromEntries(checks.filter(({ kind }) => kind === 'audit').map(({ name, verdict }) => [name, verdict]));
const CLEAN = {
  'no oversell': 'pass',
  'one order a buyer': 'pass',
  'wins match orders': 'pass',
  'sold out is true': 'pass',
};

test.each(['node', 'k6'])('the example tests a shop with its own API on %s, and saves no secret', async (driver) => {
  const { json, dir, stderr } = await testShop(['--driver', driver]);
  expect(audited(json)).toEqual(CLEAN);
  expect(json.summary).toMatchObject({
    users: 100,
    servedShare: 1,
    outcomes: { won: { count: 40 }, sold_out: { count: 60 } },
  });
  expect(json.audit).toMatchObject({ stock: 40, unitsSold: 40, buyers: 40 });

  const saved = [
    ...readdirSync(dir).map((name) => readFileSync(join(dir, name), 'latin1')),
    stderr,
    JSON.stringify(json),
  ].join();
  expect(saved).toContain('1800000000000000');
  for (const secret of ['the-admin-key', 'demo-password', new URL(stores.mysqlUrl).password])
    expect(saved).not.toContain(secret);
  expect(saved).not.toMatch(/[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-/);
});

test.each(['node', 'k6'])('the audit catches an oversell planted in the shop, on %s', async (driver) => {
  const edit = (config) => (driver === 'k6' ? { ...config, journeys: undefined, script: 'journeys.ts' } : config);
  const { exitCode, json } = await testShop(['--driver', driver, '--duration', '2s', '--stock', '20'], {
    oversell: '1',
    edit,
  });
  expect(exitCode).toBe(1);
  expect(audited(json)).toEqual({ ...CLEAN, 'no oversell': 'fail' });
  expect(json.audit.unitsSold).toBeGreaterThan(20);
});

test("the audit's queries cannot write, and users' text stays text in them", async () => {
  await withDatabase(stores.mysqlUrl, async (connection) => {
    await connection.query('CREATE DATABASE audited');
    await connection.query("CREATE TABLE audited.t (gone BIT) AS SELECT 'x''; --1' AS User_Id, 2 AS n, b'1' AS gone");
    await connection.query('CREATE FUNCTION audited.wipe() RETURNS INT BEGIN DELETE FROM audited.t; RETURN 1; END');
  });
  const scope = runScope({ runId: '', zeroEpochMs: 0, variables: { id: "x'; --" }, env: {}, data: undefined });
  const read = (orders) => readSqlLedgers(configFrom({ audit: { mysql: stores.mysqlUrl, orders } }).audit, 5, scope);
  await expect(read('SELECT audited.wipe() AS buyer')).rejects.toThrow(/READ ONLY/);
  await expect(read('SELECT 1 AS buyer; DROP TABLE audited.t')).rejects.toThrow(/audit.orders failed/);
  await expect(read('SELECT User_Id FROM audited.t')).rejects.toThrow(/AS buyer/);
  const [ledger] = await read(
    "SELECT User_Id AS Buyer, n AS QUANTITY, gone AS released FROM audited.t WHERE User_Id = '{{id}}1' AND {{id}} <> ''",
  );
  expect(ledger.rows).toMatchObject([{ buyer: "x'; --1", quantity: 2, released: true }]);
});
