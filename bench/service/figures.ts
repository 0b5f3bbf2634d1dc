import { formatNumber } from '../../core/format.ts';

export interface Size {
  seconds: number;
  rounds: number;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

export function describe(values: number[]): string {
  return `${formatNumber(median(values))} (${values.map(formatNumber).join(', ')})`;
}

/** Runs each case once to warm it up, then all of them in turn for each round. */
export async function interleave<T>(
  cases: Record<string, (seconds: number) => Promise<T>>,
  { seconds, rounds }: Size,
): Promise<Record<string, T[]>> {
  const results: Record<string, T[]> = {};
  for (const run of Object.values(cases)) await run(1);
  for (let round = 0; round < rounds; round++)
    for (const [name, run] of Object.entries(cases)) (results[name] ??= []).push(await run(seconds));
  return results;
}

export function judge(claim: string, value: number, isMet: boolean): void {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${claim}: ${formatNumber(value)}`);
  if (!isMet) process.exitCode = 1;
}
