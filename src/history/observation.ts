// One published condition, in the form that the record takes it in.
import type { ObjectReference } from "../configsync/reference.ts";
import { gitRepositoryOf } from "../configsync/sync.ts";
import type { Sync } from "../stabilizing/sync.ts";
import { timestamp } from "../util/json.ts";
import { problemsInMessage, type Problems } from "./problems.ts";
import type { Changes } from "./record.ts";

export interface RolloutId {
  readonly commit: string;
  readonly generation: number;
}

export interface Observation extends RolloutId, Problems {
  /** That of the version of the sync which had the condition. */
  readonly resourceVersion: string;
  readonly time: string;
  readonly reason: string;
  /** Without its trailer. */
  readonly message: string;
  /** Whether it is known to be the first condition of its rollout. */
  readonly first: boolean;
  /** Whether it was already so when this process came to the sync, and was not seen to happen. */
  readonly preexisting?: boolean;
  /** The git repository that the sync named, as its author spelled it. That may include a password. */
  readonly repository?: string;
  /** When its rollout was first evaluated, if this process wrote it. */
  readonly startedAt?: string;
  /** Set if no controller was watching for some of the time before this one. */
  readonly unwatchedUntil?: string;
  readonly changes?: Changes;
  /** What the rollout that it replaces is now known to have changed. */
  readonly previous?: RolloutId & { readonly changes: Changes };
}

export function isSameRollout(a: RolloutId, b: RolloutId): boolean {
  return a.commit === b.commit && a.generation === b.generation;
}

/** A new sync is Pending before it has a commit, and that is no rollout. */
export function precedesRollouts({ commit, reason }: Observation): boolean {
  return commit === "" && reason === "Pending";
}

/**
 * A sync's stored condition, with the problems that its message names among these objects. Undefined if it has no
 * condition, or one without a time, which no controller writes.
 */
export function observationOf(sync: Sync, objects: readonly ObjectReference[]): Observation | undefined {
  const { stabilizing: condition, resourceVersion } = sync;
  if (condition?.lastUpdateTime === undefined) return undefined;
  return {
    resourceVersion,
    commit: condition.commit,
    generation: condition.generation ?? sync.generation,
    time: timestamp(condition.lastUpdateTime),
    reason: condition.reason,
    message: condition.summary,
    first: false,
    repository: gitRepositoryOf(sync),
    ...problemsInMessage(sync, condition, objects),
  };
}
