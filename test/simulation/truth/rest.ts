// What the condition and the group's status must say once nothing moves, by the contract's tables.
import { conditionOf, GROUP, same, SYNC, type Json } from "../cluster/kinds.ts";
import type { Store } from "../cluster/store.ts";
import { healthOf, REFS, TOKEN, type Health } from "../world/catalog.ts";
import { isTrue } from "../world/dialects.ts";
import { commitOf, skipsFlags } from "./endings.ts";
import { generationOf } from "./writes.ts";

const RECONCILE: Record<string, Partial<Record<Health, string>>> = {
  Apply: { Current: "Succeeded", InProgress: "Pending" },
  Delete: { NotFound: "Succeeded", Terminating: "Pending" },
};

/** At rest the reconciler has run to its end, or the sync is Stalled. */
function reasonAtRest(store: Store): string {
  const [sync, group] = [store.get(SYNC), store.get(GROUP)];
  const commit = commitOf(sync, group);
  const errorsOf = (stage: string): Json[] =>
    (sync.status[stage]?.commit === commit && sync.status[stage].errors) || [];
  if (isTrue(sync, "Stalled") || errorsOf("source").length + errorsOf("rendering").length > 0) return "Blocked";

  const entries: Json[] = group.status.resourceStatuses ?? [];
  const vanished = skipsFlags(group) && !store.get(REFS.flags);
  const healths = (strategy: string) =>
    entries
      .filter(
        (entry) =>
          entry.strategy === strategy && (entry.actuation === "Succeeded" || (entry.name === "flags" && !vanished)),
      )
      .map((entry) => healthOf(store.get(entry)));
  const errors = errorsOf("sync");
  const awaited = healthOf(store.get({ kind: "Widget", name: "db" })) === "InProgress";
  if (errors.some(({ errorMessage }) => !awaited || !errorMessage.includes("reconcile timeout"))) return "Blocked";
  const [applied, pruned] = [healths("Apply"), healths("Delete")];
  const failed =
    applied.some((health) => health !== "Current" && health !== "InProgress") ||
    pruned.some((health) => health !== "NotFound" && health !== "Terminating");
  const rolling = applied.includes("InProgress") || pruned.includes("Terminating");
  // A skip that no error explains may be for any object that is rolling out.
  if (vanished && errors.length === 0 && (failed || !rolling)) return "Blocked";
  return failed ? "Failed" : rolling ? "InProgress" : "Succeeded";
}

/** With `overdue`, the quiet has outlasted the deadline. */
export function wrongCondition(store: Store, overdue: boolean): string | undefined {
  const sync = store.get(SYNC);
  const condition = conditionOf(sync, "Stabilizing");
  const reason = reasonAtRest(store);
  const expected = [
    reason === "InProgress" && overdue ? "TimedOut" : reason,
    commitOf(sync, store.get(GROUP)),
    sync.metadata.generation,
  ].join(" ");
  const found = condition && [condition.reason, condition.commit ?? "", generationOf(condition)].join(" ");
  return found === expected ? undefined : `the condition is ${found}, and should be ${expected}`;
}

export function wrongGroupStatus(store: Store): string | undefined {
  const { metadata, status } = store.get(GROUP);
  let stalled = false;
  for (const entry of status.resourceStatuses ?? []) {
    const object = store.get(entry);
    const health = healthOf(object);
    const { name, strategy, actuation } = entry;
    const ignoring = name === "flags" && object !== undefined;
    const acted =
      actuation === "Succeeded" ||
      (actuation === "Skipped" && name === "flags" && (ignoring || entry.reconcile !== "Skipped"));
    const expected = {
      status: acted || ignoring || health === "NotFound" || health === "Terminating" ? health : "Unknown",
      reconcile: acted ? (RECONCILE[strategy]![health] ?? "Failed") : actuation === "Pending" ? "Pending" : "Skipped",
      sourceHash: object?.metadata.annotations[TOKEN]?.slice(0, 7),
    };
    const found = { status: entry.status, reconcile: entry.reconcile, sourceHash: entry.sourceHash };
    if (!same(found, expected)) return `${name} is ${JSON.stringify(found)}, and should be ${JSON.stringify(expected)}`;
    stalled ||= expected.status === "Failed";
  }
  const found = ["Reconciling", "Stalled"].map((type) => conditionOf({ status }, type)?.status).join();
  if (found !== `False,${stalled ? "True" : "False"}`) return `the group's Reconciling and Stalled are ${found}`;
  return status.observedGeneration === metadata.generation ? undefined : "the group's generation is not observed";
}
