// What a load will ask of the generator's machine, worked out without sending it.
import type { Journey, Step } from '../core/config/journeys.ts';
import type { Playbook } from '../core/play/playbook.ts';
import { countUsers, expectedUsers, peakPerSecond, scheduleDurationMs, type Stage } from '../core/schedule.ts';

/** How long Linux keeps the port of a connection that the client closed. */
const TIME_WAIT_MS = 60_000;
/** Tomcat's default wait before it closes an idle connection. */
const IDLE_CONNECTION_MS = 60_000;

export interface Preview {
  stages: Stage[];
  durationMs: number;
  users: number;
  peakUsersPerSecond: number;
  /** Without retries and polls, and with conditional steps counted once. */
  requestsPerUser: number;
  peakRequestsPerSecond: number;
  /** Open at once, if the target stops answering at the peak. */
  sockets: number;
  ports: number;
}

export interface ScenarioEntry {
  name: string;
  description: string;
  peakPerSecond: number;
  stock: number;
  durationMs: number;
}

export interface DryRun extends Preview {
  name: string;
  targets: string[];
  driver: string;
  generators: number;
  /** `available` is null where this machine does not say. */
  needs: { name: string; needed: number; available: number | null; remedy: string }[];
}

function stepRequests({ clicks, repeat }: Step): number {
  return clicks * (repeat && !repeat.while ? repeat.times : 1);
}

function requestsPerUser(journeys: Journey[]): number {
  const weight = journeys.reduce((sum, journey) => sum + journey.weight, 0);
  const weighted = journeys.flatMap((journey) => journey.steps.map((step) => stepRequests(step) * journey.weight));
  // A script's steps cannot be counted.
  return weight === 0 ? 1 : weighted.reduce((sum, requests) => sum + requests, 0) / weight;
}

export function previewLoad({ traffic, seed, journeys, client }: Playbook): Preview {
  const { stages } = traffic;
  const peak = peakPerSecond(stages);
  const perUser = requestsPerUser(journeys);
  const usersWithin = (ms: number): number => Math.ceil(Math.min((peak * ms) / 1000, expectedUsers(stages)));
  const stalledMs = (client.timeoutMs + client.backoffMs) * (client.retries + 1);
  const sockets = usersWithin(client.connection === 'keep-alive' ? Math.max(stalledMs, IDLE_CONNECTION_MS) : stalledMs);
  return {
    stages,
    durationMs: scheduleDurationMs(stages),
    users: countUsers(traffic, seed),
    peakUsersPerSecond: peak,
    requestsPerUser: perUser,
    peakRequestsPerSecond: peak * perUser,
    sockets,
    ports: client.connection === 'close' ? Math.max(sockets, Math.ceil(usersWithin(TIME_WAIT_MS) * perUser)) : sockets,
  };
}
