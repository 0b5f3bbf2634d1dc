import type { Chore } from '../config/journeys.ts';
import { compileText, compileValue, type Fill, MissingValue, type Scope, soleExpression } from './template.ts';
import type { Request } from './transport.ts';

type Parts = Pick<Chore, 'method' | 'path' | 'headers' | 'body' | 'json' | 'form'>;

/** How text becomes a function of the user: filled in as a template, or taken as it is. */
export interface Filling {
  text: typeof compileText;
  value: typeof compileValue;
}

export const TEMPLATED: Filling = { text: compileText, value: compileValue };
export const LITERAL: Filling = { text: (text) => () => text, value: (value) => () => value };

const encodeUnsafe = (path: string): string => path.replace(/[^\x21-\x7e]+/g, encodeURIComponent);
const escapeJson = (text: string): string => JSON.stringify(text).slice(1, -1);

function compilePath(path: string, filling: Filling): (scope: Scope, url: string) => string {
  if (soleExpression(path) === undefined) return filling.text(encodeAroundPlaceholders(path), encodeURIComponent);
  // A whole path from an answer, such as a Location header. It is followed only within the target.
  const fill = filling.text(path);
  return (scope, url) => {
    const origin = /^\w+:\/\/[^/]*/.exec(url)?.[0] ?? '';
    const given = fill(scope);
    const absolute = given.startsWith('/') ? origin + given : given;
    if (!absolute.startsWith(`${url}/`)) throw new MissingValue(`${path} leads outside the target`);
    return encodeUnsafe(absolute.slice(url.length));
  };
}

function encodeAroundPlaceholders(path: string): string {
  return path.replace(/\{\{[^{}]*\}\}|[^\x21-\x7e]+/g, (part) => (part.startsWith('{{') ? part : encodeUnsafe(part)));
}

function compileBody({ body, json, form }: Parts, contentType: string, filling: Filling): Fill | undefined {
  if (body !== undefined) return filling.text(body, contentType.includes('json') ? escapeJson : undefined);
  if (json !== undefined) {
    const fill = filling.value(json);
    return (scope) => JSON.stringify(fill(scope));
  }
  if (form === undefined) return undefined;
  const fields = Object.entries(form).map(([name, text]) => [encodeURIComponent(name), filling.text(text)] as const);
  return (scope) => fields.map(([name, fill]) => `${name}=${encodeURIComponent(fill(scope))}`).join('&');
}

/** The function throws `MissingValue` when a template cannot be filled. */
export function compileRequest(
  parts: Parts,
  wantsBody: boolean,
  filling: Filling,
): (scope: Scope, url: string) => Request {
  const named = new Map([['user-agent', 'stampede']]);
  if (parts.json !== undefined) named.set('content-type', 'application/json');
  if (parts.form !== undefined) named.set('content-type', 'application/x-www-form-urlencoded');
  for (const [name, text] of Object.entries(parts.headers)) named.set(name.toLowerCase(), text);

  const { method } = parts;
  const fillPath = compilePath(parts.path, filling);
  const fillHeaders = [...named].map(([name, text]) => ({ name, fill: filling.text(text) }));
  const fillBody = compileBody(parts, named.get('content-type') ?? '', filling);
  return (scope, url) => {
    const headers: string[] = [];
    for (const { name, fill } of fillHeaders) headers.push(name, fill(scope));
    return { method, path: fillPath(scope, url), headers, body: fillBody?.(scope), wantsBody };
  };
}
