// A process of its own, so that its CPU is the load's alone. Prints requests per CPU second.
import autocannon from 'autocannon';

const [url = '', seconds] = process.argv.slice(2);
let buyers = 0;
let wins = 0;

const play = (duration: number): Promise<unknown> =>
  autocannon({
    url,
    duration,
    connections: 64,
    requests: [
      {
        method: 'POST',
        path: '/orders',
        setupRequest: (request) => ({ ...request, headers: { 'x-buyer-id': `u${buyers++}` } }),
        onResponse(_, body) {
          if ((JSON.parse(body) as { outcome: string }).outcome === 'won') wins++;
        },
      },
    ],
  });

await play(1);
wins = 0;
const before = process.cpuUsage();
await play(Number(seconds));
const { user, system } = process.cpuUsage(before);
console.log(wins / ((user + system) / 1e6));
