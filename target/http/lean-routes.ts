import type { ServerResponse } from 'node:http';
import type { FastifyInstance, FastifyRequest, FastifySchema } from 'fastify';
import { Refused } from '../bounds/limiter.ts';
import { noteFailure } from '../jobs.ts';
import type { Gateway } from '../mechanisms/gateway.ts';
import type { ServletCaps } from '../mechanisms/servlet-caps.ts';
import { histograms } from '../metrics.ts';
import { encodeAnswer, type Encoded, problem, RETRY_SOON, write } from './responses.ts';

export const requestDurations = histograms('request_duration_seconds', 'Time to answer a request.', 'route', [
  'purchase',
  'status',
  'product',
  'page',
  'search',
  'product_order',
  'order',
]);

const GATEWAY_REFUSALS = { crawler: problem(403, 'Crawlers are not served here'), busy: encodeAnswer('busy') };
const UNAVAILABLE = problem(503, 'A store did not answer. Try again', RETRY_SOON);

export type PublicRequest = FastifyRequest<{ Params: { id: string }; Querystring: Record<string, unknown> }>;

export interface LeanRoute {
  name: keyof typeof requestDurations;
  method: 'GET' | 'POST';
  url: string;
  /** Documentation only: a handler checks its own input, which is cheaper. */
  docs: FastifySchema;
  /** Returns a promise only when it has to wait, so an answer from memory costs none. */
  answer(request: PublicRequest): Encoded | Promise<Encoded>;
}

/** Public routes write straight to the socket, past Fastify's hooks and serialisers. */
export class LeanRoutes {
  /** Requests that wait for a store. A client that leaves does not end its request. */
  unfinished = 0;
  isClosing = false;

  constructor(
    private readonly app: FastifyInstance,
    private readonly gateway: Gateway,
    private readonly caps: ServletCaps | null,
  ) {}

  add(route: LeanRoute): void {
    const { method, url, docs } = route;
    this.app.route({
      method,
      url,
      config: { isPublic: true, swaggerTransform: () => ({ url, schema: docs }) },
      handler: (request, reply) => {
        reply.hijack();
        const handle = (): void | Promise<void> => this.handle(route, request as PublicRequest, reply.raw);
        void (this.caps ? this.caps.serve(request.raw, reply.raw, handle) : handle());
      },
    });
  }

  private handle(route: LeanRoute, request: PublicRequest, response: ServerResponse): void | Promise<void> {
    const startMs = performance.now();
    const refusal = this.gateway.refusalOf(request.raw);
    const answer = refusal ? GATEWAY_REFUSALS[refusal] : route.answer(request);
    if (!(answer instanceof Promise)) return this.finish(route, response, answer, startMs);

    this.unfinished++;
    const finish = (encoded: Encoded): void => {
      this.unfinished--;
      this.finish(route, response, encoded, startMs);
    };
    return answer.then(finish, (error) => {
      noteFailure(route.name, error);
      finish(error instanceof Refused ? encodeAnswer('busy') : UNAVAILABLE);
    });
  }

  private finish(route: LeanRoute, response: ServerResponse, answer: Encoded, startMs: number): void {
    if (this.isClosing) response.shouldKeepAlive = false;
    write(response, answer);
    requestDurations[route.name].observeSince(startMs);
  }
}
