import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { entryOf, OWN_NOTE } from '../../capacity/fit/system-section.ts';
import type { Config } from '../../core/config/file.ts';
import type { System } from '../../core/config/system.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import type { CalibrationRun } from '../calibrate.ts';
import { configFromText } from '../config.ts';
import { type Edit, editSystem, type Entry } from './edit-file.ts';

export type SavedCalibration = CalibrationRun & Pick<Edit, 'replaced'> & { file: string };

function entriesOf({ system, figures }: CalibrationRun, config: Config): Entry[] {
  // Keys in the file win over server.xml and Spring's files, which the user named so that they would count.
  const hasOwnLimits = Boolean(config.system?.app?.serverXml ?? config.system?.app?.spring);
  const isShadowing = (path: string[]): boolean => hasOwnLimits && /^app\.(max|dbPool)/.test(path.join('.'));
  // Other tools' labels mean nothing to the model unless the file has a step of that name.
  const stepNames = (config.journeys ?? []).flatMap(({ steps }) => steps.map((step) => step.name));
  const isUnknownStep = ([section, name = '']: string[]): boolean => section === 'steps' && !stepNames.includes(name);
  return [
    ...(['name', 'machine'] as const).flatMap((key) =>
      system[key] === undefined ? [] : { path: [key], value: system[key], yieldsToFile: false },
    ),
    ...figures
      .filter(({ path }) => !isShadowing(path) && !isUnknownStep(path))
      .map((figure) => ({ path: figure.path, value: entryOf(figure), yieldsToFile: figure.unit === 'count' })),
  ];
}

function hasOwnCosts({ system }: Config): boolean {
  const costs = [system?.app?.serviceTime?.mean, system?.app?.cpuPerRequest];
  return costs.some((cost) => cost && cost.note !== OWN_NOTE);
}

/** What the config's `system` would be once the calibration was saved. It writes nothing. */
export async function calibratedSystem(calibration: CalibrationRun, config: Config): Promise<System> {
  const { filePath } = config;
  const before = filePath ? await readFile(filePath, 'utf8') : '';
  return configFromText(editSystem(before, entriesOf(calibration, config)).text, filePath ?? '').system ?? {};
}

/** Writes system.yaml beside the runs, and then the section into the config's own file, if it came from one. */
export async function saveCalibration(calibration: CalibrationRun, config: Config): Promise<SavedCalibration> {
  const entries = entriesOf(calibration, config);
  const copy = join(calibration.dir, 'system.yaml');
  await writeFile(copy, editSystem('', entries).text);
  const file = config.filePath;
  if (!file) return { ...calibration, file: copy, replaced: {} };
  if (calibration.isReference && hasOwnCosts(config)) {
    const note = `${file} has costs of its own and no target, so the reference service's were not written into it.`;
    return { ...calibration, notes: [note, ...calibration.notes], file: copy, replaced: {} };
  }
  try {
    const { text, replaced } = editSystem(await readFile(file, 'utf8'), entries);
    configFromText(text, file);
    await writeFile(file, text);
    return { ...calibration, file, replaced };
  } catch (error) {
    throw new UsageError(`${file} was left as it is: ${messageOf(error)}. The measured section is in ${copy}.`);
  }
}
