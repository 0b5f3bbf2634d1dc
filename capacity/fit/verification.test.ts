import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileSchema } from '../../core/config/file.ts';
import { scheduleDurationMs } from '../../core/schedule.ts';
import { judge } from '../../core/verdict.ts';
import { modelOf } from '../model.ts';
import { peakOf } from '../peak.ts';
import { usesOf } from '../resources.ts';
import { standInFor } from './stand-in.ts';
import { checkFleets, nextFleet, realMinimumOf } from './verification.ts';

const expected = { minimum: 5, recommended: 8, spares: 1, planMinimum: 5 };
const room = { servers: 12, requestsPerSecond: 2000, sockets: 8000, dbConnections: 200, durationMs: 60_000 };

function verify(verdictAt, expectation = expected) {
  const trials = [];
  for (let servers; (servers = nextFleet(trials, expectation)) !== undefined;) {
    const verdict = verdictAt(servers);
    trials.push({ servers, measured: { verdict, reason: verdict === 'pass' ? null : 'Too slow.' } });
  }
  const { verdict } = judge(checkFleets(trials, expectation));
  return [verdict, realMinimumOf(trials), trials.map((trial) => trial.servers)];
}
const needing = (minimum) => (servers) => (servers >= minimum ? 'pass' : 'fail');

test.each([
  [5, ['pass', 5, [8, 4, 5]]],
  [4, ['pass', 4, [8, 4, 3]]],
  [6, ['pass', 6, [8, 4, 5, 6]]],
  [7, ['fail', 7, [8, 4, 5, 6, 7]]],
  [1, ['fail', 1, [8, 4, 3, 2, 1]]],
  [9, ['fail', null, [8]]],
])('a fleet that really needs %i', (minimum, result) => expect(verify(needing(minimum))).toEqual(result));

test('an invalid run, or a stand-in unlike the plan, proves nothing', () => {
  expect(verify((servers) => (servers < 5 ? 'inconclusive' : 'pass'))[0]).toBe('inconclusive');
  expect(verify(needing(5), { ...expected, planMinimum: 7 })[0]).toBe('inconclusive');
});

test('a stand-in fits the room, and keeps the use of threads, cores and pools', () => {
  const between = (min, max) => fc.integer({ min, max });
  const systems = fc.record({
    rate: between(100, 200_000),
    servers: between(1, 300),
    serviceMs: between(5, 500),
    cpuUs: between(100, 5000),
    dbMs: between(0, 30),
  });
  fc.assert(
    fc.property(systems, ({ rate, servers, serviceMs, cpuUs, dbMs }) => {
      const app = { serviceTime: `${serviceMs}ms`, cpuPerRequest: `${cpuUs}us`, dbTime: `${dbMs}ms` };
      const model = modelOf(fileSchema.parse({ traffic: { stages: [{ rate, duration: '5m' }] }, system: { app } }));
      const standIn = standInFor(model, servers, room);
      const useOf = (of, count) =>
        usesOf(of, peakOf(of), { appServers: count, redisNodes: 1 }).filter(
          (use) => use.resource !== 'app.connections',
        );
      const small = useOf(standIn.model, servers * standIn.fleetShare);
      useOf(model, servers).forEach((use, i) => expect(small[i].utilization / use.utilization).toBeCloseTo(1, 6));
      expect(peakOf(standIn.model).requestsPerSecond).toBeLessThanOrEqual(room.requestsPerSecond + 1e-6);
      expect(scheduleDurationMs(standIn.model.traffic.stages)).toBeCloseTo(room.durationMs);
      expect(standIn.model.cost.serviceMs).toBeGreaterThanOrEqual(standIn.model.cost.cpuMs - 1e-6);
    }),
    { seed: 1 },
  );
});

test('a long schedule is cut to its busiest minute, and says so', () => {
  const stages = [100, 900, 100].map((rate, i) => ({ rate, duration: i === 1 ? '20s' : '10m' }));
  const model = modelOf(fileSchema.parse({ traffic: { stages }, system: { app: { serviceTime: '100ms' } } }));
  const { model: small, scaled } = standInFor(model, 1, room);
  expect(small.traffic.stages).toContainEqual({ fromPerSecond: 900, toPerSecond: 900, durationMs: 20_000 });
  expect(scaled).toEqual(['Only the busiest 60 s of the traffic are played.']);
});
