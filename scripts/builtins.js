import { isBuiltin } from "node:module";
import { relative } from "node:path";

/**
 * An esbuild plugin that loads Node's built-in modules with require(). An ES import evaluates every export, which also
 * loads their lazy dependencies: Web Crypto for `node:crypto`, and on newer releases undici for `node:http`.
 */
export const lazyBuiltins = {
  name: "lazy-builtins",
  setup(build) {
    // Commander needs it only for subcommands that are programs of their own, and we have none.
    build.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /[\\/]commander[\\/]/.test(importer) ? { path, namespace: "on-demand" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "on-demand" }, ({ path }) => ({
      contents: `module.exports = new Proxy({}, { get: (_, name) => require(${JSON.stringify(path)})[name] });`,
    }));
    // Each importer gets its own copy of the wrapper. A shared one would become a chunk, which costs memory to load.
    build.onResolve({ filter: /^[a-z]/ }, ({ path, kind, importer }) =>
      isBuiltin(path) && kind === "import-statement"
        ? { path, namespace: "builtin", suffix: `?${relative(".", importer)}` }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};
