// Makes notices from what the record has just taken in.
import { createHash } from "node:crypto";
import { shortened } from "../../history/changes.ts";
import type { Step } from "../../history/fold.ts";
import { isSameRollout } from "../../history/observation.ts";
import { isEnding, lastGoodOf, SUPERSEDED, type History } from "../../history/record.ts";
import { describeCommit } from "../../history/wording.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import type { Notice, Told } from "../outbox.ts";
import { formatRepository, parseRepository } from "../repository.ts";

/** A chat names no more than these. */
export const CHANGES_NAMED = 5;

/** Undefined unless the step began a rollout or changed the reason. It has no deliveries yet. */
export function noticeOf(uid: string, { before, after, observation }: Step): Notice | undefined {
  const [[previous], [rollout]] = [before.rollouts, after.rollouts];
  if (!rollout || (previous && isSameRollout(previous, rollout) && previous.reason === rollout.reason))
    return undefined;
  const { resourceVersion, time, commit, reason, message, problems, omittedProblems } = observation;
  const repository = parseRepository(observation.repository ?? "");
  return {
    id: idOf(`${uid} ${resourceVersion}`),
    ...{ rollout: rollout.number, time, commit, reason, message, problems, omittedProblems },
    previousReason: previous?.reason,
    repository: repository && formatRepository(repository),
    changes: shortened(rollout.changes, CHANGES_NAMED),
    lastGood: lastGoodOf(after.rollouts)?.commit,
    deliveries: [],
  };
}

/**
 * The final word on a commit that was still marked pending when another came. It has had an ending after all if the
 * destination did not serve the sync at the time.
 */
export function supersededNotice(told: Told, by: Notice, { rollouts }: History): Notice {
  const own = rollouts.filter(({ commit, number }) => commit === told.commit && number >= told.rollout).reverse();
  const ending = own.flatMap(({ transitions }) => transitions).findLast(({ reason }) => isEnding(reason));
  const message = `Superseded by ${describeCommit(by.commit)} before it had a result`;
  return closingNotice(told, by, ending ?? { reason: SUPERSEDED, message });
}

/** The same when the sync has been deleted. Its last condition may be an ending that the record never got. */
export function deletedNotice(
  told: Told,
  { uid, stabilizing: last }: Pick<Sync, "uid" | "stabilizing">,
  time: string,
): Notice {
  const ending = last?.commit === told.commit &&
    isEnding(last.reason) && { reason: last.reason, message: last.summary };
  const message = "The sync was deleted before this commit had a result";
  return closingNotice(told, { id: uid, time }, ending || { reason: SUPERSEDED, message });
}

function closingNotice(
  { rollout, commit, repository }: Told,
  cause: Pick<Notice, "id" | "time">,
  { reason, message }: Pick<Notice, "reason" | "message">,
): Notice {
  const id = idOf(`${cause.id} ${rollout} ${commit} ${repository}`);
  return { id, rollout, time: cause.time, commit, reason, repository, message, deliveries: [] };
}

/** It depends only on the sync's version, so even a record that is made again gives a change the same id. */
function idOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}
