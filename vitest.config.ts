import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      // Beside their source, and with no servers.
      {
        test: { name: 'unit', include: ['**/*.test.ts'], exclude: ['test/**', 'node_modules/**'], testTimeout: 60_000 },
      },
      // Against real stores, k6 and Chromium. They mostly wait, so two share the machine well.
      {
        test: {
          name: 'e2e',
          include: ['test/**/*.test.ts'],
          testTimeout: 180_000,
          hookTimeout: 180_000,
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
