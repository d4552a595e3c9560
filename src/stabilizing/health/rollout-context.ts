// Works out the context in which a rollout's objects are judged, from the sync and from the context before.
import type { Advanced } from "../rollout-state.ts";
import type { Sync } from "../sync.ts";
import { isAbout } from "../condition.ts";
import type { HealthContext } from "./context.ts";

export function healthContextOf(
  { state, prior, progress, timing, criteria }: Advanced,
  sync: Sync | undefined,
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
  return {
    rolloutKey,
    commit: criteria.commit,
    tokensProve: criteria.tokensProve,
    actuations: criteria.actuations,
    appliedOnce: criteria.appliedOnce,
    sameCommit: rollout.sameCommit,
    specChangedAt: rollout.specChangedAt ?? 0,
    startedAt: same?.startedAt ?? state.startedAt,
    sawStart: same?.sawStart ?? before !== undefined,
    applying: !criteria.appliedOnce && !progress.applyStopped,
    succeeded: same?.succeeded === true || prior?.reason === "Succeeded" || published?.reason === "Succeeded",
    failAfter: timing.failAfter,
    backdate: options.backdate,
    kstatusOnly: options.kstatusOnly,
  };
}
