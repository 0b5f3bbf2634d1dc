import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { openRun } from '../../runner/run-directory.ts';

/** A loopback server for the current test. `seen` holds each request, with its body. */
export async function serve(handle, server = createServer()) {
  const seen = [];
  server.on('request', async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const record = {
      method: request.method,
      url: request.url,
      headers: request.headers,
      body,
      port: request.socket.remotePort,
    };
    seen.push(record);
    await handle(record, response);
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen, server };
}

export function recordsOf(dir) {
  const records = { samples: [], users: [] };
  openRun(dir).replay({ sample: (sample) => records.samples.push(sample), userEnd: (end) => records.users.push(end) });
  records.users.sort((a, b) => a.user - b.user);
  return records;
}

export const evenly = (rate, duration) => ({ arrivals: 'even', stages: [{ rate, duration }] });
