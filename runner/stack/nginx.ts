import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { distPath } from '../paths.ts';
import type { Program } from '../programs/find.ts';
import { httpAddress, LOOPBACK, type Server, startServer } from './server.ts';

const TEMP_PATHS = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];

export interface NginxOptions {
  program: Program;
  folder: string;
  upstreams: Server[];
  host: string;
  port?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** The frame around the service's shipped locations. As root, workers would be `nobody`, who cannot enter the folder. */
function configuration(listen: string, upstreams: Server[]): string {
  return `${process.getuid?.() === 0 ? 'user root;' : ''}
daemon off;
pid nginx.pid;
error_log stderr notice;
events { worker_connections 16384; }
http {
  access_log off;
  ${TEMP_PATHS.map((name) => `${name}_temp_path ${name};`).join(' ')}
  proxy_cache_path cache keys_zone=stampede:10m max_size=100m;
  upstream stampede {
    ${upstreams.map(({ spec }) => `server ${LOOPBACK}:${spec.port} max_fails=0;`).join(' ')}
    keepalive 256;
  }
  server {
    listen ${listen} backlog=8192;
    include ${JSON.stringify(distPath('..', 'target', 'nginx.conf'))};
  }
}
`;
}

export function startNginx({ program, folder, upstreams, host, ...options }: NginxOptions): Promise<Server> {
  return startServer(async (port) => {
    const { listen, url } = httpAddress(host, port);
    await writeFile(join(folder, 'nginx.conf'), configuration(listen, upstreams));
    const command = [...program.command, '-p', `${folder}/`, '-c', 'nginx.conf', '-e', 'stderr'];
    return { title: 'nginx', command, port, url, ready: /start worker process \d/ };
  }, options);
}
