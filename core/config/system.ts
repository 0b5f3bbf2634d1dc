import * as z from 'zod';

export const systemSchema = z.strictObject({});
export const planningSchema = z.strictObject({});
export const demandSchema = z.strictObject({});
