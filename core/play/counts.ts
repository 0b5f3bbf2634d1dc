import type { Sample, Sink, UserEnd } from '../sample.ts';

/** Running totals, for live progress and the early stop. */
export interface Counts {
  users: number;
  crashes: number;
  requests: number;
  errors: number;
}

export function sumCounts(parts: Counts[]): Counts {
  const sum = (key: keyof Counts): number => parts.reduce((total, counts) => total + counts[key], 0);
  return {
    users: sum('users'),
    crashes: sum('crashes'),
    requests: sum('requests'),
    errors: sum('errors'),
  };
}

/** Counts what passes through it on the way to another sink. */
export class CountingSink implements Sink {
  readonly counts = sumCounts([]);

  constructor(private readonly next: Sink) {}

  sample(sample: Sample): void {
    this.counts.requests++;
    if (sample.fate === 'unserved') this.counts.errors++;
    this.next.sample(sample);
  }

  userEnd(end: UserEnd): void {
    this.counts.users++;
    if (end.fate === 'crashed') this.counts.crashes++;
    this.next.userEnd(end);
  }
}
