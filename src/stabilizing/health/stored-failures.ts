// What the condition that was stored when we started says about the objects that were failing.
import type { InventoryEntry } from "../../configsync/group.ts";
import { describeReference } from "../../configsync/reference.ts";
import type { Stabilizing } from "../condition.ts";
import { INHERITED, NO_POD_UP, parseSummary } from "../message.ts";

/** `failedEarly` is a workload whose clock had run out. `unnamed` may be one of the failed objects that did not fit. */
export type StoredFailure = "failedEarly" | "failed" | "inherited" | "unnamed";

export type StoredFailures = (item: InventoryEntry) => StoredFailure | undefined;

/** `about` says whether the condition is about the present rollout, and if so, whether it was reached with our settings. */
export function storedFailuresOf(
  { reason, summary, trailer }: Stabilizing,
  about: "another" | "this" | "ours",
  items: readonly InventoryEntry[],
): StoredFailures | undefined {
  if (reason !== "Failed" && reason !== "Blocked" && !trailer.inherited) return undefined;
  const { causes, failed } = parseSummary(summary, items);
  // The message names the worst objects first, and under Blocked those are the ones that were not applied.
  const namedAsFailed = new Set([...causes.keys()].slice(0, reason === "Failed" ? failed : 0));
  return (item) => {
    const name = describeReference(item);
    const text = causes.get(name) ?? "";
    const early = text.startsWith(NO_POD_UP);
    if (text.startsWith(INHERITED)) return "inherited";
    if (early || namedAsFailed.has(name))
      return about === "another" ? "inherited" : about === "ours" && early ? "failedEarly" : "failed";
    if (trailer.inherited) return "inherited";
    const mayHaveFailed = failed > namedAsFailed.size || item.resourceStatus?.status === "Failed";
    return about === "ours" && mayHaveFailed ? "unnamed" : undefined;
  };
}
