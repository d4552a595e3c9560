import { Subject, type Observable } from "rxjs";
import type { Log } from "../../util/log.ts";
import { CLOCK_WITHOUT_LOGINS as CLOCK } from "../../util/logins.ts";
import { ResettableTimer } from "../../util/timers.ts";
import { messageForTenant, type ApiError } from "../errors.ts";
import { logWithinLimit } from "./watch-log.ts";

/**
 * starting: the first list has not arrived.
 * live: events are arriving.
 * broken: a request has failed. The cache is still used, but it is not fresh enough to enter Succeeded.
 * blind: the watch has been down for too long, or was refused. The cache is not used at all.
 *
 * These words appear in logs and in the `state` label of `stabilizer_watches`.
 */
export type WatchState = "starting" | "live" | "broken" | "blind";

/** A watch that has not been live for this long is blind. */
export const WATCH_UNAVAILABLE_AFTER = 30_000;

export interface Failure {
  /** Makes the watch blind at once: there is no cache, and a retry is unlikely to help. */
  readonly permanent?: boolean;
  /** What the request was for, if that was more than one namespace. The server's words are then only logged. */
  readonly wider?: "all namespaces" | "discovery";
}

/** The health of one watch. Each change of state is emitted and logged once. */
export class WatchHealth {
  /** `plural.group`, or `Kind.group` for the objects of an inventory. */
  readonly kind: string;
  /** Empty for the whole cluster. */
  readonly namespace: string;
  readonly #log: Log;
  readonly #changes = new Subject<{ readonly previous: WatchState }>();
  readonly #unavailableTimer = new ResettableTimer(() => this.#timeOut(), CLOCK);
  /** When it goes blind. The timer may fire earlier. */
  #unavailableAt = Infinity;
  #progressAt = -Infinity;
  #state: WatchState = "starting";
  #error: ApiError | undefined;
  #outage: ApiError | undefined;
  #wider: Failure["wider"];

  constructor(kind: string, namespace: string, log: Log) {
    this.kind = kind;
    this.namespace = namespace;
    this.#log = log;
    this.#goBlindAt(CLOCK.now() + WATCH_UNAVAILABLE_AFTER);
  }

  get changes$(): Observable<{ readonly previous: WatchState }> {
    return this.#changes;
  }

  get state(): WatchState {
    return this.#state;
  }

  /** The latest failure, until the watch is live again. */
  get error(): ApiError | undefined {
    return this.#error;
  }

  /**
   * As `error`, but never a 410 Gone, which is routine. A server that is back from an outage may answer 410, and the
   * cache is then out of date until the next list is in, so the failure before it stands.
   */
  get outage(): ApiError | undefined {
    return this.#outage;
  }

  /** The failure in words that any tenant of this watch may read. */
  get problem(): string {
    return this.#error ? messageForTenant(this.#error, this.#wider) : "the API server has not answered";
  }

  /** Part of the first list has arrived. A slow list does not make the watch blind while its pages keep arriving. */
  markProgress(): void {
    this.#progressAt = CLOCK.now();
  }

  markLive(): void {
    this.#goBlindAt(Infinity);
    this.#enter("live");
    this.#error = this.#outage = undefined;
  }

  markFailed(error: ApiError, { permanent, wider }: Failure = {}): void {
    this.#wider = wider;
    this.#error = error;
    if (error.code !== 410) this.#outage = error;
    if (permanent) {
      this.#goBlindAt(Infinity);
      this.#enter("blind");
    } else if (this.#state !== "blind") {
      this.#goBlindAt(Math.min(this.#unavailableAt, CLOCK.now() + WATCH_UNAVAILABLE_AFTER));
      this.#enter("broken");
    }
  }

  /** The watch is being restarted on purpose, and not because it failed. */
  restart(): void {
    if (this.#state !== "live") return;
    this.#goBlindAt(CLOCK.now() + WATCH_UNAVAILABLE_AFTER);
    this.#enter("starting");
  }

  close(): void {
    this.#unavailableTimer.cancel();
    this.#changes.complete();
  }

  #goBlindAt(time: number): void {
    this.#unavailableAt = time;
    this.#unavailableTimer.set(time);
  }

  #timeOut(): void {
    const progressing = this.#state === "starting" ? this.#progressAt + WATCH_UNAVAILABLE_AFTER : -Infinity;
    const at = Math.max(this.#unavailableAt, progressing);
    if (CLOCK.now() < at) this.#unavailableTimer.set(at);
    else this.#enter("blind");
  }

  #enter(state: WatchState): void {
    const previous = this.#state;
    if (state === previous) return;
    this.#state = state;
    const fields = { watch: this.kind, namespace: this.namespace || undefined };
    // 410 Gone is routine: the informer lists again.
    const routine = state !== "blind" && previous !== "blind" && (!this.#error || this.#error.code === 410);
    if (routine) this.#log.debug(fields, `watch ${state}`);
    else if (state === "live") logWithinLimit(this.#log, "info", fields, "watch recovered");
    else
      logWithinLimit(this.#log, "warn", { ...fields, error: this.#error?.message ?? this.problem }, `watch ${state}`);
    this.#changes.next({ previous });
  }
}
