// Config Sync applies the rest of a commit while a kind is unknown (KNV1021), and an operator in that commit may bring
// the CRD. So an unknown kind blocks only once nothing is left that could bring it.
import type { GroupKind } from "../configsync/errors.ts";
import type { ApplyProgress } from "./apply-progress.ts";
import type { Stabilizing } from "./condition.ts";

/** How long nothing must have been in progress. */
const IDLE_TIME = 60_000;
/** How often discovery is asked again, and how often we look whether everything has come to rest. */
const RECHECK = 10_000;

/** What discovery last said. */
export interface KindLookup {
  readonly kinds: readonly GroupKind[];
  /** When the lookup started. */
  readonly at: number;
  /** Whether the server answered that it lacks one of the kinds. A failed lookup says no such thing. */
  readonly lacking: boolean;
}

export interface UnknownKindsResult {
  readonly progress: ApplyProgress;
  /** The kinds to look up now. */
  readonly lookUp?: readonly GroupKind[];
  /** Whether the first such lookup, which may make the rollout Blocked, has yet to return. */
  readonly outstanding?: boolean;
  readonly changesAt: number;
}

export function withUnknownKinds(
  { progress, prior }: { readonly progress: ApplyProgress; readonly prior: Stabilizing | undefined },
  idleSince: number,
  lookup: KindLookup | undefined,
  now: number,
): UnknownKindsResult {
  if (!progress.unknownKinds) return { progress, changesAt: Infinity };
  const { kinds, message } = progress.unknownKinds;
  const blocked = { ...progress, blocker: message };
  // Once it has blocked, only the reconciler can end that, and not an object that is in progress again.
  if (prior?.reason === "Blocked" && prior.summary.includes(message)) return { progress: blocked, changesAt: Infinity };
  const dueAt = idleSince + IDLE_TIME;
  if (now < dueAt) return { progress, changesAt: Math.min(dueAt, now + RECHECK) };
  if (!lookup || lookup.at < dueAt || JSON.stringify(lookup.kinds) !== JSON.stringify(kinds)) {
    return { progress, lookUp: kinds, outstanding: true, changesAt: Infinity };
  }
  if (lookup.lacking) return { progress: blocked, changesAt: Infinity };
  const againAt = lookup.at + RECHECK;
  return now < againAt ? { progress, changesAt: againAt } : { progress, lookUp: kinds, changesAt: Infinity };
}
