// What the condition and the group's status must say once nothing moves, by the contract's tables.
import { inventoryOf, shardsOf } from "../cluster/inventory.ts";
import { conditionOf, GROUP, same, SYNC, type Json } from "../cluster/kinds.ts";
import { serverNow } from "../virtual-time.ts";
import { healthOf, REFS, TOKEN, type Health, type Name } from "../world/catalog.ts";
import { isTrue } from "../world/dialects.ts";
import { isHanging, type Truth } from "./clocks.ts";
import { commitOf, errorsIn, skipsFlags } from "./endings.ts";
import { rolloutId } from "./ledger.ts";
import { lastHeld, someStuckPods, stuckPods } from "./promptness.ts";
import { generationOf } from "./writes.ts";

const RECONCILE: Record<string, Partial<Record<Health, string>>> = {
  Apply: { Current: "Succeeded", InProgress: "Pending" },
  Delete: { NotFound: "Succeeded", Terminating: "Pending" },
};

/** An object's health once every clock has run out. A hold or an attempt that never ends may have begun before the failure or after. */
function healthAtRest(truth: Truth, name: Name, heldTooLate: boolean): Health {
  const health = healthOf(truth.store.get(REFS[name]));
  // A hold also draws out the chance of a Deployment that has inherited an exceeded deadline. One stuck Pod is enough.
  const pods = truth.ledger.objects.has(name) && (health === "Failed" ? someStuckPods : stuckPods)(truth, name);
  if (!pods || (health !== "Failed" && (health !== "InProgress" || truth.failAfter === 0))) return health;
  const held = pods.some(({ lacks }) => lacks !== "image") && lastHeld(truth, name) === serverNow();
  // A crash loop fails a workload only while it is down, so an attempt that neither crashes nor gets ready is awaited.
  const hangs = health === "InProgress" && pods.some((pod) => isHanging(pod, serverNow()));
  return (held || hangs) && !heldTooLate ? "InProgress" : "Failed";
}

/** The reasons that are right. At rest the reconciler has run to its end, or the sync is Stalled. */
function reasonsAtRest(truth: Truth, heldTooLate: boolean, tokensProve: boolean): string[] {
  const { store } = truth;
  const [sync, group] = [store.get(SYNC), inventoryOf(store)];
  const commit = commitOf(sync, group);
  const errorsOf = (stage: string) => (sync.status[stage]?.commit === commit ? errorsIn(sync.status[stage]) : []);
  const unparsed = [...errorsOf("source"), ...errorsOf("rendering")];
  if (isTrue(sync, "Stalled") || unparsed.some(({ code }) => code !== "1021")) return ["Blocked"];

  const entries: Json[] = group.status.resourceStatuses ?? [];
  const vanished = skipsFlags(group) && !store.get(REFS.flags);
  const healths = (strategy: string) =>
    entries
      .filter(
        (entry) =>
          entry.strategy === strategy && (entry.actuation === "Succeeded" || (entry.name === "flags" && !vanished)),
      )
      .map(({ name }) => healthAtRest(truth, name, heldTooLate));
  // A retry may skip an object that an earlier attempt applied.
  const failedBeforeSkip = entries.some(
    ({ name, actuation }) =>
      actuation === "Skipped" &&
      store.get(REFS[name as Name])?.metadata.annotations?.[TOKEN] === commit &&
      truth.ledger.objects.get(name)?.rollout === rolloutId(commit, sync.metadata.generation) &&
      healthAtRest(truth, name, heldTooLate) === "Failed",
  );
  const errors = errorsOf("sync");
  const awaited = healthOf(store.get({ kind: "Widget", name: "db" })) === "InProgress";
  if (errors.some(({ errorMessage }) => !errorMessage.includes("reconcile timeout"))) return ["Blocked"];
  // A skip for a dependency that is not coming up blocks, unless the object had been applied and has failed.
  if (errors.length > 0 && !awaited) return failedBeforeSkip && tokensProve ? ["Blocked", "Failed"] : ["Blocked"];
  const [applied, pruned] = [healths("Apply"), healths("Delete")];
  const failed =
    (failedBeforeSkip && tokensProve) ||
    applied.some((health) => health !== "Current" && health !== "InProgress") ||
    pruned.some((health) => health !== "NotFound" && health !== "Terminating");
  const rolling = applied.includes("InProgress") || pruned.includes("Terminating");
  if (unparsed.length > 0 && !rolling) return ["Blocked"];
  // A skip that no error explains may be for any object that is rolling out.
  if (vanished && errors.length === 0 && (failed || !rolling)) return ["Blocked"];
  const reason = failed ? "Failed" : rolling ? "InProgress" : "Succeeded";
  // Once an unknown kind has blocked, an object that is in progress again does not end that.
  return unparsed.length > 0 && truth.ledger.reached.has("Blocked by an unknown kind") ? [reason, "Blocked"] : [reason];
}

/** With `overdue`, the quiet has outlasted the deadline. */
export function wrongCondition(truth: Truth, overdue: boolean): string | undefined {
  const { store, ledger } = truth;
  const sync = store.get(SYNC);
  const condition = conditionOf(sync, "Stabilizing");
  // Under a new spec for the same commit, a token does not show which of the two specs applied the object.
  const { generation } = sync.metadata;
  const sameCommit = generation > 1 && ledger.fetchedAt <= ledger.specChanges.get(generation)!;
  const reasons = [false, true].flatMap((heldTooLate) =>
    [true, !sameCommit].flatMap((tokensProve) => reasonsAtRest(truth, heldTooLate, tokensProve)),
  );
  const expected = reasons.map((reason) => {
    const timed = reason === "InProgress" && overdue ? "TimedOut" : reason;
    return [timed, commitOf(sync, store.get(GROUP)), generation].join(" ");
  });
  const found = condition && [condition.reason, condition.commit ?? "", generationOf(condition)].join(" ");
  if (!expected.includes(found)) return `the condition is ${found}, and should be ${expected[0]}`;
  const fights = condition.reason === "Succeeded" && sync.status.sync.errors !== undefined;
  return fights && !condition.message.includes("KNV2005") ? "the message does not note the fight" : undefined;
}

export function wrongGroupStatus(truth: Truth): string | undefined {
  const group = truth.store.get(GROUP);
  const shards = shardsOf(truth.store, group);
  const summaries = shards.map((shard) => `${shard.metadata.name} ${summaryOf(shard)}`);
  const found = (group.status.subgroupStatuses ?? []).map(({ name, status }: Json) => `${name} ${status}`);
  if (!same(found, summaries)) return `the shards are summed up as ${found}, and should be as ${summaries}`;
  return [...shards, group].map((each) => wrongStatusOf(truth, each)).find(Boolean);
}

/** The worst status in a shard, going by what should have become of each object. */
function summaryOf(shard: Json): string {
  const statuses = (shard.status.resourceStatuses ?? []).map(({ strategy, actuation, status }: Json) => {
    if (actuation === "Pending") return "InProgress";
    if (actuation === "Failed") return "Failed";
    if (strategy === "Apply") return status === "NotFound" || status === "Terminating" ? "Failed" : status;
    return { NotFound: "Current", Terminating: "InProgress", Unknown: "Unknown" }[status as string] ?? "Failed";
  });
  return ["Failed", "InProgress", "Unknown"].find((status) => statuses.includes(status)) ?? "Current";
}

function wrongStatusOf(truth: Truth, { metadata, status }: Json): string | undefined {
  const { store } = truth;
  let stalled = status.subgroupStatuses?.some((subgroup: Json) => subgroup.status === "Failed") ?? false;
  for (const entry of status.resourceStatuses ?? []) {
    const object = store.get(entry);
    const health = healthAtRest(truth, entry.name, entry.status === "Failed");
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
