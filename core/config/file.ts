import * as z from 'zod';
import { faultsSchema } from './faults.ts';
import { gateSchema } from './gate.ts';
import { choreSchema, journeySchema } from './journeys.ts';
import { probesSchema } from './probes.ts';
import { serviceSchema } from './service.ts';
import { sloSchema } from './slo.ts';
import { demandSchema, planningSchema, systemSchema } from './system.ts';
import { targetSchema } from './target.ts';
import { clientSchema, trafficSchema } from './traffic.ts';
import { count, perSecond, positiveCount } from './units.ts';

/** stampede.yaml. Each command needs only the sections that it uses. */
export const fileSchema = z.strictObject({
  $schema: z.string().optional(),
  seed: count.max(0x7fffffff).default(1),
  scenario: z.string().optional().describe('A scenario from the catalogue, which fills the sections that are left out'),
  peak: perSecond.positive('must be more than 0').optional().describe("The scenario's highest rate of new users"),
  stock: positiveCount.optional().describe('Units on sale'),
  traffic: trafficSchema.optional(),
  client: clientSchema.prefault({}),
  target: targetSchema.optional(),
  journeys: z.array(journeySchema).min(1, 'needs at least one journey').max(1000).optional(),
  setup: z.array(choreSchema).default([]).describe('Requests sent once before each run, such as restocking'),
  teardown: z.array(choreSchema).default([]).describe('Requests sent once after each run'),
  probes: probesSchema.optional(),
  slo: sloSchema.prefault({}),
  service: serviceSchema.prefault({}),
  faults: faultsSchema.optional(),
  system: systemSchema.optional(),
  demand: demandSchema.optional(),
  planning: planningSchema.prefault({}),
  gate: gateSchema.optional(),
});

export type Config = z.output<typeof fileSchema> & {
  /** When a catalogue scenario's sale opens, in ms from the start. Purchases before it hear `not_started`. */
  opensAtMs?: number;
};
/** The file as users write it, with units. */
export type ConfigInput = z.input<typeof fileSchema>;
