import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { messageOf, UsageError } from '../errors.ts';
import { closest } from '../spelling.ts';
import { type Config, fileSchema } from './file.ts';

const MAX_PROBLEMS_SHOWN = 10;

interface Problem {
  path: PropertyKey[];
  message: string;
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject)
    return Object.keys(issue.inst.shape).join(', ');
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.map(String).join(', ')}`;
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is missing. Add it';
  const words: Record<string, string> = { object: 'keys with values', record: 'keys with values', array: 'a list' };
  return `${issue.input === null ? 'is empty, and ' : ''}must be ${words[issue.expected] ?? `a ${issue.expected}`}`;
}

function problemsOf(issue: z.core.$ZodIssue, parent: PropertyKey[]): Problem[] {
  const path = [...parent, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => {
      const meant = closest(key, issue.message.split(', '));
      const remedy = meant ? `Did you mean ${meant}?` : `The keys here are ${issue.message}`;
      return { path: [...path, key], message: `is not a known key. ${remedy}` };
    });
  }
  if (issue.code === 'invalid_union') {
    // The form that the user meant is one whose own type fits.
    const fits = (issues: z.core.$ZodIssue[]): boolean =>
      !issues.some((inner) => inner.code === 'invalid_type' && inner.path.length === 0);
    const meant = issue.errors.find(fits) ?? issue.errors[0];
    if (meant) return meant.flatMap((inner) => problemsOf(inner, path));
  }
  return [{ path, message: issue.message }];
}

/** Checks data against a schema. `locate` says where a path stands in the user's file. */
export function validate<S extends z.ZodType>(
  schema: S,
  data: unknown,
  locate: (path: PropertyKey[]) => string = () => '',
): z.output<S> {
  const result = schema.safeParse(data, { error: explain });
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) => problemsOf(issue, []));
  const lines = problems.map(({ path, message }) => `${locate(path)}${toDotPath(path) || 'the file'} ${message}`);
  throw new UsageError(lines.slice(0, MAX_PROBLEMS_SHOWN).join('\n'));
}

/** Where the deepest part of a path that exists starts. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

/** Reads YAML or JSON. Errors name the file, the line and the remedy. `prepare` may fill in or override sections. */
export function parseConfig(text: string, fileName: string, prepare = (data: unknown): unknown => data): Config {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => (text ? `${fileName}:${lineCounter.linePos(offset).line}: ` : '');
  const [syntax] = document.errors;
  if (syntax) throw new UsageError(`${at(syntax.pos[0])}${syntax.message}`);
  // Unquoted, YAML reads {{user}} as a map whose key is a map.
  visit(document, {
    Pair(_, { key }) {
      if (isMap(key)) throw new UsageError(`${at(key.range?.[0] ?? 0)}Put quotes around a value that starts with {{.`);
    },
  });
  let data: unknown;
  try {
    data = document.toJS() ?? {};
  } catch (error) {
    throw new UsageError(`${fileName}: ${messageOf(error)}`);
  }
  return validate(fileSchema, prepare(data), (path) => at(offsetOf(document, path)));
}
