import * as z from 'zod';
import { durationMs, positiveCount, positiveDurationMs } from './units.ts';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'] as const;

const name = z.string().min(1).max(200);
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const textMap = z.record(z.string(), scalar.transform(String));
const status = z.int().min(100).max(599);

export function oneOrMany<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[], z.input<T> | z.input<T>[]> {
  return z.union([item, z.array(item).min(1)]).transform((value) => [value].flat() as z.output<T>[]);
}

const outcomeSchema = z
  .strictObject({
    status: oneOrMany(status).optional().describe('Left out: any 2xx'),
    json: z
      .record(z.string(), oneOrMany(scalar.nullable()))
      .optional()
      .describe('Fields that must match, by dotted path'),
    served: z.boolean().default(true),
    retry: z.boolean().default(false).describe('Retry it as if it were a 429'),
  })
  .refine((outcome) => outcome.status ?? outcome.json, 'needs a `status` or a `json` field to match');

const thinkSchema = z.union([
  durationMs.transform((ms) => ({ minMs: ms, maxMs: ms })),
  z
    .strictObject({ min: durationMs, max: durationMs })
    .refine(({ min, max }) => min <= max, '`min` is longer than `max`')
    .transform(({ min, max }) => ({ minMs: min, maxMs: max })),
]);

const requestFields = {
  method: z
    .preprocess((text) => (typeof text === 'string' ? text.toUpperCase() : text), z.enum(METHODS))
    .default('GET'),
  path: z.string().regex(/^(\/|\{\{[^{}]*\}\}$)/, 'must start with /. The host goes in target.url'),
  headers: textMap.default({}),
  body: z.string().optional(),
  json: z.json().optional().describe('A JSON body. Templates work in its strings'),
  form: textMap.optional().describe('A URL-encoded body'),
  outcomes: z.record(name, outcomeSchema).optional().describe('The first that matches names the answer'),
  extract: z
    .record(name, z.string())
    .default({})
    .describe('Values for later steps: a dotted JSON path, or header:NAME'),
};

function hasOneBody(request: { body?: unknown; json?: unknown; form?: unknown }): boolean {
  return [request.body, request.json, request.form].filter((body) => body !== undefined).length <= 1;
}
const ONE_BODY = 'takes only one of `body`, `json` and `form`';

export const choreSchema = z.strictObject({ name: name.optional(), ...requestFields }).refine(hasOneBody, ONE_BODY);

export const stepSchema = z
  .strictObject({
    name,
    ...requestFields,
    think: thinkSchema.optional().describe('A wait before the step, and before each repeat'),
    when: oneOrMany(name).optional().describe('Run only if the last step that ran ended in one of these outcomes'),
    clicks: positiveCount.max(100).default(1).describe('Copies sent at once, each a step of its own'),
    repeat: z
      .strictObject({ times: positiveCount.max(100_000), while: oneOrMany(name).optional() })
      .optional()
      .describe('Run the step up to `times` times, each timed alone'),
    poll: z
      .strictObject({ while: oneOrMany(name), every: positiveDurationMs, for: positiveDurationMs.prefault('30s') })
      .transform((poll) => ({ while: poll.while, everyMs: poll.every, forMs: poll.for }))
      .optional()
      .describe('Ask again until another outcome comes, timed as one step'),
    claim: z
      .strictObject({ buyer: z.string(), item: z.string().default(''), orderId: z.string().optional() })
      .optional()
      .describe(
        'Marks an attempt to buy, for the audit: templates for buyer and item, and the JSON path of the order id',
      ),
  })
  .refine(hasOneBody, ONE_BODY);

export const journeySchema = z.strictObject({
  name,
  weight: z.number().positive('must be more than 0').default(1),
  steps: z.array(stepSchema).min(1, 'needs at least one step').max(1000),
});

export type Chore = z.output<typeof choreSchema>;
export type Step = z.output<typeof stepSchema>;
export type StepInput = z.input<typeof stepSchema>;
export type Journey = z.output<typeof journeySchema>;
export type JourneyInput = z.input<typeof journeySchema>;
