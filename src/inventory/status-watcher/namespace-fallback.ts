import type { Api } from "../../kube/api.ts";
import type { ApiError } from "../../kube/errors.ts";
import { list } from "../../kube/list.ts";
import type { Resource } from "../../kube/resource.ts";
import { Backoff, type Delays } from "../../util/backoff.ts";
import { monotonicNow } from "../../util/clock.ts";
import { sleep, STOPPED } from "../../util/timers.ts";

export interface FallbackOptions {
  readonly mapping: () => Resource | undefined;
  /** Those in which inventories list objects of the kind. */
  readonly namespaces: () => readonly string[];
  /** `active` has changed. The cause is given if it is now true. */
  readonly changed: (cause: ApiError | undefined) => void;
}

/** Between tries of a list of all namespaces, while each has its own watch. */
const RETRY_DELAYS: Delays = { first: 10_000, longest: 300_000 };
/** How many namespaces are tried after one failure. The next failure tries others. */
const NAMESPACES_TRIED = 3;
/** Failures that are further apart than this have nothing to do with each other. */
const SAME_FAULT = 60_000;
/** The back-off starts over only after one watch has worked for this long, so a fault that comes and goes is sat out. */
const RECOVERED_AFTER = 600_000;

/**
 * Decides when a kind that would have one cluster-wide watch gets one for each namespace instead: if the wide one is
 * forbidden, or for as long as something in one namespace breaks it, such as an object that cannot be converted.
 */
export class NamespaceFallback {
  active = false;
  readonly #api: Api;
  readonly #options: FallbackOptions;
  readonly #abort = new AbortController();
  readonly #backoff = new Backoff(RETRY_DELAYS);
  #busy = false;
  #tried = 0;
  #failedAt = -Infinity;
  #endedAt = -Infinity;

  constructor(api: Api, options: FallbackOptions) {
    this.#api = api;
    this.#options = options;
  }

  clusterWideFailed(error: ApiError): void {
    // Roles in each namespace may allow what no ClusterRole does.
    if (error.code === 403) return this.#set(error);
    if (error.code !== 500 && error.reason !== "BadReply") return;
    const repeated = monotonicNow() < this.#failedAt + SAME_FAULT;
    this.#failedAt = monotonicNow();
    if (!repeated || this.#busy) return;
    this.#busy = true;
    void this.#sitOut(error).finally(() => (this.#busy = false));
  }

  stop(): void {
    this.#abort.abort(STOPPED);
  }

  async #sitOut(cause: ApiError): Promise<void> {
    const { signal } = this.#abort;
    // If no namespace can be listed either, as when etcd is down, more watches would only mean more retries.
    if (!(await this.#canListSomeNamespace()) || this.active) return;
    if (monotonicNow() > this.#endedAt + RECOVERED_AFTER) this.#backoff.reset();
    this.#set(cause);
    do await sleep(this.#backoff.next(), signal);
    while (!signal.aborted && !(await this.#canList(undefined)));
    this.#endedAt = monotonicNow();
    this.#set(undefined);
  }

  #set(cause: ApiError | undefined): void {
    this.active = cause !== undefined;
    if (!this.#abort.signal.aborted) this.#options.changed(cause);
  }

  async #canListSomeNamespace(): Promise<boolean> {
    const namespaces = this.#options.namespaces();
    for (let left = Math.min(NAMESPACES_TRIED, namespaces.length); left > 0; left--) {
      if (await this.#canList(namespaces[this.#tried++ % namespaces.length])) return true;
    }
    return false;
  }

  async #canList(namespace: string | undefined): Promise<boolean> {
    const mapping = this.#options.mapping();
    if (!mapping) return false;
    // The server converts each object even if only its metadata is asked for.
    return list(
      this.#api,
      mapping,
      { namespace, metadataOnly: true, wants: () => false },
      () => undefined,
      this.#abort.signal,
    ).then(
      () => true,
      () => false,
    );
  }
}
