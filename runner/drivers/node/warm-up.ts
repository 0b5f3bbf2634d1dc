import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { devNull } from 'node:os';
import type { Journey } from '../../../core/config/journeys.ts';
import { CountingSink } from '../../../core/play/counts.ts';
import { playLane } from '../../../core/play/lane.ts';
import type { Playbook } from '../../../core/play/playbook.ts';
import { peakPerSecond, steadyStage } from '../../../core/schedule.ts';
import { SampleWriter } from '../../sample-file.ts';
import { nodeTransport } from './transport.ts';

const WARM_UP_MS = 300;
const MIN_PER_SECOND = 100;
const MAX_PER_SECOND = 10_000;

const BODY = '{"outcome":"won","orderId":"1"}';
const ANSWER = `HTTP/1.1 201 Created\r\ncontent-type: application/json\r\ncontent-length: ${BODY.length}\r\n\r\n${BODY}`;

const JOURNEY: Journey = {
  name: 'warm-up',
  weight: 1,
  steps: [
    {
      name: 'buy',
      method: 'POST',
      path: '/{{user}}',
      headers: { 'x-buyer-id': 'u{{user}}' },
      outcomes: { won: { status: [201], json: { outcome: ['won'] }, served: true, retry: false } },
      extract: {},
      clicks: 1,
      claim: { buyer: 'u{{user}}', item: '', orderId: 'orderId' },
    },
  ],
};

/** Linux stops a threaded process for about 10 ms each time that its table of descriptors doubles. It never shrinks. */
function growDescriptorTable(count: number): void {
  const opened: number[] = [];
  try {
    while (opened.length < count) opened.push(openSync(devNull, 'r'));
  } catch {
    // The process's limit is reached, so the table is as large as it gets.
  }
  for (const descriptor of opened) closeSync(descriptor);
}

/** Cold code sends late. This plays made-up users against a server in this process, so the target sees none of it. */
export async function warmUp(real: Playbook, samplePath: string): Promise<void> {
  const peak = peakPerSecond(real.traffic.stages);
  growDescriptorTable(Math.min(peak, MAX_PER_SECOND));

  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('data', () => socket.write(ANSWER)).on('error', () => {});
    server.once('done', () => socket.destroy());
  }).setMaxListeners(0);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const perSecond = Math.min(MAX_PER_SECOND, Math.max(MIN_PER_SECOND, 3 * peak));
  const playbook: Playbook = {
    ...real,
    urls: [`http://127.0.0.1:${(server.address() as AddressInfo).port}`],
    client: { connection: 'pooled', timeoutMs: 5000, retries: 0, backoffMs: 0 },
    traffic: { arrivals: 'poisson', stages: [steadyStage(perSecond, perSecond > MIN_PER_SECOND ? WARM_UP_MS : 50)] },
    journeys: [JOURNEY],
  };
  const writer = new SampleWriter(samplePath);
  await playLane({
    playbook,
    scripts: [],
    surroundings: { runId: '', zeroEpochMs: Date.now(), variables: {}, env: {}, data: undefined },
    transport: nodeTransport(playbook),
    sink: new CountingSink(writer),
    lane: 0,
    lanes: 1,
  });
  writer.close();
  server.emit('done');
  server.close();
}
