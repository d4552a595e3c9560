// How notifications keep their deliveries in a sync's record, without history having to load them.
import type { SyncSession } from "../../engine/sync-session.ts";
import type { Step } from "../../history/fold.ts";
import type { History } from "../../history/record.ts";
import type { Sync } from "../../stabilizing/sync.ts";

/** Adds to a record that has just taken in these steps. Gives the same object if it has nothing to add. */
export type Amendment = (history: History, steps: readonly Step[]) => History;

export interface RecordExtension {
  /** Whether it needs a write even if there is no new condition. */
  readonly hasChanges: boolean;
  /** Asked at the start of each write. */
  amendment(sync: Sync): Amendment;
  /** The record is known to be this. */
  stored(history: History): void;
  /** The record could not be written. */
  failed(): void;
  /** Another process is the one to write the record now. */
  interrupt(): void;
  /** The sync is no longer ours. Unless it is known to be `deleted`, it may be another shard's. */
  close(deleted: boolean): void;
}

export interface RecordWriter {
  /** Asks for a write, because `hasChanges` is true. */
  enqueue(): void;
  /** Has the next write take every condition that is waiting, whatever the rate limit says. */
  flush(): void;
}

export type ExtensionFactory = (session: SyncSession, writer: RecordWriter) => RecordExtension;
