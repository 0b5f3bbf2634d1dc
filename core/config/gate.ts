import * as z from 'zod';

export const gateSchema = z.strictObject({});
