import { defineConfig } from 'vitest/config';

const WITH_SERVERS = { testTimeout: 180_000, hookTimeout: 180_000 };
const NEEDS_THE_MACHINE = ['test/install.test.ts'];

export default defineConfig({
  test: {
    projects: [
      // Beside their source, and with no servers.
      {
        test: {
          name: 'unit',
          include: ['**/*.test.ts'],
          exclude: ['test/**', 'node_modules/**'],
          testTimeout: 60_000,
          maxWorkers: 2,
        },
      },
      // Against real stores, k6 and Chromium. They mostly wait, so several share the machine well.
      {
        test: {
          ...WITH_SERVERS,
          name: 'e2e',
          include: ['test/**/*.test.ts'],
          exclude: NEEDS_THE_MACHINE,
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
      // These expect the main job to pass, which a busy neighbour could spoil.
      {
        test: {
          ...WITH_SERVERS,
          name: 'alone',
          include: NEEDS_THE_MACHINE,
          maxWorkers: 1,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
