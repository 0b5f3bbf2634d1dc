/** A long computation that pauses now and then with a line of progress, so that its caller can stay responsive. */
export type Work<T> = Generator<string, T, void>;

export interface Watcher {
  onProgress?: ((line: string) => void) | undefined;
}

/** Runs it to its end without a break. */
export function complete<T>(work: Work<T>, { onProgress }: Watcher = {}): T {
  for (;;) {
    const piece = work.next();
    if (piece.done) return piece.value;
    onProgress?.(piece.value);
  }
}
