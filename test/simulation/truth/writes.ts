// The second and third promises, and the contract's rules against flapping, for one write.
import type { Write } from "../cluster/connection.ts";
import { isInStep } from "../cluster/inventory.ts";
import { conditionOf, same, type Json } from "../cluster/kinds.ts";
import { isTrue } from "../world/dialects.ts";
import type { Ledger } from "./ledger.ts";

export type Promised =
  | "false ending"
  | "late news"
  | "undone field"
  | "needless write"
  | "flapping"
  | "wrong at rest"
  | "broken inventory"
  | "crash";
export type Breach = readonly [Promised, string];

const STATUS_OF: Record<string, string | undefined> = { InProgress: "True", Unobservable: "Unknown" };
export const statusOf = (reason: string) => STATUS_OF[reason] ?? "False";

export function generationOf(condition: Json): number {
  return Number(/\[generation (\d+)[^[]*$/.exec(condition.message)?.[1]);
}

export function isSameRollout(a: Json, b: Json): boolean {
  return a !== undefined && a.commit === b.commit && generationOf(a) === generationOf(b);
}

const without = (conditions: Json[] = [], ...types: string[]) => conditions.filter(({ type }) => !types.includes(type));
const untimed = ({ lastUpdateTime, lastTransitionTime, ...rest }: Json) => rest;

/** A new message waits at least this long for a reconciler that has begun to write. It does not wait for ever. */
const LEAST_WAIT = 2000;

export function breachOfSync({ before, after, sentAt }: Write, { syncWrites }: Ledger): Breach | undefined {
  const theirs = ({ status }: Json) => ({ ...status, conditions: without(status?.conditions, "Stabilizing") });
  if (!same(theirs(before), theirs(after))) return ["undone field", "the sync's status changed beyond our condition"];

  const [old, now] = [conditionOf(before, "Stabilizing"), conditionOf(after, "Stabilizing")];
  if (now.status !== statusOf(now.reason)) return ["flapping", `${now.reason} has the status ${now.status}`];
  if (generationOf(now) !== before.metadata.generation) return ["false ending", "it names another generation"];
  if (!old) return undefined;
  if (same(untimed(old), untimed(now))) return ["needless write", "the condition means what it did"];
  const stockWrites = before.metadata.managedFields.some(({ manager }: Json) => manager === "configsync.gke.io");
  if (stockWrites && same(untimed(old), untimed({ ...now, observedGeneration: undefined }))) {
    return ["needless write", "it only puts back the generation that stock drops"];
  }
  const intrudes = isTrue(before, "Syncing") && sentAt < syncWrites.first + LEAST_WAIT;
  if (intrudes && old.reason === now.reason && old.commit === now.commit) {
    return ["needless write", "only the message changed, while the reconciler is writing"];
  }
  if (old.status === now.status && old.commit === now.commit && old.lastTransitionTime !== now.lastTransitionTime) {
    return ["flapping", "lastTransitionTime moved"];
  }
  if (isSameRollout(old, now) && old.reason === "InProgress" && now.reason === "Pending") {
    return ["flapping", "InProgress fell back to Pending"];
  }
  return undefined;
}

export function breachOfGroup({ before, after }: Write): Breach | undefined {
  const theirs = ({ status }: Json) => ({
    conditions: without(status?.conditions, "Reconciling", "Stalled"),
    reconciler: status?.observedGenerations?.reconciler,
    entries: Object.fromEntries(
      (status?.resourceStatuses ?? []).map(({ name, strategy, actuation }: Json) => [name, { strategy, actuation }]),
    ),
  });
  if (!isInStep(before)) return ["undone field", "the group was written while its lock-step was open"];
  if (!same(theirs(before), theirs(after))) return ["undone field", "the group's status changed beyond our fields"];

  const meaning = ({ status = {} }: Json) => ({
    ...status,
    conditions: status.conditions?.map(untimed),
    resourceStatuses: Object.fromEntries(
      (status.resourceStatuses ?? []).map((entry: Json) => [
        entry.name,
        { ...entry, conditions: entry.conditions?.map(untimed) },
      ]),
    ),
    // Stock drops these with each write, so their absence alone is no reason to write.
    observedGenerations: status.observedGenerations?.reconciler ? status.observedGenerations : undefined,
  });
  if (same(meaning(before), meaning(after))) return ["needless write", "the group's status means what it did"];
  if (isTrue(after, "Reconciling")) return ["flapping", "the group is Reconciling"];
  return undefined;
}
