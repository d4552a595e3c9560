import type { JsonObject } from "../util/json.ts";

/** What one reconcile is to do about an object's status. */
export interface Plan {
  /** The status to apply now. */
  readonly patch?: JsonObject;
  /** When to reconcile again even if nothing changes. */
  readonly requeueAt: number;
  /** Whether a write is being held back, for reads or by a rate limit. */
  readonly waiting?: boolean;
}

/** Decides when one object's status is written, and does no I/O. These methods tell it what became of its plan. */
export interface WritePolicy {
  /** The planned patch is about to be sent. The server may store it even if no reply comes. */
  sending(now: number): void;
  /** The server refused the patch as too large. Says whether a smaller one can be planned. */
  shrink(): boolean;
}
