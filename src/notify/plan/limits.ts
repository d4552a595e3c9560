// Keeps an outbox within its limits. An ending that has not been delivered is the last thing to go.
import { sizeOf } from "../../history/limits.ts";
import { groupBy } from "../../util/collections.ts";
import { truncate } from "../../util/text.ts";
import { entriesOf, isFinal, isUnsettled, type Notice, type Outbox } from "../outbox.ts";
import { settle } from "./settle.ts";

/** The rollouts give up room before an undelivered notice does, down to the last quarter of the record. */
const SIZE_LIMIT = 192 * 1024;
/** Notices that are settled stay only while the outbox is smaller than this, so that they cost the rollouts little. */
const SETTLED_SIZE_LIMIT = 32 * 1024;
/** This keeps a CloudEvent well under the 64 KiB that every consumer must accept. */
const NOTICE_SIZE_LIMIT = 24 * 1024;
/** The most notices of one rollout that wait for one destination. */
const WAITING_PER_ROLLOUT = 20;
const BRIEF_MESSAGE = 200;

export function applyLimits(outbox: Outbox, now: number): void {
  coalesceFlaps(outbox, now);
  const kept = new Set(outbox.notices.map((notice) => sized(isOpen(notice) ? bounded(notice) : settledForm(notice))));
  let size = [...kept].reduce((sum, each) => sum + each.size, sizeOf({ ...outbox, notices: [] }));
  /** Oldest first, until the outbox fits. */
  const shrink = (limit: number, chosen: (notice: Notice) => boolean, change: typeof drop): void => {
    for (const each of kept) {
      if (size <= limit || !chosen(each.notice)) continue;
      const smaller = change(each.notice);
      size -= each.size;
      if (smaller) size += Object.assign(each, sized(smaller)).size;
      else kept.delete(each);
    }
  };
  const drop = ({ deliveries }: Notice): Notice | undefined => {
    for (const delivery of deliveries.filter(isUnsettled)) {
      settle(outbox, delivery, { state: "dropped", time: now, detail: "the record was full" });
    }
    return undefined;
  };
  shrink(SETTLED_SIZE_LIMIT, (notice) => !isOpen(notice), drop);
  shrink(SIZE_LIMIT, (notice) => !isFinal(notice), drop);
  shrink(SIZE_LIMIT, isFinal, briefForm);
  shrink(SIZE_LIMIT, isFinal, drop);
  outbox.notices = Array.from(kept, ({ notice }) => notice);
}

function sized(notice: Notice): { notice: Notice; size: number } {
  return { notice, size: sizeOf(notice) + ",".length };
}

function isOpen({ deliveries }: Notice): boolean {
  return deliveries.some(isUnsettled);
}

/** Of a rollout that flaps while a destination is behind, the first and the last notice of each reason always stay. */
function coalesceFlaps(outbox: Outbox, time: number): void {
  const lines = groupBy(entriesOf(outbox, "waiting"), (each) => `${each.notice.rollout} ${each.delivery.destination}`);
  for (const line of lines.values()) {
    const reasons = line.map(({ notice }) => notice.reason);
    const repeats = line.filter(
      ({ notice: { reason } }, index) => reasons.indexOf(reason) < index && index < reasons.lastIndexOf(reason),
    );
    for (const { delivery } of repeats.slice(0, Math.max(line.length - WAITING_PER_ROLLOUT, 0))) {
      settle(outbox, delivery, { state: "coalesced", time, detail: "the sync was flapping" });
    }
  }
}

function bounded(notice: Notice): Notice {
  const count = notice.problems?.length ?? 0;
  if (count <= 1 || sizeOf({ ...notice, deliveries: [] }) <= NOTICE_SIZE_LIMIT) return notice;
  return bounded(withProblems(notice, Math.floor(count / 2)));
}

function withProblems(notice: Notice, count: number): Notice {
  const { problems = [], omittedProblems = 0 } = notice;
  if (problems.length <= count) return notice;
  return { ...notice, problems: problems.slice(0, count), omittedProblems: omittedProblems + problems.length - count };
}

function briefForm(notice: Notice): Notice {
  return { ...withProblems(notice, 1), message: truncate(notice.message ?? "", BRIEF_MESSAGE), changes: undefined };
}

function settledForm(notice: Notice): Notice {
  const { previousReason, repository, message, problems, omittedProblems, changes, lastGood, ...rest } = notice;
  return rest;
}
