import { pathToFileURL } from 'node:url';
import { messageOf, UsageError } from '../../core/errors.ts';
import type { ScriptJourney } from '../../core/play/script.ts';

/** The journeys that a bundled script exports. */
export async function importScript(bundlePath: string | undefined, name = 'The script'): Promise<ScriptJourney[]> {
  if (!bundlePath) return [];
  const loaded = (await import(pathToFileURL(bundlePath).href).catch((error: unknown) => {
    throw new UsageError(`${name} failed as it loaded: ${messageOf(error)}`);
  })) as { default?: ScriptJourney | ScriptJourney[] };
  const journeys = [loaded.default].flat();
  const isJourney = (journey: ScriptJourney | undefined): journey is ScriptJourney =>
    typeof journey?.name === 'string' && typeof journey.play === 'function' && (journey.weight ?? 1) > 0;
  if (journeys.length > 0 && journeys.every(isJourney)) return journeys;
  throw new UsageError(`${name} must \`export default defineJourney({ name, play })\`, or a list of them.`);
}
