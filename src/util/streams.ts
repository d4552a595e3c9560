import { Observable, type MonoTypeOperatorFunction } from "rxjs";
import { monotonicNow } from "./clock.ts";
import { TimeSlices } from "./time-slices.ts";
import { ResettableTimer, sleep } from "./timers.ts";

/**
 * Collects values for `delay` ms, or with 0 until the event loop's next turn, and then emits each distinct one once.
 * A large batch is emitted over several turns, so that the subscribers' work does not block timers and sockets.
 */
export function coalesce<T>(delay: number): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) => {
      const pending = new Set<T>();
      const slices = new TimeSlices();
      let draining = false;
      const drain = async (): Promise<void> => {
        draining = true;
        while (pending.size > 0 && !subscriber.closed) {
          await (delay > 0 ? sleep(delay) : new Promise((resolve) => setImmediate(resolve)));
          for (const value of [...pending]) {
            while (slices.spent()) await slices.next;
            pending.delete(value);
            subscriber.next(value);
          }
        }
        draining = false;
      };
      return source.subscribe({
        next: (value) => {
          pending.add(value);
          if (!draining) void drain();
        },
        error: (error: unknown) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
    });
}

/** Emits once the clock has reached `time`. Unlike RxJS's `timer`, it takes times that are weeks away, and Infinity. */
export function timeReached(time: number): Observable<void> {
  return new Observable((subscriber) => {
    const timer: ResettableTimer = new ResettableTimer(() => {
      if (monotonicNow() < time) return timer.set(time);
      subscriber.next();
      subscriber.complete();
    });
    timer.set(time);
    return () => timer.cancel();
  });
}
