// Works out the context in which a rollout's objects are judged, from the sync and from the context before.
import { stageOf } from "../../configsync/sync.ts";
import { endOfSecond } from "../../util/json.ts";
import type { Advanced } from "../rollout-state.ts";
import type { SyncInput } from "../snapshot.ts";
import { isAbout } from "../condition.ts";
import type { HealthContext } from "./context.ts";

export function healthContextOf(
  { state, prior, progress, timing, criteria, groupFresh }: Advanced,
  { sync, inventory }: Pick<SyncInput, "sync" | "inventory">,
  before: HealthContext | undefined,
  options: Pick<HealthContext, "backdate" | "kstatusOnly">,
): HealthContext {
  const { rollout } = state;
  // A failed fetch has no commit and applies nothing. When it ends, the commit before carries on where it was.
  if (sync && rollout.commit === "" && before?.commit)
    return { ...before, applying: false, failAfter: timing.failAfter };
  const rolloutKey = `${rollout.commit} ${rollout.generation}`;
  const same = before?.rolloutKey === rolloutKey ? before : undefined;
  // A live `status` or `wait` has no condition of its own at first, and the controller's shows what it has missed.
  const published = !before && sync?.stabilizing && isAbout(sync.stabilizing, rollout) ? sync.stabilizing : undefined;
  const startedAt = same?.startedAt ?? state.startedAt;
  const unfinished = !criteria.appliedOnce && !progress.applyStopped;
  const groupWrittenAt = before ? undefined : inventory.group?.appliedAt;
  const source = sync && stageOf(sync, "source");
  const fetchedAt = !before || source?.commit === rollout.commit ? source?.updatedAt : undefined;
  // Unless we saw the spec change, `sameCommit` may be a guess, and the commit may have come long after the spec.
  const specAt = rollout.specChangedAt && Math.max(rollout.specChangedAt, (!rollout.sawSpecChange && fetchedAt) || 0);
  const beganAt = (rollout.sameCommit ? specAt : undefined) ?? fetchedAt ?? groupWrittenAt ?? startedAt;
  const endedAt = unfinished || groupWrittenAt === undefined ? startedAt : endOfSecond(groupWrittenAt);
  // An arrival is recorded only once. Until the group has been read, its actuations may be those of the spec before.
  const mayBeOldSpecs = rollout.sameCommit && criteria.actuations === "ours" && !groupFresh && !rollout.reset;
  return {
    rolloutKey,
    commit: criteria.commit,
    tokensProve: criteria.tokensProve,
    actuations: mayBeOldSpecs ? "unproven" : criteria.actuations,
    appliedOnce: criteria.appliedOnce,
    sameCommit: rollout.sameCommit,
    specChangedAt: rollout.specChangedAt ?? 0,
    startedAt,
    applyBeganAt: same?.applyBeganAt ?? Math.min(beganAt, startedAt),
    applyEndedAt: same?.applyEndedAt ?? Math.min(endedAt, startedAt),
    sawStart: same?.sawStart ?? before !== undefined,
    // A commit that cannot be read or rendered, or whose sync is stalled, is bringing no objects.
    applying: unfinished && (progress.syncing || !progress.blocker),
    succeeded: same?.succeeded === true || prior?.reason === "Succeeded" || published?.reason === "Succeeded",
    failAfter: timing.failAfter,
    backdate: options.backdate,
    kstatusOnly: options.kstatusOnly,
  };
}
