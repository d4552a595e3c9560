// A sync's RolloutHistory, as the page shows it.
import { describeReference } from "../../configsync/reference.ts";
import { recapOf } from "../../history/recap.ts";
import { EMPTY_HISTORY, isFailure, lastGoodOf, SUPERSEDED, type History, type Rollout } from "../../history/record.ts";
import { statsOf, timeToOutcome } from "../../history/stats.ts";
import { belongsTo, HISTORIES, HOW_TO_INSTALL } from "../../history/store.ts";
import { changeFields, countChanges, describeProblem } from "../../history/wording.ts";
import { crdNameOf } from "../../kube/schema.ts";
import { deliveriesIn, type DeliveryEntry } from "../../reading/deliveries.ts";
import { describeResult } from "../../reading/history-wording.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { asTime } from "../../util/json.ts";
import type { HistoryState, RecordedHistory, RolloutDetails } from "../protocol.ts";
import type { Found, StoredHistory } from "./cluster-reader.ts";
import { gitLinksOf, type GitLinks } from "./git-links.ts";

/** `commit` is the sync's present one. */
export function historyStateOf(found: Found<StoredHistory>, sync: Sync, commit: string, now: number): HistoryState {
  const { state, error, items } = found;
  if (state === "forbidden") {
    return { state, error: `Ask for list on ${crdNameOf(HISTORIES)} in ${sync.namespace}. The role view has it.` };
  }
  if (error?.code === 404) return { state: "notInstalled", command: HOW_TO_INSTALL };
  if (state !== "ready") return error ? { state: "error", error: error.message } : { state: "loading" };
  const stored = items.find(({ owner }) => belongsTo(owner, sync));
  return { ...recordedOf(stored?.history ?? EMPTY_HISTORY, sync, commit, now), error: error?.message };
}

function recordedOf(history: History, sync: Sync, commit: string, now: number): RecordedHistory {
  const { rollouts } = history;
  const links = gitLinksOf(sync);
  // With no record, the present condition alone would pass for the start of a failure.
  const { lastGood, failingSince } = rollouts.length > 0 ? recapOf(history, sync) : {};
  const { ended, failed, medianSecondsToSucceeded, medianSecondsToRecovery } = statsOf(sync, rollouts, -Infinity, now);
  const [deliveries, good] = [deliveriesIn(history), lastGoodOf(rollouts)];
  return {
    state: "read",
    rollouts: rollouts.map((rollout, index) => ({
      ...rolloutOf(rollout, rollouts.slice(index + 1), links, deliveries.get(rollout.number) ?? []),
      isLastGood: rollout === good,
    })),
    lastGood: lastGood && {
      commit: links.commit(lastGood.commit),
      comparison: links.comparison(lastGood.commit, commit),
    },
    failingSince: failingSince && { time: asTime(failingSince.time), commit: links.commit(failingSince.commit) },
    ...{ ended, failed },
    medianToSucceeded: milliseconds(medianSecondsToSucceeded),
    medianToRecovery: milliseconds(medianSecondsToRecovery),
  };
}

function rolloutOf(
  rollout: Rollout,
  earlier: readonly Rollout[],
  links: GitLinks,
  deliveries: readonly DeliveryEntry[],
): Omit<RolloutDetails, "isLastGood"> {
  const { number, commit, generation, outcome, reason, changes } = rollout;
  const base = changes.comparedWith ?? earlier.find((each) => each.commit !== "")?.commit;
  return {
    ...{ number, generation },
    commit: links.commit(commit),
    comparison: links.comparison(base, commit),
    startedAt: asTime(rollout.startedAt),
    verdict: outcome === SUPERSEDED ? outcome : reason,
    result: describeResult(rollout),
    took: timeToOutcome(rollout),
    transitions: rollout.transitions.map(({ time, reason, message = "", gap }) => ({
      ...{ time: asTime(time), reason, message },
      afterGap: gap !== undefined,
    })),
    omittedTransitions: rollout.omittedTransitions ?? 0,
    problems: rollout.problems.map((problem) => [describeReference(problem), describeProblem(problem)]),
    omittedProblems: rollout.omittedProblems ?? 0,
    failed: isFailure(rollout.worst?.reason),
    changeCounts: countChanges(changes),
    changes: changeFields(changes, Infinity),
    deliveries: deliveries.map(({ reason, destination, state, time, detail }) => ({
      ...{ reason, destination, state },
      time: asTime(time),
      detail: detail ?? "",
    })),
  };
}

function milliseconds(seconds: number | null): number | undefined {
  return seconds === null ? undefined : seconds * 1000;
}
