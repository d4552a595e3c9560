import { monotonicNow } from "./clock.ts";
import { ResettableTimer } from "./timers.ts";

export const LATE = Symbol("late");

/** The result of some work, or `LATE` if the time comes first. The work is not stopped. */
export async function until<T>(time: number, work: Promise<T>): Promise<T | typeof LATE> {
  let timer: ResettableTimer | undefined;
  const late = new Promise<typeof LATE>((resolve) => {
    timer = new ResettableTimer(() => (monotonicNow() < time ? timer?.set(time) : resolve(LATE)));
    timer.set(time);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    timer?.cancel();
  }
}
