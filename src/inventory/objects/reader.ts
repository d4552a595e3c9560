import type { Api } from "../../kube/api.ts";
import { retryAfterOf } from "../../kube/errors.ts";
import { list, type Selection } from "../../kube/list.ts";
import { tick } from "../../kube/order.ts";
import { nameSelector } from "../../kube/resource.ts";
import { Backoff } from "../../util/backoff.ts";
import { groupBy } from "../../util/collections.ts";
import { sleep } from "../../util/timers.ts";
import type { KindCache } from "./kind-cache.ts";
import type { Location } from "./locator.ts";
import type { Slot } from "./slot.ts";

/** Up to this many objects of a namespace are read by name, and up to this many namespaces one by one. */
const BY_NAME = 2;
const BY_NAMESPACE = 8;
const ATTEMPTS = 3;

/** Reads objects of one kind past their watch, which may lag. What is wanted at one moment is read together. */
export class Reader {
  readonly #api: Api;
  readonly #location: Location;
  readonly #cache: KindCache;
  readonly #everything: ReadonlySet<Slot> | undefined;
  readonly #gaveUp: () => void;
  readonly #abort = new AbortController();
  readonly #wanted = new Set<Slot>();

  /** `everything` is the slots of a watch across the cluster, which shows that we may list there. */
  constructor(
    api: Api,
    location: Location,
    cache: KindCache,
    everything: ReadonlySet<Slot> | undefined,
    gaveUp: () => void,
  ) {
    this.#api = api;
    this.#location = location;
    this.#cache = cache;
    this.#everything = everything;
    this.#gaveUp = gaveUp;
  }

  want(slot: Slot): void {
    if (this.#wanted.size === 0) setImmediate(() => this.#flush());
    this.#wanted.add(slot);
  }

  stop(): void {
    this.#abort.abort();
  }

  #flush(): void {
    const slots = [...this.#wanted];
    this.#wanted.clear();
    const namespaces = groupBy(slots, ({ namespace }) => namespace);
    // Such a list vouches for every slot, so groups that ask a moment later need none of their own.
    if (this.#everything && namespaces.size > BY_NAMESPACE) return void this.#read([...this.#everything], {});
    for (const [namespace, members] of namespaces) {
      if (members.length > BY_NAME) void this.#read(members, { namespace });
      // A list by name rather than a get, since only a list says at which version an object is absent.
      else for (const slot of members) void this.#read([slot], { namespace, fieldSelector: nameSelector(slot.name) });
    }
  }

  async #read(slots: readonly Slot[], narrowing: Selection): Promise<void> {
    const { signal } = this.#abort;
    const selection = { ...narrowing, metadataOnly: this.#cache.metadataOnly };
    const readingAt = tick();
    for (const slot of slots) slot.readingAt = readingAt;
    const backoff = new Backoff(800, 6000);
    while (!signal.aborted) {
      try {
        const location = this.#location;
        const listing = await list(
          this.#api,
          location,
          selection,
          (object) => this.#cache.sight(object, location),
          signal,
        );
        await this.#cache.absorb(slots, listing, signal);
        break;
      } catch (error) {
        await sleep(backoff.next(retryAfterOf(error)), signal);
        if (backoff.failures === ATTEMPTS && !signal.aborted) this.#gaveUp();
      }
    }
    for (const slot of slots) if (slot.readingAt === readingAt) slot.readingAt = 0;
  }
}
