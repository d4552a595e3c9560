// Bundles the binary and the library into dist/. With --types, also writes the library's declarations.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { lazyBuiltins } from "./builtins.js";
import { bundledRulesPlugin } from "./bundled-rules.js";
import { slimClientNode } from "./client-node.js";
import { thirdPartyNotices } from "./notices.js";
import { buildPage } from "./page.js";
import { sharedClient } from "./shared-client.js";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

const staticImportsOnly = {
  name: "static-imports-only",
  setup: (build) =>
    build.onResolve({ filter: /./ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : undefined)),
};

const page = await buildPage();
rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { stabilizer: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  // Under Node, rxjs resolves to its CommonJS build, which cannot be tree-shaken.
  alias: { rxjs: "./node_modules/rxjs/dist/esm/index.js" },
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "none",
  metafile: true,
  // esbuild puts a string where it is used. It would put an object in a chunk that every command loads.
  define: { STABILIZER_VERSION: JSON.stringify(version), STABILIZER_PAGE: JSON.stringify(JSON.stringify(page.files)) },
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  plugins: [lazyBuiltins, sharedClient, slimClientNode, bundledRulesPlugin],
  logLevel: "warning",
});
// Each file costs the module loader a few milliseconds, so the binary gets its own copy of the small chunks that it
// needs for every command. They must hold no state, and no class that is tested with instanceof across the two copies.
await build({
  entryPoints: ["dist/stabilizer.js"],
  outfile: "dist/stabilizer.js",
  allowOverwrite: true,
  bundle: true,
  format: "esm",
  platform: "node",
  minifyWhitespace: true,
  plugins: [staticImportsOnly],
  logLevel: "warning",
});
chmodSync("dist/stabilizer.js", 0o755);
const files = Object.keys(metafile.inputs).filter((input) => !input.startsWith("builtin:"));
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", thirdPartyNotices([...files, ...page.inputs]));

if (process.argv.includes("--types")) {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
}
