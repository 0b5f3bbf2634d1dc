import { simulateInPieces, type Simulation } from '../capacity/simulate.ts';
import type { Config } from '../core/config/file.ts';
import type { Job } from '../core/progress.ts';
import { perform, withSettingsFiles } from './model-input.ts';

export interface PredictOptions extends Job {
  /** In place of `system.app.servers`. */
  servers?: number | undefined;
}

/** Predicts the run that a file describes, for the counts that it gives. */
export async function predict(config: Config, options: PredictOptions = {}): Promise<Simulation> {
  return perform(simulateInPieces(await withSettingsFiles(config), options.servers), options);
}
