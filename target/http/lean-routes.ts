import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyInstance, FastifySchema } from 'fastify';
import { Refused } from '../bounds/limiter.ts';
import { ID_LENGTH } from '../ids.ts';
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

export interface LeanRoute {
  name: keyof typeof requestDurations;
  method: 'GET' | 'POST';
  url: string;
  /** Documentation only: a handler checks its own input, which is cheaper. */
  docs: FastifySchema;
  /** Returns a promise only when it has to wait, so an answer from memory costs none. */
  answer(id: string, request: IncomingMessage): Encoded | Promise<Encoded>;
}

/** The public routes. They write straight to the socket, past Fastify's hooks and serialisers. */
export class LeanRoutes {
  /** Requests that wait for a store. A client that leaves does not end its request. */
  unfinished = 0;
  isClosing = false;
  private readonly shortcuts: { route: LeanRoute; idAt: number; pattern: RegExp }[] = [];

  constructor(
    private readonly app: FastifyInstance,
    private readonly gateway: Gateway,
    private readonly caps: ServletCaps | null,
  ) {}

  add(route: LeanRoute): void {
    const { method, url, docs } = route;
    const idAt = url.indexOf(':id');
    if (idAt > 0) this.shortcuts.push({ route, idAt, pattern: RegExp(`^${url.replace(':id', `\\w{${ID_LENGTH}}`)}$`) });
    this.app.route<{ Params: { id?: string } }>({
      method,
      url,
      config: { isPublic: true, swaggerTransform: () => ({ url, schema: docs }) },
      handler: (request, reply) => this.serve(route, request.params.id ?? '', request.raw, reply.hijack().raw),
    });
  }

  /** Serves a request that is spelt in the plainest way, with no body, before Fastify sees it. Says whether it did. */
  takeShortcut(request: IncomingMessage, response: ServerResponse): boolean {
    const { method, url = '', headers } = request;
    if ((headers['content-length'] ?? '0') !== '0' || 'transfer-encoding' in headers) return false;
    for (const { route, idAt, pattern } of this.shortcuts) {
      if (method !== route.method || !pattern.test(url)) continue;
      this.serve(route, url.slice(idAt, idAt + ID_LENGTH), request, response);
      return true;
    }
    return false;
  }

  private serve(route: LeanRoute, id: string, request: IncomingMessage, response: ServerResponse): void {
    if (this.caps) void this.caps.serve(request, response, () => this.handle(route, id, request, response));
    else void this.handle(route, id, request, response);
  }

  private handle(
    route: LeanRoute,
    id: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): void | Promise<void> {
    const startMs = performance.now();
    const refusal = this.gateway.refusalOf(request);
    const answer = refusal ? GATEWAY_REFUSALS[refusal] : route.answer(id, request);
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
