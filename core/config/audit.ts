import * as z from 'zod';
import { count, durationMs, positiveCount } from './units.ts';

const query = z
  .string()
  .regex(/^\s*\(*\s*(select|with)\b/i, 'must be one SELECT statement')
  .refine((sql) => !/\binto\s+(outfile|dumpfile)\b/i.test(sql), 'must not write a file');

export const auditSchema = z
  .strictObject({
    mysql: z.string().regex(/^((mysql|mariadb):\/\/|\{\{)/i, 'must be a URL such as mysql://user:{{env.PW}}@host/shop'),
    orders: query.describe('Gives a row for each order: buyer, and optionally order_id, item, quantity and released'),
    stock: z
      .union([query, count])
      .optional()
      .describe(
        'Units on sale, or a query that gives stock, and optionally item and sold. Default: the top-level stock',
      ),
    perBuyer: positiveCount.default(1).describe('The most units that one buyer may hold'),
    wait: durationMs.prefault('30s').describe('The longest wait for orders that are written after the answer'),
    quiet: durationMs.prefault('1s').describe('How long the orders must stay unchanged before they are judged'),
  })
  .transform(({ mysql, wait, quiet, ...rest }) => ({ ...rest, mysqlUrl: mysql, waitMs: wait, quietMs: quiet }))
  .describe('The stock audit on your own tables, in a read-only transaction');

export type AuditConfig = z.output<typeof auditSchema>;
