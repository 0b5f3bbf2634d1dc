import type { Chore, Journey } from '../config/journeys.ts';
import type { Slo } from '../config/slo.ts';
import type { Client } from '../config/traffic.ts';
import { Outcome } from '../sample.ts';
import type { Traffic } from '../schedule.ts';

/** The load to offer, as plain data that any generator can play. Templates are still unfilled. */
export interface Playbook {
  seed: number;
  traffic: Traffic;
  client: Client;
  /** With no trailing slash. */
  urls: string[];
  insecure: boolean;
  journeys: Journey[];
  setup: Chore[];
  teardown: Chore[];
  slo: Slo;
  stock: number | undefined;
  /** The environment variables that it reads. */
  envNames: string[];
}

/** What is known only once set-up has run. It may hold secrets, so it is never written to a run directory. */
export interface Cue {
  runId: string;
  zeroEpochMs: number;
  variables: Record<string, unknown>;
}

/** The rows of the users' CSV. User n gets row n, wrapping round. */
export interface DataTable {
  columns: string[];
  rows: string[][];
}

/** What templates and scripts may read, apart from the user's own state. */
export interface Surroundings extends Cue {
  env: Record<string, string | undefined>;
  data: DataTable | undefined;
}

export function isSale(journeys: Journey[]): boolean {
  return journeys.some(({ steps }) => steps.some((step) => step.outcomes?.[Outcome.won]));
}
