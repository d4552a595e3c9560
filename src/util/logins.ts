// A credential plugin may ask a person to log in. Time limits and screens that redraw make way for it here.
import { monotonicNow, type Clock } from "./clock.ts";
import { ResettableTimer } from "./timers.ts";
import { LATE } from "./until.ts";

const listeners = new Set<() => void>();
let running = 0;
let runningSince = 0;
let spent = 0;
let output = (text: string): void => void process.stderr.write(text);

/** The monotonic clock, except that it stands still during logins. A timer on it may fire early, and must check it. */
export const CLOCK_WITHOUT_LOGINS: Clock = { now: () => (running > 0 ? runningSince : monotonicNow()) - spent };

export function isLoggingIn(): boolean {
  return running > 0;
}

/** Calls the listener just before each login, so that it can clear the screen, until the result is called. */
export function beforeLogin(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Passes on what a plugin has written to its stderr, when that is not the terminal. */
export function showLoginOutput(text: string): void {
  output(text);
}

/** For a program whose stderr is a log. */
export function redirectLoginOutput(write: (text: string) => void): void {
  output = write;
}

export async function asLogin<T>(login: () => Promise<T>): Promise<T> {
  if (running++ === 0) runningSince = monotonicNow();
  try {
    for (const listener of listeners) listener();
    return await login();
  } finally {
    if (--running === 0) spent += monotonicNow() - runningSince;
  }
}

/** The result of some work, or `LATE` if `CLOCK_WITHOUT_LOGINS` reaches the time first. The work is not stopped. */
export function untilWithoutLogins<T>(time: number, work: Promise<T>): Promise<T | typeof LATE> {
  return new Promise((resolve, reject) => {
    const check = (): void => (CLOCK_WITHOUT_LOGINS.now() < time ? timer.set(time) : resolve(LATE));
    const timer = new ResettableTimer(check, CLOCK_WITHOUT_LOGINS);
    timer.set(time);
    work.finally(() => timer.cancel()).then(resolve, reject);
  });
}
