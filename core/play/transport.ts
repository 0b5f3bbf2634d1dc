// All that a driver must supply. Everything else about playing a user is written once, in this folder.

export interface Request {
  method: string;
  /** Starts with a slash, and is already encoded. */
  path: string;
  /** Names and values in turn, with the names in lower case. */
  headers: string[];
  body: string | undefined;
  /** False when nothing reads the answer's body, which can then be dropped. */
  wantsBody: boolean;
}

export interface Cookie {
  name: string;
  value: string;
  path: string | undefined;
  isExpired: boolean;
}

export interface Reply {
  /** 0 when no answer came, and then `failure` is the outcome. */
  status: number;
  failure: string | undefined;
  body: string;
  cookies: Cookie[] | undefined;
  /** On the transport's clock, where the request could not leave at once. That wait is the generator's lateness. */
  sentMs?: number | undefined;
  /** By its name in lower case. */
  header(name: string): string | undefined;
}

/** One user's link to one URL. Redirects are never followed, so nothing reaches a host that was not named. */
export interface Session {
  /** Rejects only for a request that cannot be written, such as one with a line break in a header. */
  send(request: Request): Promise<Reply>;
}

export interface Transport {
  session(urlIndex: number): Session;
  /** Milliseconds on a steady clock with any origin. */
  now(): number;
}

export const MAX_BODY_BYTES = 16 * 1024 * 1024;

export function failedReply(failure: string): Reply {
  return { status: 0, failure, body: '', cookies: undefined, header: () => undefined };
}
