import { Alarm } from "../../util/timers.ts";

export const LATE = Symbol("late");

/** The result of some work, or `LATE` if the time comes first. The work is not stopped. */
export async function until<T>(time: number, work: Promise<T>): Promise<T | typeof LATE> {
  let alarm: Alarm | undefined;
  const late = new Promise<typeof LATE>((resolve) => {
    alarm = new Alarm(() => (Date.now() < time ? alarm?.set(time) : resolve(LATE)));
    alarm.set(time);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    alarm?.cancel();
  }
}
