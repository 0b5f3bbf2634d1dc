// A baseline: a set of runs, cut down to the figures that are compared, in one small file to commit.
import { readFileSync, statSync } from 'node:fs';
import * as z from 'zod';
import type { RunFigures } from '../analysis/regression/metrics.ts';
import { validate } from '../core/config/parse.ts';
import { messageOf, UsageError } from '../core/errors.ts';

export const BASELINE_FORMAT = 1;
const MAX_BYTES = 10_000_000;

export interface BaselineFile {
  /** The format's version, under a key that also tells the file from others. */
  stampedeBaseline: typeof BASELINE_FORMAT;
  label: string;
  savedAt: string;
  runs: RunFigures[];
}

const figure = z.number().min(0, 'cannot be negative');
const time = z.iso.datetime({ offset: true, error: 'must be a time in ISO 8601' });

const fileSchema: z.ZodType<BaselineFile> = z.object({
  stampedeBaseline: z.literal(BASELINE_FORMAT, {
    error: `is not ${BASELINE_FORMAT}, the format that this Stampede reads. Upgrade Stampede`,
  }),
  label: z.string(),
  savedAt: time,
  runs: z
    .array(
      z.object({
        startedAt: time.nullable(),
        scenario: z.object({ name: z.string(), fingerprint: z.string() }),
        driver: z.string(),
        machine: z
          .object({ cpu: z.string(), cores: figure, memoryGiB: figure, platform: z.string(), arch: z.string() })
          .nullable(),
        latencyMs: z.record(z.string(), figure),
        servedPerSecond: figure.nullable(),
        cpuPerRequestMs: figure.nullable(),
      }),
    )
    .min(1, 'is empty. Save the baseline again'),
});

/** Undefined for anything that is not a baseline file, such as a run directory or another tool's results. */
export function readBaselineFile(path: string): BaselineFile | undefined {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile() || file.size > MAX_BYTES) return undefined;
  const text = new TextDecoder().decode(readFileSync(path));
  if (!text.includes('"stampedeBaseline"')) return undefined;
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${path} is a damaged baseline (${messageOf(error)}). Restore it, or save it again.`);
  }
  return validate(fileSchema, data, () => `${path}: `);
}
