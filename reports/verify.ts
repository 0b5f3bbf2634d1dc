import type { Outlook, Verification } from '../capacity/fit/verification.ts';
import { formatMs, formatShare } from '../core/format.ts';
import type { Block, Section } from './document.ts';

function describe({ verdict, servedShare, p99Ms }: Outlook): string {
  return `${verdict}: ${formatShare(servedShare)} served, p99 ${formatMs(p99Ms)}`;
}

function titled(text: string, items: string[]): Block[] {
  return [
    { type: 'text', text },
    { type: 'list', items },
  ];
}

export function verifySection({ checks, trials, scaled, unchecked }: Verification): Section {
  const blocks: Block[] = [{ type: 'checks', checks }];
  if (trials.length > 0) {
    const rows = trials
      .toSorted((a, b) => a.servers - b.servers)
      .map(({ servers, predicted, measured }) => [String(servers), describe(predicted), describe(measured)]);
    blocks.push(
      { type: 'table', columns: ['Servers', 'Simulated', 'Measured'], rows },
      ...titled('Scaled to fit this machine:', scaled.length > 0 ? scaled : ['Nothing.']),
      ...titled('Still extrapolated:', unchecked),
    );
  }
  return { title: 'Checked on a running fleet', blocks };
}
