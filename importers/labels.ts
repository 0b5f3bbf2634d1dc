import { UsageError } from '../core/errors.ts';
import { OTHER_LABEL } from '../core/sample.ts';
import { detach } from './text.ts';

export const MAX_LABELS = 500;

const MAX_LABEL_CHARS = 1000;
const MAX_REMEMBERED = 10_000;

/** Takes out of any URL or path in the text what may be a secret. Other text stays as it is. */
export function redact(text: string): string {
  return text.slice(0, MAX_LABEL_CHARS).replace(/\S*\/\S*|\S*\?\S+=\S*/g, (url) =>
    url
      .replace(/\/\/[^?#]*:[^?#]*@|\/\/[^/]*@/, '//')
      .replace(/([?&;#][^=?&;#]*=)[^&;#]+/g, '$1*')
      .replace(/([?&#])[^=?&;#]{16,}(?=[&#]|$)/g, '$1*')
      .replace(/eyJ[\w-]+\.[\w.-]+/g, '*')
      .replace(/(?<=\/)(?=[\w:-]*\d)(?=[\w:-]*[A-Za-z0-9]{20}|[\da-f-]{36})[\w:-]+/g, '*'),
  );
}

export function stepName(label: string): string {
  if (label.includes('\uFFFD')) throw new UsageError('a label is not UTF-8 text. Save the file as UTF-8');
  return redact(label).trim() || '(unnamed)';
}

/** Names the step of each label. URLs with ids in them make endless labels, so the number of steps is bounded. */
export class Steps {
  readonly names = new Set<string>();
  private readonly byLabel = new Map<string, string>();

  of(label: string): string {
    return this.byLabel.get(label) ?? this.learn(detach(label));
  }

  private learn(label: string): string {
    let name = stepName(label);
    if (this.names.size >= MAX_LABELS && !this.names.has(name)) name = OTHER_LABEL;
    this.names.add(name);
    if (this.byLabel.size >= MAX_REMEMBERED) this.byLabel.clear();
    if (label.length <= MAX_LABEL_CHARS) this.byLabel.set(label, name);
    return name;
  }
}
