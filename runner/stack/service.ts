import { distPath } from '../paths.ts';
import { httpAddress, type Server, startServer } from './server.ts';
import type { StoreUrls } from './stores.ts';

/** What the service reads from STAMPEDE_SERVICE, apart from its port. */
export interface ServiceEnvironment extends StoreUrls {
  host: string;
  adminToken: string;
  namespace: string;
  settings: Record<string, unknown>;
}

export interface ServiceOptions {
  port?: number | undefined;
  skewableClock?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** Secrets travel in the environment, which only the same user can read. */
export function startService(environment: ServiceEnvironment, options: ServiceOptions): Promise<Server> {
  const preload = options.skewableClock ? ['--import', distPath('skewed-clock.js')] : [];
  return startServer(
    (port) => ({
      title: 'The service',
      command: [process.execPath, ...preload, distPath('service.js')],
      env: { STAMPEDE_SERVICE: JSON.stringify({ ...environment, port }) },
      port,
      url: httpAddress(environment.host, port).url,
      ready: /^\{"url"/m,
    }),
    options,
  );
}
