import * as z from 'zod';
import { durationMs, positiveDurationMs, share } from './units.ts';

export const STORE_ROLES = ['redis', 'database', 'hot-database', 'order-database', 'replica'] as const;
export const NETWORK_FAULTS = ['delay', 'black-hole', 'drop-reply'] as const;
const STORE_FAULTS = ['kill', 'freeze', ...NETWORK_FAULTS] as const;
const OTHER_FAULTS = [
  'service.kill',
  'service.freeze',
  'service.rolling-restart',
  'service.skew-clock',
  'redis.wipe',
  'redis.restore-snapshot',
  'redis.flush-scripts',
  'database.kill-connections',
  'database.hold-hot-row',
  'replica.stall',
  'operator.warm-up',
  'operator.second-drain',
  'operator.kill-drain',
  'operator.flip-switch',
] as const;

export type StoreRole = (typeof STORE_ROLES)[number];
export type StoreFault = (typeof STORE_FAULTS)[number];
export type OtherFault = (typeof OTHER_FAULTS)[number];
export type FaultKind = `${StoreRole}.${StoreFault}` | OtherFault;

export const FAULT_KINDS: FaultKind[] = [
  ...OTHER_FAULTS,
  ...STORE_ROLES.flatMap((role) => STORE_FAULTS.map((fault) => `${role}.${fault}` as const)),
].sort();

export type FaultPart = StoreRole | 'service' | 'operator';

export function splitKind(kind: FaultKind): { part: FaultPart; action: string } {
  const [part, action] = kind.split('.') as [FaultPart, string];
  return { part, action };
}

export interface Moment {
  anchor: 'start' | 'opening' | 'last-unit' | 'close';
  offsetMs: number;
}

const MOMENT_HELP = 'must be a time such as 5s, or opening, last-unit or close, with an offset such as close - 200ms';

function parseMoment(text: string): Moment | undefined {
  const named = /^(opening|last[- _]?unit|close)\s*(?:([+-])(.+))?$/i.exec(text.trim());
  const offsetMs = durationMs.safeParse(named ? (named[3] ?? '0s') : text).data;
  if (offsetMs === undefined) return undefined;
  const anchor = (named?.[1]?.toLowerCase().replace(/^last.*/, 'last-unit') ?? 'start') as Moment['anchor'];
  return { anchor, offsetMs: named?.[2] === '-' ? -offsetMs : offsetMs };
}

const momentSchema = z.string({ error: MOMENT_HELP }).transform((text, context): Moment => {
  const moment = parseMoment(text);
  if (moment && !(moment.anchor === 'last-unit' && moment.offsetMs < 0)) return moment;
  context.addIssue({
    code: 'custom',
    message: moment ? 'cannot be before the last unit, whose time is not known ahead' : MOMENT_HELP,
  });
  return z.NEVER;
});

interface TimedFault {
  name: string;
  at: Moment;
  forMs: number;
}

export interface BuiltInFault extends TimedFault {
  kind: FaultKind;
  delayMs: number;
  dropShare: number;
}

export interface CommandFault extends TimedFault {
  kind: 'command';
  run: string;
  heal: string;
}

export type Fault = BuiltInFault | CommandFault;

const faultFields = z.strictObject({
  do: z.enum(FAULT_KINDS).optional().describe('A built-in fault, for the stack that Stampede starts'),
  run: z.string().min(1).optional().describe('A shell command that causes a fault in your own system'),
  heal: z
    .union([z.string().min(1), z.literal(true).transform(String)])
    .optional()
    .describe('The shell command that undoes `run`. It always runs'),
  name: z.string().min(1).max(200).optional().describe('What reports call it. Commands are never recorded'),
  at: momentSchema.describe('A time from the start, or opening, last-unit or close, with an optional offset'),
  for: positiveDurationMs.prefault('1s').describe('How long until it is healed'),
  delay: positiveDurationMs.optional().describe('For a `delay` fault: how late each reply is. Default 300ms'),
  share: share.optional().describe('For a `drop-reply` fault: the share of replies dropped. Default 10%'),
});

function problemOf(fault: z.output<typeof faultFields>): string | undefined {
  if (Boolean(fault.do) === Boolean(fault.run)) return 'needs either `do`, or `run` with `heal`';
  if (fault.run && !fault.heal) return 'needs a `heal` command. Write `heal: true` if there is nothing to undo';
  if (fault.do && fault.heal) return 'heals by itself. `heal` goes with `run`';
  if (fault.delay !== undefined && !fault.do?.endsWith('.delay')) return 'takes `delay` only with a delay fault';
  if (fault.share !== undefined && !fault.do?.endsWith('.drop-reply'))
    return 'takes `share` only with a drop-reply fault';
  return fault.share === 0 ? 'would drop nothing. Give a `share` above 0%' : undefined;
}

const faultSchema = faultFields.transform((fault, context): Fault => {
  const problem = problemOf(fault);
  if (problem) context.addIssue({ code: 'custom', message: problem });
  const { do: kind, run = '', heal = '', name, at, for: forMs, delay = 300, share: dropShare = 0.1 } = fault;
  return kind
    ? { kind, name: name ?? kind, at, forMs, delayMs: delay, dropShare }
    : { kind: 'command', name: name ?? 'command', at, forMs, run, heal };
});

export const faultsSchema = z
  .array(faultSchema)
  .max(200, 'is past the limit of 200 faults')
  .describe('Faults to apply while the load runs');

export type FaultInput = z.input<typeof faultSchema>;

/** What a drill can demand of a system under a fault, beyond a clean audit. */
export type DrillPromise = 'switch trips' | 'wins go on' | 'backlog alert' | 'replica alert';
