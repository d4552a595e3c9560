// Loaded into a command. It logs the peak memory as the command exits, when nobody else can still read it.
process.on("exit", () => {
  const { readFileSync, writeSync } = process.getBuiltinModule("node:fs");
  const peakMiB = Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]) / 1024;
  writeSync(2, `${JSON.stringify({ msg: "peak", peakMiB })}\n`);
});
