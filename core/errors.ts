/** Bad usage or input, or a tool that could not start. Shown without a stack trace, with exit code 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
