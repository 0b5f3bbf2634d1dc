import { Client } from 'undici';
import { readExposition } from './exposition.ts';
import { BYTES_PER_MIB, READ_TIMEOUT_MS, type Source } from './source.ts';

const MAX_RESPONSE_BYTES = 32 * BYTES_PER_MIB;

interface Options {
  headers: Record<string, string>;
  metrics: string[];
  /** Signals that another source measures better. */
  without: Set<string>;
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (!username) return {};
  return { authorization: `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}` };
}

/** Scrapes one endpoint over one connection. It follows no redirect, so headers reach no other host. */
export function prometheusSource(url: URL, { headers, metrics, without }: Options): Source {
  const client = new Client(url.origin, { maxResponseSize: MAX_RESPONSE_BYTES });
  return {
    label: `the Prometheus endpoint at ${url.host}${url.pathname}`,
    async read() {
      const { statusCode, body } = await client.request({
        method: 'GET',
        path: url.pathname + url.search,
        headers: { accept: 'text/plain; version=0.0.4', ...basicAuthorization(url), ...headers },
        signal: AbortSignal.timeout(READ_TIMEOUT_MS),
      });
      const text = await body.text();
      if (statusCode !== 200) throw new Error(`it answered ${statusCode}`);
      if (!/^[a-zA-Z_:][\w:]*(\{.*\})? \S+/m.test(text)) throw new Error("it did not answer in Prometheus's format");
      return readExposition(text, metrics).filter(({ name }) => !without.has(name));
    },
    close: () => void client.destroy(),
  };
}
