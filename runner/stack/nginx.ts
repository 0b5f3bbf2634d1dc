import { copyFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { distPath } from '../paths.ts';
import type { Program } from '../programs/find.ts';
import { httpAddress, LOOPBACK, type Server, startServer } from './server.ts';

export interface NginxOptions {
  program: Program;
  folder: string;
  upstreams: Server[];
  host: string;
  port?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** Runs the service's shipped configuration, which includes the two files written here. */
export async function startNginx({ program, folder, upstreams, host, ...options }: NginxOptions): Promise<Server> {
  await copyFile(distPath('..', 'target', 'nginx.conf'), join(folder, 'nginx.conf'));
  const upstreamLines = upstreams.map(({ spec }) => `server ${LOOPBACK}:${spec.port} max_fails=0;\n`);
  await writeFile(join(folder, 'upstream.conf'), upstreamLines.join(''));
  // As root, workers would become `nobody`, who cannot enter the folder.
  const globals = `daemon off; error_log stderr notice; ${process.getuid?.() === 0 ? 'user root;' : ''}`;
  return startServer(async (port) => {
    const { listen, url } = httpAddress(host, port);
    await writeFile(join(folder, 'listen.conf'), `listen ${listen} backlog=8192;\n`);
    const command = [...program.command, '-p', `${folder}/`, '-c', 'nginx.conf', '-g', globals];
    return { title: 'nginx', command, port, url, ready: /start worker process \d/ };
  }, options);
}
