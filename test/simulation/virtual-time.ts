import FakeTimers from "@sinonjs/fake-timers";

const EPOCH = Date.UTC(2026, 0, 1);
/** More timers than this for every 20 steps of a history means that something spins. */
const MOST_TIMERS = 20_000;

// One clock serves every history. A new one each time, with its own Date, would keep undoing the compiler's work.
const clock = FakeTimers.createClock(EPOCH);
const TIMERS = [
  "setTimeout",
  "clearTimeout",
  "setInterval",
  "clearInterval",
  "setImmediate",
  "clearImmediate",
] as const;
const FAKE = {
  ...Object.fromEntries(TIMERS.map((name) => [name, clock[name]])),
  // As in Node, no timeout is shorter than 1 ms.
  setTimeout: (action: () => void, delay = 0) => clock.setTimeout(action, Math.max(delay, 1)),
};

/** The true time, which the API server's clock shows. `Date.now` is the clock of the controller's node. */
export const serverNow = () => clock.now;

/** How far the clocks of the other machines are ahead of the API server's. */
export const skews = { controller: 0, reconciler: 0, reconcilerManager: 0, kubelet: 0 };

/** A process takes the origin of its monotonic clock from its node's clock. */
export function startMonotonicClock() {
  Object.assign(globalThis, { performance: { timeOrigin: skews.controller, now: serverNow } });
}

export type Random = () => number;

/** Numbers in [0, 1), from a counter that is scrambled by multiplying. */
export function seeded(seed: number): Random {
  let counter = Math.imul(seed + 1, 0x2c1b3c6d);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    const mixed = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** Between half and one and a half times the delay, in whole milliseconds. */
export const jitter = (delay: number, random: Random) => Math.round(delay * (0.5 + random()));

export const elapsed = () => serverNow() - EPOCH;

/** A tick that is asked for by a promise's callback comes only when no other callback is left. */
const settled = () => new Promise((resolve) => process.nextTick(resolve));

/** Runs `body` on a clock that moves only by `pass`, with `Math.random` seeded. Rejects if anything in it throws. */
export async function inVirtualTime(
  { seed, steps }: { seed: number; steps: readonly unknown[] },
  body: (pass: (time: number) => Promise<void>) => Promise<void>,
) {
  const real = Object.fromEntries(TIMERS.map((name) => [name, globalThis[name]]));
  const { now } = Date;
  const { performance } = globalThis;
  const { random } = Math;
  const { stackTraceLimit } = Error;
  const rejections: unknown[] = [];
  const rejected = (error: unknown) => rejections.push(error);
  process.on("unhandledRejection", rejected);
  clock.reset();
  Object.assign(globalThis, FAKE);
  Date.now = () => serverNow() + skews.controller;
  Object.assign(skews, { controller: 0, reconciler: 0, reconcilerManager: 0, kubelet: 0 });
  startMonotonicClock();
  Math.random = seeded(seed);
  // Every abort and every injected fault makes an error, whose stack would be much of a history's cost.
  Error.stackTraceLimit = 0;
  let timers = 0;
  try {
    await body(async (time) => {
      let over = false;
      setTimeout(() => (over = true), time);
      await Promise.resolve();
      for (await settled(); !over; await settled()) {
        if (++timers > MOST_TIMERS * Math.max(steps.length / 20, 1)) throw new Error("the controller spins");
        clock.next();
      }
    });
  } finally {
    await settled();
    Error.stackTraceLimit = stackTraceLimit;
    Math.random = random;
    Object.assign(globalThis, real);
    Date.now = now;
    Object.assign(globalThis, { performance });
    await new Promise((resolve) => setImmediate(resolve));
    process.off("unhandledRejection", rejected);
  }
  if (rejections.length > 0) throw rejections[0];
}
