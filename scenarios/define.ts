import type { ScriptJourney } from '../core/play/script.ts';

export type { ScriptJourney, ScriptStep, ScriptUser } from '../core/play/script.ts';

/** Types a journey. A script's default export is one of these, or a list of them. */
export function defineJourney(journey: ScriptJourney): ScriptJourney {
  return journey;
}
