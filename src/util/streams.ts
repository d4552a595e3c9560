import { Observable, type MonoTypeOperatorFunction } from "rxjs";
import { monotonicNow } from "./clock.ts";
import { getOrCreate } from "./collections.ts";
import { TimeSlices } from "./time-slices.ts";
import { ResettableTimer, sleep } from "./timers.ts";

/**
 * Collects values for `delay` ms, or with 0 until the event loop's next turn, and then emits each distinct one once.
 * A large batch is emitted over several turns, so that the subscribers' work does not block timers and sockets. Values
 * with different keys take turns, and one that comes meanwhile does not wait for the rest of another key's.
 */
export function coalesce<T>(delay: number, keyOf: (value: T) => string): MonoTypeOperatorFunction<T> {
  return (source) =>
    new Observable((subscriber) => {
      const pending = new Set<T>();
      /** The batch that is being emitted. The key whose turn it is comes first. */
      const due = new Map<string, Set<T>>();
      const slices = new TimeSlices();
      let draining = false;
      const emitInTurns = (): void => {
        for (const [key, values] of due) {
          if (slices.spent()) return;
          const value = values.values().next().value as T;
          values.delete(value);
          due.delete(key);
          if (values.size > 0) due.set(key, values);
          pending.delete(value);
          subscriber.next(value);
        }
      };
      const drain = async (): Promise<void> => {
        draining = true;
        while (pending.size + due.size > 0 && !subscriber.closed) {
          await (delay > 0 && due.size === 0 ? sleep(delay) : new Promise((resolve) => setImmediate(resolve)));
          for (const value of pending) getOrCreate(due, keyOf(value), () => new Set()).add(value);
          pending.clear();
          emitInTurns();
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
