// Checks every placeholder before anything is sent, so that a misspelt one is an error and not a failed run.
import type { Config } from '../../core/config/file.ts';
import type { Chore, Step } from '../../core/config/journeys.ts';
import { UsageError } from '../../core/errors.ts';
import { BUILT_IN_NAMES, expressionsIn, isBuiltIn } from '../../core/play/template.ts';
import { Outcome } from '../../core/sample.ts';
import { closest } from '../../core/spelling.ts';

const SECRET_LIKE = /^env\.|token|passw|secret|session|cookie|auth|jwt|key$/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** The drivers write these themselves. */
const RESERVED_HEADERS = ['connection', 'content-length', 'expect', 'keep-alive', 'transfer-encoding', 'upgrade'];

export function expressionsOf(value: unknown): string[] {
  if (typeof value === 'string') return expressionsIn(value);
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(expressionsOf) : [];
}

/** The names that follow a prefix such as `env.`, each once. */
export function namesUnder(prefix: string, value: unknown): string[] {
  const expressions = expressionsOf(value).filter((expression) => expression.startsWith(prefix));
  return [...new Set(expressions.map((expression) => expression.slice(prefix.length)))];
}

function checkNames(where: string, value: unknown, known: string[]): void {
  for (const expression of expressionsOf(value)) {
    if (isBuiltIn(expression) || /^(env|data)\../.test(expression) || known.includes(expression)) continue;
    const meant = closest(expression, [...known, ...BUILT_IN_NAMES]);
    const choices = [...known, ...BUILT_IN_NAMES, 'env.NAME', 'data.COLUMN'].join(', ');
    const remedy = `${meant ? `Did you mean {{${meant}}}? ` : ''}Extract it in an earlier request, or use ${choices}.`;
    throw new UsageError(`${where} uses {{${expression}}}, which has no value there. ${remedy}`);
  }
}

/** Returns the names that are known after the requests. */
function checkRequests(where: string, requests: Chore[], given: string[]): string[] {
  const known = [...given];
  for (const [index, request] of requests.entries()) {
    const place = `${where}, ${request.name ?? `request ${index + 1}`},`;
    checkNames(place, request, known);
    for (const name of Object.keys(request.headers)) {
      if (!HEADER_NAME.test(name)) throw new UsageError(`${place} has "${name}", which is not a header name.`);
      if (RESERVED_HEADERS.includes(name.toLowerCase()))
        throw new UsageError(`${place} sets the header ${name}, which the driver writes. Remove it.`);
    }
    known.push(...Object.keys(request.extract));
  }
  return known;
}

function checkStep(place: string, step: Step, earlier: Step[]): void {
  const outcomesOf = (steps: Step[]): string[] =>
    steps.flatMap(({ outcomes }) => Object.keys(outcomes ?? { [Outcome.ok]: 0 }));
  const uses = [
    { key: 'when', names: step.when, known: outcomesOf(earlier) },
    { key: 'repeat.while', names: step.repeat?.while, known: outcomesOf([step]) },
    { key: 'poll.while', names: step.poll?.while, known: outcomesOf([step]) },
  ];
  for (const { key, names, known } of uses) {
    const unknown = names?.find((name) => !known.includes(name));
    if (unknown)
      throw new UsageError(
        `${place} has ${key}: ${unknown}, but the outcomes there are: ${known.join(', ') || 'none'}.`,
      );
  }
  const credentials = Object.entries(step.headers).filter(([name]) => SECRET_LIKE.test(name));
  const secret = expressionsOf(step.claim).find(
    (name) =>
      SECRET_LIKE.test(name) ||
      (!isBuiltIn(name) && credentials.some(([, text]) => expressionsIn(text).includes(name))),
  );
  if (secret)
    throw new UsageError(
      `${place} has {{${secret}}} in its claim, which is saved with the run. Use an id, not a secret.`,
    );
}

export function checkTemplates({ setup, teardown, journeys = [], audit, probes, stock }: Config): void {
  const shared = checkRequests('setup', setup, stock === undefined ? [] : ['stock']);
  checkRequests('teardown', teardown, shared);
  checkNames('audit', audit, shared);
  checkNames('probes', probes, []);
  for (const { name, steps } of journeys) {
    checkRequests(`Journey ${name}`, steps, shared);
    steps.forEach((step, index) => checkStep(`Journey ${name}, ${step.name},`, step, steps.slice(0, index)));
  }
}
