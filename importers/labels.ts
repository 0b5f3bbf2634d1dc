import { UsageError } from '../core/errors.ts';
import { OTHER_LABEL } from '../core/sample.ts';

export const MAX_LABELS = 500;

const MAX_LABEL_CHARS = 1000;
const MAX_REMEMBERED = 10_000;

const URL_OR_PATH = /(?<!\S)\S*?(?:\/|\?[^\s=?]+=)\S*/g;
const SECRETS: [pattern: RegExp, replacement: string][] = [
  // A user and password. After a colon, digits and a slash are a port.
  [/\/\/[^/:]*:(?!\d+\/)\S*@|\/\/[^/]*@/, '//'],
  // The value of any parameter, and a long parameter with no name.
  [/([?&;#][^=?&;#]*=)[^&;#]+/g, '$1*'],
  [/([?&#])[^=?&;#]{16,}(?=[&#]|$)/g, '$1*'],
  // A JSON web token.
  [/eyJ[\w-]+\.[\w.-]+/g, '*'],
  // A part of the path that is a UUID, or long and mixed with digits as no word is.
  [/(?<=\/)(?:[\da-f-]{36}|(?=(?:[A-Za-z_:-]*\d){3})(?=[\w:-]*[A-Za-z\d]{20})[\w:-]+)/g, '*'],
];

/** Takes out of any URL or path in the text what may be a secret. Other text stays as it is. */
export function redact(text: string): string {
  return text
    .slice(0, 2 * MAX_LABEL_CHARS)
    .replace(URL_OR_PATH, (url) => SECRETS.reduce((left, [secret, mask]) => left.replace(secret, mask), url))
    .slice(0, MAX_LABEL_CHARS);
}

export function stepName(label: string): string {
  if (label.includes('\uFFFD')) throw new UsageError('a label is not UTF-8 text. Save the file as UTF-8');
  return redact(label).normalize().trim() || '(unnamed)';
}

/** Names the step of each label. URLs with ids in them make endless labels, so the number of steps is bounded. */
export class Steps {
  readonly names = new Set<string>();
  private readonly byLabel = new Map<string, string>();

  of(label: string): string {
    return this.byLabel.get(label) ?? this.learn(label);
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
