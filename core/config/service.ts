import * as z from 'zod';
import { positiveCount } from './units.ts';

export const topologySchema = z.strictObject({
  processes: positiveCount.max(64, 'is past the limit of 64').default(1).describe('Service processes'),
  nginx: z.boolean().default(false).describe('One nginx in front of them'),
  redisMasters: z.literal([1, 3]).default(1).describe('3 makes a Redis Cluster'),
  hotDatabase: z.boolean().default(false).describe('A database that hot items move to'),
  orderDatabase: z.boolean().default(false).describe('Orders on a server of their own, as they are with shards'),
  orderShards: positiveCount.max(8, 'is past the limit of 8').default(1).describe('Order databases'),
  replica: z.boolean().default(false).describe('A replica of each order database'),
});

export const serviceSchema = z
  .strictObject({
    topology: topologySchema.prefault({}),
    settings: z.record(z.string(), z.json()).default({}).describe('Such as strategy. The service checks them'),
  })
  .describe('The reference service, where Stampede starts it');

export type Topology = z.output<typeof topologySchema>;
export type ServiceConfig = z.output<typeof serviceSchema>;
