import { jitter, serverNow, type Random } from "../virtual-time.ts";

/** The things that Kubernetes' controllers are about to do. */
export class Agenda {
  readonly #random: Random;
  #busyUntil = 0;

  constructor(random: Random) {
    this.#random = random;
  }

  get busy(): boolean {
    return serverNow() <= this.#busyUntil;
  }

  later(delay: number, action: () => void) {
    const time = jitter(delay, this.#random);
    this.#busyUntil = Math.max(this.#busyUntil, serverNow() + time);
    setTimeout(action, time);
  }

  /** A work queue: gives a function that asks for `sync` to run, once for all the requests that come before it does. */
  queue(sync: (name: string) => void): (name: string, delay: number) => void {
    const waiting = new Set<string>();
    return (name, delay) => {
      if (waiting.has(name)) return;
      waiting.add(name);
      this.later(delay, () => {
        waiting.delete(name);
        sync(name);
      });
    };
  }
}
