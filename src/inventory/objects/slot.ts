import { tick, type Stamp, type Tick } from "../../kube/order.ts";
import type { SightState } from "../../kube/sight.ts";
import { sameObservation, type Observation } from "./observation.ts";

export interface SlotListener {
  /** With `changed` false, the observation is the same, and only how far it can be trusted has moved. */
  slotUpdated(changed: boolean): void;
}

/** What a slot needs to know of the watch that serves it. */
export interface SlotFeed {
  readonly state: SightState;
  /** What every object looks like while the watch is blind. */
  readonly blindness: Observation;
  requestRead(slot: Slot): void;
}

/** One listed object, shared by every group that lists it. */
export class Slot implements Stamp {
  readonly namespace: string;
  readonly name: string;
  readonly createdAt: Tick = tick();
  feed: SlotFeed | undefined;
  listeners: readonly SlotListener[] = [];
  version = "";
  learntAt: Tick = 0;
  /** The observation reflects everything that the server had stored by this tick. */
  readAt: Tick = 0;
  /** When the read that is on its way began, or 0. */
  readingAt: Tick = 0;
  /** The last that was seen, whatever the state of the watch. */
  last: Observation | undefined;

  constructor(namespace: string, name: string) {
    this.namespace = namespace;
    this.name = name;
  }

  get sight(): SightState {
    return this.feed?.state ?? "starting";
  }

  /** Undefined until the object has been read. */
  get observation(): Observation | undefined {
    return this.feed?.state === "blind" ? this.feed.blindness : this.last;
  }

  /** Has the object read again, unless it was, or is being, read after `since`. */
  confirm(since: Tick): void {
    if (this.readAt <= since && this.readingAt <= since) this.feed?.requestRead(this);
  }

  /** Replaces the observation, and says whether that changed anything. */
  set(observation: Observation): boolean {
    const changed = !sameObservation(this.last, observation);
    this.last = observation;
    return changed;
  }

  amend(observation: Observation): void {
    if (this.set(observation)) this.notify(true);
  }

  notify(changed: boolean): void {
    for (const listener of this.listeners) listener.slotUpdated(changed);
  }
}
