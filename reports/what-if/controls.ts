import type { ConfigInput } from '../../core/config/file.ts';

export interface Control {
  /** Its dotted path in the file. */
  key: string;
  group: string;
  label: string;
  unit: '' | 'ms' | '×';
  /** null where the plan does not model this tier. */
  start: number | null;
  /** The slider's ends. A typed value may lie outside them. */
  min: number;
  max: number;
}

/** What a sizing report carries for its what-if section. */
export interface WhatIf {
  file: ConfigInput;
  controls: Control[];
  /** How many of the report's sections come before it. */
  afterSections: number;
}

/** A value as the file spells it, at its dotted path. */
export type Changes = Record<string, number | string>;

/** `simulate` needs the counts, so they are always written, changed or not. */
const COUNT_KEYS = ['system.app.servers', 'system.redis.nodes'];

export function changesOf(controls: Control[], values: Record<string, number>): Changes {
  const changes = controls.flatMap(({ key, unit, start }) => {
    const value = values[key] ?? start;
    if (start === null || (value === start && !COUNT_KEYS.includes(key))) return [];
    return [[key, unit === 'ms' ? `${value}ms` : value]];
  });
  return Object.fromEntries(changes) as Changes;
}

function withValue(section: unknown, [name, ...rest]: string[], value: unknown): unknown {
  if (name === undefined) return value;
  const fields = section as Record<string, unknown> | undefined;
  return { ...fields, [name]: withValue(fields?.[name], rest, value) };
}

export function withChanges(file: ConfigInput, changes: Changes): ConfigInput {
  return Object.entries(changes).reduce(
    (changed, [key, value]) => withValue(changed, key.split('.'), value) as ConfigInput,
    file,
  );
}
