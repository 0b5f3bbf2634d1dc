import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { EMULATOR, type ProgramName, PROGRAMS } from './catalogue.ts';

/** Servers are often installed outside an ordinary user's PATH. */
const SERVER_FOLDERS = ['/usr/local/sbin', '/usr/sbin', '/usr/libexec', '/opt/homebrew/bin'];
const VERSION_TIMEOUT_MS = 60_000;

export interface Program {
  name: ProgramName;
  /** The binary, after its emulator if it needs one. */
  command: string[];
  path: string;
  native: boolean;
  version: string;
}

export function cachePath(...parts: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'stampede', ...parts);
}

/** Where a conda-forge package is installed. */
export function condaPrefix(condaPackage: string, native: boolean): string {
  return cachePath(native ? 'native' : 'linux-64', condaPackage);
}

export function onPath(binary: string): string | undefined {
  return (
    which.sync(binary, { path: [process.env.PATH, ...SERVER_FOLDERS].join(delimiter), nothrow: true }) ?? undefined
  );
}

export function findEmulator(): string[] | undefined {
  const qemu = onPath(EMULATOR.binary);
  return qemu && existsSync(join(EMULATOR.libraries, 'lib64')) ? [qemu, '-L', EMULATOR.libraries] : undefined;
}

/** In order of preference: PATH, the cache, and the cache under emulation. */
function* candidates(name: ProgramName): Generator<{ emulator: string[]; path: string }> {
  const { binaries, condaPackage } = PROGRAMS[name];
  for (const path of binaries.map(onPath)) if (path) yield { emulator: [], path };
  if (!condaPackage) return;
  const cached = (native: boolean): string[] =>
    binaries.map((binary) => join(condaPrefix(condaPackage, native), 'bin', binary)).filter(existsSync);
  for (const path of cached(true)) yield { emulator: [], path };
  const emulator = findEmulator();
  if (emulator) for (const path of cached(false)) yield { emulator, path };
}

const found = new Map<ProgramName, Program>();

export async function findProgram(name: ProgramName): Promise<Program | undefined> {
  if (found.has(name)) return found.get(name);
  const { versionArgs, versionPattern } = PROGRAMS[name];
  for (const { emulator, path } of candidates(name)) {
    const command = [...emulator, path];
    const { all } = await execa({ all: true, reject: false, timeout: VERSION_TIMEOUT_MS })`${command} ${versionArgs}`;
    const version = versionPattern.exec(all ?? '')?.[1];
    if (!version) continue;
    const program = { name, command, path, native: emulator.length === 0, version };
    found.set(name, program);
    return program;
  }
  return undefined;
}

export function findK6(): Promise<Program | undefined> {
  return findProgram('k6');
}

export function describeProgram({ name, version, native }: Program): string {
  return `${PROGRAMS[name].title} ${version}${native ? '' : ' (emulated)'}`;
}
