// The dynamic half of the sale page. The countdown runs on the service's clock, never the visitor's.
import { BUYER_HEADER, paths, type SaleOutcome, type SaleStatus } from '../contract.ts';

const POLL_MS = 2000;
const RETRY_MS = 1000;
const MAX_ATTEMPTS = 5;
const TIMEOUT_MS = 8000;

const RESULTS: Record<SaleOutcome, string> = {
  won: 'You got one. Your order is',
  sold_out: 'Sold out.',
  not_started: 'The sale has not started yet.',
  ended: 'The sale is over.',
  turned_away: 'The sale is over.',
  busy: 'It is very busy. Please try again.',
  paused: 'The sale is paused. Please try again shortly.',
  unknown: 'We could not confirm your order. Try again: you cannot get two.',
};
const FINAL: SaleOutcome[] = ['won', 'sold_out', 'ended', 'turned_away'];

const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const button = element('buy') as HTMLButtonElement;
const saleId = document.body.dataset.sale as string;
// A real shop takes the buyer from its login.
const buyer: string = (localStorage.buyer ??= `web-${crypto.getRandomValues(new Uint32Array(3)).join('-')}`);

let status: SaleStatus | undefined;
let clockOffsetMs = 0;
let mayBuy = true;

function clockFace(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(part).padStart(2, '0')).join(':');
}

function headline({ state, startsAtMs, endsAtMs }: SaleStatus, nowMs: number): string {
  if (startsAtMs !== null && nowMs < startsAtMs) return `Starts in ${clockFace(startsAtMs - nowMs)}`;
  if (endsAtMs !== null && nowMs >= endsAtMs) return 'Over';
  if (state === 'sold_out') return 'Sold out';
  if (state === 'paused') return 'Paused';
  return endsAtMs === null ? 'On sale now' : `Ends in ${clockFace(endsAtMs - nowMs)}`;
}

function draw(): void {
  if (!status) return;
  const nowMs = performance.now() + clockOffsetMs;
  element('countdown').textContent = headline(status, nowMs);
  element('stock').textContent = `${status.left.toLocaleString('en')} of ${status.stock.toLocaleString('en')} left`;
  // It stays on after sell-out, so that a winner who missed the answer can still hear it.
  button.disabled = !mayBuy || nowMs < (status.startsAtMs ?? 0);
}

async function refresh(): Promise<void> {
  const response = await fetch(paths.status(saleId), { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) return;
  status = (await response.json()) as SaleStatus;
  clockOffsetMs = status.nowMs - performance.now();
  draw();
}

async function attempt(): Promise<{ outcome: SaleOutcome; orderId?: string | null }> {
  try {
    const request = { method: 'POST', headers: { [BUYER_HEADER]: buyer }, signal: AbortSignal.timeout(TIMEOUT_MS) };
    return { outcome: 'unknown', ...((await (await fetch(paths.orders(saleId), request)).json()) as object) };
  } catch {
    return { outcome: 'unknown' };
  }
}

async function buy(): Promise<void> {
  mayBuy = false;
  draw();
  element('result').textContent = 'Trying…';
  let answer = await attempt();
  for (let tries = 1; tries < MAX_ATTEMPTS && ['busy', 'unknown'].includes(answer.outcome); tries++) {
    // Jitter keeps a crowd from coming back all at once.
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (1 + Math.random())));
    answer = await attempt();
  }
  element('result').textContent = `${RESULTS[answer.outcome]} ${answer.orderId ?? ''}`.trim();
  mayBuy = !FINAL.includes(answer.outcome);
  poll();
}

function poll(): void {
  // The next poll tries again.
  refresh().catch(() => {});
}

button.addEventListener('click', () => void buy());
setInterval(draw, 100);
setInterval(poll, POLL_MS);
poll();
