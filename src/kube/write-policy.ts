import type { JsonObject } from "../util/json.ts";
import type { StatusSchema } from "./conditions.ts";
import type { Identity } from "./resource.ts";

/** What a pass asks of whoever runs it. */
export interface Plan {
  /** The status to apply now. */
  readonly patch?: JsonObject;
  /** When to pass again even if nothing changes. */
  readonly requeueAt: number;
  /** Whether it is waiting for reads, or for its turn to write. */
  readonly waiting?: boolean;
}

/** Decides the writes to one object's status. It does no I/O of its own, other than to ask for reads. */
export interface WritePolicy<T extends Identity> {
  plan(object: T, schema: StatusSchema, now: number): Plan;
  /** The planned patch is about to be sent. It may be stored even if no reply comes. */
  sending(now: number): void;
  /** The server refused the patch for its size. Says whether a smaller one can be planned. */
  shrink(): boolean;
}
