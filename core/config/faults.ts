import * as z from 'zod';

export const faultsSchema = z.strictObject({});
