import slotOf from 'cluster-key-slot';

const SLOTS = 16_384;
/** Tools round the borders between masters in different ways. */
const BORDER_SLOTS = 8;

/** A hash tag on each master, however the slots are shared. `owners` has each slot's nodes, its master first. */
export function tagOnEachMaster(name: string, owners: string[][]): string[] {
  const unmet = new Set<string | undefined>();
  owners.forEach((nodes) => unmet.add(nodes[0]));
  const tags: string[] = [];
  for (let salt = 0; unmet.size > 0; salt++)
    if (unmet.delete(owners[slotOf(`${name}:${salt}`)]?.[0])) tags.push(`{${name}:${salt}}`);
  return tags;
}

/** A hash tag in each of `count` equal ranges of slots, so that each falls on its own master of an even cluster. */
export function spreadTags(name: string, count: number): string[] {
  const rangeSlots = SLOTS / count;
  return Array.from({ length: count }, (_, i) => {
    for (let salt = 0; ; salt++) {
      const tag = `${name}:${i}/${count}:${salt}`;
      const intoRange = slotOf(tag) - i * rangeSlots;
      if (intoRange > BORDER_SLOTS && intoRange < rangeSlots - BORDER_SLOTS) return `{${tag}}`;
    }
  });
}
