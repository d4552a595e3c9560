// Runs `evaluate` on plain data, step by step, as the engine does.
import { readCondition } from "../../src/stabilizing/condition.ts";
import { evaluate } from "../../src/stabilizing/evaluate.ts";
import { advance, initialState, withGroupChange } from "../../src/stabilizing/rollout-state.ts";
import { RolloutSummary } from "../../src/stabilizing/rollout-summary.ts";
import { COMMIT, groupWith, NOW, syncWith } from "./fixtures.ts";
import { APPLIED, FRESH, member } from "./members.ts";

export const LIVE = { kind: "things", state: "live", problem: "refused" };
export const DEADLINE = 60_000;

/** A sync whose apply of the commit has succeeded. */
export function synced(status: any = {}, metadata: any = {}, commit = COMMIT) {
  const conditions = [{ type: "Syncing", status: "False", commit }];
  return syncWith({ conditions, sync: { commit }, lastSyncedCommit: commit, ...status }, metadata);
}

/** A sync that is applying the commit. */
export function syncing(status: any = {}, metadata: any = {}, commit = COMMIT) {
  return syncWith({ conditions: [{ type: "Syncing", status: "True", commit }], ...status }, metadata);
}

export function condition(reason: string, message = "m [generation 1]", fields: any = {}) {
  return readCondition([{ type: "Stabilizing", reason, commit: COMMIT, message, ...fields }]);
}

/** What the informers hold when one Deployment has been applied and is Current, with these fields replaced. */
function inputOf({ members = [member("web", "Current")], inventory, timing, ...fields }: any) {
  return {
    reference: { kind: "RepoSync", namespace: "shop", name: "repo-sync", uid: "sync-uid" },
    sync: synced(),
    syncObservedSeq: APPLIED,
    syncWatch: LIVE,
    timing: { deadline: DEADLINE, soak: 0, grace: 0, failAfter: 60_000, ...timing },
    seq: FRESH + 1,
    health: { idleSince: Infinity, inherited: 0 },
    ...fields,
    inventory: {
      ...{ group: groupWith({}), members, changedSeq: APPLIED - 1, readSeq: FRESH, watch: LIVE },
      ...{ awaitingActuation: false, loading: false, interrupted: false, ...inventory },
    },
  };
}

/** A function that changed a frozen argument would throw. */
function deepFreeze<T>(value: T): T {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return value;
  Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** `stored` is the condition that is on the sync at the start. */
export function evaluations(stored?: any) {
  const summary = new RolloutSummary();
  let state = initialState(stored);
  return {
    next(fields: any = {}, now = NOW): any {
      const input = deepFreeze(inputOf(fields));
      summary.align(input.inventory.members, advance(input, deepFreeze(state), now).criteria, now);
      const result = evaluate({ ...input, summary }, state, now);
      state = result.state;
      return result;
    },
    groupChanged(fields: any) {
      state = withGroupChange(deepFreeze(inputOf(fields)), deepFreeze(state));
    },
  };
}

/** The evaluations of a sync that has been decided once, so that the longer wait of a start is over. */
export function running() {
  const sync = evaluations();
  sync.next({ sync: synced({}, {}, "earlier"), members: [] }, NOW - 1000);
  return sync;
}
