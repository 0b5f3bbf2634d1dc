import { encode, type Encoded, NO_STORE } from '../http/responses.ts';
import { PAGE_POLICY, renderSalePage } from '../http/sale-page.tsx';
import { counter } from '../metrics.ts';
import type { Settings } from '../settings.ts';
import type { ProductText } from './catalogue.ts';

const served = counter('static_responses', 'Pages and product texts that no cache in front of the service answered.');

/** What never changes, encoded once and marked so that nginx or a CDN can keep it. It holds no stock and no time. */
export class StaticContent {
  private readonly caching: string[];
  private readonly products = new WeakMap<ProductText, Encoded>();
  private readonly pages = new WeakMap<ProductText, Encoded>();

  constructor(options: Settings['staticCaching']) {
    this.caching = options ? ['cache-control', `public, max-age=${options.maxAgeSeconds}`] : NO_STORE;
  }

  product(text: ProductText): Encoded {
    return this.once(this.products, text, () => encode(200, text.json, this.caching));
  }

  page(text: ProductText): Encoded {
    const headers = [...this.caching, 'content-security-policy', PAGE_POLICY];
    return this.once(this.pages, text, () =>
      encode(200, renderSalePage(text.product), headers, 'text/html; charset=utf-8'),
    );
  }

  private once(cache: WeakMap<ProductText, Encoded>, text: ProductText, make: () => Encoded): Encoded {
    served.value++;
    let encoded = cache.get(text);
    if (!encoded) cache.set(text, (encoded = make()));
    return encoded;
  }
}
