import * as z from 'zod';

export const probesSchema = z.strictObject({});
