import type { IncomingMessage } from 'node:http';
import { RateLimit } from '../bounds/rate-limit.ts';
import { counters } from '../metrics.ts';
import type { Settings } from '../settings.ts';

const refusals = counters('gateway_refusals', 'Requests that the gateway stopped.', 'reason');
const [buyerRefusals, addressRefusals, crawlerRefusals] = [refusals('buyer'), refusals('address'), refusals('crawler')];

/** Rate limits and the crawler deny list. Limits are per process. */
export class Gateway {
  private readonly perBuyer: RateLimit | undefined;
  private readonly perAddress: RateLimit | undefined;
  private readonly crawlers: RegExp | undefined;

  constructor(private readonly options: Settings['gateway']) {
    if (!options) return;
    this.perBuyer = new RateLimit(options.perBuyerPerSecond);
    if (options.perAddressPerSecond) this.perAddress = new RateLimit(options.perAddressPerSecond);
    const literals = options.denyAgents.map((agent) => agent.replace(/\W/g, '\\$&'));
    if (literals.length > 0) this.crawlers = new RegExp(literals.join('|'), 'i');
  }

  /** For every public route. */
  refusalOf(request: IncomingMessage): 'crawler' | 'busy' | null {
    const agent = request.headers['user-agent'];
    if (agent !== undefined && this.crawlers?.test(agent)) {
      crawlerRefusals.value++;
      return 'crawler';
    }
    if (this.perAddress && !this.perAddress.allows(this.addressOf(request))) {
      addressRefusals.value++;
      return 'busy';
    }
    return null;
  }

  allowsBuyer(buyer: string): boolean {
    if (!this.perBuyer || this.perBuyer.allows(buyer)) return true;
    buyerRefusals.value++;
    return false;
  }

  /** Anyone can send a header, so one is believed only when the settings name it, and only its last hop. */
  private addressOf({ headers, socket }: IncomingMessage): string {
    const forwarded = this.options?.addressHeader && headers[this.options.addressHeader];
    return typeof forwarded === 'string'
      ? forwarded.slice(forwarded.lastIndexOf(',') + 1).trim()
      : (socket.remoteAddress ?? '');
  }
}
