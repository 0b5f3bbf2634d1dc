import type { Signal } from '../../core/evidence.ts';
import { scheduleDurationMs } from '../../core/schedule.ts';
import type { Sleeper } from './clock.ts';
import type { Server } from './server.ts';
import type { World } from './world.ts';

const READINGS_PER_SCHEDULE = 200;

const GAUGES: [name: string, unit: string, read: (server: Server) => number][] = [
  ['app.busyThreads', 'threads', (server) => server.busyThreads],
  ['app.queuedRequests', 'requests', (server) => server.queue.length],
  ['app.openConnections', 'connections', (server) => server.connector.open],
  ['app.listenBacklog', 'connections', (server) => server.connector.backlog.length],
];

/** Reads the fleet's insides as time passes, as probes do in a load test. */
export class Gauges implements Sleeper {
  readonly signals: Signal[] = GAUGES.map(([name, unit]) => ({ name, unit, kind: 'gauge', points: [] }));
  private readonly scheduleMs: number;

  constructor(private readonly world: World) {
    this.scheduleMs = scheduleDurationMs(world.model.traffic.stages);
    this.wake();
  }

  wake(): void {
    const { clock, servers } = this.world;
    GAUGES.forEach(([, , read], index) => {
      this.signals[index]!.points.push([clock.nowMs, servers.reduce((sum, server) => sum + read(server), 0)]);
    });
    // Past the schedule the readings thin out, so that a long tail adds few.
    clock.wakeAt(clock.nowMs + Math.max(this.scheduleMs, clock.nowMs) / READINGS_PER_SCHEDULE, this);
  }
}
