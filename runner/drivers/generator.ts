import type { GeneratorReport } from '../../core/evidence.ts';
import type { Counts } from '../../core/play/counts.ts';
import type { Cue, Playbook, Surroundings } from '../../core/play/playbook.ts';

/** All that a generator needs before its cue. */
export interface Load extends Pick<Surroundings, 'env' | 'data'> {
  playbook: Playbook;
  /** The user's journeys in TypeScript, bundled. */
  scriptPath: string | undefined;
}

export interface GeneratorEnd {
  report: GeneratorReport;
  /** The first error that a journey threw. */
  crash?: string | undefined;
  /** Why the process itself failed. */
  failure?: string | undefined;
}

/** One load-generating process. */
export interface Generator {
  /** Resolves when it is loaded and waiting for its cue. Until the cue, it does not touch the target. */
  ready: Promise<void>;
  start(cue: Cue): void;
  counts(): Counts;
  /** Ends it at once, keeping what it has recorded. */
  stop(): void;
  /** Never rejects. */
  ended: Promise<GeneratorEnd>;
}

export interface GeneratorOptions {
  load: Load;
  count: number;
  /** The run directory. */
  dir: string;
  /** A private folder that is removed after the run. */
  scratch: string;
}

export interface Driver {
  name: 'k6' | 'node';
  description: string;
  launch(options: GeneratorOptions): Promise<Generator[]>;
}
