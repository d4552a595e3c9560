// Loaded into the controller. On SIGUSR2 it logs the longest stall of the event loop, and the heap after a collection.
const histograms = [];
function watchForStalls() {
  histograms.push(process.getBuiltinModule("node:perf_hooks").monitorEventLoopDelay({ resolution: 10 }));
  histograms.at(-1).enable();
}
watchForStalls();

// A stall also counts the time that other processes had the core. The thread's own CPU time does not.
let longestTurnCpuMs = 0;
if (process.env.PROBE_TURNS) {
  const { readFileSync } = process.getBuiltinModule("node:fs");
  let last;
  setInterval(() => {
    const used = parseInt(readFileSync("/proc/thread-self/schedstat", "utf8")) / 1e6;
    longestTurnCpuMs = Math.max(longestTurnCpuMs, used - (last ?? used));
    last = used;
  }, 10).unref();
}

// Looking for stalls takes CPU itself, so each SIGWINCH turns it off or on.
process.on("SIGWINCH", () => histograms.at(-1).disable() || watchForStalls());

process.on("SIGUSR2", () => {
  const longestStallMs = Math.max(...histograms.map(({ max }) => max)) / 1e6;
  // The second collection takes what the first one's finalizers let go.
  globalThis.gc();
  globalThis.gc();
  const heapMiB = process.memoryUsage().heapUsed / 2 ** 20;
  console.error(JSON.stringify({ msg: "probe", longestStallMs, longestTurnCpuMs, heapMiB }));
});
