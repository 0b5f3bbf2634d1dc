import { type Fate, Outcome } from '../sample.ts';
import type { Reply } from './transport.ts';

type Scalar = string | number | boolean | null;

/** Names an answer by its status, its JSON fields or both. */
export interface OutcomeRule {
  /** Left out: any 2xx. */
  status?: number | number[] | undefined;
  /** By dotted path. A list matches any of its values. */
  json?: Record<string, Scalar | Scalar[]> | undefined;
  served?: boolean | undefined;
  /** Retry it as if it were a 429. */
  retry?: boolean | undefined;
}

export interface Ruling {
  outcome: string;
  fate: Fate;
  isRetryable: boolean;
}

const LONG_DIGITS = /\d{16}/;
const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

/** Integers too long for a double, such as Snowflake order ids, become strings and keep their digits. */
function parseJson(text: string): unknown {
  const quoteLong = (token: string): string => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token);
  try {
    return JSON.parse(LONG_DIGITS.test(text) ? text.replace(STRING_OR_NUMBER, quoteLong) : text);
  } catch {
    return undefined;
  }
}

/** Reads `data.items[0].id`, `data.items.0.id` or `$.data.id`. */
export function jsonPath(path: string): (json: unknown) => unknown {
  const keys = path.split(/[.[\]]+/).filter((key, index) => key !== '' && !(index === 0 && key === '$'));
  return (json) => {
    let value = json;
    for (const key of keys) value = (value as Record<string, unknown> | null | undefined)?.[key];
    return value;
  };
}

/** What came back from a step. */
export class Answer {
  outcome = '';
  fate: Fate = 'unserved';
  private parsed: unknown;

  constructor(private readonly reply: Reply) {}

  /** 0 when no answer came. */
  get status(): number {
    return this.reply.status;
  }

  get text(): string {
    return this.reply.body;
  }

  /** undefined where the body is not JSON. */
  json<T = unknown>(): T {
    return (this.parsed ??= parseJson(this.reply.body)) as T;
  }

  header(name: string): string | undefined {
    return this.reply.header(name.toLowerCase());
  }
}

const isSuccess = (status: number): boolean => status >= 200 && status < 300;
const isTransient = (status: number): boolean => status === 429 || status >= 500;

function compileRule(outcome: string, rule: OutcomeRule): (answer: Answer) => Ruling | undefined {
  const statuses = rule.status === undefined ? undefined : [rule.status].flat();
  // As text, since services disagree on whether a code is 0 or "0".
  const fields = Object.entries(rule.json ?? {}).map(([path, values]) => ({
    read: jsonPath(path),
    values: [values].flat().map(String),
  }));
  const isServed = (rule.served ?? true) && !rule.retry;
  const fate = outcome === Outcome.turnedAway ? 'apart' : isServed ? 'served' : 'unserved';
  const usual: Ruling = { outcome, fate, isRetryable: rule.retry ?? false };
  const transient: Ruling = { outcome, fate, isRetryable: fate === 'unserved' };
  return (answer) => {
    const { status } = answer;
    if (!(statuses ? statuses.includes(status) : isSuccess(status))) return undefined;
    for (const { read, values } of fields) if (!values.includes(String(read(answer.json())))) return undefined;
    return isTransient(status) ? transient : usual;
  };
}

/** The first rule that matches names the answer. With no rules, any 2xx is served. */
export function compileOutcomes(rules: Record<string, OutcomeRule> = { [Outcome.ok]: {} }): (answer: Answer) => Ruling {
  const compiled = Object.entries(rules).map(([outcome, rule]) => compileRule(outcome, rule));
  return (answer) => {
    for (const match of compiled) {
      const ruling = match(answer);
      if (ruling) return ruling;
    }
    return { outcome: `http_${answer.status}`, fate: 'unserved', isRetryable: isTransient(answer.status) };
  };
}
