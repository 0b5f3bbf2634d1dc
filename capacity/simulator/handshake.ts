// Connecting to a full listen backlog.
import type { Call } from './call.ts';
import { type Sleeper, TIE_MS } from './clock.ts';
import type { Connector } from './connector.ts';
import { dataResendMs, ORPHAN_RESENDS, synResendMs } from './kernel.ts';
import type { Request } from './request.ts';

/** The SYN was dropped. The client's kernel sends it again until the client gives up. */
export function awaitSynResend(call: Call): void {
  const { clock, app } = call.user.world;
  const nextMs = synResendMs(clock.nowMs, call.droppedSyns++, app.synRetries);
  if (nextMs < call.deadlineMs - TIE_MS) clock.wakeAt(nextMs, call);
}

export function resendSyn(call: Call): void {
  const { connector } = call.user.server;
  const isAnswered = connector.hadRoomAtThisTick();
  if (connector.admitsHandshake()) connector.enqueue(connector.newRequest(call));
  else if (isAnswered) new DroppedAck(connector.newRequest(call), connector).tryAgain();
  else awaitSynResend(call);
}

/**
 * The SYN was answered, but the last ACK was dropped. The client thinks that it is connected and resends its request,
 * even after it has closed the socket. The server resends its SYN-ACK. Either completes the handshake if there is room.
 */
class DroppedAck implements Sleeper {
  private dataResends = 0;
  private synAckResends = 0;
  private synAckAtMs = 0;

  constructor(
    private readonly request: Request,
    private readonly connector: Connector,
  ) {}

  wake(): void {
    if (this.connector.admitsHandshake()) this.connector.enqueue(this.request);
    else if (this.request.call || this.dataResends < ORPHAN_RESENDS) this.tryAgain();
  }

  tryAgain(): void {
    const { connection, user } = this.request;
    const { clock } = user.world;
    if (connection.dataAtMs <= clock.nowMs) connection.dataAtMs = dataResendMs(clock.nowMs, this.dataResends++);
    if (this.synAckAtMs <= clock.nowMs) this.synAckAtMs = synResendMs(clock.nowMs, this.synAckResends++, 'doubling');
    clock.wakeAt(Math.min(connection.dataAtMs, this.synAckAtMs), this);
  }
}
