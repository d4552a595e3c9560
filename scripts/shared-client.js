import { relative, resolve } from "node:path";

/** With all that they import, this is the code that connects to a cluster and lists its syncs. */
const CLIENT = ["src/engine/clusters.ts", "src/engine/sync-listing.ts"];
/** These can be loaded with no cluster, or before V8 has been tuned. */
const WITHOUT_CLIENT = /\/(completion|explain|footprint|load|parse|run|send-sample|yaml-documents)\.ts$/;

/**
 * An esbuild plugin that keeps the client in few files. esbuild makes a chunk for each combination of dynamic imports
 * that share code, which scatters the client over dozens, and each file delays a command's first request. So every
 * dynamic import is made to depend on the whole client.
 */
export const sharedClient = {
  name: "shared-client",
  setup(build) {
    build.onResolve({ filter: /^\..*\.ts$/ }, ({ path, kind, resolveDir }) =>
      kind === "dynamic-import" && !WITHOUT_CLIENT.test(path)
        ? { path: relative(".", resolve(resolveDir, path)), namespace: "with-client" }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "with-client" }, ({ path }) => {
      const specifier = (file) => JSON.stringify(resolve(file));
      const imports = CLIENT.map((file) => `import ${specifier(file)};`).join("");
      return { contents: `${imports}export * from ${specifier(path)};`, resolveDir: "." };
    });
  },
};
