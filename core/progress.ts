/** What a long job tells whoever is watching. */
export interface Progress {
  /** A new phase, or a remark that should stay on screen. */
  say(line: string): void;
  /** The current phase's state. Each call replaces the last. */
  update(line: string): void;
}

/** Given to every workflow. */
export interface Job {
  progress?: Progress | undefined;
  /** Aborted on Ctrl-C. The workflow stops its children, keeps what it has, and returns or throws. */
  signal?: AbortSignal | undefined;
}
