import { type Latency, PERCENTILES } from '../core/summary.ts';

const MANTISSA_BITS = 23;
const asFloat = new Float32Array(1);
const asBits = new Uint32Array(asFloat.buffer);

/** The buckets of one power of two. Each is a count and then the bits of its highest value, which order as it does. */
type Octave = Uint32Array;

/**
 * Percentiles by nearest rank, in flat memory. A bucket is the leading bits of a float, so 10 bits are within 0.1%.
 * Each keeps its highest value, so a percentile is always a value that was seen, and whole milliseconds stay whole.
 */
export class Histogram {
  count = 0;
  private sum = 0;
  private readonly octaves = new Array<Octave | undefined>(256);

  constructor(private readonly precisionBits = 10) {}

  record(value: number): void {
    // A clock that steps back can make a duration negative.
    const seen = value > 0 ? value : 0;
    asFloat[0] = seen;
    const bits = asBits[0]!;
    const exponent = bits >>> MANTISSA_BITS;
    const octave = this.octaves[exponent] ?? this.octave(exponent);
    const at = 2 * ((bits & 0x7fffff) >>> (MANTISSA_BITS - this.precisionBits));
    octave[at]!++;
    if (bits > octave[at + 1]!) octave[at + 1] = bits;
    this.sum += seen;
    this.count++;
  }

  /** The other must have the same precision. */
  add(other: Histogram): void {
    if (other.count === 0) return;
    other.octaves.forEach((theirs, exponent) => {
      if (!theirs) return;
      const ours = this.octave(exponent);
      for (let at = 0; at < ours.length; at += 2) {
        ours[at]! += theirs[at]!;
        ours[at + 1] = Math.max(ours[at + 1]!, theirs[at + 1]!);
      }
    });
    this.count += other.count;
    this.sum += other.sum;
  }

  /** null when empty. */
  percentile(percent: number): number | null {
    // 99.9% of 1,000 must be rank 999, not the ceiling of 999.0000000000001.
    let rank = Math.max(1, Math.ceil((percent * this.count) / 100 - 1e-7));
    for (const octave of this.octaves) {
      if (!octave) continue;
      for (let at = 0; at < octave.length; at += 2) {
        if ((rank -= octave[at]!) > 0) continue;
        asBits[0] = octave[at + 1]!;
        return rounded(asFloat[0]!);
      }
    }
    return null;
  }

  latency(): Latency {
    const percentiles = Object.entries(PERCENTILES).map(([name, percent]) => [name, this.percentile(percent)]);
    return { ...Object.fromEntries(percentiles), mean: this.count > 0 ? rounded(this.sum / this.count) : null };
  }

  private octave(exponent: number): Octave {
    return (this.octaves[exponent] ??= new Uint32Array(2 << this.precisionBits));
  }
}

/** Drops the digits that a 32-bit float does not hold. */
function rounded(value: number): number {
  return Number(value.toPrecision(6));
}
