import type { RuleSet } from "../../kstatus/rules/rule-set.ts";
import type { Api } from "../../kube/api.ts";
import { Discovery } from "../../kube/discovery.ts";
import type { Sight } from "../../kube/sight.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { Log } from "../../util/log.ts";
import type { ObjectReference } from "../reference.ts";
import { FollowUps, type FollowUpOptions } from "./follow-ups.ts";
import { KindWatch, type KindOptions } from "./kind-watch.ts";
import type { ObserveOptions } from "./observation.ts";
import type { Slot, SlotListener } from "./slot.ts";

export type Judging = Pick<ObserveOptions, "kstatusOnly" | "rules" | "extract">;

export interface StoreOptions extends FollowUpOptions {
  readonly judging: Judging;
  readonly log: Log;
}

/** Live verdicts for the objects that some group lists. A kind is watched for as long as one of its objects is. */
export class ObjectStore {
  readonly #kinds = new Map<string, KindWatch>();
  readonly #followUps: FollowUps;
  readonly #kindOptions: KindOptions;
  #judging: Judging;
  /** While objects are being gathered: the kinds that will start when that is done. */
  #held: Set<KindWatch> | undefined;

  constructor(api: Api, options: StoreOptions) {
    this.#judging = options.judging;
    this.#followUps = new FollowUps(api, options);
    this.#kindOptions = {
      api,
      log: options.log,
      discovery: new Discovery(api),
      judging: () => this.#judging,
      follow: (slot, observation) => this.#followUps.follow(slot, observation),
    };
  }

  get kstatusOnly(): boolean {
    return this.#judging.kstatusOnly === true;
  }

  *sights(): Generator<Sight> {
    for (const { feeds } of this.#kinds.values()) for (const { sight } of feeds.values()) yield sight;
  }

  /** Whether a first look-up for the object's cause, or for its storage class, is still to come back. */
  isInquiring(slot: Slot): boolean {
    return this.#followUps.isInquiring(slot);
  }

  /** Starts no new kind until `retainAll` is done, so that each kind's first list serves all of its objects. */
  async gather(retainAll: () => Promise<void>): Promise<void> {
    const held = (this.#held = new Set<KindWatch>());
    try {
      await retainAll();
    } finally {
      this.#held = undefined;
      for (const watch of held) if (!watch.empty) watch.start();
    }
  }

  retain({ group, kind, namespace, name }: ObjectReference, listener: SlotListener): Slot {
    const watch = getOrCreate(this.#kinds, `${group}/${kind}`, () => this.#open({ group, kind }));
    const slot = watch.slot(namespace, name);
    slot.listeners = slot.listeners.concat(listener);
    return slot;
  }

  release({ group, kind }: ObjectReference, slot: Slot, listener: SlotListener): void {
    slot.listeners = slot.listeners.filter((other) => other !== listener);
    if (slot.listeners.length > 0) return;
    const key = `${group}/${kind}`;
    const watch = this.#kinds.get(key);
    this.#followUps.drop(slot);
    watch?.remove(slot);
    if (!watch?.empty) return;
    watch.stop();
    this.#kinds.delete(key);
  }

  setRules(rules: RuleSet): void {
    const before = this.#judging.rules;
    this.#judging = { ...this.#judging, rules };
    for (const watch of this.#kinds.values()) {
      const { group, kind } = watch.type;
      if (rules.has(group, kind) || before?.has(group, kind)) watch.rejudge();
    }
  }

  #open(type: KindWatch["type"]): KindWatch {
    const watch = new KindWatch(type, this.#kindOptions);
    if (this.#held) this.#held.add(watch);
    else watch.start();
    return watch;
  }
}
