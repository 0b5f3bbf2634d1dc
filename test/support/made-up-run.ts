import { assess } from '../../analysis/assess.ts';

export const HOSTILE_LABELS = ['</script><img src=x onerror=alert(1)>', '=1+1', 'a|b', '秒杀', '"\'`${x}[0].y\\'];

/** A sale of 500 units with a fault in it. It needs no servers. */
export function madeUpEvidence({
  requests = 20_000,
  steps = ['view', 'buy'],
  signalCount = 3,
  durationMs = 30_000,
} = {}) {
  const stock = 500;
  const fault = { timeMs: durationMs * 0.5, untilMs: durationMs * 0.65, kind: 'fault', label: `${steps[0]} is slow` };
  const dueOf = (user) => durationMs * (user / requests) ** 1.4;
  const rows = [];
  const replay = (sink) => {
    rows.length = 0;
    for (let user = 0; user < requests; user++) {
      const dueMs = dueOf(user);
      const step = steps[user % steps.length];
      const isSlow = dueMs > fault.timeMs && dueMs < fault.untilMs;
      const endMs = dueMs + (2 + ((user * 7919) % 101) / 20) * (isSlow ? 40 : 1);
      const buys = step === steps.at(-1);
      const fails = isSlow && user % 9 === 0;
      const outcome = fails ? 'timeout' : !buys ? 'ok' : rows.length < stock ? 'won' : 'sold_out';
      const orderId = outcome === 'won' ? `o${user}` : '';
      if (orderId) rows.push({ orderId, buyer: `u${user}`, quantity: 1, released: false, committedMs: endMs - 1 });
      const fate = fails ? 'unserved' : 'served';
      const claim = buys && user < 50_000 ? { item: 'item', buyer: `u${user}`, orderId } : undefined;
      const status = fails ? 0 : 200;
      sink.sample({
        user,
        step,
        dueMs,
        startMs: dueMs,
        endMs,
        lateMs: 0.4,
        status,
        outcome,
        fate,
        endsStep: true,
        claim,
      });
      sink.userEnd({ user, journey: 'buyer', dueMs, fate });
    }
  };
  replay({ sample() {}, userEnd() {} });
  const times = Array.from({ length: Math.min(durationMs / 500, 2000) + 1 }, (_, at) => at);
  const signal = (name, unit, kind, value) => ({
    name,
    unit,
    kind,
    points: times.map((at) => [(at / times.at(-1)) * durationMs, value(at)]),
  });
  return {
    manifest: {
      format: 1,
      id: 'made-up',
      startedAt: '2027-01-04T12:00:00.000Z',
      state: 'complete',
      driver: 'node',
      scenario: { name: steps[0], fingerprint: 'f', seed: 1, plannedUsers: requests, isSale: true },
      system: 'A made-up shop',
      machine: { cpu: 'unknown', cores: 2, memoryGiB: 8, platform: 'linux', arch: 'arm64' },
      slo: { latencyMs: { p99: 100 }, servedShare: 0.98 },
      generators: [{ finished: true, cpuSeconds: 1, peakMemoryMiB: 80 }],
    },
    replay,
    signals: [
      signal('app.cpuSeconds', 's', 'counter', (at) => Math.sqrt(at + 4)),
      signal('app.threads', 'threads', 'gauge', (at) => 60 + 50 * Math.sin(at / 5)),
      signal('app.threads.max', 'threads', 'gauge', () => 200),
      ...Array.from({ length: signalCount }, (_, n) =>
        signal(`service.${steps[n % steps.length]}${n}`, 'requests', 'gauge', (at) => (at * (n + 3)) % 37.3),
      ),
    ],
    events: [
      fault,
      { timeMs: fault.timeMs + 800, kind: 'alert', label: 'alert: latency' },
      { timeMs: fault.timeMs + 1200, kind: 'switch', label: 'sale switch off' },
    ],
    ledgers: [
      {
        item: 'item',
        stock,
        sold: rows.length,
        perBuyerLimit: 1,
        opensMs: 0,
        closesMs: null,
        pauses: [],
        rows: [...rows],
        orders: null,
      },
    ],
  };
}

export function madeUpRun(options) {
  return assess(madeUpEvidence(options));
}
