const MAX_KEYS = 200_000;

/** So many a second for each key. Every count is dropped when its second ends, which bounds the memory. */
export class RateLimit {
  private counts = new Map<string, number>();
  private secondEndsMs = 0;

  constructor(private readonly perSecond: number) {}

  allows(key: string, nowMs = performance.now()): boolean {
    if (nowMs >= this.secondEndsMs || this.counts.size >= MAX_KEYS) {
      this.counts = new Map();
      this.secondEndsMs = nowMs + 1000;
    }
    const count = this.counts.get(key) ?? 0;
    if (count >= this.perSecond) return false;
    this.counts.set(key, count + 1);
    return true;
  }
}
