import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/**
 * A server with a few workers that each take a fixed time, and an unbounded queue. It books its workers by arithmetic,
 * so its capacity is exact however late its timers fire. `/restock` is answered at once, and counted.
 */
export async function startWorkerPool(workers, serviceMs) {
  const freeAtMs = Array(workers).fill(0);
  let restocks = 0;
  const server = createServer((request, response) => {
    const nowMs = performance.now();
    const worker = freeAtMs.indexOf(Math.min(...freeAtMs));
    if (request.url === '/restock') {
      restocks++;
      return response.end();
    }
    if (request.url !== '/') return response.writeHead(401).end();
    freeAtMs[worker] = Math.max(nowMs, freeAtMs[worker]) + serviceMs;
    setTimeout(() => response.end(), freeAtMs[worker] - nowMs);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, restocks: () => restocks };
}
