import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import swagger from '@fastify/swagger';
import Fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import { collectDefaultMetrics, register } from 'prom-client';
import { paths } from '../contract.ts';
import { noteFailure } from '../jobs.ts';
import { ServletCaps } from '../mechanisms/servlet-caps.ts';
import type { Parts } from '../parts.ts';
import type { Sales } from '../sale/sales.ts';
import { addAdminApi } from './admin-api.ts';
import { addCatalogueApi } from './catalogue-api.ts';
import { sweepIdleConnections } from './idle-connections.ts';
import { LeanRoutes } from './lean-routes.ts';
import { addOrderApi } from './order-api.ts';
import { RequestError } from './responses.ts';
import { addSaleApi } from './sale-api.ts';

const MAX_BODY_BYTES = 32_768;
const MAX_CONNECTIONS = 50_000;
const LISTEN_BACKLOG = 8192;
/** For a whole request to arrive. It does not limit the answer. */
const RECEIVE_TIMEOUT_MS = 5000;
const SERVER_OPTIONS = {
  headersTimeout: RECEIVE_TIMEOUT_MS,
  requestTimeout: RECEIVE_TIMEOUT_MS,
  connectionsCheckingInterval: 500,
};
const CLOSE_POLL_MS = 20;
/** A request that is on its way when we begin to close is still served. */
const CLOSE_GRACE_MS = 100;

declare module 'fastify' {
  interface FastifyContextConfig {
    isPublic?: boolean;
  }
}

export interface HttpServer {
  /** Returns the URL. */
  listen(host: string, port: number): Promise<string>;
  close(): Promise<void>;
}

function createApp(takeShortcut: (request: IncomingMessage, response: ServerResponse) => boolean): FastifyInstance {
  const app = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    serverFactory: (route) =>
      createServer(SERVER_OPTIONS, (request, response) => takeShortcut(request, response) || route(request, response)),
    // A bare 503 would leave the buyer unsure, so a request that still arrives is served.
    return503OnClosing: false,
    forceCloseConnections: false,
  });
  app.server.maxConnections = MAX_CONNECTIONS;

  // Clients label an empty body in all sorts of ways, and `curl -d` labels JSON as a form.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'string' }, async (_: unknown, body: string) => {
    try {
      return body === '' ? undefined : (JSON.parse(body) as unknown);
    } catch {
      throw new RequestError(400, 'The body is not JSON');
    }
  });
  app.setNotFoundHandler((_, reply) => reply.code(404).send({ error: `No such route here. See ${paths.openApi}` }));
  app.setErrorHandler((error: FastifyError, _, reply) => {
    const { statusCode = 503 } = error;
    if (statusCode >= 500) noteFailure('a request', error);
    if (statusCode === 401) reply.header('www-authenticate', 'Bearer');
    return reply.code(statusCode).send({ error: error.message });
  });
  return app;
}

function addOperationsApi(app: FastifyInstance, { stores, saleSwitch }: Parts): void {
  const about = (summary: string): object => ({ schema: { tags: ['operations'], summary } });
  collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });
  // These walk every socket, which slows a scrape just when it matters, and promtool refuses their names.
  for (const kind of ['handles', 'requests', 'resources'])
    for (const suffix of ['', '_total']) register.removeSingleMetric(`nodejs_active_${kind}${suffix}`);

  app.get(paths.health, about('200 while the process lives'), async () => ({ status: 'alive' }));
  app.get(paths.ready, about('200 while the process can sell, else 503'), async (_, reply) => {
    const database = await stores.main.jobs.rows('SELECT 1').then(Boolean, () => false);
    const redis = !saleSwitch.isTripped;
    const ready = database && (redis || saleSwitch.fallsBack);
    return reply.code(ready ? 200 : 503).send({ ready, database, redis });
  });
  app.get(paths.metrics, about('Prometheus metrics'), async (_, reply) =>
    reply.type(register.contentType).send(await register.metrics()),
  );
  app.get(paths.openApi, about('This description'), async () => app.swagger());
}

export async function buildServer(parts: Parts, sales: Sales, adminToken: string): Promise<HttpServer> {
  const { settings } = parts;
  const app = createApp((request, response) => routes.takeShortcut(request, response));
  await app.register(swagger, {
    openapi: {
      info: { title: 'Stampede reference flash-sale service', version: '1' },
      components: { securitySchemes: { adminToken: { type: 'http', scheme: 'bearer' } } },
    },
  });
  const caps = settings.caps && new ServletCaps(app.server, settings.caps, parts.stores.main.selling);
  if (caps) {
    app.addHook('onRequest', (request, _, done) => {
      if (!request.routeOptions.config.isPublic) caps.connections.exempt(request.raw.socket);
      done();
    });
  } else sweepIdleConnections(app.server);

  const routes: LeanRoutes = new LeanRoutes(app, parts.gateway, caps);
  if (settings.roles.includes('sale')) addSaleApi(routes, sales);
  if (settings.roles.includes('catalogue')) addCatalogueApi(routes, parts, sales);
  if (settings.roles.includes('orders')) addOrderApi(routes, parts, sales);
  addAdminApi(app, parts, sales, adminToken);
  addOperationsApi(app, parts);

  return {
    listen: (host, port) => app.listen({ host, port, backlog: LISTEN_BACKLOG }),
    async close() {
      routes.isClosing = true;
      await sleep(CLOSE_GRACE_MS);
      const sweeper = setInterval(() => app.server.closeIdleConnections(), CLOSE_POLL_MS);
      await app.close();
      clearInterval(sweeper);
      while (routes.unfinished > 0) await sleep(CLOSE_POLL_MS);
    },
  };
}
