import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

/** A real SMTP server on loopback, until the current test ends. */
export async function startMailServer(port = 0) {
  const subjects = [];
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    async onData(stream, _, done) {
      subjects.push(/^Subject: (.*)$/m.exec(await text(stream))[1]);
      done();
    },
  });
  // A service that is killed resets its connection.
  server.on('error', () => {});
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  return { subjects, mail: { smtpUrl: `smtp://127.0.0.1:${server.server.address().port}`, to: 'ops@example.test' } };
}
