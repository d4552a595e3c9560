// Mutation testing of the pure rules and the writers, by their unit tests: `npm run mutate`.
export default {
  testRunner: "vitest",
  vitest: { configFile: "test/unit/vitest.config.ts" },
  mutate: [
    "src/stabilizing/{rule,standing,progress,sync-errors,evidence,rollout,clocks}.ts",
    "src/stabilizing/{writer,patch,pacing,authorship,deference}.ts",
    "src/resourcegroup/{rule,entry,writer}.ts",
    "src/kube/conditions.ts",
  ],
  ignorePatterns: ["dist", "reports"],
  reporters: ["clear-text", "progress", "json"],
  clearTextReporter: { logTests: false, reportTests: false },
  timeoutMS: 20_000,
  thresholds: { break: 90 },
};
