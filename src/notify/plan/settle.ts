// Ends deliveries, and keeps count of those that were never sent.
import { timestamp } from "../../util/json.ts";
import type { Delivery, DeliveryState, DestinationState, Outbox } from "../outbox.ts";

export interface Settlement {
  readonly state: Exclude<DeliveryState, "held">;
  readonly time: number;
  readonly detail: string;
}

/** What became of an attempt to deliver a notice. After a failure its state is still `waiting`. */
export interface Receipt extends Settlement {
  readonly id: string;
  readonly destination: string;
}

export function stateOf(outbox: Outbox, name: string): DestinationState {
  const known = outbox.destinations.find((state) => state.name === name);
  const state = known ?? { name };
  if (!known) outbox.destinations.push(state);
  return state;
}

export function settle(outbox: Outbox, delivery: Delivery, { state, time, detail }: Settlement): void {
  delivery.detail = detail;
  if (state === "waiting") return;
  [delivery.state, delivery.time] = [state, timestamp(time)];
  if (state !== "coalesced" && state !== "dropped") return;
  const counts = stateOf(outbox, delivery.destination);
  counts[state] = (counts[state] ?? 0) + 1;
}

/** The deliveries that a receipt would change. None once the record has it. */
export function awaiting({ notices }: Outbox, receipt: Receipt): Delivery[] {
  return notices
    .flatMap(({ id, deliveries }) => (id === receipt.id ? deliveries : []))
    .filter(({ destination, state }) => destination === receipt.destination && state === "waiting")
    .filter(({ detail }) => receipt.state !== "waiting" || detail !== receipt.detail);
}
