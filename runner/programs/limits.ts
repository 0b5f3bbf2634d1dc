// Limits of this machine that can make the load generator, and not the system under test, the bottleneck.
import { readFile, statfs } from 'node:fs/promises';
import { availableParallelism, tmpdir, totalmem } from 'node:os';
import { execa } from 'execa';

export interface Limit {
  name: string;
  /** Undefined where this system does not tell. */
  value: number | undefined;
  wanted: number;
  remedy: string;
}

const BYTES_PER_GIB = 2 ** 30;

async function kernelSetting(name: string): Promise<number[]> {
  const text = await readFile(`/proc/sys/${name.replaceAll('.', '/')}`, 'utf8').catch(() => '');
  return text.match(/\d+/g)?.map(Number) ?? [];
}

/** Node raises its own limit to the hard one, and its children inherit that. */
async function openFiles(): Promise<number> {
  const { stdout } = await execa('/bin/sh', ['-c', 'ulimit -n']);
  return stdout === 'unlimited' ? Number.MAX_SAFE_INTEGER : Number(stdout);
}

export async function machineLimits(): Promise<Limit[]> {
  const [firstPort, lastPort] = await kernelSetting('net.ipv4.ip_local_port_range');
  const [backlog] = await kernelSetting('net.core.somaxconn');
  const disk = await statfs(tmpdir());
  return [
    {
      name: 'Cores',
      value: availableParallelism(),
      wanted: 2,
      remedy: 'The generator and the service would share one core. Use a larger machine.',
    },
    { name: 'Memory, GiB', value: totalmem() / BYTES_PER_GIB, wanted: 2, remedy: 'Use a larger machine.' },
    {
      name: 'Temporary space, GiB',
      value: (disk.bavail * disk.bsize) / BYTES_PER_GIB,
      wanted: 2,
      remedy: `Free space in ${tmpdir()}, or set TMPDIR to a folder on another disk.`,
    },
    {
      name: 'Open files',
      value: await openFiles(),
      wanted: 16_384,
      remedy: 'Each connection takes one. Run: sudo prlimit --pid $$ --nofile=65536',
    },
    {
      name: 'Ports for connections',
      value: firstPort && lastPort && lastPort - firstPort + 1,
      wanted: 20_000,
      remedy: 'Run: sudo sysctl -w net.ipv4.ip_local_port_range="32768 65535"',
    },
    {
      name: 'Accept queue',
      value: backlog,
      wanted: 4096,
      remedy: 'A burst of connections would be dropped. Run: sudo sysctl -w net.core.somaxconn=4096',
    },
  ];
}
