import { Document, isAlias, isMap, parseDocument } from 'yaml';
import type { ConfigInput } from '../../core/config/file.ts';
import { UsageError } from '../../core/errors.ts';
import type { Changes } from './controls.ts';

const HEADER = ` Saved from a Stampede report, for \`stampede simulate\` and \`stampede plan\`.
 Reports carry no URLs, paths, headers or bodies, so this file cannot send load.`;

export function savedFile(file: ConfigInput): string {
  return Object.assign(new Document(file), { commentBefore: HEADER }).toString({ lineWidth: 0 });
}

/** The user's own file with the changes made. Its comments and other keys stay, and JSON stays JSON. */
export function editedFile(text: string, changes: Changes, planned: ConfigInput): string {
  const document: Document = parseDocument(text);
  if (document.errors.length > 0 || !isMap(document.contents))
    throw new UsageError('That is not a stampede.yaml. Choose the file that this plan was made from.');
  // A section that the file leaves to a scenario or to the planner's assumptions must be spelt out before it changes.
  const implied = document.has('system') ? (['client'] as const) : (['client', 'system', 'slo', 'demand'] as const);
  for (const name of implied)
    if (planned[name] && (name !== 'client' || !document.has(name)))
      document.set(name, document.createNode(planned[name]));
  for (const [key, value] of Object.entries(changes)) {
    const path = key.split('.');
    const nodes = path.map((_, depth) => document.getIn(path.slice(0, depth + 1), true));
    if (nodes.slice(0, -1).some(isAlias) || nodes.some((node) => (node as { anchor?: string } | undefined)?.anchor))
      throw new UsageError(`${key} is shared through a YAML anchor. Set it to ${value} yourself.`);
    document.setIn(path, value);
  }
  return /^\s*\{\s*"/.test(text)
    ? `${JSON.stringify(document.toJS(), null, 2)}\n`
    : document.toString({ lineWidth: 0 });
}
