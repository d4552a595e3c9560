import type { RuleSet } from "../../kstatus/rules/rule-set.ts";
import type { Api } from "../../kube/api.ts";
import { Discovery } from "../../kube/discovery.ts";
import type { WatchHealth } from "../../kube/cache/watch-health.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { Log } from "../../util/log.ts";
import type { ObjectReference } from "../../configsync/reference.ts";
import { StatusRechecker, type RecheckOptions } from "./status-rechecker.ts";
import { KindInformers, type KindOptions } from "./kind-informers.ts";
import type { ObserveOptions } from "./object-status.ts";
import type { CacheEntry, SlotListener } from "./cache-entry.ts";

export type StatusOptions = Pick<ObserveOptions, "kstatusOnly" | "rules" | "extract">;

export interface StatusWatcherOptions extends RecheckOptions {
  readonly statusOptions: StatusOptions;
  readonly log: Log;
}

/** Live verdicts for the objects that some group lists. A kind is watched for as long as one of its objects is. */
export class StatusWatcher {
  readonly #kinds = new Map<string, KindInformers>();
  readonly #rechecker: StatusRechecker;
  readonly #kindOptions: KindOptions;
  #statusOptions: StatusOptions;
  /** While objects are being gathered: the kinds that will start when that is done. */
  #held: Set<KindInformers> | undefined;

  constructor(api: Api, options: StatusWatcherOptions) {
    this.#statusOptions = options.statusOptions;
    this.#rechecker = new StatusRechecker(api, options);
    this.#kindOptions = {
      api,
      log: options.log,
      discovery: new Discovery(api),
      statusOptions: () => this.#statusOptions,
      follow: (cacheEntry, objectStatus) => this.#rechecker.follow(cacheEntry, objectStatus),
    };
  }

  get kstatusOnly(): boolean {
    return this.#statusOptions.kstatusOnly === true;
  }

  *watches(): Generator<WatchHealth> {
    for (const { informers } of this.#kinds.values()) for (const { health } of informers.values()) yield health;
  }

  /** Whether a first look-up for the object's cause, or for its storage class, is still to come back. */
  isLookupPending(cacheEntry: CacheEntry): boolean {
    return this.#rechecker.isLookupPending(cacheEntry);
  }

  /** Starts no new kind until `retainAll` is done, so that each kind's first list serves all of its objects. */
  async gather(retainAll: () => Promise<void>): Promise<void> {
    const held = (this.#held = new Set<KindInformers>());
    try {
      await retainAll();
    } finally {
      this.#held = undefined;
      for (const watch of held) if (!watch.empty) watch.start();
    }
  }

  retain({ group, kind, namespace, name }: ObjectReference, listener: SlotListener): CacheEntry {
    const watch = getOrCreate(this.#kinds, `${group}/${kind}`, () => this.#open({ group, kind }));
    const cacheEntry = watch.cacheEntry(namespace, name);
    cacheEntry.listeners = cacheEntry.listeners.concat(listener);
    return cacheEntry;
  }

  release({ group, kind }: ObjectReference, cacheEntry: CacheEntry, listener: SlotListener): void {
    cacheEntry.listeners = cacheEntry.listeners.filter((other) => other !== listener);
    if (cacheEntry.listeners.length > 0) return;
    const key = `${group}/${kind}`;
    const watch = this.#kinds.get(key);
    this.#rechecker.drop(cacheEntry);
    watch?.remove(cacheEntry);
    if (!watch?.empty) return;
    watch.stop();
    this.#kinds.delete(key);
  }

  setRules(rules: RuleSet): void {
    const before = this.#statusOptions.rules;
    this.#statusOptions = { ...this.#statusOptions, rules };
    for (const watch of this.#kinds.values()) {
      const { group, kind } = watch.type;
      if (rules.has(group, kind) || before?.has(group, kind)) watch.recompute();
    }
  }

  #open(type: KindInformers["type"]): KindInformers {
    const watch = new KindInformers(type, this.#kindOptions);
    if (this.#held) this.#held.add(watch);
    else watch.start();
    return watch;
  }
}
