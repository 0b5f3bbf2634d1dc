export type PackageManager = 'apt-get' | 'dnf' | 'pacman' | 'apk' | 'brew';

/** A program that Stampede runs: how to recognise it, and where it comes from. */
export interface ProgramSpec {
  title: string;
  binaries: string[];
  versionArgs: string[];
  /** Its first group is the version. A binary whose answer does not match is another program. */
  versionPattern: RegExp;
  condaPackage?: string;
  systemPackages: Partial<Record<PackageManager, string>>;
}

const specs = {
  redis: {
    title: 'Redis',
    binaries: ['redis-server'],
    versionArgs: ['--version'],
    versionPattern: /v=(\d[\d.]*)/,
    condaPackage: 'redis-server',
    systemPackages: { 'apt-get': 'redis-server', dnf: 'redis', pacman: 'redis', apk: 'redis', brew: 'redis' },
  },
  mariadb: {
    title: 'MariaDB',
    binaries: ['mariadbd'],
    versionArgs: ['--no-defaults', '--version'],
    versionPattern: /Ver (\d[\d.]*)\S*-MariaDB/,
    systemPackages: {
      'apt-get': 'mariadb-server',
      dnf: 'mariadb-server',
      pacman: 'mariadb',
      apk: 'mariadb',
      brew: 'mariadb',
    },
  },
  mysql: {
    title: 'MySQL',
    binaries: ['mysqld'],
    versionArgs: ['--no-defaults', '--version'],
    // MariaDB installs itself as mysqld too.
    versionPattern: /Ver (?!\S*MariaDB)(\d[\d.]*)/,
    condaPackage: 'mysql-server',
    systemPackages: { brew: 'mysql' },
  },
  k6: {
    title: 'k6',
    binaries: ['k6'],
    versionArgs: ['version'],
    versionPattern: /k6 v(\d[\d.]*)/,
    condaPackage: 'k6',
    systemPackages: { brew: 'k6' },
  },
  nginx: {
    title: 'nginx',
    binaries: ['nginx'],
    versionArgs: ['-v'],
    versionPattern: /nginx\/(\d[\d.]*)/,
    condaPackage: 'nginx',
    systemPackages: { 'apt-get': 'nginx-light', dnf: 'nginx', pacman: 'nginx', apk: 'nginx', brew: 'nginx' },
  },
  chromium: {
    title: 'Chromium',
    binaries: [
      'chromium',
      'chromium-browser',
      'google-chrome',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    ],
    versionArgs: ['--version'],
    versionPattern: /Chrom\w+ (\d[\d.]*)/,
    systemPackages: {
      'apt-get': 'chromium',
      dnf: 'chromium',
      pacman: 'chromium',
      apk: 'chromium',
      brew: 'google-chrome',
    },
  },
  promtool: {
    title: 'promtool',
    binaries: ['promtool'],
    versionArgs: ['--version'],
    versionPattern: /version (\d[\d.]*)/,
    condaPackage: 'prometheus',
    systemPackages: { 'apt-get': 'prometheus', pacman: 'prometheus', apk: 'prometheus', brew: 'prometheus' },
  },
  compose: {
    title: 'Docker Compose',
    binaries: ['docker-compose'],
    versionArgs: ['version'],
    versionPattern: /version v?(\d[\d.]*)/,
    condaPackage: 'docker-compose',
    systemPackages: { 'apt-get': 'docker-compose', dnf: 'docker-compose', brew: 'docker-compose' },
  },
} satisfies Record<string, ProgramSpec>;

export type ProgramName = keyof typeof specs;
export const PROGRAMS: Record<ProgramName, ProgramSpec> = specs;

/** Runs an x86-64 program on Arm Linux. Good for tests, never for a measurement. */
export const EMULATOR = {
  binary: 'qemu-x86_64-static',
  libraries: '/usr/x86_64-linux-gnu',
  aptPackages: ['qemu-user-static', 'libc6-amd64-cross'],
};
