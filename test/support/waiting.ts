import { setTimeout as delay } from "node:timers/promises";

/** How long any wait lasts before it fails. Long, because the machine may be busy; a passing test never pays it. */
export const PATIENCE = Number(process.env.STABILIZER_TEST_PATIENCE_MS ?? 90_000);

export type Truthy<T> = Exclude<T, false | undefined | null | "" | 0>;

/** Lets callers wait for a state that events change. */
export class Signal {
  readonly #waiters = new Set<() => void>();

  subscribe(listener: () => void) {
    this.#waiters.add(listener);
  }

  notify() {
    for (const waiter of [...this.#waiters]) waiter();
  }

  /** Resolves with the first truthy result of `check`, tried now and after each event. Rejects if it throws. */
  until<T>(check: () => T, describe: () => string, timeout = PATIENCE): Promise<Truthy<T>> {
    const failure = new Error(); // Made here, so that its stack shows the test's line.
    return new Promise((resolve, reject) => {
      const finish = (settle: () => void) => {
        clearTimeout(timer);
        this.#waiters.delete(waiter);
        settle();
      };
      const timer = setTimeout(() => {
        failure.message = `Timed out waiting for ${describe()}`;
        finish(() => reject(failure));
      }, timeout);
      const waiter = () => {
        try {
          const result = check();
          if (result) finish(() => resolve(result as Truthy<T>));
        } catch (error) {
          finish(() => reject(error));
        }
      };
      this.#waiters.add(waiter);
      waiter();
    });
  }
}

/** For the few states that cannot be watched: a server's readiness, discovery, authorization, a file. */
export async function poll<T>(what: string, check: () => T | Promise<T>, timeout = PATIENCE): Promise<Truthy<T>> {
  const deadline = Date.now() + timeout;
  for (let pause = 10; ; pause = Math.min(pause * 2, 200)) {
    const result = await check();
    if (result) return result as Truthy<T>;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await delay(pause);
  }
}

/** Kubernetes' timestamps have whole seconds. What happens after this is dated later than all that came before. */
export async function nextSecond(): Promise<void> {
  const second = Math.floor(Date.now() / 1000);
  await poll("the next second", () => Math.floor(Date.now() / 1000) > second);
}

/** Times are stored in whole seconds, some rounded up and some down. After this, the next one differs from them all. */
export async function twoMoreSeconds(): Promise<void> {
  const later = Date.now() + 2000;
  await poll("two seconds to pass", () => Date.now() > later);
}
