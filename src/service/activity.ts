import type { Sync } from "../stabilizing/sync.ts";

export type WriteOutcome = "made" | "skipped" | "conflicted" | "failed";

/** What the controller does, for metrics and Events. `kind` is RootSync, RepoSync or ResourceGroup. */
export type Activity =
  /** A pass has ended. It was `skipped` if it had nothing to write. */
  | { readonly type: "pass"; readonly kind: string; readonly seconds: number; readonly outcome: WriteOutcome }
  /** We have written a sync's condition. Both are the whole sync: as the write found it, and as it left it. */
  | { readonly type: "published"; readonly before: Sync; readonly after: Sync };
