import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// Generous, because a test must pass on a busy machine. Waits fail sooner, and say what they were waiting for.
const timeouts = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    // End-to-end tests mostly wait, so more of them run than there are cores.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    projects: [
      { test: { name: "unit", include: ["src/**/*.test.ts"], ...timeouts } },
      {
        test: {
          name: "e2e",
          include: ["test/**/*.test.ts"],
          globalSetup: "test/support/install.ts",
          maxConcurrency: 8,
          ...timeouts,
        },
      },
    ],
  },
});
