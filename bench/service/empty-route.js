// The ceiling for reads: Fastify with one route that does nothing.
import Fastify from 'fastify';

const app = Fastify();
app.route({ method: ['GET', 'POST'], url: '/empty', handler: (_, reply) => void reply.send() });
console.log(await app.listen({ host: '127.0.0.1', port: Number(process.env.PORT) }));
