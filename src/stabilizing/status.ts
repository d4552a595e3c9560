// The typed result of `evaluate`. The condition's message is one rendering of it.
import type { SyncKind } from "../configsync/names.ts";
import { referenceKey, type ObjectReference } from "../configsync/reference.ts";
import { commitOf, type SyncResource } from "../configsync/sync.ts";
import type { Cause } from "../inventory/diagnosis/cause.ts";
import type { PodStatus } from "../inventory/diagnosis/pod-status.ts";
import type { Child, Member } from "../inventory/snapshot.ts";
import type { Status } from "../kstatus/verdict.ts";
import type { NamespacedName } from "../kube/resource.ts";
import type { Reason } from "./condition.ts";
import type { ObjectClock } from "./deadline-clock.ts";
import { PHASES, type Counts, type ObjectPhase } from "./object-phase.ts";

/** A sync, or a ResourceGroup that has none. */
export interface SyncReference extends NamespacedName {
  readonly kind: SyncKind | "ResourceGroup";
  readonly uid: string;
}

/**
 * The status of one sync's rollout. Its two functions visit every object that is in the way, which is too much work
 * for each event, so they read the live counts when they are called. Call them before the event loop's next turn.
 */
export interface SyncStatus {
  readonly sync: SyncReference;
  readonly rollout: {
    readonly commit: string;
    readonly generation: number;
    /** When this process first evaluated it. */
    readonly startedAt: number;
    /** Whether it applies an unchanged commit under a new spec, and that apply has yet to succeed. */
    readonly reapplying: boolean;
    /** Whether some actuation in the group is Pending. */
    readonly awaitingActuation: boolean;
  };
  readonly reason: Reason;
  /** Whether the previous condition's reason is being kept because nothing newer is known. So is its message then. */
  readonly held: boolean;
  /** Why the commit cannot be applied, if the sync's own status says so. */
  readonly blocker: string | undefined;
  /** What the objects alone do not explain. It is the blocker, if there is one. */
  readonly note: string | undefined;
  /** Whether some object has inherited a failure, and its fresh chance has not run out. */
  readonly inherited: boolean;
  /** What is wrong with the timing annotations of the sync and its objects. */
  readonly annotationErrors: readonly string[];
  /** Undefined if the objects have no bearing on the reason, as when the source cannot be fetched. */
  readonly counts: Counts | undefined;
  /** The kinds of the objects that are counted as assumed, sorted. */
  readonly assumedKinds: readonly string[];
  /** Set while the deadline is running, and after it has passed. */
  readonly deadline: { readonly since: number; longestInProgress(): ObjectClock | undefined } | undefined;
  /** The objects that are in the way, worst first. */
  problems(limit?: number): ObjectProblem[];
}

/** An object that is in a rollout's way. */
export interface ObjectProblem {
  readonly object: ObjectReference;
  readonly phase: ObjectPhase;
  /** Its kstatus. Undefined if it has not been read. */
  readonly status: Status | undefined;
  /** Why it is in the way. */
  readonly message: string;
  /** What its Pods or Events say is wrong. */
  readonly cause: Cause | undefined;
  /** For a workload, the Pods of its current revision, as far as they have been read. */
  readonly children: readonly PodStatus[];
  /** For a custom resource, the workloads and Pods that it owns and that count in this rollout, worst first. */
  readonly owned: readonly Child[];
  /** Whether it was failing before this rollout. */
  readonly inherited: boolean;
  /** Whether the first lookup of that cause has yet to return. */
  readonly causePending: boolean;
}

/** The status of a sync whose evaluation threw. Without it, its last status would stand, whatever that was. */
export function unevaluated(
  reference: SyncReference,
  sync: SyncResource | undefined,
  error: string,
  now: number,
): SyncStatus {
  return {
    sync: reference,
    rollout: {
      commit: sync ? commitOf(sync) : "",
      generation: sync?.generation ?? 0,
      startedAt: now,
      reapplying: false,
      awaitingActuation: false,
    },
    reason: "Unobservable",
    held: false,
    blocker: undefined,
    note: `the sync cannot be evaluated: ${error}`,
    inherited: false,
    annotationErrors: [],
    counts: undefined,
    assumedKinds: [],
    deadline: undefined,
    problems: () => [],
  };
}

interface Obstacle {
  readonly member: Member;
  readonly phase: ObjectPhase;
}

/** The worst obstacles, in an order that does not depend on the order of events or of the inventory. */
export function problemsOf(obstacles: readonly Obstacle[], commit: string, limit = Infinity): ObjectProblem[] {
  const sorted = (ranked: Ranked[]): Ranked[] => ranked.sort(worstFirst).slice(0, limit);
  let worst: Ranked[] = [];
  /** Once there are enough, only what is worse than this one is kept, so that thousands need not be sorted for a few. */
  let last: Ranked | undefined;
  for (const obstacle of obstacles) {
    const ranked = { obstacle, rank: rankOf(obstacle), key: referenceKey(obstacle.member.item) };
    if (last && worstFirst(ranked, last) > 0) continue;
    if (worst.push(ranked) > 2 * limit) last = (worst = sorted(worst)).at(-1);
  }
  return sorted(worst).map(({ obstacle }) => problemOf(obstacle, commit));
}

interface Ranked {
  readonly obstacle: Obstacle;
  readonly rank: number;
  readonly key: string;
}

function worstFirst(a: Ranked, b: Ranked): number {
  return a.rank - b.rank || (a.key < b.key ? -1 : 1);
}

/** The lowest is the worst. Within a phase, a workload with a stuck Pod comes first, and then one with any other cause. */
export function rankOf({ member, phase }: Obstacle): number {
  const workloads = member.owned?.workloads ?? [member];
  const stuck = workloads.some(({ pods }) => pods?.pods.some((pod) => pod.stuck));
  return PHASES.indexOf(phase) * 3 + (!member.cause ? 2 : stuck ? 0 : 1);
}

export function problemOf({ member, phase }: Obstacle, commit: string): ObjectProblem {
  const { group, kind, namespace, name } = member.item;
  const result = member.objectStatus?.result;
  const applyProblem = describeApplyProblem({ member, phase }, commit);
  return {
    object: { group, kind, namespace, name },
    phase,
    status: result?.status,
    message: applyProblem ?? result?.message ?? "not read yet",
    cause: applyProblem === undefined ? member.cause : undefined,
    children: member.pods?.pods ?? [],
    owned: member.children,
    inherited: applyProblem === undefined && member.inherited,
    causePending: member.lookupPending,
  };
}

/** Undefined if what is wrong is the object's health, and not its apply or its pruning. */
function describeApplyProblem({ member, phase }: Obstacle, commit: string): string | undefined {
  const pruning = member.item.strategy === "Delete";
  if (phase === "applyFailed") return pruning ? "its delete failed" : "its apply failed";
  if (phase === "skipped") return "its apply was skipped";
  if (phase === "failed" && pruning) return "was pruned, and has come back";
  if (phase !== "pending") return undefined;
  if (pruning) return "not pruned yet";
  const token = member.objectStatus?.token;
  return token && commit && token !== commit ? `still at commit ${token.slice(0, 7)}` : "not applied yet";
}
