/** A number from 0 up to 1 that depends only on the text: FNV-1a, then a finaliser to spread similar ids. */
export function hashShare(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

/** Which of `count` places a key belongs to. Stored orders depend on it, so it must never change. */
export function placeOf(key: string, count: number): number {
  return count === 1 ? 0 : Math.floor(hashShare(key) * count);
}

export function groupByPlace<T>(items: T[], place: (item: T) => number): [place: number, items: T[]][] {
  const groups = new Map<number, T[]>();
  for (const item of items) {
    const key = place(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups];
}
