import type { ConfigInput } from '../../core/config/file.ts';
import type { Manifest } from '../../core/evidence.ts';

/** The files that `k8s write` leaves for kubectl and for `k8s collect`. */
export const JobFile = { testRun: 'testrun.yaml', secret: 'secret.yaml', pending: 'pending.json' } as const;

/** A run that has been set up, and is waiting for its pods' samples. */
export interface PendingRun {
  /** A scenario's name, or a file's absolute path. */
  source: string;
  overrides: ConfigInput;
  urls: string[];
  pods: number;
  manifest: Manifest;
}
