import { nextSeq, type VersionStamp, type Seq } from "../../kube/cache/sequence.ts";
import type { WatchState } from "../../kube/cache/watch-health.ts";
import { sameObjectStatus, type ObjectStatus } from "./object-status.ts";

export interface SlotListener {
  /** With `changed` false, the observation is the same, and only how far it can be trusted has moved. */
  slotUpdated(changed: boolean): void;
}

/** What a slot needs to know of the watch that serves it. */
export interface EntryInformer {
  readonly state: WatchState;
  /** What every object looks like while the watch is blind. */
  readonly unavailableStatus: ObjectStatus;
  requestRead(cacheEntry: CacheEntry): void;
}

/** One listed object, shared by every group that lists it. */
export class CacheEntry implements VersionStamp {
  readonly namespace: string;
  readonly name: string;
  readonly createdSeq: Seq = nextSeq();
  informer: EntryInformer | undefined;
  listeners: readonly SlotListener[] = [];
  version = "";
  observedSeq: Seq = 0;
  /** The observation reflects everything that the server had stored by this tick. */
  readSeq: Seq = 0;
  /** When the read that is on its way began, or 0. */
  pendingReadSeq: Seq = 0;
  /** The last that was seen, whatever the state of the watch. */
  last: ObjectStatus | undefined;

  constructor(namespace: string, name: string) {
    this.namespace = namespace;
    this.name = name;
  }

  get watchState(): WatchState {
    return this.informer?.state ?? "starting";
  }

  /** Undefined until the object has been read. */
  get objectStatus(): ObjectStatus | undefined {
    return this.informer?.state === "blind" ? this.informer.unavailableStatus : this.last;
  }

  /** Has the object read again, unless it was, or is being, read after `since`. */
  ensureFresh(since: Seq): void {
    if (this.readSeq <= since && this.pendingReadSeq <= since) this.informer?.requestRead(this);
  }

  /** Replaces the observation, and says whether that changed anything. */
  set(objectStatus: ObjectStatus): boolean {
    const changed = !sameObjectStatus(this.last, objectStatus);
    this.last = objectStatus;
    return changed;
  }

  amend(objectStatus: ObjectStatus): void {
    if (this.set(objectStatus)) this.notify(true);
  }

  notify(changed: boolean): void {
    for (const listener of this.listeners) listener.slotUpdated(changed);
  }
}
