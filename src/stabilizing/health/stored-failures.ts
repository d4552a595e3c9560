// What the condition that was stored when we started says about the objects that were failing.
import { describeReference, type ObjectReference } from "../../configsync/reference.ts";
import type { Stabilizing } from "../condition.ts";
import { INHERITED, NO_POD_UP, parseSummary } from "../message.ts";

/** `failedEarly` is a workload whose clock had run out. `unnamed` may be one of the failed objects that did not fit. */
export type StoredFailure = "failedEarly" | "failed" | "inherited" | "unnamed";

export type StoredFailures = (object: ObjectReference) => StoredFailure | undefined;

/** `about` says whether the condition is about the present rollout, and if so, whether it was reached with our settings. */
export function storedFailuresOf(
  { reason, summary, trailer }: Stabilizing,
  about: "another" | "this" | "ours",
  objects: readonly ObjectReference[],
): StoredFailures | undefined {
  if (reason !== "Failed" && !trailer.inherited) return undefined;
  const { causes, failed } = parseSummary(summary, objects);
  // The message names the worst objects first.
  const namedAsFailed = new Set([...causes.keys()].slice(0, failed));
  return (object) => {
    const name = describeReference(object);
    const text = causes.get(name) ?? "";
    if (text.startsWith(INHERITED)) return "inherited";
    if (!namedAsFailed.has(name)) {
      if (trailer.inherited) return "inherited";
      return about === "ours" && failed > namedAsFailed.size ? "unnamed" : undefined;
    }
    if (about === "another") return "inherited";
    return about === "ours" && text.startsWith(NO_POD_UP) ? "failedEarly" : "failed";
  };
}
