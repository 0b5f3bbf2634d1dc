import { expect, test } from 'vitest';
import { FAULT_KINDS, faultsSchema } from '../../core/config/faults.ts';
import { topologySchema } from '../../core/config/service.ts';
import { checkFaults, faultableStack } from './requirements.ts';

const faults = (kind) => faultsSchema.parse([{ do: kind, at: '1s' }]);
const topology = topologySchema.parse({});

test("no built-in fault is applied to the user's own system", () => {
  for (const kind of FAULT_KINDS)
    expect(() => checkFaults(faults(kind), { topology: undefined })).toThrow(/`run` and `heal`/);
});

test('no store that Stampede did not start is faulted', () => {
  const target = { topology, givenStores: { redis: true, mysql: true } };
  for (const kind of FAULT_KINDS.filter((kind) => /^(redis|database)\./.test(kind)))
    expect(() => checkFaults(faults(kind), target)).toThrow(/did not start/);
  expect(() => checkFaults(faults('service.kill'), target)).not.toThrow();
});

test.each([
  ['replica.stall', 'replica'],
  ['order-database.kill', 'orderDatabase'],
  ['hot-database.freeze', 'hotDatabase'],
])('%s names the part that the topology lacks', (kind, key) => {
  expect(() => checkFaults(faults(kind), { topology })).toThrow(`service.topology.${key}`);
  expect(() => checkFaults(faults(kind), { topology: { ...topology, [key]: true } })).not.toThrow();
});

test('only a store with a network fault is reached through a relay', () => {
  expect(faultableStack([...faults('order-database.delay'), ...faults('redis.kill')]).relays).toEqual([
    'order-database',
  ]);
});
