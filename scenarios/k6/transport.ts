import http, { type Response } from 'k6/http';
import { type Cookie, failedReply, type Reply, type Request, type Transport } from '../../core/play/transport.ts';
import { Outcome } from '../../core/sample.ts';

function failureOf(error: unknown): Reply {
  const message = String(error);
  if (/invalid header/.test(message)) throw new Error('A header holds a character that HTTP does not allow');
  if (/too many open files|cannot assign requested address/.test(message)) return failedReply(Outcome.generatorLimit);
  return failedReply(/timeout|deadline exceeded/.test(message) ? Outcome.timeout : Outcome.connectionError);
}

function cookiesOf(response: Response): Cookie[] {
  return Object.values(response.cookies).flatMap((cookies) =>
    cookies.map(({ name, value, path, expires, ...rest }) => {
      const { max_age: maxAge } = rest as unknown as { max_age: number };
      // Go gives a negative max-age for `Max-Age=0`, and a time before 1970 for no `Expires`.
      const hasLapsed = maxAge === 0 && expires >= 0 && expires < Date.now();
      return { name, value, path, isExpired: maxAge < 0 || hasLapsed };
    }),
  );
}

function replyOf(response: Response): Reply {
  const { headers } = response;
  return {
    status: response.status,
    failure: undefined,
    body: typeof response.body === 'string' ? response.body : '',
    cookies: headers['Set-Cookie'] === undefined ? undefined : cookiesOf(response),
    header: (name) => headers[name.replace(/(^|-)./g, (start) => start.toUpperCase())],
  };
}

function send(url: string, timeoutMs: number, { method, path, headers, body, wantsBody }: Request): Promise<Reply> {
  const named: Record<string, string> = {};
  for (let at = 0; at < headers.length; at += 2) named[headers[at]!] = headers[at + 1]!;
  return http
    .asyncRequest(method, url + path, body ?? null, {
      headers: named,
      timeout: timeoutMs,
      redirects: 0,
      responseType: wantsBody ? 'text' : 'none',
      // Many users share a VU, so its own jar would mix their cookies.
      jar: new http.CookieJar(),
      // One series for all URLs keeps k6's memory flat.
      tags: { name: url },
    })
    .then(replyOf, failureOf);
}

export function k6Transport(urls: string[], timeoutMs: number, now: Transport['now'] = Date.now): Transport {
  const sessions = urls.map((url) => ({ send: (request: Request) => send(url, timeoutMs, request) }));
  return { session: (urlIndex) => sessions[urlIndex]!, now };
}
