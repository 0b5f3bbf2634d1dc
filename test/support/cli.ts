import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { distPath } from '../../runner/paths.ts';

/** A folder that is removed when the current test ends. */
export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), 'stampede-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Runs the built command. It never rejects: check `exitCode`. */
export function stampede(args, options = {}) {
  return execa(process.execPath, [distPath('stampede.js'), ...args], { reject: false, ...options });
}

/** Runs it with --json, and adds the parsed output. */
export async function stampedeJson(args, options = {}) {
  const { exitCode, stdout, stderr } = await stampede([...args, '--json'], options);
  if (stdout === '') throw new Error(`stampede ${args.join(' ')} exited ${exitCode} with no output:\n${stderr}`);
  return { exitCode, stderr, json: JSON.parse(stdout) };
}

export function writeConfig(dir, config, name = 'stampede.yaml') {
  writeFileSync(join(dir, name), stringify(config));
  return join(dir, name);
}
