// What the condition that was stored when we started says about the objects that were failing.
import { sourceHashOf, type InventoryEntry } from "../../configsync/group.ts";
import { describeReference, type ObjectReference } from "../../configsync/reference.ts";
import { asObjects, asString } from "../../util/json.ts";
import { APPLY_FAILED } from "../apply-progress.ts";
import type { Stabilizing } from "../condition.ts";
import { INHERITED, namesPod, NO_POD_UP, parseDependent, parseSummary, type ParsedSummary } from "../message.ts";

export interface StoredFailure {
  /** Whether its failure was inherited, with its chance still open. Undefined if the condition does not say. */
  readonly as?: "own" | "inherited";
  /** Set for a workload whose clock had run out. It is Failed until an apply gives it a fresh chance. */
  readonly clockRanOut?: boolean;
  /** Set if it may be one of the failed objects that the message had no room for. */
  readonly unnamed?: boolean;
  /** For a custom resource: the workload or Pod under it that was in the way. */
  readonly dependent?: ObjectReference;
}

export type StoredFailures = (item: InventoryEntry) => StoredFailure;

/**
 * `about` says whether the condition is about the present rollout, and if so, whether it was reached with our settings.
 * `stockControlled` says that the group's entries may be the stock controller's, which gives no fresh chance.
 */
export function storedFailuresOf(
  condition: Stabilizing,
  about: "another" | "this" | "ours",
  items: readonly InventoryEntry[],
  stockControlled: boolean,
): StoredFailures | undefined {
  const parsed = parseSummary(condition.summary, items);
  const failures = failuresOf(condition, parsed, about, stockControlled);
  if (!failures && ![...parsed.causes.values()].some(parseDependent)) return undefined;
  return (item) => {
    const text = parsed.causes.get(describeReference(item)) ?? stalledMessageOf(item);
    const dependent = text === undefined ? undefined : parseDependent(text);
    return { ...failures?.(item), ...(dependent && { dependent }) };
  };
}

/** The message of the Stalled condition in an object's entry, if it has one. */
function stalledMessageOf({ resourceStatus }: InventoryEntry): string | undefined {
  const stalled = asObjects(resourceStatus?.conditions).find(({ type }) => type === "Stalled");
  return stalled && asString(stalled.message);
}

function failuresOf(
  { reason, commit, summary, trailer }: Stabilizing,
  { causes, failed }: ParsedSummary,
  about: "another" | "this" | "ours",
  stockControlled: boolean,
): StoredFailures | undefined {
  // The Pods that a message names had been read, so its trailer would say so if their failure were inherited.
  const ownIfNamed = about === "ours" && reason !== "Blocked" && !trailer.inherited;
  const byPod = (name: string): "own" | undefined =>
    ownIfNamed && namesPod(causes.get(name) ?? "") ? "own" : undefined;
  if (reason !== "Failed" && reason !== "Blocked" && !trailer.inherited)
    return ownIfNamed && namesPod(summary) ? (item) => ({ as: byPod(describeReference(item)) }) : undefined;
  // The message names the worst objects first: those that could not be applied, and then those that failed.
  const applied = [...causes].filter(([, text]) => !/^its (apply|delete) (failed|was skipped)$/.test(text));
  const namedAsFailed = new Set(applied.slice(0, failed).map(([name]) => name));
  return (item) => {
    const name = describeReference(item);
    const text = causes.get(name) ?? "";
    // The entry of an object that was not applied is Unknown, and only its conditions show that it has failed.
    const { status, sourceHash } = (about === "ours" && item.resourceStatus) || {};
    const stalled = about === "ours" ? stalledMessageOf(item) : undefined;
    const clockRanOut = stalled?.startsWith(NO_POD_UP) === true;
    // A Blocked message, and so its trailer, stays as it is when a chance runs out. Only the entry shows that.
    const entryFailed = clockRanOut || ((status === "Failed" || stalled !== undefined) && !stockControlled);
    // The reconciler resets the entries in each apply, so after an apply that failed they are this rollout's.
    const entryIsOurs =
      (!trailer.sameCommit && sourceHash === sourceHashOf(commit)) ||
      (item.actuation === "Succeeded" && summary.includes(APPLY_FAILED));
    if (reason === "Blocked" && entryFailed && entryIsOurs) return { as: "own", clockRanOut };

    if (text.startsWith(INHERITED)) return { as: "inherited" };
    if (namedAsFailed.has(name)) {
      if (about === "another") return { as: "inherited" };
      return { as: "own", clockRanOut: about === "ours" && text.startsWith(NO_POD_UP) };
    }
    if (clockRanOut)
      return trailer.inherited ? { as: "inherited", clockRanOut, unnamed: true } : { as: "own", clockRanOut };
    const unnamed = about === "ours" && (failed > namedAsFailed.size || status === "Failed" || stalled !== undefined);
    return { as: trailer.inherited ? "inherited" : byPod(name), unnamed };
  };
}
