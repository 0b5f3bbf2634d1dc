import slotOf from 'cluster-key-slot';

const SLOTS = 16_384;

/** `count` hash tags whose slots lie evenly round a Redis Cluster, so that they fall on different masters. */
export function spreadTags(name: string, count: number): string[] {
  const firstSlot = slotOf(name);
  const toleranceSlots = SLOTS / count / 16;
  return Array.from({ length: count }, (_, i) => {
    const wantedSlot = firstSlot + (i * SLOTS) / count;
    for (let salt = 0; ; salt++) {
      const tag = `${name}:${i}/${count}:${salt}`;
      if ((slotOf(tag) - wantedSlot + 2 * SLOTS) % SLOTS < toleranceSlots) return `{${tag}}`;
    }
  });
}
