import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Config, ConfigInput } from '../core/config/file.ts';
import { parseConfig } from '../core/config/parse.ts';
import { UsageError } from '../core/errors.ts';
import { peakPerSecond, scaleStages, scheduleDurationMs, type Traffic } from '../core/schedule.ts';
import { closest } from '../core/spelling.ts';
import { readTextFile } from '../runner/text-file.ts';
import { CATALOGUE, type Scenario, sectionsOf } from '../scenarios/catalogue.ts';

export const DEFAULT_FILE = 'stampede.yaml';
const MAX_FILE_MIB = 10;

function scenarioNamed(name: string, otherwise = ''): Scenario {
  if (Object.hasOwn(CATALOGUE, name)) return CATALOGUE[name]!;
  const names = Object.keys(CATALOGUE);
  const meant = closest(name, names);
  const remedy = meant ? `Did you mean ${meant}?` : `The scenarios are ${names.join(', ')}.`;
  throw new UsageError(`There is no ${otherwise}scenario named ${name}. ${remedy}`);
}

function withScenario(data: unknown, overrides: ConfigInput): unknown {
  if (typeof data !== 'object' || Array.isArray(data)) return data;
  const flags = Object.entries(overrides).filter(([, value]) => value !== undefined);
  const given: ConfigInput = { ...data, ...Object.fromEntries(flags) };
  if (typeof given.scenario !== 'string') return given;
  return { ...sectionsOf(scenarioNamed(given.scenario), given), ...given };
}

function resized({ arrivals, stages }: Traffic, { peak, duration }: Config): Traffic {
  const rateFactor = peak === undefined ? 1 : peak / (peakPerSecond(stages) || peak);
  const timeFactor = duration === undefined ? 1 : duration / scheduleDurationMs(stages);
  const scaled = scaleStages(stages, rateFactor);
  return { arrivals, stages: scaled.map((stage) => ({ ...stage, durationMs: stage.durationMs * timeFactor })) };
}

/** Reads the text of a file. Overrides, such as those from flags, replace whole sections. */
export function configFromText(text: string, fileName: string, overrides: ConfigInput = {}): Config {
  const config = parseConfig(text, fileName, (data) => withScenario(data, overrides));
  return config.traffic ? { ...config, traffic: resized(config.traffic, config) } : config;
}

/** The same for a config that is made in code. */
export function configFrom(input: ConfigInput): Config {
  return configFromText('', '', input);
}

/** Reads a file, or takes a scenario from the catalogue by name. */
export async function loadConfig(source: string, overrides: ConfigInput = {}): Promise<Config> {
  if (Object.hasOwn(CATALOGUE, source)) return configFrom({ scenario: source, ...overrides });
  if (!existsSync(source) && !/[./\\]/.test(source)) scenarioNamed(source, 'file or ');
  return { ...configFromText(await readTextFile(source, MAX_FILE_MIB), source, overrides), filePath: source };
}

/** Resolves a path that a config names. */
export function pathIn({ filePath }: Config, path: string): string {
  return resolve(dirname(filePath ?? '.'), path);
}

export function withStrategy(config: Config, strategy: string | undefined): Config {
  const { service } = config;
  return strategy ? { ...config, service: { ...service, settings: { ...service.settings, strategy } } } : config;
}
