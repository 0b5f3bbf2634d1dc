import * as z from 'zod';
import { positiveCount, positiveDurationMs } from './units.ts';

const MAX_PER_KIND = 64;

function list<T extends z.ZodType>(item: T): z.ZodDefault<z.ZodType<z.output<T>[], z.input<T> | z.input<T>[]>> {
  return z
    .union([item, z.array(item).max(MAX_PER_KIND, `has more than the limit of ${MAX_PER_KIND}`)])
    .transform((value) => [value].flat() as z.output<T>[])
    .default([]);
}

const template = z.string().startsWith('{{');

function address(schemes: string, example: string): z.ZodString {
  return z.string().regex(new RegExp(`^((${schemes})://|\\{\\{)`, 'i'), `must be a URL such as ${example}`);
}

const pids = list(z.union([positiveCount, template]));

export const probesSchema = z
  .strictObject({
    redis: list(address('rediss?', 'redis://127.0.0.1:6379')).describe('Each master'),
    mysql: list(address('mysql|mariadb', 'mysql://user:{{env.PASSWORD}}@127.0.0.1:3306')).describe(
      'The primary first, then other databases and replicas',
    ),
    prometheus: list(address('https?', 'http://127.0.0.1:8080/actuator/prometheus')).describe(
      "Each application server's endpoint",
    ),
    headers: z.record(z.string(), z.string()).default({}).describe('Sent to the Prometheus endpoints'),
    metrics: z.array(z.string()).max(MAX_PER_KIND).default([]).describe('More Prometheus metrics to record, by name'),
    pids: z
      .strictObject({ app: pids, mysql: pids, proxy: pids })
      .prefault({})
      .describe('Processes on this machine, whose CPU, memory and I/O are read from /proc'),
    every: positiveDurationMs.refine((ms) => ms >= 100, 'must be 100ms or longer').prefault('1s'),
  })
  .transform((probes) => ({
    redisUrls: probes.redis,
    mysqlUrls: probes.mysql,
    prometheusUrls: probes.prometheus,
    headers: probes.headers,
    metrics: probes.metrics,
    pids: probes.pids,
    everyMs: probes.every,
  }))
  .describe('Your servers, sampled read-only during a run');

export type ProbesConfig = z.output<typeof probesSchema>;
