/**
 * An esbuild plugin that stubs out the generated API classes and node-fetch, which client-node's KubeConfig imports.
 * Only `makeApiClient` and `applyToFetchOptions` use them, and they cost half a second and 70 MiB to load.
 */
export const slimClientNode = {
  name: "slim-client-node",
  setup(build) {
    build.onResolve({ filter: /^(\.\/gen\/index\.js|node-fetch)$/ }, ({ importer, path }) =>
      /client-node[\\/]dist[\\/]config\.js$/.test(importer) ? { path, namespace: "unused" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "unused" }, () => ({
      contents: "export let createConfiguration, ServerConfiguration, Headers;",
    }));
  },
};
