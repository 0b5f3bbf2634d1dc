import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { pipeline } from 'node:stream/promises';
import { LOOPBACK } from './server.ts';

/** What the network does to the bytes between a client and a store. */
export type Weather =
  /** Each reply arrives late. */
  | { kind: 'delay'; delayMs: number }
  /** Nothing passes and nothing is refused. As after TCP's retransmissions, the bytes arrive once it ends. */
  | { kind: 'black-hole' }
  /** Requests are delivered, and for a share of them, the first included, the connection is cut in place of the reply. */
  | { kind: 'drop-reply'; share: number };

/** A TCP relay on loopback, through which network faults are applied. */
export class Relay {
  /** Chunks that have met the current weather. */
  chunks = 0;
  private weather: Weather | undefined;
  private cleared: Promise<void> = Promise.resolve();
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => void this.carry(client));

  constructor(private readonly storePort: number) {}

  async listen(): Promise<number> {
    await once(this.server.listen(0, LOOPBACK), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  /** Returns the function that ends it. */
  impose(weather: Weather): () => void {
    let release: () => void;
    this.weather = weather;
    this.chunks = 0;
    this.cleared = new Promise((resolve) => (release = resolve));
    return () => {
      this.weather = undefined;
      release();
    };
  }

  async close(): Promise<void> {
    for (const socket of this.sockets) socket.destroy();
    await once(this.server.close(), 'close');
  }

  private async carry(client: Socket): Promise<void> {
    const store = connect({ port: this.storePort, host: LOOPBACK, noDelay: true });
    this.sockets.add(client).add(store);
    // Either side may vanish at any time, which is the point of a drill.
    await Promise.allSettled([
      pipeline(client, (chunks) => this.weathered(chunks, 'request'), store),
      pipeline(store, (chunks) => this.weathered(chunks, 'reply'), client),
    ]);
    for (const socket of [client, store]) this.sockets.delete(socket.destroy());
  }

  private async *weathered(chunks: AsyncIterable<Buffer>, direction: 'request' | 'reply'): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      const { weather } = this;
      if (weather && (direction === 'reply' || weather.kind === 'black-hole')) {
        const earlier = this.chunks++;
        if (weather.kind === 'delay') await sleep(weather.delayMs);
        else if (weather.kind === 'black-hole') await this.cleared;
        else if (Math.ceil(this.chunks * weather.share) > Math.ceil(earlier * weather.share))
          throw new Error('dropped');
      }
      yield chunk;
    }
  }
}
