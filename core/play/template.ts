import { draw } from '../random.ts';
import type { Surroundings } from './playbook.ts';

/** Whose values fill a template. */
export interface Scope {
  readonly number: number;
  readonly seed: number;
  readonly surroundings: Surroundings;
  /** What this user's earlier steps extracted. */
  variables: Map<string, unknown> | undefined;
  /** Counts the random draws of templates, which stay apart from those of think times. */
  templateDraws: number;
}

export type Fill<T = string> = (scope: Scope) => T;

/** Thrown when a template needs a value that no earlier answer held. */
export class MissingValue extends Error {}

const PLACEHOLDER = /\{\{\s*([^{}]*?)\s*\}\}/;
const RANDOM = /^random\(\s*(-?\d+)\s*,\s*(-?\d+)\s*\)$/;
const ISO_AT = /^isoAt\(\s*(-?\d+)\s*\)$/;

const nextDraw = (scope: Scope): number => draw(scope.seed, scope.number, -++scope.templateDraws);

/** Unique to the run, the user and the use, so that it can serve as an idempotency key. */
function uuid(scope: Scope): string {
  const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0').slice(-digits);
  const run = scope.surroundings.runId.padEnd(12, '0');
  const use = hex(++scope.templateDraws, 6);
  return `${run.slice(0, 8)}-${run.slice(8, 12)}-4${use.slice(0, 3)}-8${use.slice(3)}-${hex(scope.number >>> 0, 12)}`;
}

const BUILT_IN = new Map<string, Fill<unknown>>([
  ['user', (scope) => scope.number],
  ['run', (scope) => scope.surroundings.runId],
  ['now', () => Date.now()],
  ['uuid', uuid],
]);

export const BUILT_IN_NAMES = [...BUILT_IN.keys(), 'random(1, 100)', 'isoAt(3000)'];

export function isBuiltIn(expression: string): boolean {
  return BUILT_IN.has(expression) || RANDOM.test(expression) || ISO_AT.test(expression);
}

function compileExpression(expression: string): Fill<unknown> {
  const builtIn = BUILT_IN.get(expression);
  if (builtIn) return builtIn;
  const [low, high] = RANDOM.exec(expression)?.slice(1).map(Number) ?? [];
  if (low !== undefined && high !== undefined) return (scope) => low + Math.floor(nextDraw(scope) * (high - low + 1));
  const offsetMs = ISO_AT.exec(expression)?.[1];
  if (offsetMs) return (scope) => new Date(scope.surroundings.zeroEpochMs + Number(offsetMs)).toISOString();

  const name = expression.slice(expression.indexOf('.') + 1);
  if (expression.startsWith('env.')) return (scope) => scope.surroundings.env[name];
  if (expression.startsWith('data.')) {
    return ({ number, surroundings: { data } }) => data?.rows[number % data.rows.length]?.[data.columns.indexOf(name)];
  }
  return (scope) => scope.variables?.get(expression) ?? scope.surroundings.variables[expression];
}

function required(expression: string): Fill<unknown> {
  const read = compileExpression(expression);
  return (scope) => {
    const value = read(scope);
    if (value === undefined || value === null) throw new MissingValue(`{{${expression}}} has no value`);
    return value;
  };
}

export function expressionsIn(text: string): string[] {
  return text.split(PLACEHOLDER).filter((_, index) => index % 2 === 1);
}

export function asText(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** `escape` keeps a value from changing the meaning of the text around it. */
export function compileText(text: string, escape?: (value: string) => string): Fill {
  const [head = '', ...rest] = text.split(PLACEHOLDER);
  if (rest.length === 0) return () => head;
  const parts = expressionsIn(text).map((expression, index) => ({
    read: required(expression),
    after: rest[index * 2 + 1] ?? '',
  }));
  return (scope) => {
    let filled = head;
    for (const { read, after } of parts) filled += (escape ? escape(asText(read(scope))) : asText(read(scope))) + after;
    return filled;
  };
}

/** The expression, where a text is one placeholder and nothing else. */
export function soleExpression(text: string): string | undefined {
  const [before, expression, after, more] = text.split(PLACEHOLDER);
  return before === '' && after === '' && more === undefined ? expression : undefined;
}

/** Fills every string in a JSON value. One that is a single placeholder keeps its value's type. */
export function compileValue(value: unknown): Fill<unknown> {
  if (typeof value === 'string') {
    const sole = soleExpression(value);
    return sole === undefined ? compileText(value) : required(sole);
  }
  if (value === null || typeof value !== 'object') return () => value;
  const fills = Object.entries(value).map(([key, inner]) => [key, compileValue(inner)] as const);
  if (Array.isArray(value)) return (scope) => fills.map(([, fill]) => fill(scope));
  return (scope) => Object.fromEntries(fills.map(([key, fill]) => [key, fill(scope)]));
}

/** For what is filled once a run, outside any journey. */
export function runScope(surroundings: Surroundings, seed = 0): Scope {
  return { number: 0, seed, surroundings, variables: undefined, templateDraws: 0 };
}
