// Brings the notifications in a record up to date. It has no I/O and no clock.
import type { Step } from "../../history/fold.ts";
import { precedesRollouts } from "../../history/observation.ts";
import type { History } from "../../history/record.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { asObject, timestamp } from "../../util/json.ts";
import { serves, servesNamespace, type Destination } from "../destination.ts";
import { isUnsettled, parseOutbox } from "../outbox.ts";
import { applyLimits } from "./limits.ts";
import { deletedNotice, noticeOf } from "./notice.ts";
import { Planner } from "./planner.ts";
import { awaiting, settle, type Receipt } from "./settle.ts";

export interface PlanInput {
  readonly sync: Pick<Sync, "uid" | "namespace" | "labels" | "stabilizing">;
  /** Whether the sync is gone, so that no commit of its can get a result any more. */
  readonly deleted?: boolean;
  readonly destinations: readonly Destination[];
  /** What the record has taken in since it was read. */
  readonly steps: readonly Step[];
  readonly receipts: readonly Receipt[];
  /** Every condition up to this time is in the record, so a hold that has run until then is over. */
  readonly knownUntil: number;
  readonly now: number;
}

/** Gives the same object if there is nothing to add. */
export function plan(history: History, input: PlanInput): History {
  const { sync, destinations, steps, receipts, now } = input;
  const outbox = parseOutbox(history.notifications);
  const unchanged = JSON.stringify(outbox);
  for (const receipt of receipts) for (const delivery of awaiting(outbox, receipt)) settle(outbox, delivery, receipt);
  for (const delivery of outbox.notices.flatMap(({ deliveries }) => deliveries.filter(isUnsettled))) {
    if (findDestination(destinations, delivery.destination, sync.namespace)) continue;
    settle(outbox, delivery, { state: "dropped", time: now, detail: "the destination no longer serves this sync" });
  }

  const serving = destinations.filter((destination) => serves(destination, sync));
  const planner = new Planner(outbox, destinations);
  for (const step of steps) {
    const notice = isFirstSight(step) ? undefined : noticeOf(sync.uid, step);
    if (notice) planner.add(notice, step, serving);
  }
  planner.releaseUntil(input.knownUntil);
  if (input.deleted) planner.closePendingMarks((told) => deletedNotice(told, sync, timestamp(now)));

  // A new sync gets its record before its first commit, so that no restart can take that commit for an old one.
  const waitsForCommit = serving.length > 0 && !history.notifications && history.rollouts.length === 0;
  const start = waitsForCommit ? steps.findLast(({ observation }) => precedesRollouts(observation)) : undefined;
  if (!start && JSON.stringify(outbox) === unchanged) return history;
  applyLimits(outbox, now);
  const inUse = new Set([
    ...destinations.map(({ name }) => name),
    ...outbox.notices.flatMap(({ deliveries }) => deliveries.map(({ destination }) => destination)),
  ]);
  return {
    ...history,
    observedResourceVersion: start?.observation.resourceVersion ?? history.observedResourceVersion,
    notifications: asObject({ ...outbox, destinations: outbox.destinations.filter(({ name }) => inUse.has(name)) }),
  };
}

/** Checked again for each stored delivery, since a tenant may be able to write its own record. */
export function findDestination(all: readonly Destination[], name: string, namespace: string): Destination | undefined {
  return all.find((destination) => destination.name === name && servesNamespace(destination, namespace));
}

/** What a sync was like when the controller was installed is no news. */
function isFirstSight({ before, observation }: Step): boolean {
  return observation.preexisting === true && before.rollouts.length === 0 && !before.notifications;
}
