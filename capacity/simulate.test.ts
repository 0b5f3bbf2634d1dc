import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fileSchema } from '../core/config/file.ts';
import { countUsers } from '../core/schedule.ts';
import { modelOf } from './model.ts';
import { simulate } from './simulate.ts';
import { World } from './simulator/world.ts';

const even = (rate, seconds) => ({ arrivals: 'even', stages: [{ rate, duration: `${seconds}s` }] });
const run = (file) => simulate(fileSchema.parse(file));
const outcomes = { won: { status: 201 }, sold_out: { status: 409 }, not_started: { status: 409 } };
const buy = { name: 'buy', path: '/', outcomes };
const journey = (...steps) => [{ name: 'buyer', steps }];

describe('whatever the system', () => {
  const ms = (min, max) => fc.integer({ min, max }).map((value) => `${value}ms`);
  const upTo = (max) => fc.integer({ min: 1, max });
  const files = fc.record({
    seed: upTo(1000),
    stock: upTo(400),
    traffic: fc.constant({ stages: [{ from: 600, to: 0, duration: '2s' }] }),
    journeys: upTo(3).map((clicks) =>
      journey({ name: 'look', path: '/' }, { ...buy, clicks, think: { min: '0ms', max: '50ms' } }),
    ),
    client: fc.record({
      connection: fc.constantFrom('pooled', 'close', 'keep-alive'),
      timeout: ms(50, 4000),
      retries: fc.nat(3),
      backoff: ms(0, 300),
    }),
    system: fc.record({
      app: fc.record({
        servers: upTo(3),
        serviceTime: ms(0, 80),
        cpuPerRequest: ms(0, 8),
        maxThreads: upTo(40),
        maxQueueSize: upTo(100),
        maxConnections: upTo(200),
        acceptCount: upTo(20),
        keepAliveTimeout: ms(0, 3000),
        dbPoolSize: upTo(4),
        dbPoolTimeout: ms(1, 500),
      }),
      redis: fc.record({
        nodes: upTo(3),
        opsPerSecond: fc.integer({ min: 500, max: 5000 }),
        memoryMiB: fc.constantFrom(0.01, 1),
      }),
      mysql: fc.record({ lockHoldTime: ms(0, 20), batchSize: upTo(4), maxConnections: upTo(12) }),
    }),
  });

  test('users and stock are conserved', () => {
    const property = fc.property(files, (file) => {
      const config = fileSchema.parse(file);
      const [ended, winners] = [[], new Set()];
      const sink = {
        sample: ({ user, outcome }) => outcome === 'won' && winners.add(user),
        userEnd: ({ user }) => ended.push(user),
      };
      const fleet = { appServers: file.system.app.servers, redisNodes: file.system.redis.nodes };
      const world = new World(modelOf(config), fleet, sink);
      world.advance(Infinity);
      while (world.clock.nextMs < Infinity) world.clock.wakeNext();

      expect(new Set(ended).size).toBe(ended.length);
      expect(ended.length).toBe(countUsers(config.traffic, config.seed));
      expect(world.sale.orders + world.sale.unitsLeft).toBe(file.stock);
      expect(winners.size).toBeLessThanOrEqual(world.sale.orders);
      for (const { busyThreads, connector } of world.servers) expect([busyThreads, connector.open]).toEqual([0, 0]);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('one seed gives one answer, and another seed another', () => {
    const [file] = fc.sample(files, { seed: 2, numRuns: 1 });
    expect(run(file)).toEqual(run(file));
    expect(run({ ...file, seed: 5000 }).summary).not.toEqual(run(file).summary);
  });
});

describe('each limit gives the rate that it should', () => {
  const servedPerSecond = (system, client = {}) => {
    const { buckets, bucketMs } = run({
      traffic: even(2000, 10),
      client: { timeout: '1h', ...client },
      system,
    }).timeline;
    const steady = buckets.filter(({ startMs }) => startMs >= 2000 && startMs < 10_000);
    return (steady.reduce((sum, { served }) => sum + served, 0) * 1000) / (steady.length * bucketMs);
  };
  const app = { serviceTime: '10ms', maxConnections: 100_000 };

  test.each([
    ['threads', { app: { ...app, maxThreads: 5 } }, 500],
    ['cores', { app: { ...app, cpuPerRequest: '5ms', cores: 2 } }, 400],
    ['part of a core', { app: { ...app, cpuPerRequest: '5ms', cores: 1.5 } }, 300],
    ['the pool', { app: { ...app, dbTime: '20ms', dbPoolSize: 6 } }, 300],
    ['a Redis node', { app, redis: { opsPerSecond: 1000, opsPerRequest: 2.5 } }, 400],
    [
      'a hot key on many nodes',
      { app, redis: { nodes: 9, opsPerSecond: 500, opsPerRequest: 1, hotKeyShare: '100%' } },
      500,
    ],
    [
      'buckets',
      { app, redis: { nodes: 3, opsPerSecond: 300, opsPerRequest: 1, hotKeyShare: '100%', buckets: 3 } },
      900,
    ],
    ['a cache', { app, redis: { opsPerSecond: 250, opsPerRequest: 1 }, cache: { hitShare: '75%' } }, 1000],
    ['the hot row on many servers', { app: { ...app, servers: 8 }, mysql: { lockHoldTime: '2ms' } }, 500],
    ['a row with waiters', { app, mysql: { lockHoldTime: '2ms', lockTimePerWaiter: '0.5ms' } }, 1000 / 6.5],
    ['batches', { app, mysql: { lockHoldTime: '10ms', batchSize: 8 } }, 800],
    ['several rows', { app, mysql: { lockHoldTime: '10ms', rows: 4 } }, 400],
    ['inserts', { app, mysql: { insertsPerSecond: 1000, backgroundWritesPerSecond: 300 } }, 700],
  ])('%s', (_, system, expected) => {
    expect(Math.abs(servedPerSecond(system) / expected - 1)).toBeLessThan(0.04);
  });

  test('idle connections stop a default server at 8,192 users, with its threads idle', () => {
    const file = { traffic: even(1000, 20), client: { timeout: '2s' }, system: { app: { serviceTime: '10ms' } } };
    expect(run({ ...file, client: { ...file.client, connection: 'keep-alive' } }).summary.outcomes.ok.count).toBe(8192);
    expect(run(file).summary.servedShare).toBe(1);
  });

  test.each([
    ['max_connections', { mysql: { lockHoldTime: '1ms', maxConnections: 30 } }],
    ['maxclients', { redis: { maxClients: 24, clientsPerServer: 8 } }],
  ])('the server past %s serves nobody', (_, stores) => {
    expect(run({ traffic: even(100, 4), system: { app: { ...app, servers: 4 }, ...stores } }).summary.servedShare).toBe(
      0.75,
    );
  });

  test('a full Redis refuses further buyers', () => {
    const system = { app, redis: { memoryMiB: 1, bytesPerBuyer: 2 ** 20 / 100 } };
    expect(run({ traffic: even(100, 4), system }).summary.servedShare).toBe(0.25);
  });
});

describe('a sale', () => {
  const system = { app: { serviceTime: '10ms' } };

  test('is early, then won, then sold out, each at its own cost', () => {
    const { summary } = run({
      traffic: even(100, 5),
      opensAt: '1s',
      stock: 50,
      journeys: journey(buy),
      system: { ...system, outcomes: { won: { serviceTime: '80ms' } } },
    });
    const figures = Object.entries(summary.outcomes).map(([name, { count, latencyMs }]) => [
      name,
      count,
      latencyMs.p50,
    ]);
    expect(figures.sort()).toEqual([
      ['not_started', 100, 10],
      ['sold_out', 350, 10],
      ['won', 50, 80],
    ]);
  });

  test('gives a double click one unit', () => {
    const { summary, inside } = run({
      traffic: even(100, 2),
      stock: 50,
      journeys: journey({ ...buy, clicks: 2 }),
      system,
    });
    expect([summary.outcomes.won.count, inside.orders]).toEqual([100, 50]);
  });

  test('repeats until it opens, and only winners go on to pay', () => {
    const steps = [
      { ...buy, think: '90ms', repeat: { times: 100, while: 'not_started' } },
      { name: 'pay', path: '/', when: 'won' },
    ];
    const { summary } = run({ traffic: even(10, 1), opensAt: '2s', stock: 4, journeys: journey(...steps), system });
    expect([summary.outcomes.sold_out.count, summary.steps.pay.requests]).toEqual([6, 4]);
  });

  test('times a poll as one step, and gives it up in the end', () => {
    const file = (limit) => ({
      traffic: even(1, 1),
      opensAt: '1s',
      journeys: journey({ ...buy, poll: { while: 'not_started', every: '240ms', for: limit } }),
      system,
    });
    expect(run(file('5s')).summary).toMatchObject({ requests: 5, latencyMs: { max: 1010 } });
    expect(run(file('500ms')).summary.servedShare).toBe(0);
  });

  test('counts those whom the funnel turns away apart', () => {
    const { summary } = run({ traffic: even(2000, 5), stock: 10, system: { ...system, funnel: { passShare: '10%' } } });
    expect(summary.servedShare).toBe(1);
    expect(summary.outcomes.turned_away.count / 10_000).toBeCloseTo(0.9, 1);
  });

  test('lets winners who wait for the pool block cheap sold-out answers', () => {
    const mysql = { lockHoldTime: '5ms' };
    const { summary } = run({
      traffic: even(1000, 2),
      stock: 400,
      system: { app: { ...system.app, maxThreads: 50 }, mysql },
    });
    expect(summary.outcomes.sold_out.latencyMs.max).toBeGreaterThan(1000);
  });
});

test('work goes on for clients that have left, so an answer as late as the timeout serves nobody', () => {
  const { summary, inside } = run({
    traffic: even(10, 2),
    client: { timeout: '100ms', retries: 2 },
    system: { app: { serviceTime: '100ms' } },
  });
  expect(summary).toMatchObject({ requests: 60, servedShare: 0 });
  expect(inside.wastedRequests).toBeGreaterThan(55);
});

test.each([
  ['linear', 4],
  ['doubling', 3],
])('a dropped SYN is sent again on the %s schedule', (synRetries, droppedHandshakes) => {
  // One user is served and two fill the backlog. The fourth has no room at 0, 1, 2 and 3 s, or at 0, 1 and 3 s.
  const app = { serviceTime: '3500ms', maxConnections: 1, acceptCount: 1, synRetries };
  const { inside } = run({ traffic: even(400, 0.01), client: { connection: 'close', timeout: '1m' }, system: { app } });
  expect(inside).toMatchObject({ droppedHandshakes });
});
