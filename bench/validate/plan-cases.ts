// Plans for `--verify`, each with another bottleneck, and each too large for a small machine as it stands.
import type { ConfigInput } from '../../core/config/file.ts';

function opening(peak: number): ConfigInput['traffic'] {
  return {
    stages: [
      { rate: peak / 4, duration: '1s' },
      { rate: peak, duration: '4s' },
      { from: peak, to: peak / 4, duration: '2s' },
    ],
  };
}

export const PLAN_CASES: Record<string, ConfigInput> = {
  'thread-bound': {
    traffic: opening(9000),
    client: { timeout: '2s' },
    slo: { p99: '400ms' },
    system: { app: { serviceTime: '100ms' } },
  },
  'connection-bound': {
    traffic: opening(1200),
    client: { connection: 'keep-alive', timeout: '1s' },
    slo: { p99: '400ms' },
    system: { app: { serviceTime: '30ms', maxConnections: 1000, keepAliveTimeout: '3s' } },
  },
  'pool-bound': {
    traffic: opening(1800),
    client: { timeout: '2s' },
    slo: { p99: '400ms' },
    system: { app: { serviceTime: '30ms', dbTime: '20ms', dbPoolSize: 10 } },
  },
  'cpu-bound': {
    traffic: opening(6500),
    client: { timeout: '2s' },
    slo: { p99: '400ms' },
    system: { app: { serviceTime: { mean: '40ms', distribution: 'exponential' }, cpuPerRequest: '2ms', cores: 4 } },
  },
};
