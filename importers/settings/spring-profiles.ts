import { UsageError } from '../../core/errors.ts';
import type { Setting } from './limits.ts';

const MAX_TOKENS = 200;

/** Evaluates a document's condition, such as `prod & !eu` or `staging, prod`. */
export function matchesProfiles({ text, where }: Setting, active: string[]): boolean {
  const tokens = text.match(/[()&|,!]|[^\s()&|,!]+/g) ?? [];
  const malformed = new UsageError(`${where}: this is not a profile expression. Write it like \`prod & !eu\`.`);
  if (tokens.length > MAX_TOKENS) throw malformed;
  const take = (...wanted: string[]): boolean => wanted.includes(tokens[0] ?? '') && tokens.shift() !== undefined;

  function operand(): boolean {
    if (take('!')) return !operand();
    if (take('(')) {
      const value = anyOf();
      if (!take(')')) throw malformed;
      return value;
    }
    const name = tokens.shift();
    if (name === undefined || /[)&|,]/.test(name)) throw malformed;
    return active.includes(name);
  }
  function allOf(): boolean {
    let value = operand();
    while (take('&')) value = operand() && value;
    return value;
  }
  function anyOf(): boolean {
    let value = allOf();
    while (take('|', ',')) value = allOf() || value;
    return value;
  }

  const matches = anyOf();
  if (tokens.length > 0) throw malformed;
  return matches;
}
