import type { Slo } from './config/slo.ts';
import type { Sink } from './sample.ts';
import type { Traffic } from './schedule.ts';
import type { Summary, Timeline } from './summary.ts';
import type { Check, Judgement } from './verdict.ts';

export const RUN_FORMAT = 1;

export interface Machine {
  cpu: string;
  cores: number;
  memoryGiB: number;
  platform: string;
  arch: string;
}

/** How one load-generating process fared. */
export interface GeneratorReport {
  finished: boolean;
  cpuSeconds: number | null;
  peakMemoryMiB: number | null;
}

/** What a run was: `run.json`. It holds no header, body or credential. */
export interface Manifest {
  format: typeof RUN_FORMAT;
  id: string;
  /** Time zero of the samples, in ISO 8601. null where an imported file does not say. */
  startedAt: string | null;
  /** A directory left `running` was killed. `stopped` means early, because errors persisted. */
  state: 'running' | 'complete' | 'interrupted' | 'stopped';
  /** `node`, `k6`, `simulator`, or the tool whose file was imported. */
  driver: string;
  scenario: {
    name: string;
    /** Equal for runs that offered the same load, whatever the seed and URL. */
    fingerprint: string;
    seed?: number;
    traffic?: Traffic;
    plannedUsers?: number;
    /** Steps with no `outcomes`, whose answers were judged by status alone. */
    uncheckedSteps?: string[];
    /** True when a step has a `won` outcome, so a run with no win cannot pass. */
    isSale?: boolean;
  };
  /** What was measured, in words. */
  system: string;
  machine: Machine | null;
  slo?: Slo;
  /** One entry for each generator that was planned. */
  generators?: GeneratorReport[];
  /** What only the producer could know: a file cut short, a threshold failed in it, a fault that never fired. */
  checks?: Check[];
  /** What the producer could not check, or had to assume. */
  unchecked?: string[];
  /** Stands in for samples where an imported file had none. */
  summary?: Summary;
}

/** A server-side measurement on the samples' time axis. */
export interface Signal {
  /** Such as `redis.cpuSeconds`. `app.cpuSeconds` sums the service's processes. */
  name: string;
  unit: string;
  /** A counter only grows, and is charted as a rate. */
  kind: 'gauge' | 'counter';
  points: [timeMs: number, value: number][];
}

/** A moment to mark on the time axis. */
export interface RunEvent {
  timeMs: number;
  /** Where it lasted, such as a fault until it healed. */
  untilMs?: number;
  kind: 'sale' | 'fault' | 'switch' | 'alert';
  label: string;
}

/** What the database held for one item once work had drained. Times are ms from the run's start. */
export interface Ledger {
  item: string;
  stock: number;
  /** The system's own count of units sold, where it keeps one. */
  sold: number | null;
  perBuyerLimit: number;
  opensMs: number | null;
  closesMs: number | null;
  /** From an acknowledged pause until the resume was asked for. */
  pauses: { fromMs: number; untilMs: number | null }[];
  rows: LedgerRow[];
  /** Where a win is first a booking and later an order: the orders that the rows became. */
  orders: { orderId: string; buyer: string }[] | null;
}

export interface LedgerRow {
  orderId: string;
  buyer: string;
  quantity: number;
  /** A hold that lapsed or was cancelled, whose units went back on sale. */
  released: boolean;
  committedMs: number | null;
}

/** Everything that is known of a run. Drivers, importers and the simulator all yield it. */
export interface Evidence {
  manifest: Manifest;
  /** Streams every record to the sink. May be called again. */
  replay(sink: Sink): void;
  signals: Signal[];
  events: RunEvent[];
  /** null when no audit was set up. */
  ledgers: Ledger[] | null;
}

/** A run, summarised and judged. */
export interface Assessment extends Judgement {
  manifest: Manifest;
  summary: Summary;
  timeline: Timeline;
  signals: Signal[];
  events: RunEvent[];
  audit: AuditFigures | null;
  /** One for each fault. */
  recoveries: Recovery[];
  /** How late the generator sent. null where unknown. */
  latenessMs: { p50: number; p99: number; max: number } | null;
  /** The `app.cpuSeconds` signal's growth over the requests. null without it. */
  cpuPerRequestMs: number | null;
}

export interface AuditFigures {
  stock: number;
  unitsSold: number;
  orders: number;
  buyers: number;
  /** Units left, as a bounded series. Empty where rows carry no time. */
  stockLeft: [timeMs: number, units: number][];
}

export function describeMachine({ cpu, cores, memoryGiB, platform, arch }: Machine): string {
  return `${cores}-core ${cpu === 'unknown' ? '' : `${cpu} `}(${platform} ${arch}, ${memoryGiB} GiB)`;
}

/** What one fault did to the users. */
export interface Recovery {
  fault: string;
  timeMs: number;
  healedMs: number;
  /** From the fault until the system's first switch change or alert. null where there was none. */
  detectMs: number | null;
  detectedBy: string | null;
  /** From the healing until the last harmed request ended. null where requests were still harmed as the run ended. */
  recoverMs: number | null;
  /** Users with a request that failed, was refused or was slow. */
  usersAffected: number;
  /** Those of them who gave up unserved. */
  usersLost: number;
}
