import * as z from 'zod';
import { auditSchema } from './audit.ts';
import { faultsSchema } from './faults.ts';
import { gateSchema } from './gate.ts';
import { choreSchema, journeySchema } from './journeys.ts';
import { probesSchema } from './probes.ts';
import { serviceSchema } from './service.ts';
import { sloSchema } from './slo.ts';
import { demandSchema, planningSchema, systemSchema } from './system.ts';
import { targetSchema } from './target.ts';
import { clientSchema, trafficSchema } from './traffic.ts';
import { count, durationMs, perSecond, positiveCount, positiveDurationMs } from './units.ts';

const sections = z.strictObject({
  $schema: z.string().optional(),
  seed: count.max(0x7fffffff).default(1),
  scenario: z.string().optional().describe('A scenario from the catalogue, which fills the sections that are left out'),
  peak: perSecond
    .positive('must be more than 0')
    .optional()
    .describe('Scales the traffic to this many new users a second at most'),
  stock: positiveCount.optional().describe('Units on sale'),
  duration: positiveDurationMs.optional().describe('Stretches or shrinks the traffic to this length'),
  opensAt: durationMs.optional().describe('When the sale opens, from the start. Purchases before it are too early'),
  traffic: trafficSchema.optional(),
  client: clientSchema.prefault({}),
  target: targetSchema.optional(),
  journeys: z.array(journeySchema).min(1, 'needs at least one journey').max(1000).optional(),
  script: z.string().optional().describe('A TypeScript file of journeys, played beside any above'),
  data: z.string().optional().describe('A CSV file with a row for each user, read as {{data.COLUMN}}'),
  setup: z.array(choreSchema).default([]).describe('Requests sent once before each run, such as restocking'),
  teardown: z.array(choreSchema).default([]).describe('Requests sent once after each run'),
  audit: auditSchema.optional(),
  probes: probesSchema.optional(),
  slo: sloSchema.prefault({}),
  service: serviceSchema.prefault({}),
  faults: faultsSchema.optional(),
  system: systemSchema.optional(),
  demand: demandSchema.optional(),
  planning: planningSchema.prefault({}),
  gate: gateSchema.optional(),
});

/** stampede.yaml. Each command needs only the sections that it uses. */
export const fileSchema = sections.transform(({ opensAt, ...rest }) => ({
  ...rest,
  ...(opensAt !== undefined && { opensAtMs: opensAt }),
}));

export type Config = z.output<typeof fileSchema> & {
  /** The file that it was read from. Paths in it are relative to that file. */
  filePath?: string;
};
/** The file as users write it, with units. */
export type ConfigInput = z.input<typeof fileSchema>;
