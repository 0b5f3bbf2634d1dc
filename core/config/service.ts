import * as z from 'zod';
import { positiveCount } from './units.ts';

export const topologySchema = z.strictObject({
  processes: positiveCount.max(64).default(1),
  nginx: z.boolean().default(false),
  redisMasters: z.literal([1, 3]).default(1),
  hotDatabase: z.boolean().default(false),
  orderShards: positiveCount.max(8).default(1),
  replica: z.boolean().default(false),
});

export const serviceSchema = z
  .strictObject({
    topology: topologySchema.prefault({}),
    settings: z.record(z.string(), z.json()).default({}).describe('Such as strategy. The service checks them'),
  })
  .describe('The reference service, where Stampede starts it');

export type Topology = z.output<typeof topologySchema>;
export type ServiceConfig = z.output<typeof serviceSchema>;
