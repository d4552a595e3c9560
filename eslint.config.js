import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

/** Each folder may import only those after it. */
const layers = [
  "cli",
  "web",
  "reading",
  "service",
  "notify",
  "history",
  "engine",
  "stabilizing",
  "resourcegroup",
  "inventory",
  "kstatus",
  "configsync",
  "kube",
  "util",
];

export default defineConfig(
  { ignores: ["dist", "reports", "coverage", ".stryker-tmp"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }] },
  },
  {
    files: ["src/**/*.{ts,tsx}"],
    ignores: ["**/*.test.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": "error",
      eqeqeq: "error",
      "no-restricted-properties": [
        "error",
        {
          object: "Date",
          property: "now",
          message: "The machine's clock may be wrong: use monotonicNow or Api.clock.",
        },
      ],
    },
  },
  {
    // Files and the library's arguments come from no server, and only the machine's clock shows a suspension.
    files: ["src/cli/explain/*.ts", "src/kstatus/compute-status.ts", "src/kube/runtime/leader-election/elector.ts"],
    rules: { "no-restricted-properties": "off" },
  },
  layers.slice(1).map((layer, index) => ({
    files: [`src/${layer}/**/*.{ts,tsx}`],
    ignores: ["**/*.test.ts"],
    rules: {
      "no-restricted-imports": ["error", { patterns: layers.slice(0, index + 1).map((above) => `**/${above}/*`) }],
    },
  })),
  { files: ["**/*.test.ts", "test/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
);
