import type { Cookie, Request } from './transport.ts';

/** One user's cookies. A user talks to one URL, so only names and paths matter. */
export class CookieJar {
  private readonly cookies = new Map<string, { pair: string; path: string }>();

  store(cookies: Cookie[], requestPath: string): void {
    const folder = requestPath.replace(/\?.*/, '').replace(/[^/]*$/, '');
    for (const { name, value, path: given, isExpired } of cookies) {
      const path = (given || folder).replace(/\/?$/, '/');
      if (isExpired) this.cookies.delete(`${name} ${path}`);
      else this.cookies.set(`${name} ${path}`, { pair: `${name}=${value}`, path });
    }
  }

  /** Adds the cookies for the full path to any that the request has already. */
  apply(request: Request, requestPath: string): Request {
    const folder = `${requestPath.replace(/\?.*/, '')}/`;
    const pairs = [...this.cookies.values()].filter(({ path }) => folder.startsWith(path)).map(({ pair }) => pair);
    if (pairs.length === 0) return request;
    const headers = [...request.headers];
    const at = headers.findIndex((name, index) => index % 2 === 0 && name === 'cookie');
    if (at === -1) headers.push('cookie', pairs.join('; '));
    else headers[at + 1] += `; ${pairs.join('; ')}`;
    return { ...request, headers };
  }
}
