import type { Step } from '../config/journeys.ts';
import type { Client } from '../config/traffic.ts';
import { userRandom } from '../random.ts';
import { type Fate, Outcome, type Sink } from '../sample.ts';
import { Answer, type Ruling } from './answer.ts';
import { CookieJar } from './cookies.ts';
import type { Surroundings } from './playbook.ts';
import type { Scope } from './template.ts';
import type { Timers } from './timers.ts';
import { failedReply, type Request, type Session, type Transport } from './transport.ts';

/** What the users of one lane share. */
export interface Venue {
  seed: number;
  client: Client;
  urls: string[];
  surroundings: Surroundings;
  transport: Transport;
  timers: Timers;
  sink: Sink;
}

/** One step, ready to send. */
export interface Call {
  name: string;
  /** undefined when a value that it needs is missing, so that nothing can be sent. */
  request: Request | undefined;
  rule: (answer: Answer) => Ruling;
  poll: Step['poll'];
  claim: { item: string; buyer: string; readOrderId: ((json: unknown) => unknown) | undefined } | undefined;
}

const POLL_TIMEOUT: Ruling = { outcome: Outcome.pollTimeout, fate: 'unserved', isRetryable: false };

/** One arrival. It keeps its own schedule, so a step is timed from when it was due, not from when it was sent. */
export class User implements Scope {
  readonly seed: number;
  readonly surroundings: Surroundings;
  variables: Map<string, unknown> | undefined;
  templateDraws = 0;
  fate: Fate = 'served';
  private readonly session: Session;
  private cookies: CookieJar | undefined;
  private nextRandom: (() => number) | undefined;

  /** `readyMs` is when the next step is due. */
  constructor(
    private readonly venue: Venue,
    readonly number: number,
    public readyMs: number,
  ) {
    this.seed = venue.seed;
    this.surroundings = venue.surroundings;
    this.session = venue.transport.session(number % venue.urls.length);
  }

  get url(): string {
    return this.venue.urls[this.number % this.venue.urls.length]!;
  }

  random(): number {
    return (this.nextRandom ??= userRandom(this.seed, this.number))();
  }

  think(ms: number): Promise<void> {
    return this.venue.timers.until((this.readyMs += ms));
  }

  /** Sends a step, with its retries and polls, and records each request. */
  async send({ name, request, rule, poll, claim }: Call): Promise<Answer> {
    const { client, timers, sink } = this.venue;
    const dueMs = this.readyMs;
    let retriesLeft = client.retries;
    for (let attemptDueMs = dueMs; ;) {
      const askedMs = timers.now();
      const reply = request ? await this.session.send(this.withCookies(request)) : failedReply(Outcome.missingValue);
      const endMs = timers.now();
      const startMs = reply.sentMs === undefined ? askedMs : timers.now(reply.sentMs);
      if (reply.cookies && request) (this.cookies ??= new CookieJar()).store(reply.cookies, this.fullPath(request));

      const answer = new Answer(reply);
      let ruling: Ruling = reply.failure
        ? { outcome: reply.failure, fate: 'unserved', isRetryable: request !== undefined }
        : rule(answer);
      let waitMs: number | undefined;
      if (ruling.isRetryable && retriesLeft-- > 0) waitMs = client.backoffMs;
      else if (poll?.while.includes(ruling.outcome)) {
        if (endMs + poll.everyMs - dueMs <= poll.forMs) waitMs = poll.everyMs;
        else ruling = POLL_TIMEOUT;
      }

      const { outcome, fate } = ruling;
      const orderId = outcome === Outcome.won ? claim?.readOrderId?.(answer.json()) : undefined;
      sink.sample({
        user: this.number,
        step: name,
        outcome,
        dueMs,
        startMs,
        endMs,
        lateMs: startMs - attemptDueMs,
        status: reply.status,
        fate,
        endsStep: waitMs === undefined,
        claim: claim && { item: claim.item, buyer: claim.buyer, orderId: String(orderId ?? '') },
      });

      if (waitMs === undefined) {
        this.readyMs = Math.max(this.readyMs, endMs);
        if (fate !== 'served' && this.fate !== 'unserved') this.fate = fate;
        answer.outcome = outcome;
        answer.fate = fate;
        return answer;
      }
      attemptDueMs = endMs + waitMs;
      if (waitMs > 0) await timers.until(attemptDueMs);
    }
  }

  private withCookies(request: Request): Request {
    return this.cookies ? this.cookies.apply(request, this.fullPath(request)) : request;
  }

  /** As the server sees it, with any prefix from the target's URL. */
  private fullPath(request: Request): string {
    return this.url.replace(/^\w+:\/\/[^/]*/, '') + request.path;
  }
}
