import { UsageError } from '../../core/errors.ts';

export const READ_TIMEOUT_MS = 3000;
export const BYTES_PER_MIB = 2 ** 20;

/** One value, as a server reports it. */
export interface Reading {
  name: string;
  unit: string;
  /**
   * How it joins its namesakes. A `counter` has grown since its server started, and its growth is summed.
   * A `level` is summed, and of `peak` the highest stands. A `mean` is the growth of `value` over that of `count`.
   */
  kind: 'counter' | 'level' | 'peak' | 'mean';
  value: number;
  count?: number;
  /** Tells apart counters of one name in one source, which start from 0 apart: a process, or a set of labels. */
  part?: string;
}

/** Something that can be sampled. */
export interface Source {
  /** For messages. It holds no credential. */
  label: string;
  read(): Promise<Reading[]>;
  close(): void;
}

/** Parses a probe's address. The error leaves the text out, since it may hold a password. */
export function probeUrl(text: string, key: string): URL {
  if (URL.canParse(text)) return new URL(text);
  throw new UsageError(`probes.${key} is not a valid URL. Percent-encode any @, /, ? or # in its password.`);
}
