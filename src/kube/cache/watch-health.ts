import type { Log } from "../../util/log.ts";
import { ResettableTimer } from "../../util/timers.ts";
import type { ApiError } from "../errors.ts";

/**
 * How well a watch sees. While `starting` or `broken` its cache is the best that is known, but vouches for nothing.
 * Once `blind`, the cache is not believed at all.
 */
export type WatchState = "starting" | "live" | "broken" | "blind";

export const WATCH_UNAVAILABLE_AFTER = 30_000;

/** The health of one watch. Each change of state is announced and logged once. */
export class WatchHealth {
  /** `plural.group`, or `Kind.group` for the objects of an inventory. */
  readonly kind: string;
  /** Empty for the whole cluster. */
  readonly namespace: string;
  readonly #log: Log;
  readonly #changed: (previous: WatchState) => void;
  readonly #unavailableTimer = new ResettableTimer(() => this.#timeOut());
  #progressAt = -Infinity;
  #state: WatchState = "starting";
  #error: ApiError | undefined;

  constructor(subject: string, namespace: string, log: Log, changed: (previous: WatchState) => void) {
    this.kind = subject;
    this.namespace = namespace;
    this.#log = log;
    this.#changed = changed;
    this.#unavailableTimer.set(Date.now() + WATCH_UNAVAILABLE_AFTER);
  }

  get state(): WatchState {
    return this.#state;
  }

  /** The latest failure, until the watch is live again. */
  get error(): ApiError | undefined {
    return this.#error;
  }

  get problem(): string {
    return this.#error?.message ?? "the API server has not answered";
  }

  /** Part of the first list has come. One that takes long is not blind for as long as it goes on coming. */
  markProgress(): void {
    this.#progressAt = Date.now();
  }

  markLive(): void {
    this.#unavailableTimer.cancel();
    this.#enter("live");
    this.#error = undefined;
  }

  /** With `hopeless`, there is no cache to fall back on and no reason to expect the next try to differ. */
  markFailed(error: ApiError, permanent = false): void {
    this.#error = error;
    if (permanent) {
      this.#unavailableTimer.cancel();
      this.#enter("blind");
    } else if (this.#state !== "blind") {
      this.#unavailableTimer.setNoLaterThan(Date.now() + WATCH_UNAVAILABLE_AFTER);
      this.#enter("broken");
    }
  }

  /** The watch starts over by our own choice. */
  restart(): void {
    if (this.#state !== "live") return;
    this.#unavailableTimer.set(Date.now() + WATCH_UNAVAILABLE_AFTER);
    this.#enter("starting");
  }

  close(): void {
    this.#unavailableTimer.cancel();
  }

  #timeOut(): void {
    const at = this.#progressAt + WATCH_UNAVAILABLE_AFTER;
    if (this.#state === "starting" && Date.now() < at) this.#unavailableTimer.set(at);
    else this.#enter("blind");
  }

  #enter(state: WatchState): void {
    const previous = this.#state;
    if (state === previous) return;
    this.#state = state;
    const fields = { watch: this.kind, namespace: this.namespace || undefined };
    // An expired version is routine, and is mended by a list.
    const routine = state !== "blind" && previous !== "blind" && (!this.#error || this.#error.code === 410);
    if (routine) this.#log.debug(fields, `watch ${state}`);
    else if (state === "live") this.#log.info(fields, "watch recovered");
    else this.#log.warn({ ...fields, error: this.problem }, `watch ${state}`);
    this.#changed(previous);
  }
}
