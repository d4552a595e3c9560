// Loaded into the controller. On SIGUSR2 it logs the longest stall of the event loop, and the heap after a collection.
const delays = process.getBuiltinModule("node:perf_hooks").monitorEventLoopDelay({ resolution: 10 });
delays.enable();

process.on("SIGUSR2", () => {
  const longestStallMs = delays.max / 1e6;
  // The second collection takes what the first one's finalizers let go.
  globalThis.gc();
  globalThis.gc();
  const heapMiB = process.memoryUsage().heapUsed / 2 ** 20;
  console.error(JSON.stringify({ msg: "probe", longestStallMs, heapMiB }));
});
