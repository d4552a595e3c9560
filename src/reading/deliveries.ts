// The notifications in a record, as `history` shows them.
import type { History } from "../history/record.ts";
import { parseOutbox } from "../notify/outbox.ts";
import { getOrCreate } from "../util/collections.ts";

/** It is printed as JSON too, so every name is public. */
export interface DeliveryEntry {
  readonly id: string;
  readonly reason: string;
  readonly destination: string;
  readonly state: string;
  readonly time: string;
  readonly detail: string | null;
}

const WORD_BEFORE_TIME = new Map([
  ["held", "until"],
  ["waiting", "since"],
]);

/** By the number of their rollout, oldest first. */
export function deliveriesIn({ notifications }: History): Map<number, DeliveryEntry[]> {
  const byRollout = new Map<number, DeliveryEntry[]>();
  for (const notice of parseOutbox(notifications).notices) {
    const { id, reason, rollout } = notice;
    for (const { destination, state, time = notice.time, detail = null } of notice.deliveries) {
      getOrCreate(byRollout, rollout, () => []).push({ id, reason, destination, state, time, detail });
    }
  }
  return byRollout;
}

/** `Failed to marks: delivered at 2026-01-02T03:04:05Z (201 Created)`. */
export function describeDelivery({ reason, destination, state, time, detail }: DeliveryEntry): string {
  const when = `${WORD_BEFORE_TIME.get(state) ?? "at"} ${time}`;
  return `${reason} to ${destination}: ${state} ${when}${detail ? ` (${detail})` : ""}`;
}
