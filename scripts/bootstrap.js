// `npm start` and `npm test` on a fresh machine. It runs before any npm package exists, so it is plain JavaScript.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const [job, ...args] = process.argv.slice(2);

// Ctrl-C reaches the running step too. Wait for it to clean up, and take its exit code.
process.on('SIGINT', () => {});

/** Output goes to standard error, since standard output may be one JSON document. */
function prepare(command, commandArgs) {
  const { status } = spawnSync(command, commandArgs, { stdio: ['inherit', process.stderr, 'inherit'] });
  if (status !== 0) process.exit(2);
}

function isInstalled([path, { version, optional }]) {
  const manifest = `${path}/package.json`;
  if (path === '' || optional) return true;
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Stampede needs Node 20.19 or later, and this is ${process.versions.node}. Install a newer Node.`);
  process.exit(2);
}

const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
if (!Object.entries(packages).every(isInstalled)) {
  console.error('Installing npm packages');
  prepare('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
}
prepare('npm', ['run', '--silent', 'build']);
prepare(process.execPath, ['dist/install-programs.js', job]);

const main = job === 'test' ? ['node_modules/vitest/vitest.mjs', 'run'] : ['dist/stampede.js', 'rehearse'];
process.exit(spawnSync(process.execPath, [...main, ...args], { stdio: 'inherit' }).status ?? 3);
