import { describe, expect, test } from 'vitest';
import { recipesFor, recipeText, withoutDaemons } from './recipes.ts';

const debian = { isRoot: false, conda: undefined, packageManager: 'apt-get', emulator: 'unneeded' };
const texts = (names, host) => recipesFor(names, { ...debian, ...host }).map(recipeText);

describe('how a program is installed', () => {
  test('an ordinary user needs sudo for the system, and so tries conda-forge first', () => {
    const [first, second] = texts(['redis'], { conda: 'micromamba' });
    expect(first).toMatch(/^micromamba create .* --override-channels -c conda-forge redis-server$/);
    expect(second).toBe('sudo apt-get install -y -q --no-install-recommends redis-server');
  });

  test('root takes the system package first, with no sudo', () => {
    expect(texts(['mariadb', 'mysql'], { isRoot: true, conda: 'conda' })).toEqual([
      'apt-get install -y -q --no-install-recommends mariadb-server',
      expect.stringMatching(/^conda create .* mysql-server$/),
    ]);
  });

  test('Homebrew never runs under sudo', () => {
    expect(texts(['k6'], { packageManager: 'brew' })).toEqual(['brew install k6']);
  });

  test('only Arm falls back to emulation, last, and installs the emulator where it is missing', () => {
    const natives = (emulator) =>
      recipesFor(['k6'], { ...debian, conda: 'mamba', emulator }).map(({ native }) => native);
    expect(natives('unneeded')).toEqual([true]);
    expect(natives('installed')).toEqual([true, false]);
    expect(texts(['k6'], { conda: 'mamba', emulator: 'missing' })[1]).toMatch(
      /qemu-user-static.* && env CONDA_SUBDIR=linux-64/,
    );
  });

  test('a machine with no source for a program gets no recipe', () => {
    expect(texts(['k6'], {})).toEqual([]);
  });

  test('only apt is wrapped against daemons, inside sudo', () => {
    const wrapped = withoutDaemons(['sudo', 'apt-get', 'install', 'redis-server']);
    expect(wrapped).toEqual([
      'sudo',
      'sh',
      '-c',
      expect.stringContaining('policy-rc.d'),
      'sh',
      'apt-get',
      'install',
      'redis-server',
    ]);
    expect(withoutDaemons(['brew', 'install', 'redis'])).toEqual(['brew', 'install', 'redis']);
  });
});
