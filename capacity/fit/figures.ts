// From steps of load to the figures of a `system` section.
import type { Source } from '../../core/config/estimate.ts';
import { Outcome } from '../../core/sample.ts';
import type { Unit } from '../inputs.ts';
import { connectionHold, hotKeyShare, inMs, type PerRequest, perRequest, redisCeiling, rowLock } from './costs.ts';
import { type HoldingTime, holdingTime, outsideServerMs } from './holding-time.ts';
import type { Estimate } from './least-squares.ts';
import { type Answers, appCpu, growth, highest, type Limits, type LoadStep } from './load-step.ts';
import { redisNodeCpu, sum, wins, writes } from './load-step.ts';

/** Fewer commands than this for each request are the probe's own, and a heartbeat's. */
const MIN_REDIS_OPS = 0.01;

export interface Figure extends Estimate {
  /** Under `system`. */
  path: string[];
  unit: Unit;
  /** A `configured` figure is a limit that was read from the running system. */
  source: Extract<Source, 'measured' | 'configured'>;
  method: string;
  shape?: Omit<HoldingTime, 'meanMs'>;
}

function measured(path: string, unit: Unit, estimate: Estimate | undefined, method: string): Figure[] {
  return estimate ? [{ path: path.split('.'), unit, ...estimate, source: 'measured', method }] : [];
}

function configured(path: string, value: number | undefined): Figure[] {
  const method = 'read from the running system';
  return value ? [{ path: path.split('.'), unit: 'count', value, margin: null, source: 'configured', method }] : [];
}

function byWinning(path: string, unit: Unit, cost: PerRequest | undefined, method: string): Figure[] {
  const wonPath = `outcomes.${Outcome.won}.${path.split('.').at(-1)}`;
  return [...measured(path, unit, cost?.usual, method), ...measured(wonPath, unit, cost?.won, method)];
}

/** The whole, each step where there are several, and each outcome that splits one step and occurs in no other. */
function groupsOf(steps: LoadStep[]): [path: string[], belongs: (answers: Answers) => boolean][] {
  const seen = steps.flatMap((step) => step.answers);
  const distinct = (answers: Answers[], key: 'step' | 'outcome'): string[] => [...new Set(answers.map((a) => a[key]))];
  const where = (key: 'step' | 'outcome', name: string) => (answers: Answers) => answers[key] === name;
  const stepNames = distinct(seen, 'step');
  const outcomes = distinct(seen, 'outcome').filter((outcome) => {
    const [step = '', ...others] = distinct(seen.filter(where('outcome', outcome)), 'step');
    return others.length === 0 && distinct(seen.filter(where('step', step)), 'outcome').length > 1;
  });
  return [
    [['app'], () => true],
    ...(stepNames.length > 1 ? stepNames : []).map((name) => [['steps', name], where('step', name)]),
    ...outcomes.map((name) => [['outcomes', name], where('outcome', name)]),
  ] as [string[], (answers: Answers) => boolean][];
}

function serviceTimes(steps: LoadStep[], elsewhereMs: (answers: Answers) => number): Figure[] {
  const outsideMs = outsideServerMs(steps);
  const method = `${outsideMs > 0 ? "the server's" : 'answer'} times at low load, less Redis and MySQL`;
  return groupsOf(steps).flatMap(([path, belongs]): Figure[] => {
    const time = holdingTime(steps, belongs, (answers) => outsideMs + elsewhereMs(answers));
    if (!time) return [];
    const { meanMs, ...shape } = time;
    return [{ path: [...path, 'serviceTime'], unit: 'ms', ...meanMs, source: 'measured', method, shape }];
  });
}

function limitsOf(step: LoadStep, limits: Limits): Figure[] {
  return [
    ...configured('app.servers', limits.servers > 1 ? limits.servers : undefined),
    ...configured('app.cores', limits.cores ?? highest(step, 'app.cores.max')),
    ...configured('app.maxThreads', highest(step, 'app.threads.max') ?? limits.maxThreads),
    ...configured('app.maxConnections', highest(step, 'app.connections.max') ?? limits.maxConnections),
    ...configured('app.dbPoolSize', highest(step, 'app.dbPool.max')),
    ...configured('mysql.maxConnections', highest(step, 'mysql.connections.max')),
    ...configured('mysql.batchSize', highest(step, 'app.batch.max')),
  ];
}

function redisFigures(steps: LoadStep[], heaviest: LoadStep): { figures: Figure[]; msOf(isWon: boolean): number } {
  const ops = perRequest(steps, (step) => growth(step, 'redis.commands'));
  const ceiling = redisCeiling(steps, redisNodeCpu(heaviest).length);
  if (!ops || !ceiling || Math.max(ops.usual.value, ops.won?.value ?? 0) < MIN_REDIS_OPS)
    return { figures: [], msOf: () => 0 };
  return {
    figures: [
      ...measured('redis.opsPerSecond', 'perSecond', ceiling, "commands for each second of the main thread's CPU"),
      ...byWinning('redis.opsPerRequest', 'number', ops, 'the slope of commands against requests'),
      ...measured('redis.hotKeyShare', 'share', hotKeyShare(heaviest), "the busiest master's CPU beyond an even share"),
      ...configured('redis.nodes', redisNodeCpu(heaviest).length),
      ...configured('redis.maxClients', highest(heaviest, 'redis.clients.max')),
    ],
    msOf: (isWon) => (costOf(ops, isWon) * 1000) / ceiling.value,
  };
}

function costOf(cost: PerRequest | undefined, isWon: boolean): number {
  return ((isWon ? cost?.won : undefined) ?? cost?.usual)?.value ?? 0;
}

function mysqlFigures(steps: LoadStep[], heaviest: LoadStep): { figures: Figure[]; msOf(isWon: boolean): number } {
  const isSale = steps.some((step) => wins(step) > 0);
  const lock = rowLock(steps, isSale, (highest(heaviest, 'app.batch.max') ?? 1) > 1);
  const lockMs = (lock?.holdMs.value ?? 0) + (lock?.perOrderMs?.value ?? 0);
  const connectionMs = connectionHold(steps, lockMs, isSale);
  const writeShare = sum(steps, (step) => writes(step, isSale)) / sum(steps, (step) => step.requests);
  // In a sale, writes follow from the stock.
  const steadyShare = lock && !isSale ? { value: writeShare, margin: null } : undefined;
  return {
    figures: [
      ...measured('mysql.lockHoldTime', 'ms', lock?.holdMs, lock?.method ?? ''),
      ...measured('mysql.lockTimePerOrder', 'ms', lock?.perOrderMs, lock?.method ?? ''),
      ...measured('mysql.writeShare', 'share', steadyShare, 'UPDATE statements over requests'),
      ...byWinning('app.dbTime', 'ms', connectionMs, "the pool's usage time at low load, less the hot row"),
    ],
    msOf: (isWon) => costOf(connectionMs, isWon) + lockMs * (isSale ? Number(isWon) : writeShare),
  };
}

/** `steps` are those at which the system kept up. */
export function fitFigures(steps: LoadStep[], limits: Limits): Figure[] {
  const heaviest = steps.reduce((a, b) => (b.requests > a.requests ? b : a));
  const cores = limits.servers * (limits.cores ?? highest(heaviest, 'app.cores.max') ?? 1);
  const cpu = perRequest(steps, (step) => appCpu(step, limits), cores);
  const redis = redisFigures(steps, heaviest);
  const mysql = mysqlFigures(steps, heaviest);
  return [
    ...serviceTimes(steps, ({ outcome }) => redis.msOf(outcome === Outcome.won) + mysql.msOf(outcome === Outcome.won)),
    ...byWinning('app.cpuPerRequest', 'ms', cpu && inMs(cpu), 'the slope of CPU time against requests'),
    ...redis.figures,
    ...mysql.figures,
    ...limitsOf(heaviest, limits),
  ];
}
