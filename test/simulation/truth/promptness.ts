// Bad news must come, too: the latest that a workload whose Pods are stuck may be named, and a failure be reported.
import { inventoryOf } from "../cluster/inventory.ts";
import { conditionOf, SYNC, type Json } from "../cluster/kinds.ts";
import type { Version } from "../cluster/store.ts";
import { serverNow } from "../virtual-time.ts";
import { healthOf, REFS, TOKEN, type Name } from "../world/catalog.ts";
import { isTrue } from "../world/dialects.ts";
import { CHANCE, failureOf, type Truth } from "./clocks.ts";
import { commitOf } from "./endings.ts";
import { rolloutId, type RolloutId } from "./ledger.ts";
import { areStuck, lastUp, livesOf, podsAt, type Moment } from "./pods.ts";
import { appliedUnseen } from "./windows.ts";
import { generationOf, type Breach } from "./writes.ts";

const NAMED_WITHIN = 15_000;
/** How long after its last arrival an apply may be taken to go on. */
const ARRIVING = 20_000;
/** For the reads and the write. */
const SLACK = 5000;
/** The kubelet's longest back-off for a mount, with a margin. */
const LONGEST_MOUNT = 125_000;
/** How late a change can be seen without an outage. */
const LATEST_WATCH = 12_000;

const REASONS = {
  crash: /CrashLoopBackOff/,
  image: /ErrImagePull|ImagePullBackOff/,
  settings: /CreateContainerConfigError|FailedMount/,
};

const hasTellingTokens = (sync: Json) => sync.metadata.generation === 1 && conditionOf(sync, "Syncing") !== undefined;
const livesNow = ({ store, failAfter }: Truth, name: Name) => livesOf(store, store.get(REFS[name]), failAfter);

/** A Deployment's Pods, if all that are on a node are stuck. */
export function stuckPods(truth: Truth, name: Name): Moment[] | undefined {
  const pods = podsAt(livesNow(truth, name), serverNow());
  return areStuck(pods) ? pods : undefined;
}

/** Those of a Deployment's Pods that are stuck, if any is. */
export function someStuckPods(truth: Truth, name: Name): Moment[] | undefined {
  const stuck = podsAt(livesNow(truth, name), serverNow()).filter(({ standing }) => standing === "stuck");
  return stuck.length > 0 ? stuck : undefined;
}

/** Whether a process that first sees an object after its apply finds nothing to show that the apply left it as it was. */
function looksChanged(truth: Truth, name: Name, { metadata }: Json): boolean {
  const { rollout, beganAt } = truth.ledger.objects.get(name)!;
  const commitIn = (id: RolloutId) => id.split("@")[0];
  // A token does not say under which spec it was set.
  if (truth.ledger.applies.some((apply) => commitIn(apply.rollout) === commitIn(rollout) && apply.changed.has(name)))
    return true;
  const observed = metadata.managedFields?.find(({ subresource }: Json) => subresource === "status");
  const observedBefore = observed && Date.parse(observed.time) + 2000 <= beganAt;
  return metadata.generation > 1 && !observedBefore && livesNow(truth, name).length === 0;
}

/** Whether its rollout changed an object. Where neither a token nor its timestamps can tell, it may count as changed. */
function mayBeChanged(truth: Truth, name: Name): boolean {
  const { store, ledger } = truth;
  const { changed, beganAt, at } = ledger.objects.get(name)!;
  const object = store.get(REFS[name]);
  if (object && at < ledger.listedAt && looksChanged(truth, name, object)) return true;
  if (changed || !object || hasTellingTokens(store.get(SYNC))) return changed;
  return (
    !object.metadata.annotations[TOKEN] || Date.parse(object.metadata.managedFields?.[0].time) > beganAt - LATEST_WATCH
  );
}

/** When another object that the same rollout changed was last on its way up. */
export function lastHeld(truth: Truth, held: Name): number {
  const { store, ledger } = truth;
  const { rollout } = ledger.objects.get(held)!;
  const times = [...ledger.objects].map(([name, { rollout: by }]) => {
    if (name === held || by !== rollout || !mayBeChanged(truth, name)) return -Infinity;
    const pods = podsAt(livesNow(truth, name), serverNow());
    const rolling = healthOf(store.get(REFS[name])) === "InProgress" || pods.some(({ standing }) => standing !== "up");
    if (rolling && !areStuck(pods)) return serverNow();
    return Math.max(...pods.map(({ since }) => since), areStuck(pods) ? 0 : store.versions(REFS[name]).at(-1)!.at);
  });
  return Math.max(...times);
}

/** Whether stuck Pods are down, and the kubelet has tried each again since a time. */
function haveFailedAgain({ store }: Truth, pods: readonly Moment[], after: number): boolean {
  return pods.every(({ running, lacks, startedAt = 0, crashedAt, since, version }) => {
    if (lacks === "settings" && store.get(REFS.settings)) return false;
    // A mount's back-off is shorter than the time for which it has failed.
    const backOff = version.object.spec.volumes ? Math.min(LONGEST_MOUNT, 2 * (after - since)) : 0;
    if (lacks) return serverNow() > after + backOff + SLACK;
    return !running && startedAt > after + SLACK && crashedAt < serverNow() - SLACK;
  });
}

/** When the last hold on a workload's clock ended, in a rollout whose last object arrived at the given time. */
const releasedAt = (truth: Truth, name: Name, arrivedAt: number) =>
  Math.max(arrivedAt + ARRIVING, lastHeld(truth, name));

/**
 * When the sync came back to a rollout that it had left, by a rollback or after a failed fetch, or 0. The apply that
 * follows counts as the rollout's own, so this is when that had ended, and now while it has not.
 */
function resumedAt({ store, ledger }: Truth, rollout: RolloutId): number {
  const versions = store.versions(SYNC);
  const isAtIt = ({ object }: Version) =>
    rolloutId(commitOf(object, undefined), object.metadata.generation) === rollout;
  const left = versions.findLastIndex((version) => !isAtIt(version));
  if (!versions.slice(0, Math.max(left, 0)).some(isAtIt)) return 0;
  const returnedAt = versions[left + 1]?.at ?? serverNow();
  const ended = ledger.applies.find((apply) => apply.rollout === rollout && (apply.endedAt ?? 0) >= returnedAt);
  return ended?.endedAt ?? serverNow();
}

/** Whether an object was failing in the minute before its apply. Only a change with a token that tells shows just when that was. */
function mayInherit(truth: Truth, name: Name, arrivedAt: number): boolean {
  const { store, ledger, failAfter } = truth;
  const { rollout, beganAt, changed, at: appliedAt } = ledger.objects.get(name)!;
  const dated = changed && hasTellingTokens(store.get(SYNC)) && store.get(REFS[name])?.metadata.annotations[TOKEN];
  const until = dated ? Math.max(appliedAt, ledger.calmSince, resumedAt(truth, rollout)) : arrivedAt + 1000;
  const versions = store.versions(REFS[name]);
  const recent = versions.filter(
    ({ at }, index) => at <= until && (versions[index + 1]?.at ?? until) > beganAt - CHANCE,
  );
  const wasStuck = ({ standing, at }: Moment) => standing === "stuck" && at <= until;
  return recent.some(
    ({ object }) => healthOf(object) === "Failed" || livesOf(store, object, failAfter).flat().some(wasStuck),
  );
}

/** When a fresh chance must be over. */
function chanceEnd(truth: Truth, name: Name, arrivedAt: number): number {
  if (!mayInherit(truth, name, arrivedAt)) return 0;
  const pods = podsAt(livesNow(truth, name), serverNow());
  const stuck = pods.filter(({ standing }) => standing === "stuck");
  const start = stuck.length > 0 ? releasedAt(truth, name, arrivedAt) : arrivedAt;
  return haveFailedAgain(truth, stuck, start) ? Math.max(start, ...pods.map(({ since }) => since)) + CHANCE : Infinity;
}

/** When the clock of a Deployment whose Pods have all been stuck since the given time must have run out. */
function clockEnd(truth: Truth, name: Name, pods: Moment[], stuckAt: number, arrivedAt: number): number {
  const held = pods.some(({ lacks }) => lacks !== "image");
  const start = held ? Math.max(stuckAt, releasedAt(truth, name, arrivedAt)) : stuckAt;
  if (start === serverNow() && start > stuckAt + truth.failAfter) truth.ledger.reached.add("a clock that was held");
  return haveFailedAgain(truth, pods, start) ? start + truth.failAfter : Infinity;
}

function namesCause({ message }: Json, name: Name, pods: readonly Moment[]): boolean {
  const text = message.split(`Deployment shop/${name}:`)[1]?.split(/\w+ shop\//)[0] ?? "";
  return pods.some(({ lacks }) => REASONS[lacks ?? "crash"].test(text));
}

/** What is overdue. Every clock may have started over with the controller's last fault. */
export function tardinessOf(truth: Truth): Breach | undefined {
  const { store, ledger, failAfter } = truth;
  const sync = store.get(SYNC);
  const condition = conditionOf(sync, "Stabilizing");
  if (!condition || condition.reason === "Blocked" || appliedUnseen(sync, ledger)) return undefined;
  const rollout = rolloutId(condition.commit ?? "", generationOf(condition));
  const applied = [...ledger.objects].filter(([, actuation]) => actuation.rollout === rollout && !actuation.pruned);
  // With no token or under a new spec, nothing shows that an object has been applied until the apply has ended.
  // That goes for an object that ignores mutation too, though the others do not wait for it.
  const awaitsEnd = !hasTellingTokens(sync) || applied.some(([name]) => name === "flags");
  const ended =
    awaitsEnd && ledger.concluded?.rollout === rollout && !isTrue(sync, "Syncing") ? ledger.concluded : undefined;
  const toldAt = ended?.at ?? (hasTellingTokens(sync) ? 0 : Infinity);
  const arrivedAt = Math.max(ledger.calmSince, toldAt, resumedAt(truth, rollout), ...applied.map(([, { at }]) => at));
  const now = serverNow();

  for (const [name] of applied) {
    // A retry may hold an object back, for a dependency that has come since.
    const entry = inventoryOf(store).status?.resourceStatuses?.find((each: Json) => each.name === name);
    if (entry?.actuation === "Skipped") continue;
    const object = store.get(REFS[name]);
    let due = healthOf(object) === "Failed" ? Math.max(arrivedAt, failureOf(store, name, object)[0]!.at) : Infinity;
    const pods = failAfter > 0 && stuckPods(truth, name);
    if (pods) {
      const stuckAt = Math.max(arrivedAt, lastUp(livesNow(truth, name), now), ...pods.map(({ since }) => since));
      if (now > Math.max(stuckAt, ledger.syncWrites.last) + NAMED_WITHIN && !namesCause(condition, name, pods)) {
        return ["late news", `${name} and its cause are not named after 15 s`];
      }
      const early = clockEnd(truth, name, pods, stuckAt, arrivedAt);
      if (now > early + SLACK) ledger.reached.add("an early Failed was due");
      due = Math.min(due, early);
    }
    if (condition.reason === "Failed" || now <= due + SLACK || now <= chanceEnd(truth, name, arrivedAt) + SLACK)
      continue;
    return ["late news", `${name} has failed, and the condition is ${condition.reason}`];
  }
  return undefined;
}
