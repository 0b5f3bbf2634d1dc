import { describe, expect, test } from 'vitest';
import { fileSchema } from '../core/config/file.ts';
import { systemSchema } from '../core/config/system.ts';
import { sizeByBounds } from './bounds.ts';
import { withInput } from './inputs.ts';
import { modelOf } from './model.ts';
import { plan } from './plan.ts';
import { simulate } from './simulate.ts';
import { simulateModel, tryFleet } from './trial.ts';
import { complete } from './work.ts';

const steady = (rate, seconds = 3) => ({ stages: [{ rate, duration: `${seconds}s` }] });
const app = { serviceTime: '100ms' };
const base = { traffic: steady(10_000), slo: { p99: '250ms' }, system: { app } };
const configOf = (file) => fileSchema.parse({ ...base, ...file });
const planOf = (file) => plan(configOf(file));

describe('a count', () => {
  test('is the utilisation count plus the spares, beside the rule of thumb', () => {
    expect(planOf({})).toMatchObject({
      recommended: { appServers: 9, redisNodes: null },
      minimum: { appServers: 5 },
      bottleneck: 'app.threads',
      ruleOfThumb: { appServers: 10 },
      unsizedTiers: ['Redis', 'MySQL'],
      serverLost: { verdict: 'pass' },
      twiceTheTraffic: { onThisFleet: { verdict: 'fail' }, recommended: { appServers: 16 } },
    });
  });

  test('is the simulated minimum where the SLO asks for more, and one fewer fails', () => {
    const system = { app: { serviceTime: { mean: '40ms', distribution: 'exponential' }, maxThreads: 2 } };
    const config = configOf({ traffic: steady(200, 100), system, planning: { maxUtilization: '95%', spares: 0 } });
    const { recommended, forUtilization } = plan(config);
    expect(recommended.appServers).toBeGreaterThan(forUtilization.appServers);
    expect(simulate(config, { servers: recommended.appServers }).verdict).toBe('pass');
    expect(simulate(config, { servers: recommended.appServers - 1 }).verdict).toBe('fail');
  });

  test.each([
    ['app.cpu', { system: { app: { serviceTime: '10ms', cpuPerRequest: '2ms', cores: 4 } } }, 9],
    ['app.dbPool', { system: { app: { serviceTime: '1ms', dbTime: '5ms' } } }, 9],
    ['app.connections', { traffic: steady(1000, 70), client: { connection: 'keep-alive' } }, 12],
  ])('can be set by %s', (bottleneck, file, appServers) => {
    expect(planOf(file)).toMatchObject({ bottleneck, recommended: { appServers } });
  });

  test.each([
    [0.5, 1, 1],
    [1, 3, 1],
    [2, 3, 2],
    [3, 5, 3],
  ])('of Redis at %d operations a request is %i, and %i by the rule', (opsPerRequest, ours, rule) => {
    const bounds = sizeByBounds(systemSchema.parse({ app, redis: { opsPerRequest } }), 10_000);
    expect(bounds).toMatchObject({
      recommended: { redisNodes: ours },
      ruleOfThumb: { appServers: 10, redisNodes: rule },
    });
  });

  test('for a day of traffic comes from a shortened run, and says so', () => {
    const { recommended, warnings } = planOf({ traffic: steady(200, 86_400) });
    expect(recommended.appServers).toBe(2);
    expect(warnings[0]).toContain('at most 300 s');
  });

  test('is priced', () => {
    const planning = { prices: { appServer: 100, redisNode: 10, database: 1 } };
    expect(planOf({ system: { app, redis: { opsPerRequest: 2 } }, planning }).cost.total).toBe(9 * 100 + 6 * 10);
  });

  test('comes with the cheapest change that saves servers', () => {
    const [cheapest] = planOf({ traffic: steady(1000, 70), client: { connection: 'keep-alive' } }).options;
    expect(cheapest).toMatchObject({
      changes: [{ key: 'system.app.keepAliveTimeout' }],
      recommended: { appServers: 2 },
    });
  });

  test('is called measured only when its costs are', () => {
    const serviceTime = { low: '95ms', likely: '100ms', high: '105ms', source: 'measured' };
    expect(planOf({ system: { app: { serviceTime } } }).basis).toBe('measured');
    expect(planOf({ system: { app: { serviceTime }, redis: { opsPerRequest: 1 } } }).basis).toBe('configured');
    expect(planOf({ system: undefined }).basis).toBe('estimate');
  });
});

describe('where no count works', () => {
  test.each([
    ['mysql.hotRow', { system: { app, mysql: { lockHoldTime: '2ms', writeShare: '10%' } } }],
    ['mysql.hotRow', { stock: 1000, system: { app, mysql: { lockHoldTime: '2ms' } } }],
    [
      'mysql.hotRow',
      { stock: 1000, system: { app, mysql: { lockHoldTime: '30ms', batchSize: 1000, insertsPerSecond: 9000 } } },
    ],
    [
      'mysql.writes',
      { system: { app, mysql: { insertsPerSecond: 5000, backgroundWritesPerSecond: 4500, writeShare: '10%' } } },
    ],
    [
      'mysql.writes',
      { system: { app, mysql: { insertsPerSecond: 500, backgroundWritesPerSecond: 600, writeShare: '0.1%' } } },
    ],
    ['redis.hotKey', { system: { app, redis: { opsPerRequest: 3, hotKeyShare: '50%' } } }],
    ['mysql.connections', { traffic: steady(20_000, 2), system: { app, mysql: {} } }],
    ['redis.node', { system: { app, redis: { opsPerRequest: 1, clientsPerServer: 2000 } } }],
    ['app.threads', { system: { app: { serviceTime: '300ms' } } }],
  ])('it names %s, and each remedy holds on the whole fleet (%#)', (bottleneck, file) => {
    const config = configOf(file);
    const { recommended, options, ...rest } = plan(config);
    expect([recommended, rest.bottleneck]).toEqual([null, bottleneck]);
    expect(options.length).toBeGreaterThan(0);
    for (const { changes, recommended: counts } of options) {
      const changed = changes.reduce((each, { key, value }) => withInput(each, key, value), config);
      const fleet = { appServers: counts.appServers, redisNodes: counts.redisNodes ?? 1 };
      expect(simulateModel(modelOf(changed), fleet).misses).toEqual([]);
    }
  });

  test('a small stock is no obstacle, though its writes come faster than the row takes them', () => {
    expect(planOf({ stock: 40, system: { app, mysql: { lockHoldTime: '2ms' } } }).recommended.appServers).toBe(9);
  });

  test('a store that is over the limit but meets the SLO gets a count and a warning', () => {
    const { recommended, bottleneck, warnings } = planOf({
      system: { app, mysql: { lockHoldTime: '2ms', writeShare: '4%' } },
    });
    expect([recommended.appServers, bottleneck]).toEqual([9, 'mysql.hotRow']);
    expect(warnings[0]).toContain('no count lowers it');
  });
});

describe('demand', () => {
  const demand = { users: 500_000, within: '60s' };
  const planFor = (more, system) => plan(fileSchema.parse({ demand: { ...demand, ...more }, system }));

  test('needs 7 servers when even with one request, and over 100 when half come in 5 s with three', () => {
    expect(planFor({ burstShare: '0%', requestsPerUser: 1 }, { app }).recommended.appServers).toBe(7);
    expect(planFor({ burstShare: '50%', burstWithin: '5s', requestsPerUser: 3 }, { app }).recommended.appServers).toBe(
      109,
    );
  });

  test('alone gives a cautious estimate of every tier, its range and three questions', () => {
    const { recommended, basis, uncertainty, conditions, unsizedTiers, prediction, twiceTheTraffic } = planFor({
      stock: 5000,
    });
    const { low, likely, high } = uncertainty.appServers;
    expect([basis, unsizedTiers, prediction.verdict]).toEqual(['estimate', [], 'pass']);
    expect(low <= 7 && likely < recommended.appServers && recommended.appServers < high && high > 100).toBe(true);
    expect(uncertainty.odds).toBeCloseTo(0.9, 1);
    expect(uncertainty.questions).toHaveLength(3);
    expect(conditions.map(({ resource }) => resource)).toContain('redis.hotKey');
    expect(twiceTheTraffic.recommended.appServers).toBeGreaterThan(recommended.appServers);
  });
});

describe('a range', () => {
  const serviceTime = { low: '50ms', likely: '100ms', high: '200ms' };

  test('is sized at the quantile of its triangle', () => {
    // The 90th percentile is 200 − √(0.1 × 150 × 100) = 161 ms, and 12 servers at 70% hold up to 168 ms.
    const { recommended, uncertainty } = planOf({ system: { app: { serviceTime } } });
    expect(recommended.appServers).toBe(13);
    expect(uncertainty.appServers).toEqual({ low: 5, likely: 9, high: 16 });
    expect(uncertainty.odds).toBeCloseTo(1 - 32 ** 2 / 15_000, 1);
  });

  test('whose harsh end cannot work gets the likely count, with lower odds', () => {
    const { recommended, uncertainty, warnings } = planOf({ slo: { p99: '120ms' }, system: { app: { serviceTime } } });
    expect(recommended).not.toBeNull();
    expect(uncertainty.odds).toBeLessThan(0.6);
    expect(warnings[0]).toContain('harsh ends');
  });
});

test('a tenth of a fleet predicts what the whole does', () => {
  const stages = [
    { rate: 50_000, duration: '2s' },
    { rate: 10_000, duration: '2s' },
  ];
  const system = {
    app,
    redis: { opsPerRequest: 1, hotKeyShare: '10%' },
    mysql: { lockHoldTime: '0.5ms', maxConnections: 1000 },
  };
  const model = modelOf(configOf({ traffic: { stages }, stock: 2000, system }));
  const [whole, part] = [1, 0.1].map(
    (share) => complete(tryFleet(model, { appServers: 20, redisNodes: 10 }, { share })).summary,
  );
  expect(part.latencyMs.p99 / whole.latencyMs.p99).toBeCloseTo(1, 1);
  expect(part.outcomes.won.latencyMs.p99 / whole.outcomes.won.latencyMs.p99).toBeCloseTo(1, 1);
});
