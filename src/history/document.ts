// A record as the commands print it in JSON and YAML. Every name here is public.
import type { JsonObject } from "../util/json.ts";
import type { Recap } from "./recap.ts";
import { CHANGE_LISTS, type ChangedObject, type Changes, type Problem, type Rollout } from "./record.ts";

export function rolloutEntry(rollout: Rollout): JsonObject {
  const { number, commit, generation, startedAt, outcome, reason, worst } = rollout;
  return {
    ...{ number, commit: commit || null, generation, startedAt, outcome: outcome ?? null, reason },
    transitions: rollout.transitions.map(({ time, reason, message, gap }) => ({
      ...{ time, reason, message: message ?? "" },
      gap: gap && { from: gap.from ?? null, to: gap.to },
    })),
    omittedTransitions: rollout.omittedTransitions,
    worst: worst && { reason: worst.reason, time: worst.time },
    problems: rollout.problems.map(problemEntry),
    omittedProblems: rollout.omittedProblems,
    changes: changesEntry(rollout.changes),
  };
}

/** What `status`, `wait` and `history` add to a sync's entry. */
export function recapEntry(recap: Recap | undefined): JsonObject {
  const { lastGood, failingSince, changes } = recap ?? {};
  return {
    lastGood: lastGood?.commit ?? null,
    ...(failingSince && { failingSince: { time: failingSince.time, commit: failingSince.commit || null } }),
    ...(changes && { changes: changesEntry(changes) }),
  };
}

export function problemEntry({ group, kind, namespace, name, message, cause, failed, inherited }: Problem): JsonObject {
  const object = cause?.object ? { kind: cause.object.kind, name: cause.object.name } : null;
  return {
    ...{ group, kind, namespace, name, message },
    cause: cause ? { reason: cause.reason, message: cause.message, object } : null,
    ...{ failed, inherited },
  };
}

function changesEntry(changes: Changes): JsonObject {
  const { unknown, omitted, comparedWith } = changes;
  return {
    ...Object.fromEntries(CHANGE_LISTS.map((list) => [list, changes[list].map(changedEntry)])),
    unknown,
    omitted: omitted && Object.fromEntries(CHANGE_LISTS.map((list) => [list, omitted[list] ?? 0])),
    comparedWith: comparedWith ?? null,
  };
}

function changedEntry({ group, kind, namespace, name, images = [] }: ChangedObject): JsonObject {
  return {
    ...{ group, kind, namespace, name },
    images: images.map(({ container, before = null, after = null }) => ({ container, before, after })),
  };
}
