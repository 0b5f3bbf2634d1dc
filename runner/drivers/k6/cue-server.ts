import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Cue } from '../../../core/play/playbook.ts';

export interface CueServer {
  url: string;
  /** Resolves when k6 has loaded and asks for its cue. */
  asked: Promise<void>;
  answer(cue: Cue): void;
  close(): void;
}

/** k6 takes an unknown time to load, so its setup() waits here, and all generators start together. */
export async function startCueServer(): Promise<CueServer> {
  // The cue may hold tokens, and other users of this machine can reach the port.
  const path = `/${randomUUID()}`;
  const server = createServer({ requestTimeout: 0 });
  let waiting: ServerResponse | undefined;
  const asked = new Promise<void>((resolve) => {
    server.on('request', (request, response) => {
      if (request.url !== path) return response.writeHead(404).end();
      waiting = response;
      resolve();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    asked,
    answer: (cue) => void waiting?.end(JSON.stringify(cue)),
    close: () => server.close().closeAllConnections(),
  };
}
