import { nextSeq, type Seq, type VersionStamp } from "../../kube/cache/sequence.ts";
import type { WatchState } from "../../kube/cache/watch-health.ts";
import type { WorkloadPods } from "../diagnosis/workload-pods.ts";
import { sameObjectStatus, type ObjectStatus } from "./object-status.ts";

/** Some cache entries that were updated together, as by one event or one list. */
export interface EntryUpdate {
  readonly entries: readonly CacheEntry[];
  /** False if their statuses are the same as before, and only their Pods, their freshness or their watch changed. */
  readonly changed: boolean;
}

/** What an entry needs to know about the informer that fills it. */
export interface EntryInformer {
  readonly state: WatchState;
  /** The status of every object while the watch is blind. */
  readonly unavailableStatus: ObjectStatus;
  requestRead(entry: CacheEntry): void;
}

/** The holders of an entry that has more than one. */
class SeveralHolders extends Set<unknown> {}

/** The cached status of one object, shared by every inventory that lists it. */
export class CacheEntry implements VersionStamp {
  readonly namespace: string;
  readonly name: string;
  readonly createdSeq: Seq = nextSeq();
  informer: EntryInformer | undefined;
  version = "";
  observedSeq: Seq = 0;
  /** When the last consistent read started. The status reflects all that the server had stored by then. */
  readSeq: Seq = 0;
  /** When the read that is in flight started, or 0. */
  pendingReadSeq: Seq = 0;
  /** Set while it is one of many that are being added over several turns, so that one list reads them all at the end. */
  readHeldBack = false;
  /** The last status that was computed, whatever the state of the watch. */
  last: ObjectStatus | undefined;
  /** Set for a workload whose Pods are being followed, or have been since it last changed. */
  pods: WorkloadPods | undefined;
  /** Nearly every entry has one holder, which is stored without a collection around it. */
  #holders: unknown;

  constructor(namespace: string, name: string) {
    this.namespace = namespace;
    this.name = name;
  }

  /** What has retained it. The entry is dropped when nothing is left. */
  get holders(): Iterable<unknown> {
    if (this.#holders instanceof SeveralHolders) return this.#holders;
    return this.#holders === undefined ? [] : [this.#holders];
  }

  get holderCount(): number {
    return this.#holders instanceof SeveralHolders ? this.#holders.size : Number(this.#holders !== undefined);
  }

  addHolder(holder: unknown): void {
    if (this.#holders instanceof SeveralHolders) this.#holders.add(holder);
    else this.#holders = this.#holders === undefined ? holder : new SeveralHolders([this.#holders, holder]);
  }

  removeHolder(holder: unknown): void {
    if (this.#holders === holder) this.#holders = undefined;
    if (!(this.#holders instanceof SeveralHolders)) return;
    this.#holders.delete(holder);
    if (this.#holders.size === 1) [this.#holders] = this.#holders;
  }

  get watchState(): WatchState {
    return this.informer?.state ?? "starting";
  }

  /** Undefined until the object has been read. */
  get objectStatus(): ObjectStatus | undefined {
    return this.informer?.state === "blind" ? this.informer.unavailableStatus : this.last;
  }

  /** Reads the object from the server, unless a read that started after `since` is done or in flight. */
  ensureFresh(since: Seq): void {
    if (this.readSeq <= since && this.pendingReadSeq <= since && !this.readHeldBack) this.informer?.requestRead(this);
  }

  allowRead(): void {
    if (!this.readHeldBack) return;
    this.readHeldBack = false;
    this.ensureFresh(this.createdSeq);
  }

  /** Replaces the status, and says whether that changed anything. */
  set(objectStatus: ObjectStatus): boolean {
    const changed = !sameObjectStatus(this.last, objectStatus);
    this.last = objectStatus;
    return changed;
  }
}
