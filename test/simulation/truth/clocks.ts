// The contract's rules about time: the soonest that a failure may be reported, and that a rollout may succeed.
import type { Write } from "../cluster/connection.ts";
import { conditionOf, SYNC, WIDGETS, type Json } from "../cluster/kinds.ts";
import type { Store, Version } from "../cluster/store.ts";
import { healthOf, REFS, type Name } from "../world/catalog.ts";
import type { Actuation, Ledger, RolloutId } from "./ledger.ts";
import { areStuck, lastUp, livesOf, podsAt, type Life, type Moment } from "./pods.ts";
import { outlivedGenerations, second } from "./windows.ts";

/** How long an inherited failure has to recover, and an unknown kind to be installed. */
export const CHANCE = 60_000;

export interface Truth {
  readonly store: Store;
  readonly ledger: Ledger;
  readonly failAfter: number;
}

interface Hold {
  readonly name: Name;
  readonly from: number;
  readonly to: number;
}

/** For each object that a rollout changed, the time from its arrival until it first came up, failed or had a Pod stuck. */
export function holdsOf({ store, ledger, failAfter }: Truth, rollout: RolloutId): Hold[] {
  return [...ledger.objects].flatMap(([name, { rollout: by, changed, revision, at }]) => {
    if (by !== rollout || !changed) return [];
    const versions = store.versions(REFS[name]).filter((version) => version.revision >= revision);
    const settled = versions.find(({ type, object }) => type === "DELETED" || healthOf(object) !== "InProgress");
    const moments = livesOf(store, versions[0]!.object, failAfter).flat();
    const stuck = moments.filter(({ standing }) => standing === "stuck").map((moment) => moment.at);
    return { name, from: at, to: Math.max(at, Math.min(settled?.at ?? Infinity, ...stuck)) };
  });
}

/** An object's versions up to the given state, from the one in which its status began to say that it has failed. */
export function failureOf(store: Store, name: Name, seen: Json): Version[] {
  const all = store.versions(REFS[name]);
  const versions = all.slice(0, all.findIndex(({ object }) => object === seen) + 1);
  return versions.slice(versions.findLastIndex(({ object }) => object.status?.model.phase !== "Failed") + 1);
}

/** Whether a failure is dated before the rollout's apply, or the writer had seen it by then. */
function isInherited(failure: readonly Version[], since: number, { beganAt }: Actuation, { knowledge }: Write) {
  return second(since) < second(beganAt) || failure.some((version) => knowledge.deliveredAt(version) < beganAt);
}

/** When the reconciler came back to its present commit from another, if it did. */
function returnTimeOf({ store, ledger }: Pick<Truth, "store" | "ledger">): number | undefined {
  return ledger.returnedAt ? store.log[ledger.returnedAt - 1]!.at : undefined;
}

/** Whether a commit that had Failed was left and came back, and the writer was never shown the sync in between. */
function missedDetour({ store, ledger: { returnedAt } }: Pick<Truth, "store" | "ledger">, { after, knowledge }: Write) {
  if (!returnedAt) return false;
  const { commit } = conditionOf(after, "Stabilizing");
  const versions = store.versions(SYNC).filter(({ revision }) => revision <= returnedAt);
  const detour = versions.slice(versions.findLastIndex(({ object }) => object.status?.source?.commit === commit) + 1);
  const stored = conditionOf(versions.at(-1)!.object, "Stabilizing");
  const unseen = detour.every((version) => knowledge.deliveredAt(version) === Infinity);
  return unseen && stored?.commit === commit && stored.reason === "Failed";
}

/** Whether a stuck Pod's present attempt has run for a minute without crashing. */
export const isHanging = ({ running, startedAt = Infinity }: Moment, time: number) =>
  running && startedAt + CHANCE <= time;

/** Whether a Pod in a crash loop has yet to fail again after a time. */
function owesAttempt(lives: readonly Life[], after: number, time: number): boolean {
  const pods = podsAt(lives, time);
  return areStuck(pods) && pods.every(({ lacks, crashedAt }) => !lacks && crashedAt < after);
}

/** Whether an object whose own status says Failed in the given state still has its fresh chance. */
export function hasChance({ store, ledger, failAfter }: Truth, name: Name, seen: Json, write: Write): boolean {
  const actuation = ledger.objects.get(name)!;
  const failure = failureOf(store, name, seen);
  const seenFailing = failure.filter(({ object }) => healthOf(object) === "Failed");
  if (!isInherited(seenFailing, failure[0]!.at, actuation, write)) return false;
  if (missedDetour({ store, ledger }, write)) return false;
  // After a rollback, what the commit left behind counts as applied at once.
  // The old reconciler's last write may have been taken for the apply of a new spec: see `windows.ts`.
  const { generation } = write.before.metadata;
  const mistaken = outlivedGenerations(write.before, ledger).length > 0;
  const appliedAt = returnTimeOf({ store, ledger }) ?? (mistaken ? ledger.specChanges.get(generation)! : actuation.at);
  if (write.sentAt < appliedAt + CHANCE) return true;
  const unread = ["Pod", "ReplicaSet"].some((kind) => write.knowledge.failedAt(kind) >= actuation.beganAt);
  const lives = livesOf(store, seen, failAfter);
  // An attempt that neither crashes nor becomes ready has had its chance too.
  const hangs = podsAt(lives, write.sentAt).every((pod) => isHanging(pod, write.sentAt));
  return failAfter > 0 && !unread && !hangs && owesAttempt(lives, actuation.beganAt, write.sentAt);
}

/** The time of the last event about these Pods that the writer had. It has no excuse for believing anything older. */
function toldUntil(lives: readonly Life[], { knowledge }: Write): number {
  const told = lives.flat().filter(({ version }) => version.revision <= knowledge.lastEvent(version.ref));
  return Math.max(...told.map(({ version }) => version.at));
}

/** Whether a Deployment's Pods have made it Failed in a rollout, with no recovery that the writer was told of. */
export function hasFailedEarly(truth: Truth, name: Name, seen: Json, write: Write): boolean {
  const { store, ledger, failAfter } = truth;
  const actuation = ledger.objects.get(name)!;
  const lives = livesOf(store, seen, failAfter);
  // After a rollback, what the commit changed the first time holds nothing.
  const returnedAt = returnTimeOf(truth) ?? 0;
  const allHolds = holdsOf(truth, actuation.rollout).filter((hold) => hold.name !== name && hold.from >= returnedAt);

  const failsAt = (time: number) => {
    const pods = podsAt(lives, time);
    if (!areStuck(pods) || pods.every(({ running }) => running)) return false;
    const since = Math.max(lastUp(lives, time), Math.min(...pods.map((pod) => pod.since)));
    const holds = pods.some(({ lacks }) => lacks === "image") ? [] : allHolds.filter(({ from }) => from <= time);
    const heldUntil = Math.max(...holds.map(({ to }) => to));
    if (heldUntil >= time || owesAttempt(lives, heldUntil, time)) return false;
    const held = Math.max(0, ...holds.map(({ from, to }) => to - Math.max(from, since)));
    if (time - since - held < failAfter) return false;
    // The kubelet may take two minutes to notice that a volume has come.
    const supplied =
      holds.some((hold) => hold.name === "settings") &&
      store.versions(REFS.settings).at(-1)!.revision === ledger.objects.get("settings")!.revision;
    if (supplied && pods.every(({ lacks }) => lacks === "settings")) return false;
    if (!isInherited([], since, actuation, write)) return true;
    return time >= (returnedAt || actuation.at) + CHANCE && !owesAttempt(lives, actuation.beganAt, time);
  };
  // Between two changes, the last instant is the likeliest to fail.
  const changes = [...lives.flat().map(({ at }) => at), ...allHolds.map(({ from }) => from)];
  const earliest = Math.max(actuation.at, lastUp(lives, toldUntil(lives, write)));
  const instants = [write.sentAt, ...changes.map((at) => at - 1)];
  return failAfter > 0 && instants.some((time) => time >= earliest && time <= write.sentAt && failsAt(time));
}

/** Whether enough of the Pods that a rollout gave a Deployment have been up, or the writer could not read them. */
export function hasStayedUp({ store, ledger, failAfter }: Truth, name: Name, write: Write): boolean {
  const { changed, revision, at } = ledger.objects.get(name)!;
  const { ref, object } = store.log[revision - 1]!;
  // Someone may have deleted it since, and created it again.
  const incarnations = [
    object,
    ...store.versions(ref).flatMap((each) => (each.type === "ADDED" && each.revision > revision ? each.object : [])),
  ];
  const unread = ["Pod", "ReplicaSet"].some((kind) => write.knowledge.failedAt(kind) >= at);
  const lives =
    changed && failAfter > 0 && !unread ? incarnations.flatMap((each) => livesOf(store, each, failAfter)) : [];
  if (lives.length === 0) return true;
  const isUp = (life: Life) => lastUp([life], write.sentAt) >= Math.max(at, toldUntil([life], write));
  const proven = lives.filter((life) => life[0]!.at < at || isUp(life));
  if (proven.some((life) => life.some(({ ready, standing }) => ready && standing !== "up"))) {
    ledger.reached.add("a Pod that had to stay up");
  }
  return proven.length >= object.spec.replicas;
}

/** Whether a kind has stayed unknown for a minute in which nothing of the rollout was coming up. */
export function hasKindStayedUnknown(truth: Truth, rollout: RolloutId, { before, sentAt }: Write): boolean {
  const { store, ledger } = truth;
  if (!ledger.leftOut.has(rollout)) return false;
  const servedAt = store.get(WIDGETS) ? store.versions(WIDGETS).at(-1)!.at : Infinity;
  const idleSince = Math.max(
    ledger.specChanges.get(before.metadata.generation)!,
    ...holdsOf(truth, rollout).map(({ to }) => to),
  );
  return idleSince + CHANCE <= Math.min(sentAt, servedAt);
}
