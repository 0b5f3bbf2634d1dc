// What the readers of server.xml and Spring Boot files share: the limits that they find, and how text becomes one.
import { type Estimate, exactly } from '../../core/config/estimate.ts';
import { UsageError } from '../../core/errors.ts';

export type Limits = Partial<
  Record<
    | 'maxThreads'
    | 'maxQueueSize'
    | 'maxConnections'
    | 'acceptCount'
    | 'keepAliveTimeout'
    | 'maxKeepAliveRequests'
    | 'dbPoolSize'
    | 'dbPoolTimeout',
    Estimate | undefined
  >
>;

export type Variables = Record<string, string | undefined>;

/** A value as a file has it. `where` is the file and the line. */
export interface Setting {
  name: string;
  text: string;
  where: string;
}

/** The model takes finite figures, so these stand for "no limit". */
const UNLIMITED = { count: 1_000_000, ms: 86_400_000 };
const MAX_PLACEHOLDERS = 100;
const MS_PER_UNIT: Record<string, number> = { ns: 1e-6, us: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 3.6e6, d: 8.64e7 };

/** Fills in `${NAME}` and `${NAME:default}`, the innermost first. Tomcat writes its defaults as `${name:-default}`. */
export function resolve(setting: Setting, lookUp: (name: string) => string | undefined, defaultMark: RegExp): Setting {
  let { text, where } = setting;
  for (let round = 0; round < MAX_PLACEHOLDERS; round++) {
    const [placeholder, inside = ''] = /\$\{([^${}]*)\}/.exec(text) ?? [];
    if (!placeholder) return { ...setting, text: text.trim(), where };
    const mark = defaultMark.exec(inside);
    const name = inside.slice(0, mark?.index).trim();
    const found = lookUp(name);
    const value = found ?? (mark ? inside.slice(mark.index + mark[0].length) : undefined);
    if (value === undefined) {
      throw new UsageError(
        `${setting.where}: ${setting.name} needs \${${name}}, which is not set and has no default. ` +
          'Set that variable, or give the figure under system.app and take it out of this copy.',
      );
    }
    where = `${setting.where}, ${found === undefined ? 'the default for' : 'from'} ${name}`;
    text = text.replace(placeholder, () => value);
  }
  throw new UsageError(`${setting.where}: the placeholders in ${setting.name} refer to each other in a circle.`);
}

export function unlimited({ where }: Setting, why = 'no limit'): Estimate {
  return exactly(UNLIMITED.count, 'configured', `${where}: ${why}`);
}

/** `belowOne` says what 0 or less means for this setting: no limit, or that the default stays. */
export function countOf(setting: Setting | undefined, belowOne: 'unlimited' | 'ignored'): Estimate | undefined {
  if (!setting || setting.text === '') return undefined;
  const { name, text, where } = setting;
  if (!/^[+-]?\d[\d_]*$/.test(text)) throw new UsageError(`${where}: ${name} must be a whole number, such as 200.`);
  const count = Number(text.replaceAll('_', ''));
  if (count >= 1) return exactly(count, 'configured', where);
  return belowOne === 'unlimited' && count < 0 ? unlimited(setting) : undefined;
}

function parseMs(text: string): number {
  const [, amount, unit = 'ms'] = /^([+-]?\d+)(ns|us|ms|s|m|h|d)?$/.exec(text) ?? [];
  if (amount) return Number(amount) * MS_PER_UNIT[unit]!;
  const iso = /^pt(?=\d)(?:(\d+)h)?(?:(\d+)m)?(?:(\d+(?:\.\d+)?)s)?$/.exec(text);
  return iso ? ((Number(iso[1] ?? 0) * 60 + Number(iso[2] ?? 0)) * 60 + Number(iso[3] ?? 0)) * 1000 : NaN;
}

/** Milliseconds, `20s` or `PT20S`. Tomcat and HikariCP never time out at 0 or less. */
export function durationOf(setting: Setting | undefined): Estimate | undefined {
  if (!setting || setting.text === '') return undefined;
  const { name, text, where } = setting;
  const ms = parseMs(text.toLowerCase().replaceAll('_', ''));
  if (Number.isNaN(ms)) throw new UsageError(`${where}: ${name} must be a duration, such as 20000 or 20s.`);
  return ms > 0 ? exactly(ms, 'configured', where) : exactly(UNLIMITED.ms, 'configured', `${where}: no limit`);
}

export function isOn(setting: Setting | undefined): setting is Setting {
  return setting?.text.toLowerCase() === 'true';
}
