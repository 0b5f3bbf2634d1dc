import * as z from 'zod';

const url = z.string().regex(/^(https?:\/\/|\{\{)/i, 'must start with http:// or https://');

export const targetSchema = z
  .strictObject({
    url: z
      .union([url, z.array(url).min(1).max(1000)])
      .transform((urls) => [urls].flat())
      .describe('One URL, or several that share the users evenly'),
    name: z.string().optional().describe('What reports call this system'),
    insecure: z.boolean().default(false).describe('Accept any TLS certificate'),
    stopOnErrors: z.boolean().default(true).describe('Stop early when errors persist'),
  })
  .transform(({ url, ...rest }) => ({ urls: url, ...rest }))
  .describe('Your own system');
