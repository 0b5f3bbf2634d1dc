import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { requireProgram } from '../../runner/programs/install.ts';
import { httpAddress, LOOPBACK, type Server, startServer } from '../../runner/stack/server.ts';

/** A target that costs as little as possible: every request wins. */
export async function startWinningNginx(folder: string): Promise<Server> {
  const { command } = await requireProgram({ names: ['nginx'] });
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${folder};`);
  return startServer(async (port) => {
    const { listen, url } = httpAddress(LOOPBACK, port);
    const config = `daemon off; master_process off; pid ${folder}/pid; error_log stderr notice;
      events { worker_connections 16000; }
      http {
        access_log off; keepalive_requests 1000000000; default_type application/json; ${temporary.join(' ')}
        server { listen ${listen} backlog=4096; return 201 '{"outcome":"won","orderId":"$connection_requests"}'; }
      }`;
    await writeFile(join(folder, 'nginx.conf'), config);
    const args = ['-c', join(folder, 'nginx.conf'), '-e', 'stderr'];
    return { title: 'nginx', command: [...command, ...args], port, url, ready: /RLIMIT_NOFILE/ };
  }, {});
}
