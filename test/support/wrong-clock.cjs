// Preloaded with `node --require`, it gives the process a machine whose clock is wrong by CLOCK_SKEW_MS, and is stepped
// by CLOCK_STEP_MS at each SIGUSR2. The monotonic clock is not affected by a step, as on a real machine.
let error = Number(process.env.CLOCK_SKEW_MS ?? 0);
const trueNow = Date.now;
const now = () => trueNow() + error;

globalThis.Date = new Proxy(Object.assign(Date, { now }), {
  construct: (TrueDate, args) => new TrueDate(...(args.length > 0 ? args : [now()])),
});
Object.defineProperty(performance, "timeOrigin", { value: performance.timeOrigin + error });

process.on("SIGUSR2", () => {
  error += Number(process.env.CLOCK_STEP_MS);
  process.stderr.write('{"msg":"clock stepped"}\n');
});
