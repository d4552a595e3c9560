import { Subject, type Observable, type Subscription } from "rxjs";
import type { Api } from "../../kube/api.ts";
import { hasCode, type ApiError } from "../../kube/errors.ts";
import type { ListOptions } from "../../kube/list.ts";
import { identityOf, type Resource } from "../../kube/resource.ts";
import { crdNameOf } from "../../kube/schema.ts";
import { listAndWatch, type WatchEvent } from "../../kube/watch.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { JsonObject } from "../../util/json.ts";
import { ResettableTimer } from "../../util/timers.ts";
import type { Receipt } from "../diagnosis/pod-status.ts";
import type { Refusals } from "./refusals.ts";

/** After this many failed lists in a row, the objects count as unavailable. */
const ATTEMPTS = 3;
/** After a list, the next one waits this many times as long as it took, so that a large namespace is not listed all the time. */
const LIST_SPACING = 3;
/** A list that was retried through an outage took long for another reason. */
const LONGEST_SPACING = 5000;

/** Which objects an informer reads, and what it keeps of each. */
export interface DigestSource<T> {
  readonly resource: Resource;
  readonly scope: Pick<ListOptions, "labelSelector" | "fieldSelector" | "metadataOnly" | "pageSize"> & {
    readonly namespace: string;
  };
  /** `previous` is the digest of an earlier version of the same object. Undefined leaves the object out. */
  readonly digestOf: (object: JsonObject, previous: T | undefined, receipt: Receipt) => T | undefined;
  /** The keys under which it can be found. */
  readonly keysOf: (digest: T) => readonly string[];
  /** The least time from one list to the next, by how many there have been. @default none */
  readonly spacingAfter?: (lists: number) => number;
}

/**
 * The digests of some objects that no inventory lists, such as a workload's Pods. They are watched, or polled if the
 * role allows only `list`.
 */
export class DigestInformer<T extends { readonly uid: string }> {
  state: "loading" | "ready" | "forbidden" | "unavailable" = "loading";
  /** When the last list that succeeded was started. */
  readAt = -Infinity;
  /** The number of that list. The first is 1. */
  listed = 0;
  /** Why the digests may be missing or out of date, until they are current again. A 403 shows in `state` instead. */
  error: ApiError | undefined;

  readonly #api: Api;
  readonly #source: DigestSource<T>;
  readonly #refusals: Refusals;
  readonly #changes = new Subject<readonly string[] | undefined>();
  readonly #errors = new Subject<ApiError>();
  readonly #digests = new Map<string, T>();
  readonly #index = new Map<string, Set<T>>();
  readonly #timer: ResettableTimer;
  readonly #polls = new Backoff(DELAYS.podPoll);
  #subscription: Subscription | undefined;
  /** When the list that is in flight was started. */
  #listingSince: number | undefined;
  #wantedAfter = -Infinity;
  #listsStarted = 0;
  #wantedList = 0;
  #nextListAt = 0;
  #failures = 0;

  constructor(api: Api, source: DigestSource<T>, refusals: Refusals) {
    this.#api = api;
    this.#source = source;
    this.#refusals = refusals;
    this.#timer = new ResettableTimer(() => this.#start(), api.clock.forPolling, { yields: true });
    this.#timer.set(api.clock.now());
  }

  /** The index keys of an object that has changed, or undefined when any object, `state` or `readAt` may have. */
  get changes$(): Observable<readonly string[] | undefined> {
    return this.#changes;
  }

  /** Emits each new `error`. The informer retries by itself. */
  get errors$(): Observable<ApiError> {
    return this.#errors;
  }

  all(): Iterable<T> {
    return this.#digests.values();
  }

  byKey(key: string): T[] {
    return [...(this.#index.get(key) ?? [])];
  }

  /** Lists the objects again, since a watch may lag, unless a list that started at `time` or later is done or in flight. */
  ensureReadAfter(time: number): void {
    this.#wantedAfter = Math.max(this.#wantedAfter, time);
    if (this.readAt < this.#wantedAfter) this.#listAt(time);
  }

  /** Call it when the source begins to keep objects that it has left out. Gives the number of the list that brings them. */
  widen(): number {
    this.#listAt(this.#api.clock.now());
    return (this.#wantedList = this.#listsStarted + 1);
  }

  stop(): void {
    this.#timer.cancel();
    this.#subscription?.unsubscribe();
    this.#changes.complete();
    this.#errors.complete();
  }

  #listAt(time: number): void {
    if (this.#listingSince !== undefined || this.state === "forbidden") return;
    this.#timer.setNoLaterThan(Math.max(this.#nextListAt, time));
  }

  #start(): void {
    this.#subscription?.unsubscribe();
    if (this.#refusals.has(...this.#request("list"))) return this.#forbidden();
    this.#listingSince = this.#api.clock.now();
    this.#listsStarted++;
    const transform = (object: JsonObject): T | undefined => this.#digest(object, false);
    this.#subscription = listAndWatch(this.#api, {
      pageSize: 100,
      ...this.#source.scope,
      resource: () => this.#source.resource,
      timeout: 10_000,
      transform,
    }).subscribe((event) => this.#handle(event));
  }

  #handle(event: WatchEvent<T>): void {
    if (event.type === "live" || event.type === "listed") this.error = undefined;
    if (event.type === "live") return;
    if (event.type === "listed") return this.#listed(event.items);
    if (event.type === "error") return this.#failed(event.phase, event.error);
    const before = this.#digests.get(identityOf(event.object).uid);
    const after = event.type === "changed" ? this.#digest(event.object, true) : undefined;
    if (before) this.#remove(before);
    if (after) this.#add(after);
    if (before || after)
      this.#changes.next([before, after].flatMap((digest) => (digest ? this.#source.keysOf(digest) : [])));
  }

  #listed(digests: readonly T[]): void {
    const now = this.#api.clock.now();
    this.#digests.clear();
    this.#index.clear();
    for (const digest of digests) this.#add(digest);
    // After a 410 the watcher lists again by itself, and we do not know when it began.
    this.readAt = this.#listingSince ?? this.readAt;
    this.listed = this.#listsStarted;
    const spacing = Math.max(
      (now - (this.#listingSince ?? now)) * LIST_SPACING,
      this.#source.spacingAfter?.(this.listed) ?? 0,
    );
    this.#nextListAt = now + Math.min(spacing, LONGEST_SPACING);
    this.#listingSince = undefined;
    this.#failures = 0;
    this.state = "ready";
    if (this.#refusals.has(...this.#request("watch"))) this.#poll();
    if (this.listed < this.#wantedList) this.#listAt(now);
    this.ensureReadAfter(this.#wantedAfter);
    this.#changes.next(undefined);
  }

  #failed(phase: "list" | "watch", error: ApiError): void {
    if (hasCode(error, 403)) {
      this.#refusals.add(...this.#request(phase));
      return phase === "watch" ? this.#poll() : this.#forbidden();
    }
    // 410 Gone is routine, and a list follows at once.
    if (error.code !== 410) this.#errors.next((this.error = error));
    if (phase === "watch" || ++this.#failures !== ATTEMPTS) return;
    this.state = "unavailable";
    this.#changes.next(undefined);
  }

  #poll(): void {
    this.#subscription?.unsubscribe();
    this.#timer.setNoLaterThan(Math.max(this.#api.clock.now() + this.#polls.next(), this.#nextListAt));
  }

  #forbidden(): void {
    this.#subscription?.unsubscribe();
    this.#listingSince = undefined;
    this.state = "forbidden";
    this.#timer.set(this.#refusals.expiryOf(...this.#request("list")));
    this.#changes.next(undefined);
  }

  #request(verb: "list" | "watch"): [request: string, namespace: string] {
    return [`${verb} ${crdNameOf(this.#source.resource)}`, this.#source.scope.namespace];
  }

  #digest(object: JsonObject, byWatch: boolean): T | undefined {
    const previous = this.#digests.get(identityOf(object).uid);
    return this.#source.digestOf(object, previous, { now: this.#api.clock.now(), byWatch });
  }

  #add(digest: T): void {
    this.#digests.set(digest.uid, digest);
    for (const key of this.#source.keysOf(digest)) getOrCreate(this.#index, key, () => new Set()).add(digest);
  }

  #remove(digest: T): void {
    this.#digests.delete(digest.uid);
    for (const key of this.#source.keysOf(digest)) {
      const digests = this.#index.get(key);
      if (digests?.delete(digest) && digests.size === 0) this.#index.delete(key);
    }
  }
}
