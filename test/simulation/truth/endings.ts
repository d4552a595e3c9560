// The first promise. An ending may be out of date, since every watch lags; it may not rest on anything from before the
// rollout's apply, nor on anything that the writer had not been told or had been told was over.
import type { Write } from "../cluster/connection.ts";
import { inventoryOf, isInStep, isSharded } from "../cluster/inventory.ts";
import { conditionOf, GROUP, type Json, type Ref } from "../cluster/kinds.ts";
import type { Version } from "../cluster/store.ts";
import { healthOf, NAMES, REFS, SOURCE_COMMIT, TOKEN, type Health } from "../world/catalog.ts";
import { isTrue } from "../world/dialects.ts";
import { hasChance, hasFailedEarly, hasKindStayedUnknown, hasStayedUp, type Truth } from "./clocks.ts";
import { rolloutId } from "./ledger.ts";
import { areStuck, livesOf, podsAt } from "./pods.ts";

/** The errors in a section of a sync's status, but for a fight, which is only a note. */
export const errorsIn = (section: Json): Json[] => (section?.errors ?? []).filter(({ code }: Json) => code !== "2005");

/** The commit that the condition must be about. */
export function commitOf(sync: Json, group: Json): string {
  const syncing = conditionOf(sync, "Syncing");
  if (syncing) return syncing.commit ?? "";
  return sync.status?.source?.commit ?? group?.metadata.annotations?.[SOURCE_COMMIT] ?? "";
}

/** Why the ending that a write enters is false of its commit under the given generation, if it is. */
export function falsehoodOf(write: Write, generation: number, truth: Truth): string | undefined {
  const { store, ledger, failAfter } = truth;
  const { before: sync, after, knowledge } = write;
  const { reason, commit = "" } = conditionOf(after, "Stabilizing");
  const rollout = rolloutId(commit, generation);

  /** The states that the writer may believe an object to be in, if it read it no earlier than the revision. */
  const believable = (ref: Ref, revision: number): Json[] => {
    const versions = store.versions(ref);
    const floor = Math.max(revision, knowledge.lastEvent(ref));
    let first = versions.findLastIndex((version) => version.revision <= floor);
    // While a client rewrites shards, the controller keeps to the last whole version, as if the watch were late.
    const isMidCall = ({ object, revision: at }: Version) => at > revision && isSharded(object) && !isInStep(object);
    while (first > 0 && isMidCall(versions[first]!)) first--;
    return versions
      .slice(Math.max(first, 0))
      .filter((version) => version.revision <= knowledge.newest(ref))
      .map(({ type, object, revision }) => (type === "DELETED" ? undefined : inventoryOf(store, object, revision)));
  };
  const mayBe = (ref: Ref, revision: number, healths: Health[]) => {
    // An object whose apply was rejected is pruned without ever having existed.
    const never = (store.versions(ref)[0]?.revision ?? Infinity) > revision;
    return [...believable(ref, revision), ...(never ? [undefined] : [])].some((seen) =>
      healths.includes(healthOf(seen)),
    );
  };

  if (reason === "Blocked") {
    // With no Syncing, a failed fetch goes by the commit that the group names.
    const unfetched = !sync.status?.source?.commit && ledger.failing.has(rolloutId("", generation));
    if (isTrue(sync, "Stalled") || unfetched || ledger.failing.has(rollout)) return undefined;
    if (hasKindStayedUnknown(truth, rollout, write)) {
      ledger.reached.add("Blocked by an unknown kind");
      return undefined;
    }
    const flags = ledger.objects.get("flags");
    const vanished = flags?.rollout === rollout && mayBe(REFS.flags, flags.revision, ["NotFound"]);
    return vanished && believable(GROUP, flags.revision).some(skipsFlags) ? undefined : "nothing failed to apply";
  }
  if (reason === "Failed") {
    let excuse = "no object was seen to fail since this rollout applied it";
    for (const [name, { rollout: by, revision, pruned }] of ledger.objects) {
      if (by !== rollout) continue;
      if (mayBe(REFS[name], revision, pruned ? ["Current", "InProgress", "Failed"] : ["Terminating", "NotFound"]))
        return undefined;
      for (const seen of pruned ? [] : believable(REFS[name], revision)) {
        if (healthOf(seen) === "Failed") {
          if (!hasChance(truth, name, seen, write)) return undefined;
          excuse = `${name} inherited its failure, and still has its chance`;
        } else if (hasFailedEarly(truth, name, seen, write)) {
          ledger.reached.add("an early Failed");
          return undefined;
        }
      }
    }
    // A token does not say under which spec it was set, so one that outlasted the commits in between counts again.
    const { returnedAt } = ledger;
    const isFailing = (seen: Json) =>
      ["Failed", "Terminating"].includes(healthOf(seen)) ||
      areStuck(podsAt(livesOf(store, seen, failAfter), write.sentAt));
    const outlasted = (ref: Ref, since: number) =>
      store.versions(ref).findLast(({ revision }) => revision <= since)?.object.metadata.annotations[TOKEN] ===
        commit && believable(ref, since).some(isFailing);
    if (returnedAt && NAMES.some((name) => outlasted(REFS[name], returnedAt))) return undefined;
    return excuse;
  }

  // A client may crash before its commit has reached the group or any object. A rollback then has nothing to undo.
  const { untouched } = ledger;
  const namesCommit = ({ object, revision }: Version) =>
    revision <= untouched!.revision || object.metadata.annotations?.[SOURCE_COMMIT] === commit;
  const stands =
    untouched &&
    SOURCE_COMMIT in (store.get(GROUP).metadata.annotations ?? {}) &&
    store.versions(GROUP).every(namesCommit);
  const concluded = ledger.concluded ?? (stands ? untouched : undefined);
  if (concluded?.rollout !== rollout) return "the reconciler has not applied this rollout in full";
  // Without Syncing, a re-sync that fails shows at first only in the group, whose watch may lag.
  const announced = ["source", "rendering", "sync"].some((stage) => errorsIn(sync.status[stage]).length > 0);
  const untold = !announced && believable(GROUP, concluded.revision).some(isWhollyApplied);
  if (ledger.failing.has(rollout) && !untold) return "the rollout is blocked";
  if (isTrue(sync, "Syncing") || isTrue(sync, "Reconciling")) return "the sync is still at work";
  // During a fight, stock does not record a commit as synced.
  const fights = !announced && sync.status.sync?.errors !== undefined;
  if (fights) ledger.reached.add("Succeeded in a fight");
  if ((fights ? sync.status.sync.commit : sync.status.lastSyncedCommit) !== commit)
    return "the reconciler has not finished";
  if (!believable(GROUP, concluded.revision).some(isInStep)) return "the group was not read in step since the apply";
  for (const name of concluded.members) {
    const { revision, pruned } = ledger.objects.get(name)!;
    const wanted = pruned ? "NotFound" : "Current";
    // A pruned object may have left the inventory in a later re-sync, which the writer need not have seen.
    if (!mayBe(REFS[name], revision, [wanted])) return `${name} was not seen ${wanted} since its apply`;
    if (knowledge.isBroken(REFS[name])) return `the watch of ${name} is broken`;
    if (!ledger.succeeded.has(rollout) && !hasStayedUp(truth, name, write))
      return `the Pods of ${name} have not stayed up`;
  }
  return undefined;
}

/** Whether the group has `flags` as skipped, with no result. Once it is gone, nothing shows that it ignored mutation. */
export function skipsFlags({ status }: Json): boolean {
  return status?.resourceStatuses?.some(({ name, reconcile }: Json) => name === "flags" && reconcile === "Skipped");
}

function isWhollyApplied(group: Json): boolean {
  return (group.status?.resourceStatuses ?? []).every(
    ({ actuation }: Json) => !["Pending", "Failed"].includes(actuation),
  );
}
