// Spring Boot's two file formats, read into the same flat documents.
import { isAlias, isMap, isScalar, isSeq, LineCounter, parseAllDocuments, type Document } from 'yaml';
import { UsageError } from '../../core/errors.ts';
import type { Setting } from './limits.ts';

const MAX_SETTINGS = 100_000;
const MAX_DEPTH = 50;

/** By relaxed name. */
export type SpringDocument = Map<string, Setting>;

/** Spring binds max-threads, maxThreads and max_threads alike. A pasted no-break space is no part of a name either. */
export function relaxed(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, '');
}

function fromProperties(text: string, fileName: string): SpringDocument[] {
  const documents: SpringDocument[] = [new Map()];
  const lines = text.split(/\r\n?|\n/);
  for (let index = 0; index < lines.length; index++) {
    const where = `${fileName}:${index + 1}`;
    let line = lines[index]!.trimStart();
    if (/^[#!]---\s*$/.test(line)) documents.push(new Map());
    if (/^([#!]|$)/.test(line)) continue;
    while (line.replaceAll('\\\\', '').endsWith('\\')) line = line.slice(0, -1) + (lines[++index] ?? '').trimStart();
    const [, name = '', value = ''] = /^([^\s=:]*)\s*[=:]?(.*)$/s.exec(line) ?? [];
    documents.at(-1)!.set(relaxed(name), { name, text: value.replace(/\\(.)/g, '$1').trim(), where });
  }
  return documents;
}

function flatten(document: Document, at: (offset: number) => string): SpringDocument {
  const settings: SpringDocument = new Map();
  let visited = 0;
  const visit = (given: unknown, path: string[]): void => {
    const node = isAlias(given) ? given.resolve(document) : given;
    const name = path.join('.');
    if (++visited > MAX_SETTINGS || path.length > MAX_DEPTH)
      throw new UsageError(`${at(0)}: it is past the limit of 100,000 settings or 50 levels.`);
    if (isMap(node)) {
      const keyOf = ({ key }: { key: unknown }): string => String(isScalar(key) ? key.source : key);
      const merged = node.items.filter((pair) => keyOf(pair) === '<<');
      for (const { value } of merged)
        for (const map of isSeq(value) ? value.items.toReversed() : [value]) visit(map, path);
      for (const pair of node.items) if (!merged.includes(pair)) visit(pair.value, [...path, keyOf(pair)]);
    } else if (isScalar(node) || isSeq(node)) {
      const values = (isSeq(node) ? node.items : [node]).map((item) => (isScalar(item) ? (item.value ?? '') : ''));
      settings.set(relaxed(name), { name, text: values.join(','), where: at(node.range?.[0] ?? 0) });
    }
  };
  visit(document.contents, []);
  return settings;
}

function fromYaml(text: string, fileName: string): SpringDocument[] {
  const lineCounter = new LineCounter();
  const at = (offset: number): string => `${fileName}:${lineCounter.linePos(offset).line}`;
  return parseAllDocuments(text, { lineCounter, prettyErrors: false }).map((document) => {
    // Maven fills in @name@ before Spring sees the file, and such lines set no limit.
    const error = document.errors.find(({ code, pos }) => code !== 'BAD_SCALAR_START' || text[pos[0]] !== '@');
    if (error) throw new UsageError(`${at(error.pos[0])}: ${error.message}`);
    return flatten(document, at);
  });
}

export function springDocuments(text: string, fileName: string): SpringDocument[] {
  if (/\.ya?ml$/i.test(fileName)) return fromYaml(text, fileName);
  if (/\.properties$/i.test(fileName)) return fromProperties(text, fileName);
  throw new UsageError(`${fileName} is not a Spring Boot file. Its name must end in .yml, .yaml or .properties.`);
}
