import { readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import type { Database } from '../stores/database.ts';

const TICKS_PER_SECOND = 100;

export interface ProcessUse {
  cpuSeconds: number;
  memoryBytes: number;
}

/** SQL cannot tell a server's CPU time or resident memory. Linux can, where the server is on this machine. */
export class PrimaryProcess {
  private pidFile: string | null | undefined;

  constructor(private readonly database: Database) {}

  async read(): Promise<ProcessUse | null> {
    if (this.pidFile === undefined) {
      const [server] = await this.database.rows<{ host: string; pidFile: string }>(
        'SELECT @@hostname AS host, @@pid_file AS pidFile',
      );
      this.pidFile = server?.host === hostname() ? server.pidFile : null;
    }
    if (this.pidFile === null) return null;
    try {
      const pid = Number(await readFile(this.pidFile, 'utf8'));
      const [stat, status] = await Promise.all([
        readFile(`/proc/${pid}/stat`, 'utf8'),
        readFile(`/proc/${pid}/status`, 'utf8'),
      ]);
      const [userTicks, systemTicks] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12, 14);
      return {
        cpuSeconds: (Number(userTicks) + Number(systemTicks)) / TICKS_PER_SECOND,
        memoryBytes: Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) * 1024,
      };
    } catch {
      // Another user's server, or not Linux.
      return null;
    }
  }
}
