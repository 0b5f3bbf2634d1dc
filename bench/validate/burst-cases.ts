// Bursts that the simulator was not built on. Each is a stampede.yaml. One that leads to a change in the simulator
// is no longer held out: mark it so, and add another.
import type { ConfigInput } from '../../core/config/file.ts';

type Stages = NonNullable<ConfigInput['traffic']>['stages'];

/** Pairs of users per second and seconds. */
function steps(...pairs: [rate: number, seconds: number][]): Stages {
  return pairs.map(([rate, seconds]) => ({ rate, duration: `${seconds}s` }));
}

export const BURST_CASES: Record<string, ConfigInput> = {
  'near-the-limit': {
    traffic: { arrivals: 'poisson', stages: steps([450, 8]) },
    client: { connection: 'pooled', timeout: '5s' },
    system: { app: { servers: 1, maxThreads: 20, serviceTime: '40ms' } },
  },
  'ramp-past-the-limit': {
    traffic: { arrivals: 'poisson', stages: [{ from: 100, to: 700, duration: '6s' }, ...steps([100, 2])] },
    client: { connection: 'close', timeout: '6s' },
    system: { app: { servers: 1, maxThreads: 60, serviceTime: '150ms' } },
  },
  'decaying-opening': {
    traffic: { arrivals: 'poisson', stages: [{ from: 1400, to: 100, duration: '7s' }] },
    client: { connection: 'pooled', timeout: '5s' },
    system: { app: { servers: 1, maxThreads: 64, serviceTime: { mean: '80ms', distribution: 'exponential' } } },
  },
  'two-waves': {
    traffic: { arrivals: 'even', stages: steps([900, 1], [200, 2], [900, 1.5], [200, 2.5]) },
    client: { connection: 'close', timeout: '4s' },
    system: { app: { servers: 1, maxThreads: 30, serviceTime: '60ms' } },
  },
  'two-servers': {
    traffic: { arrivals: 'poisson', stages: steps([300, 2], [800, 2], [300, 3]) },
    client: { connection: 'pooled', timeout: '5s' },
    system: { app: { servers: 2, maxThreads: 25, serviceTime: '100ms' } },
  },
  'short-queue-sheds': {
    traffic: { arrivals: 'poisson', stages: steps([600, 6]) },
    client: { connection: 'close', timeout: '3s' },
    system: { app: { servers: 1, maxThreads: 40, maxQueueSize: 40, serviceTime: '100ms' } },
  },
  'shed-and-back-off': {
    traffic: { arrivals: 'poisson', stages: steps([200, 1], [900, 1.5], [200, 4.5]) },
    client: { connection: 'close', timeout: '1s', retries: 3, backoff: '400ms' },
    system: { app: { servers: 1, maxThreads: 30, maxQueueSize: 60, serviceTime: '75ms' } },
  },
  'pooled-overload': {
    traffic: { arrivals: 'poisson', stages: steps([650, 6]) },
    client: { connection: 'pooled', timeout: '800ms' },
    system: { app: { servers: 1, maxThreads: 25, serviceTime: '50ms' } },
  },
  'storm-despite-backoff': {
    traffic: { arrivals: 'even', stages: steps([120, 2], [500, 1.5], [120, 3.5]) },
    client: { connection: 'close', timeout: '700ms', retries: 1, backoff: '300ms' },
    system: { app: { servers: 1, maxThreads: 40, serviceTime: '200ms' } },
  },
  'idle-sockets-fill-up': {
    traffic: { arrivals: 'even', stages: steps([200, 8]) },
    client: { connection: 'keep-alive', timeout: '1500ms' },
    system: {
      app: { servers: 1, maxConnections: 400, acceptCount: 50, keepAliveTimeout: '3s', serviceTime: '30ms' },
    },
  },
  'small-backlog': {
    traffic: { arrivals: 'poisson', stages: steps([150, 1], [700, 1.5], [150, 4.5]) },
    client: { connection: 'close', timeout: '3500ms' },
    system: { app: { servers: 1, maxThreads: 20, maxConnections: 50, acceptCount: 20, serviceTime: '50ms' } },
  },
  'slow-tail-retried': {
    traffic: { arrivals: 'poisson', stages: steps([400, 7]) },
    client: { connection: 'close', timeout: '600ms', retries: 1 },
    system: { app: { servers: 1, maxThreads: 160, serviceTime: { mean: '250ms', distribution: 'exponential' } } },
  },
};
