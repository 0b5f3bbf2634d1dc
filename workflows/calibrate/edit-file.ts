import { type Document, isAlias, isMap, isNode, isScalar, type Node, parseDocument, YAMLMap } from 'yaml';
import { OWN_NOTE } from '../../capacity/fit/system-section.ts';
import { UsageError } from '../../core/errors.ts';

/** A value to put at a path under `system`. */
export interface Entry {
  path: string[];
  value: unknown;
  /** True for a limit: the file may plan with another than the test system has. */
  yieldsToFile: boolean;
}

export interface Edit {
  text: string;
  /** What the file held before, by dotted path, for each entry that was replaced or dropped. */
  replaced: Record<string, unknown>;
}

const STYLE = { lineWidth: 0 };

function plain(document: Document, path: string[]): unknown {
  const node = document.getIn(path, true);
  return isNode(node) ? node.toJS(document) : undefined;
}

function keysAt(document: Document, path: string[]): string[] {
  const node = document.getIn(path, true);
  return isMap(node) ? node.items.map(({ key }) => String(key)) : [];
}

/** An earlier calibration's figures belong together, and one that lingered could override the new ones. */
function ownEntries(document: Document, path: string[]): string[][] {
  if (document.getIn([...path, 'note']) === OWN_NOTE) return [path];
  return keysAt(document, path).flatMap((key) => ownEntries(document, [...path, key]));
}

function put(document: Document, path: string[], value: unknown): void {
  for (let depth = 1; depth < path.length; depth++) {
    const parent = document.getIn(path.slice(0, depth), true);
    if (isAlias(parent))
      throw new UsageError(`${path.slice(0, depth).join('.')} is an alias, and changing it would change its anchor`);
    if (isMap(parent)) parent.flow = false;
    else document.setIn(path.slice(0, depth), new YAMLMap());
  }
  const old = document.getIn(path, true);
  if (isNode(old) && 'anchor' in old && old.anchor)
    throw new UsageError(`${path.join('.')} has an anchor, and changing it would change its aliases`);
  const node = document.createNode(value, { flow: true });
  if (isNode(old)) node.comment = old.comment ?? null;
  document.setIn(path, node);
}

/** Only the text of `system` is written anew, so the rest of the file keeps every byte. */
function splice(text: string, document: Document, [start, end]: [number, number]): string {
  const section = document.clone();
  const root = section.contents as YAMLMap<Node>;
  root.items = root.items.filter(({ key }) => String(key) === 'system');
  const silent = { commentBefore: null, comment: null, spaceBefore: false };
  for (const node of [section, root, root.items[0]?.key]) Object.assign(node ?? {}, silent);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const written = section.toString({ ...STYLE, directives: false, verifyAliasOrder: false }).replaceAll('\n', newline);
  const before = text.slice(0, start);
  return (/(^\uFEFF?|\n)$/.test(before) ? before : before + newline) + written + text.slice(end);
}

/** Where `system` stands in the text, or the end. Undefined where the root is not a plain, unindented block. */
function sectionRange(text: string, document: Document): [number, number] | undefined {
  const root = document.contents;
  if (!isMap(root) || root.flow || /^[ \t]$/.test(text[(root.range?.[0] ?? 0) - 1] ?? '')) return undefined;
  const pair = root.items.find(({ key }) => isScalar(key) && key.value === 'system');
  const [start, end] = [(pair?.key as Node | undefined)?.range?.[0], (pair?.value as Node | undefined)?.range?.[2]];
  if (start !== undefined && end !== undefined) return [start, end];
  return document.directives?.docEnd ? undefined : [text.length, text.length];
}

/** Puts entries into a file's `system` section. Other keys and comments stay, and JSON stays JSON. */
export function editSystem(text: string, entries: Entry[]): Edit {
  const document: Document = parseDocument(text, { merge: true });
  const range = sectionRange(text, document);
  const replaced: Edit['replaced'] = {};
  const remember = (path: string[]): void => {
    if (document.hasIn(path)) replaced[path.join('.')] = plain(document, path);
  };
  const keyOf = (path: string[]): string => path.join('\n');
  const earlier = new Map(ownEntries(document, ['system']).map((path) => [keyOf(path), path]));
  for (const { path, value, yieldsToFile } of entries) {
    const full = ['system', ...path];
    const wasOwn = earlier.delete(keyOf(full));
    if (yieldsToFile && !wasOwn && document.hasIn(full)) continue;
    remember(full);
    put(document, full, value);
  }
  for (const path of earlier.values()) {
    remember(path);
    document.deleteIn(path);
  }
  if (/^\s*\{\s*"/.test(text)) return { text: `${JSON.stringify(document.toJS(), null, 2)}\n`, replaced };
  return { text: range ? splice(text, document, range) : document.toString(STYLE), replaced };
}
