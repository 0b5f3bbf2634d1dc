import { expect, test } from 'vitest';
import { assess } from './assess.ts';

const OVERSOLD = {
  item: '',
  stock: 0,
  sold: 1,
  perBuyerLimit: 1,
  opensMs: null,
  closesMs: null,
  pauses: [],
  rows: [],
  orders: null,
};

const UNAUDITED = { kind: 'audit', name: 'audit taken', verdict: 'inconclusive', message: '' };

function verdictOf({ users = 1000, latencyMs = 10, lateMs = 1, ledgers = null, ...manifest }) {
  const replay = (sink) => {
    for (let user = 0; user < users; user++) {
      sink.sample({
        user,
        step: 's',
        outcome: 'ok',
        dueMs: 0,
        startMs: lateMs,
        endMs: latencyMs,
        lateMs,
        status: 200,
        fate: 'served',
        endsStep: true,
      });
      sink.userEnd({ user, journey: 'j', dueMs: 0, fate: 'served' });
    }
  };
  const usual = {
    state: 'complete',
    driver: 'node',
    scenario: { plannedUsers: 1000 },
    generators: [{ finished: true }],
  };
  const slo = { latencyMs: { p99: 1000 }, servedShare: 0.99 };
  return assess({ manifest: { ...usual, slo, ...manifest }, replay, signals: [], events: [], ledgers }).verdict;
}

test.each([
  ['a good run', {}, 'pass'],
  ['0.1% never sent', { users: 999 }, 'pass'],
  ['0.2% never sent', { users: 998 }, 'inconclusive'],
  ['no samples', { users: 0 }, 'inconclusive'],
  ['a slow server', { latencyMs: 2000 }, 'fail'],
  ['a slow server in an invalid run', { latencyMs: 2000, users: 700 }, 'inconclusive'],
  ['a late generator', { latencyMs: 500, lateMs: 400 }, 'inconclusive'],
  ['a miss that lateness could explain', { latencyMs: 1050, lateMs: 100 }, 'inconclusive'],
  ['an interrupted run', { state: 'interrupted' }, 'inconclusive'],
  ['a killed run', { state: 'running' }, 'inconclusive'],
  ['a missing generator', { generators: [{ finished: true }, { finished: false }] }, 'inconclusive'],
  ['an audit that could not be taken', { checks: [UNAUDITED] }, 'inconclusive'],
  ['a slow server that could not be audited', { checks: [UNAUDITED], latencyMs: 2000 }, 'fail'],
  ['a broken invariant in an invalid run', { users: 0, ledgers: [OVERSOLD] }, 'fail'],
])('%s', (_, run, verdict) => expect(verdictOf(run)).toBe(verdict));
