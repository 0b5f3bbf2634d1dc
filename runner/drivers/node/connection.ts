import { Socket, type SocketConstructorOpts } from 'node:net';
import { buildConnector, Client } from 'undici';

const readBuffer = Buffer.alloc(64 * 1024);

/** Gives undici each chunk as it arrives. Node's own stream would allocate 64 KiB for it, and wait a tick. */
class DirectSocket extends Socket {
  private chunk: Buffer | null = null;

  constructor() {
    super({ onread: { buffer: readBuffer, callback: (size: number) => this.receive(size) } } as SocketConstructorOpts);
  }

  /** Node calls it with 0 to start reading, and to notice the end. */
  override read(size?: number): unknown {
    if (size === 0) return super.read(0);
    const { chunk } = this;
    this.chunk = null;
    return chunk;
  }

  private receive(size: number): boolean {
    this.chunk = Buffer.from(readBuffer.subarray(0, size));
    this.emit('readable');
    return true;
  }
}

/** Like undici's connector, which returns its socket though its type does not say so. */
export type Connect = (...args: Parameters<buildConnector.connector>) => Socket;

const connectDirectly: Connect = ({ hostname, port }, connected) => {
  const socket = new DirectSocket();
  const failed = (error: Error): void => connected(error, null);
  socket.once('error', failed).setNoDelay(true);
  return socket.connect(Number(port || 80), hostname, () => connected(null, socket.off('error', failed)));
};

export function connectorFor(protocol: string, insecure: boolean): Connect {
  if (protocol === 'http:') return connectDirectly;
  return buildConnector({ timeout: 0, rejectUnauthorized: !insecure }) as Connect;
}

/** One socket at a time. undici's Pool scans its clients for a free one, which is slow with thousands. */
export class Connection {
  readonly client: Client;
  private socket: Socket | undefined;

  constructor(origin: string, options: Client.Options, connect: Connect) {
    this.client = new Client(origin, { ...options, connect: (...args) => void (this.socket = connect(...args)) });
  }

  /** Also stops a handshake, which the client alone would let go on. */
  destroy(): void {
    this.client.destroy(() => {});
    this.socket?.destroy();
  }
}
