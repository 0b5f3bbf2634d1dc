// The script around apt, with its system paths moved into a scratch folder and a recording apt-get.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { withoutDaemons } from '../../runner/programs/recipes.ts';
import { scratch } from '../support/cli.ts';

test.runIf(process.platform === 'linux')(
  'an install starts no daemon, enables none, and leaves no policy',
  async () => {
    const dir = scratch();
    mkdirSync(join(dir, 'wants'));
    writeFileSync(join(dir, 'wants', 'theirs.service'), '');
    const program = (name, body) => writeFileSync(join(dir, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    program('apt-get', '[ $1 = update ] && exit; ./policy; echo "policy said $?" >>log; touch wants/redis.service');
    program('systemctl', 'echo "systemctl $*" >>log');

    const command = withoutDaemons(['apt-get', 'install', 'redis-server']).map((word) =>
      word.replace('/usr/sbin/policy-rc.d', 'policy').replace('/etc/systemd/system/multi-user.target.wants', 'wants'),
    );
    expect(command.join(' ')).not.toMatch(/\/usr\/|\/etc\//);
    await execa({ cwd: dir, env: { PATH: `${dir}${delimiter}${process.env.PATH}` } })`${command}`;
    expect(readFileSync(join(dir, 'log'), 'utf8')).toBe('policy said 101\nsystemctl disable redis.service\n');
    expect(existsSync(join(dir, 'policy'))).toBe(false);
  },
);
