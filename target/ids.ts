import { randomBytes } from 'node:crypto';

export const ID_LENGTH = 16;

/** Random, so that no id is ever used again: old Redis data would report wins that have no order. */
export function newId(): string {
  return randomBytes(ID_LENGTH / 2).toString('hex');
}

export function isId(text: string): boolean {
  return text.length === ID_LENGTH && /^[0-9a-f]+$/.test(text);
}

/** Checked before batching, since one id that the database refuses would fail the whole batch. */
export function isBuyerId(header: unknown): header is string {
  return typeof header === 'string' && /^[!-~]{1,128}$/.test(header);
}
