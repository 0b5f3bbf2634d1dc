import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../test/support/cli.ts';
import { loadConfig } from '../config.ts';
import { calibratedSystem, saveCalibration } from './save.ts';

const figures = [
  { path: ['app', 'serviceTime'], unit: 'ms', value: 2, margin: 0.5, source: 'measured' },
  { path: ['app', 'maxThreads'], unit: 'count', value: 50, margin: null, source: 'configured' },
];

async function prepare(text, isReference) {
  const dir = scratch();
  const file = join(dir, 'stampede.yaml');
  writeFileSync(file, text);
  return { file, config: await loadConfig(file), calibration: { system: {}, figures, notes: [], dir, isReference } };
}

test("the reference service's costs never replace the user's own", async () => {
  const text = 'system: { app: { serviceTime: 100ms } }\n';
  const { file, config, calibration } = await prepare(text, true);
  const saved = await saveCalibration(calibration, config);
  expect(readFileSync(file, 'utf8')).toBe(text);
  expect((await loadConfig(saved.file)).system.app.serviceTime.mean).toMatchObject({ low: 1.5, likely: 2, high: 2.5 });
});

test('a limit that was read does not shadow server.xml', async () => {
  const { config, calibration } = await prepare('system: { app: { serverXml: server.xml } }\n', false);
  const { app } = await calibratedSystem(calibration, config);
  expect([app.serverXml, app.maxThreads, app.serviceTime.mean.likely]).toEqual(['server.xml', undefined, 2]);
});

test('a file that cannot be edited is left alone, and the measurement is kept', async () => {
  const text = 'system: { app: { serviceTime: &t 1s } }\nslo: { p99: *t }\n';
  const { file, config, calibration } = await prepare(text, false);
  await expect(saveCalibration(calibration, config)).rejects.toThrow(/left as it is.*system\.yaml/);
  expect(readFileSync(file, 'utf8')).toBe(text);
});
