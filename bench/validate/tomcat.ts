import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { Pool } from 'undici';
import which from 'which';
import type { AppConfig } from '../../core/config/system.ts';
import { UsageError } from '../../core/errors.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';

const PACKAGES = 'default-jdk-headless libtomcat10-embed-java libtomcat10-java libhikaricp-java libmariadb-java';
const JARS = ['tomcat10-embed-core', 'tomcat10-annotations-api', 'HikariCP', 'mariadb-java-client', 'slf4j-api']
  .concat('slf4j-nop')
  .map((name) => `/usr/share/java/${name}.jar`);
// One quick compiler and one collector thread, so that the JVM is steady within seconds and on one core.
const JVM_FLAGS = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xms512m', '-Xmx512m'];

const WARM_UP_REQUESTS = 3000;

export const JOURNEYS = [{ name: 'user', steps: [{ name: 'request', path: '/' }] }];

/** As Subject.java reads them. */
export type Settings = Record<string, string | number | undefined>;

export interface Jvm {
  pid: number;
  /** Tomcat's. */
  version: string;
  /** Starts a fresh Tomcat for the length of `use`. */
  withTomcats<T>(count: number, settings: Settings, use: (urls: string[]) => Promise<T>): Promise<T>;
  stop(): Promise<void>;
}

export function hasTomcat(): boolean {
  return JARS.every((jar) => existsSync(jar)) && which.sync('javac', { nothrow: true }) !== null;
}

async function install(): Promise<void> {
  const command = `apt-get update && apt-get install -y --no-install-recommends ${PACKAGES}`;
  if (process.getuid?.() === 0 && which.sync('apt-get', { nothrow: true }))
    await execa('sh', ['-c', command], { stdout: process.stderr, env: { DEBIAN_FRONTEND: 'noninteractive' } });
  if (!hasTomcat()) throw new UsageError(`This needs Debian's Tomcat 10 and a JDK. As root, run:\n  ${command}`);
}

/** A file's `system.app` as a real connector, with a servlet that sleeps for the service time. */
export function settingsOf(app: AppConfig): Settings {
  return {
    'connector.maxThreads': app.maxThreads?.likely,
    'connector.minSpareThreads': app.maxThreads?.likely,
    'connector.maxQueueSize': app.maxQueueSize?.likely,
    'connector.maxConnections': app.maxConnections?.likely,
    'connector.acceptCount': app.acceptCount?.likely,
    'connector.keepAliveTimeout': app.keepAliveTimeout?.likely,
    sleepMs: app.serviceTime?.mean.likely,
    distribution: app.serviceTime?.distribution,
  };
}

/** The JVM ends with its standard input, so it cannot outlive this process. */
export async function startJvm(): Promise<Jvm> {
  if (!hasTomcat()) await install();
  const folder = await temporaryFolder();
  const source = fileURLToPath(new URL('Subject.java', import.meta.url));
  const java = execa('java', [...JVM_FLAGS, '-cp', JARS.join(':'), source, folder.path], { reject: false });
  const lines = createInterface({ input: java.stdout })[Symbol.asyncIterator]();
  const answer = async (): Promise<string> => {
    const { value, done } = await lines.next();
    if (done) throw new Error(`Tomcat stopped: ${(await java).stderr}`);
    return value;
  };
  const ask = (line: string): Promise<string> => {
    java.stdin.write(`${line}\n`);
    return answer();
  };
  return {
    pid: java.pid as number,
    version: await answer(),
    async withTomcats(count, settings, use) {
      const line = Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
      const ports = await Promise.all(Array.from({ length: count }, () => ask(line.join(' '))));
      try {
        return await use(ports.map((port) => `http://127.0.0.1:${port}`));
      } finally {
        await Promise.all(ports.map((port) => ask(`stop ${port}`)));
      }
    },
    async stop() {
      java.stdin.end();
      await java;
      await folder.remove();
    },
  };
}

/** Takes Tomcat's code for new, reused and closed connections through the compiler. */
export async function warmUp(jvm: Jvm): Promise<void> {
  await jvm.withTomcats(1, { cpuRounds: 10_000, sleepMs: 0.01 }, async ([url]) => {
    const pool = new Pool(url as string, { connections: 8 });
    const send = async (_: unknown, i: number): Promise<void> =>
      (await pool.request({ method: 'GET', path: '/', reset: i % 2 === 0 })).body.dump();
    await Promise.all(Array.from({ length: WARM_UP_REQUESTS }, send));
    await pool.close();
  });
}
