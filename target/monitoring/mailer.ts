import { setTimeout as sleep } from 'node:timers/promises';
import { Limiter } from '../bounds/limiter.ts';
import { noteFailure } from '../jobs.ts';
import { counter } from '../metrics.ts';
import type { Options } from '../settings.ts';

const TIMEOUT_MS = 10_000;
const RETRY_GAPS_MS = [1000, 2000, 5000, 15_000, 60_000];

const sent = counter('mails', 'Alert e-mails that the mail server accepted.');

/** Sends in order, in the background. Nothing ever waits for the mail server. */
export class Mailer {
  private readonly outbox = new Limiter('the outbox', { size: 1, maxWaiting: 100 });

  constructor(private readonly options: NonNullable<Options<'monitoring'>['mail']>) {}

  post(subject: string, text: string): void {
    this.outbox.run(() => this.deliver(subject, text)).catch((error) => noteFailure('mail', error));
  }

  private async deliver(subject: string, text: string): Promise<void> {
    const { smtpUrl: url, from, to } = this.options;
    const { createTransport } = await import('nodemailer');
    const timeouts = { connectionTimeout: TIMEOUT_MS, greetingTimeout: TIMEOUT_MS, socketTimeout: TIMEOUT_MS };
    const transport = createTransport({ url, ...timeouts });
    for (const gapMs of [0, ...RETRY_GAPS_MS]) {
      await sleep(gapMs);
      try {
        await transport.sendMail({ from, to, subject, text });
        sent.value++;
        return;
      } catch (error) {
        noteFailure('mail', error);
      }
    }
  }
}
