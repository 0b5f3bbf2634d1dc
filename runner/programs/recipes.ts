// The commands that would install a program on a machine. Nothing here runs them.
import { EMULATOR, type PackageManager, type ProgramName, PROGRAMS } from './catalogue.ts';
import { condaPrefix, findEmulator, onPath } from './find.ts';

export interface Host {
  isRoot: boolean;
  /** micromamba, mamba or conda. */
  conda: string | undefined;
  packageManager: PackageManager | undefined;
  /** Whether x86-64 programs would need an emulator here, and whether it is there. */
  emulator: 'unneeded' | 'missing' | 'installed';
}

export interface Recipe {
  name: ProgramName;
  native: boolean;
  commands: string[][];
}

const INSTALL_ARGS: Record<PackageManager, string[]> = {
  'apt-get': ['install', '-y', '-q', '--no-install-recommends'],
  dnf: ['install', '-y'],
  pacman: ['-S', '--needed', '--noconfirm'],
  apk: ['add'],
  brew: ['install'],
};

// Debian starts and enables a server when it installs one, unless a policy script exits 101. This puts one in place
// for the one install, and afterwards disables the services that the install brought.
const APT_WITHOUT_DAEMONS = `
policy=/usr/sbin/policy-rc.d
if [ ! -e "$policy" ]; then
  trap 'rm -f "$policy"' EXIT
  trap 'exit 1' INT TERM HUP
  printf '#!/bin/sh\\nexit 101\\n' >"$policy"
  chmod +x "$policy"
fi
enabled() { ls /etc/systemd/system/multi-user.target.wants 2>/dev/null; }
before=$(enabled)
apt-get update -q
DEBIAN_FRONTEND=noninteractive "$@" || exit
enabled | grep -vxF "$before" | xargs -r systemctl disable || true`;

export function thisHost(): Host {
  const isArmLinux = process.platform === 'linux' && process.arch === 'arm64';
  return {
    isRoot: process.getuid?.() === 0,
    conda: ['micromamba', 'mamba', 'conda'].find(onPath),
    packageManager: (Object.keys(INSTALL_ARGS) as PackageManager[]).find(onPath),
    emulator: !isArmLinux ? 'unneeded' : findEmulator() ? 'installed' : 'missing',
  };
}

function systemInstall(host: Host, manager: PackageManager, packages: string[]): string[] {
  const sudo = host.isRoot || manager === 'brew' ? [] : ['sudo'];
  return [...sudo, manager, ...INSTALL_ARGS[manager], ...packages];
}

/** The command as Stampede runs it, so that it leaves no system daemon behind. */
export function withoutDaemons(command: string[]): string[] {
  const at = command.indexOf('apt-get');
  return at < 0 ? command : command.toSpliced(at, 0, 'sh', '-c', APT_WITHOUT_DAEMONS, 'sh');
}

function condaInstall(conda: string, condaPackage: string, native: boolean): string[] {
  const foreign = native ? [] : ['env', 'CONDA_SUBDIR=linux-64', 'CONDA_OVERRIDE_GLIBC=2.36'];
  const prefix = condaPrefix(condaPackage, native);
  return [...foreign, conda, 'create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', condaPackage];
}

/** Best first. An ordinary user tries conda-forge first, since it needs no sudo. Emulation comes last. */
export function recipesFor(names: ProgramName[], host: Host): Recipe[] {
  const { conda, packageManager } = host;
  const system: Recipe[] = [];
  const forge: Recipe[] = [];
  const emulated: Recipe[] = [];
  for (const name of names) {
    const { condaPackage, systemPackages } = PROGRAMS[name];
    const systemPackage = packageManager && systemPackages[packageManager];
    if (systemPackage)
      system.push({ name, native: true, commands: [systemInstall(host, packageManager, [systemPackage])] });
    if (!conda || !condaPackage) continue;
    forge.push({ name, native: true, commands: [condaInstall(conda, condaPackage, true)] });
    const foreign = condaInstall(conda, condaPackage, false);
    if (host.emulator === 'installed') emulated.push({ name, native: false, commands: [foreign] });
    if (host.emulator === 'missing' && packageManager === 'apt-get')
      emulated.push({ name, native: false, commands: [systemInstall(host, 'apt-get', EMULATOR.aptPackages), foreign] });
  }
  return host.isRoot ? [...system, ...forge, ...emulated] : [...forge, ...system, ...emulated];
}

function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A recipe as one line to paste into a shell. */
export function recipeText({ commands }: Recipe): string {
  return commands.map((command) => command.map(quote).join(' ')).join(' && ');
}
