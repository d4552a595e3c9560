import type { Log } from "../util/log.ts";
import { Alarm } from "../util/timers.ts";
import type { ApiError } from "./errors.ts";

/**
 * How well a watch sees. While `starting` or `broken` its cache is the best that is known, but vouches for nothing.
 * Once `blind`, the cache is not believed at all.
 */
export type SightState = "starting" | "live" | "broken" | "blind";

export const BLIND_AFTER = 30_000;

/** The health of one watch. Each change of state is announced and logged once. */
export class Sight {
  /** `plural.group`, or `Kind.group` for the objects of an inventory. */
  readonly subject: string;
  /** Empty for the whole cluster. */
  readonly namespace: string;
  readonly #log: Log;
  readonly #changed: (previous: SightState) => void;
  readonly #blindness = new Alarm(() => this.#timeOut());
  #progressAt = -Infinity;
  #state: SightState = "starting";
  #error: ApiError | undefined;

  constructor(subject: string, namespace: string, log: Log, changed: (previous: SightState) => void) {
    this.subject = subject;
    this.namespace = namespace;
    this.#log = log;
    this.#changed = changed;
    this.#blindness.set(Date.now() + BLIND_AFTER);
  }

  get state(): SightState {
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
  progress(): void {
    this.#progressAt = Date.now();
  }

  see(): void {
    this.#blindness.cancel();
    this.#enter("live");
    this.#error = undefined;
  }

  /** With `hopeless`, there is no cache to fall back on and no reason to expect the next try to differ. */
  fail(error: ApiError, hopeless = false): void {
    this.#error = error;
    if (hopeless) {
      this.#blindness.cancel();
      this.#enter("blind");
    } else if (this.#state !== "blind") {
      this.#blindness.setNoLaterThan(Date.now() + BLIND_AFTER);
      this.#enter("broken");
    }
  }

  /** The watch starts over by our own choice. */
  restart(): void {
    if (this.#state !== "live") return;
    this.#blindness.set(Date.now() + BLIND_AFTER);
    this.#enter("starting");
  }

  close(): void {
    this.#blindness.cancel();
  }

  #timeOut(): void {
    const at = this.#progressAt + BLIND_AFTER;
    if (this.#state === "starting" && Date.now() < at) this.#blindness.set(at);
    else this.#enter("blind");
  }

  #enter(state: SightState): void {
    const previous = this.#state;
    if (state === previous) return;
    this.#state = state;
    const fields = { watch: this.subject, namespace: this.namespace || undefined };
    // An expired version is routine, and is mended by a list.
    const routine = state !== "blind" && previous !== "blind" && (!this.#error || this.#error.code === 410);
    if (routine) this.#log.debug(fields, `watch ${state}`);
    else if (state === "live") this.#log.info(fields, "watch recovered");
    else this.#log.warn({ ...fields, error: this.problem }, `watch ${state}`);
    this.#changed(previous);
  }
}
