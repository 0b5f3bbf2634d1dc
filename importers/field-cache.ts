const SLOTS = 8192;
const SLOT_BYTES = 96;

function decode(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString('utf8', start, end);
  if (!text.startsWith('"')) return text;
  const close = text.lastIndexOf('"');
  return text.slice(1, close).replaceAll('""', '"') + text.slice(close + 1);
}

/** A CSV field's bytes to its text. The same few labels come millions of times, so recent ones are not decoded again. */
export class FieldCache {
  private readonly keys = new Uint8Array(SLOTS * SLOT_BYTES);
  private readonly lengths = new Uint8Array(SLOTS);
  private readonly texts = new Array<string>(SLOTS).fill('');

  textOf(bytes: Buffer, start: number, end: number): string {
    const length = end - start;
    if (length > SLOT_BYTES) return decode(bytes, start, end);
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + bytes[at]!) | 0;
    const slot = hash & (SLOTS - 1);
    const { keys } = this;
    const key = slot * SLOT_BYTES;

    let same = 0;
    while (same < length && keys[key + same] === bytes[start + same]) same++;
    if (same === length && this.lengths[slot] === length) return this.texts[slot]!;
    for (; same < length; same++) keys[key + same] = bytes[start + same]!;
    this.lengths[slot] = length;
    return (this.texts[slot] = decode(bytes, start, end));
  }
}
