import { isStatusless } from "../../kstatus/statusless.ts";
import type { Listing } from "../../kube/list.ts";
import { isNoNewer, supersedes, tick } from "../../kube/order.ts";
import { apiVersionOf, identityOf, type Resource } from "../../kube/resource.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Location } from "./locator.ts";
import { absence, observe, type Observation, type ObserveOptions } from "./observation.ts";
import { Slot } from "./slot.ts";

/** A listed object, found in a list. */
export interface Sighting {
  readonly slot: Slot;
  readonly version: string;
  readonly observation: Observation;
}

export interface CacheOptions {
  readonly judging: () => Omit<ObserveOptions, "now" | "promisesStatus">;
  /** Sees each new observation of a slot, and gives the one to keep. */
  readonly follow: (slot: Slot, observation: Observation) => Observation;
}

/** About 20 ms of work. */
const SLOTS_PER_TURN = 5000;

/** The slots of one kind. Lists and events may arrive in any order: a slot only ever moves forward. */
export class KindCache {
  readonly namespaces = new Map<string, Map<string, Slot>>();
  readonly #type: Pick<Resource, "group" | "kind">;
  readonly #options: CacheOptions;

  constructor(type: Pick<Resource, "group" | "kind">, options: CacheOptions) {
    this.#type = type;
    this.#options = options;
  }

  get metadataOnly(): boolean {
    const { group, kind } = this.#type;
    return isStatusless(group, kind) && !this.#options.judging().rules?.has(group, kind);
  }

  slot(namespace: string, name: string): Slot {
    const slots = getOrCreate(this.namespaces, namespace, () => new Map<string, Slot>());
    return getOrCreate(slots, name, () => new Slot(namespace, name));
  }

  remove({ namespace, name }: Slot): void {
    const slots = this.namespaces.get(namespace);
    slots?.delete(name);
    if (slots?.size === 0) this.namespaces.delete(namespace);
  }

  /** Judges an object from a list, if some group lists it. */
  sight(object: JsonObject, location: Location): Sighting | undefined {
    const { namespace, name, resourceVersion: version } = identityOf(object);
    const slot = this.namespaces.get(namespace)?.get(name);
    if (!slot) return undefined;
    const known = version !== "" && version === slot.version && slot.last?.uid ? slot.last : undefined;
    return { slot, version, observation: known ?? this.#observe(object, location, slot) };
  }

  /**
   * Takes in a list that covered the given slots. Those that it does not hold are absent. A long one is taken in
   * over several turns of the event loop, until the signal aborts, so to its later slots it is a list that came late.
   */
  async absorb(covered: Iterable<Slot>, listing: Listing<Sighting>, signal: AbortSignal): Promise<void> {
    const found = new Map(listing.items.map((sighting) => [sighting.slot, sighting]));
    const slots = [...covered];
    const { startedAt } = listing;
    // Those that wait their turn need no read of their own.
    const waiting = slots.slice(SLOTS_PER_TURN).filter((slot) => Math.max(slot.readingAt, slot.createdAt) < startedAt);
    for (const slot of waiting) slot.readingAt = startedAt;
    for (let from = 0; from < slots.length; from += SLOTS_PER_TURN) {
      if (from > 0) await new Promise((resolve) => setImmediate(resolve));
      if (signal.aborted) break;
      for (const slot of slots.slice(from, from + SLOTS_PER_TURN)) this.#absorb(slot, found.get(slot), listing);
    }
    for (const slot of waiting) if (slot.readingAt === startedAt) slot.readingAt = 0;
  }

  /** Takes in an event. */
  take(object: JsonObject, location: Location, deleted: boolean): void {
    const { namespace, name, uid, resourceVersion: version } = identityOf(object);
    const slot = this.namespaces.get(namespace)?.get(name);
    if (!slot) return;
    if (isNoNewer(version, slot.version)) {
      // A read found the object gone before its watch did, and only this event tells how it ended.
      if (deleted && slot.last?.gone?.uid === uid) slot.amend(absence(this.#observe(object, location, slot)));
      return;
    }
    const observation = this.#observe(object, location, slot);
    if (this.#set(slot, deleted ? absence(observation) : observation, version)) slot.notify(true);
  }

  #absorb(slot: Slot, sighting: Sighting | undefined, { resourceVersion, startedAt }: Listing<Sighting>): void {
    if (!slot.feed || (!sighting && slot.createdAt > startedAt)) return;
    const version = sighting?.version ?? resourceVersion;
    // The same version may have been judged again since, by the clock or with its cause.
    const repeated = sighting !== undefined && version !== "" && version === slot.version && slot.last?.uid !== "";
    const newer = !repeated && supersedes(startedAt, version, slot);
    const changed = newer && this.#set(slot, sighting?.observation ?? absence(slot.last), version);
    slot.readAt = Math.max(slot.readAt, startedAt);
    slot.notify(changed);
  }

  #set(slot: Slot, observation: Observation, version: string): boolean {
    slot.version = version;
    slot.learntAt = tick();
    return slot.set(this.#options.follow(slot, observation));
  }

  #observe(object: JsonObject, location: Location, slot: Slot): Observation {
    // Items of a list lack their type, and metadata-only ones carry another.
    object.apiVersion = apiVersionOf(location);
    object.kind = location.kind;
    const { promisesStatus } = location;
    return observe(object, slot.last, { ...this.#options.judging(), promisesStatus, now: Date.now() });
  }
}
