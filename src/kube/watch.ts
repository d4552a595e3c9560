import { Observable } from "rxjs";
import { Backoff } from "../util/backoff.ts";
import { monotonicNow } from "../util/clock.ts";
import { asObject, asString, type JsonObject } from "../util/json.ts";
import { ResettableTimer, sleep } from "../util/timers.ts";
import type { Api } from "./api.ts";
import { ApiError, asApiError, errorFromStatus, hasCode, WATCH_CACHE_DOWN } from "./errors.ts";
import { list, type Listing, type ListOptions, type Transform } from "./list.ts";
import { acceptMetadata, pathOf, type Resource } from "./resource.ts";
import { retryTurn } from "./turns.ts";

export type WatchEvent<T> =
  /** Every selected object. It replaces what is cached. */
  | ({ readonly type: "listed" } & Listing<T>)
  | { readonly type: "changed" | "deleted"; readonly object: JsonObject }
  /** Changes are arriving: emitted after the first list, and again after each recovery from an `error`. */
  | { readonly type: "live" }
  | { readonly type: "error"; readonly phase: "list" | "watch"; readonly error: ApiError };

export interface WatchOptions<T> extends ListOptions {
  /** Asked before each list, since a kind can move to another version. */
  readonly resource: () => Resource | Promise<Resource>;
  /** Applied to listed objects. */
  readonly transform: Transform<T>;
  /** Whether to list again and again, and count as live, while the server's watch cache is down. */
  readonly mayPoll?: boolean;
  /** Used in place of `wants` for the watch's events, but not for its lists. */
  readonly wantsEvent?: ListOptions["wants"];
}

/** A watch that ends sooner than this with no event has failed. After a failure, a watch is live once it lasts this long. */
const SHORTEST_WATCH = 1000;
/** After this long without a failure, the back-off starts over. */
const BACKOFF_RESET_AFTER = 10_000;
/** Bookmarks come once a minute. A watch that says nothing for this long may be stuck in a proxy, and is renewed. */
const LONGEST_SILENCE = 90_000;
/** After this many failures in a row, a fault is taken to last: a server that has just restarted needs a moment. */
const LASTING_AFTER = 3;
const POLL_INTERVAL = 5000;
/** Answers that are about this kind or namespace, and not about the state of the server. */
const REFUSALS = [400, 403, 404, 405, 406, 500];

/** Lists, then watches, for as long as it has a subscriber. Failures are events: the stream itself never ends. */
export function listAndWatch<T>(api: Api, options: WatchOptions<T>): Observable<WatchEvent<T>> {
  return new Observable((subscriber) => {
    const watcher = new Watcher(api, options, (event) => subscriber.next(event));
    void watcher.run();
    return () => watcher.stop();
  });
}

/** Where the next watch starts. Without one, the next step is a list. */
interface Position {
  readonly resource: Resource;
  version: string;
}

class Watcher<T> {
  readonly #api: Api;
  readonly #options: WatchOptions<T>;
  readonly #emit: (event: WatchEvent<T>) => void;
  readonly #abort = new AbortController();
  readonly #backoff = new Backoff();
  readonly #liveTimer = new ResettableTimer(() => this.#becomeLive());
  #position: Position | undefined;
  #state: "starting" | "live" | "broken" = "starting";
  #liveSince = 0;
  /** Whether the failure before was an expired version too. */
  #expiredBefore = false;
  #everListed = false;
  /** How many watches in a row the server has refused because its watch cache is down. */
  #cacheRefusals = 0;
  /** Gives the turn of this retry to the next watcher in line. */
  #passTurn: (() => void) | undefined;
  /** Ends the watch that is open. */
  #request: AbortController | undefined;

  constructor(api: Api, options: WatchOptions<T>, emit: (event: WatchEvent<T>) => void) {
    this.#api = api;
    this.#options = options;
    this.#emit = emit;
  }

  stop(): void {
    this.#abort.abort();
    this.#request?.abort();
    this.#liveTimer.cancel();
  }

  async run(): Promise<void> {
    const { signal } = this.#abort;
    while (!signal.aborted) {
      const position = this.#position;
      try {
        await (position ? this.#watch(position) : this.#list());
      } catch (thrown) {
        if (signal.aborted) return;
        const error = asApiError(thrown);
        if (position) this.#cacheRefusals = error.reason === WATCH_CACHE_DOWN ? this.#cacheRefusals + 1 : 0;
        await (position && this.#polling
          ? this.#awaitPoll(error)
          : this.#awaitRetry(position ? "watch" : "list", error));
      }
    }
  }

  get #polling(): boolean {
    return this.#options.mayPoll === true && this.#cacheRefusals >= LASTING_AFTER;
  }

  async #awaitPoll({ retryAfter }: ApiError): Promise<void> {
    this.#position = undefined;
    const interval = this.#state === "live" ? POLL_INTERVAL * (1 + Math.random() / 2) : 0;
    await sleep(Math.max(interval, retryAfter), this.#abort.signal);
  }

  async #awaitRetry(phase: "list" | "watch", error: ApiError): Promise<void> {
    const { signal } = this.#abort;
    await sleep(this.#fail(phase, error), signal);
    // A tenant can list any number of kinds that will never work, so their retries share one rate.
    const hopeless = REFUSALS.includes(error.code) || (error.code !== 0 && !this.#everListed);
    if (!hopeless || this.#backoff.failures < LASTING_AFTER) return;
    this.#passTurn = await retryTurn(this.#api, this.#options.namespace ?? "", signal);
  }

  /** Reports a failure, and gives the time to wait. */
  #fail(phase: "list" | "watch", error: ApiError): number {
    if (this.#state === "live" && monotonicNow() - this.#liveSince >= BACKOFF_RESET_AFTER) this.#backoff.reset();
    this.#state = "broken";
    if (hasCode(error, 404, 410) || error.reason === "ResourceVersionTooLarge" || error.reason === "BadReply") {
      this.#position = undefined;
    }
    this.#emit({ type: "error", phase, error });
    // An expired version is what a server says after a restart, and the list that follows need not wait.
    const routine = error.code === 410 && (this.#backoff.failures === 0 || !this.#expiredBefore);
    this.#expiredBefore = error.code === 410;
    const delay = this.#backoff.next(error.retryAfter);
    return routine ? 0 : delay;
  }

  #becomeLive(): void {
    this.#state = "live";
    this.#liveSince = monotonicNow();
    this.#passTurn?.();
    this.#emit({ type: "live" });
  }

  async #list(): Promise<void> {
    const resource = await this.#options.resource();
    if (this.#abort.signal.aborted) return;
    const listing = await list(this.#api, resource, this.#options, this.#options.transform, this.#abort.signal);
    this.#position = { resource, version: listing.resourceVersion };
    this.#everListed = true;
    this.#emit({ type: "listed", ...listing });
    if (this.#polling && this.#state !== "live") this.#becomeLive();
  }

  async #watch(position: Position): Promise<void> {
    const { namespace, labelSelector, fieldSelector, metadataOnly, wants, wantsEvent = wants } = this.#options;
    // Without pings, only a watch that fails to end on time shows that its connection has gone silent.
    const seconds = Math.round((this.#api.detectsSilence ? 300 : 15) * (1 + Math.random() / 2));
    const [started, from] = [monotonicNow(), position.version];
    const request = (this.#request = new AbortController());
    let events = 0;
    let heardAt = started;
    const silence: ResettableTimer = new ResettableTimer(() => {
      if (monotonicNow() < heardAt + LONGEST_SILENCE) silence.set(heardAt + LONGEST_SILENCE);
      else request.abort();
    });
    try {
      await this.#api.stream(
        {
          path: pathOf(position.resource, namespace),
          query: {
            watch: "true",
            resourceVersion: position.version,
            allowWatchBookmarks: "true",
            timeoutSeconds: String(seconds),
            labelSelector,
            fieldSelector,
          },
          accept: metadataOnly ? acceptMetadata("PartialObjectMetadata") : undefined,
          timeout: (seconds + 10) * 1000,
          wants: wantsEvent,
          signal: request.signal,
        },
        {
          opened: () => {
            this.#cacheRefusals = 0;
            this.#passTurn?.();
            silence.set(heardAt + LONGEST_SILENCE);
            if (this.#state === "starting") this.#becomeLive();
            else if (this.#state === "broken") this.#liveTimer.set(monotonicNow() + SHORTEST_WATCH);
          },
          line: (text) => {
            heardAt = monotonicNow();
            if (this.#read(text, position)) events++;
          },
        },
      );
    } catch (error) {
      if (!request.signal.aborted || this.#abort.signal.aborted) throw error;
    } finally {
      silence.cancel();
      this.#liveTimer.cancel();
    }
    if ((events === 0 || position.version === from) && monotonicNow() - started < SHORTEST_WATCH) {
      throw new ApiError(0, "WatchEnded", "the watch ended as soon as it began");
    }
    if (this.#state === "broken") this.#becomeLive();
  }

  /** Handles one line of a watch, and says whether it was a change. */
  #read(text: string, position: Position): boolean {
    const event = asObject(JSON.parse(text));
    const object = asObject(event.object);
    if (event.type === "ERROR") throw errorFromStatus(object);
    const { name, resourceVersion } = asObject(object.metadata);
    position.version = asString(resourceVersion) || position.version;
    if (event.type === "BOOKMARK") return false;
    if (!asString(name)) throw new ApiError(0, "BadReply", "a watch event names no object");
    this.#emit({ type: event.type === "DELETED" ? "deleted" : "changed", object });
    return true;
  }
}
