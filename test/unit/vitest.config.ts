import { defineConfig } from "vitest/config";

/** The tests that mutation testing runs. */
export default defineConfig({
  test: { include: ["src/{configsync,stabilizing,resourcegroup}/**/*.test.ts"], testTimeout: 60_000 },
});
