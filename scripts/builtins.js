import { isBuiltin } from "node:module";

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
    build.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) =>
      isBuiltin(path) && kind === "import-statement" ? { path, namespace: "builtin" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};
