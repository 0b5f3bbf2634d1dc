// k6 scripts cannot write files, so a lane logs its records in batches, one line each.
import type { Sample, Sink, UserEnd } from '../sample.ts';

const PREFIX = 'stampede-1 ';

/** Arrays, since their JSON is a third the size of objects'. */
type SampleRow = [number, string, string, number, number, number, number, number, Sample['fate'], 0 | 1, ...string[]];
type UserRow = [user: number, journey: string, dueMs: number, fate: UserEnd['fate']];

export interface LaneBatch {
  runId: string;
  lane: number;
  zeroEpochMs: number;
  samples: SampleRow[];
  users: UserRow[];
  /** On the lane's last line. */
  end?: { crash?: string | undefined } | undefined;
}

const toMicroseconds = (ms: number): number => Math.round(ms * 1000);

export class LaneLog implements Sink {
  private samples: SampleRow[] = [];
  private users: UserRow[] = [];

  constructor(private readonly heading: Pick<LaneBatch, 'runId' | 'lane' | 'zeroEpochMs'>) {}

  sample({ user, step, outcome, dueMs, startMs, endMs, lateMs, status, fate, endsStep, claim }: Sample): void {
    const [start, end, late] = [toMicroseconds(startMs), toMicroseconds(endMs), toMicroseconds(lateMs)];
    const row: SampleRow = [user, step, outcome, dueMs, start, end, late, status, fate, endsStep ? 1 : 0];
    if (claim) row.push(claim.item, claim.buyer, claim.orderId);
    this.samples.push(row);
  }

  userEnd({ user, journey, dueMs, fate }: UserEnd): void {
    this.users.push([user, journey, dueMs, fate]);
  }

  /** The records since the last line. */
  takeLine(end?: LaneBatch['end']): string {
    const batch: LaneBatch = { ...this.heading, samples: this.samples, users: this.users, end };
    this.samples = [];
    this.users = [];
    return PREFIX + JSON.stringify(batch);
  }
}

/** undefined for any other line, and for one that was cut short. */
export function parseLaneLine(line: string): LaneBatch | undefined {
  if (!line.startsWith(PREFIX)) return undefined;
  try {
    return JSON.parse(line.slice(PREFIX.length)) as LaneBatch;
  } catch {
    return undefined;
  }
}

export function replayBatch({ samples, users }: LaneBatch, sink: Sink): void {
  for (const [user, step, outcome, dueMs, start, end, late, status, fate, ends, item, buyer, orderId] of samples) {
    sink.sample({
      user,
      step,
      outcome,
      dueMs,
      startMs: start / 1000,
      endMs: end / 1000,
      lateMs: late / 1000,
      status,
      fate,
      endsStep: ends === 1,
      claim: item === undefined ? undefined : { item, buyer: buyer ?? '', orderId: orderId ?? '' },
    });
  }
  for (const [user, journey, dueMs, fate] of users) sink.userEnd({ user, journey, dueMs, fate });
}
