// The format of `notifications` in a RolloutHistory, and its only parser. Every name here is stored.
//
// A notice is stored in the same write as the transition that it tells of, and is sent only after that. So a process
// that dies loses none, and the next one sends it under the same id. As in the rest of the record, fields that this
// version does not know are kept. A parsed outbox is a copy, which its owner may change in place.
import {
  countOf,
  isEnding,
  listOf,
  optional,
  parseChanges,
  parseProblem,
  SUPERSEDED,
  withStrings,
  type Changes,
  type Problem,
} from "../history/record.ts";
import { asArray, asObject, asString, asTime, type JsonObject } from "../util/json.ts";

export interface Outbox {
  /** Oldest first. */
  notices: Notice[];
  destinations: DestinationState[];
}

/** One change of a sync's reason, or a commit that was superseded. */
export interface Notice {
  readonly id: string;
  /** The `number` of its rollout. */
  readonly rollout: number;
  readonly time: string;
  readonly commit: string;
  readonly reason: string;
  readonly deliveries: Delivery[];
  // The rest is kept only until every delivery is settled.
  readonly previousReason?: string;
  readonly repository?: string;
  readonly message?: string;
  readonly problems?: readonly Problem[];
  readonly omittedProblems?: number;
  readonly changes?: Changes;
  readonly lastGood?: string;
}

/**
 * `held` is waiting to see whether the reason lasts, and may yet be called off. `waiting` is to be sent, and may be on
 * its way. `coalesced` was left out because later news replaced it, and `dropped` was given up.
 */
export type DeliveryState = "held" | "waiting" | "delivered" | "refused" | "coalesced" | "dropped";

export interface Delivery {
  readonly destination: string;
  /** A `DeliveryState`, unless a later version wrote it. */
  state: string;
  /** When its hold ends, or when it was settled. */
  time?: string;
  /** The receiver's last answer, or why it was not sent. */
  detail?: string;
  /** For a chat: it ends a failure that the chat knows of. */
  readonly recovery?: boolean;
}

export interface DestinationState {
  readonly name: string;
  told?: Told;
  /** Totals since the record began. */
  coalesced?: number;
  dropped?: number;
}

/** What a chat or a git host will know once its waiting deliveries have arrived. */
export interface Told {
  readonly rollout: number;
  readonly commit: string;
  readonly repository?: string;
  readonly reason: string;
  readonly time: string;
  /** How many times in a row it has been told of this commit. */
  readonly count: number;
  /** Hashes of the objects in the failure that a chat knows of. Undefined if it knows of none. */
  readonly failing?: readonly string[];
}

/** Whether it leaves its commit with a result. */
export function isFinal({ reason }: Pick<Notice, "reason">): boolean {
  return isEnding(reason) || reason === SUPERSEDED;
}

export function isUnsettled({ state }: Delivery): boolean {
  return state === "held" || state === "waiting";
}

/** When a delivery became ready to send, or will. */
export function dueTimeOf(notice: Notice, delivery: Delivery): number {
  return asTime(delivery.time) ?? asTime(notice.time) ?? 0;
}

/** A notice, and its delivery to one destination. */
export interface Entry {
  readonly notice: Notice;
  readonly delivery: Delivery;
}

/** The deliveries that are in one state, oldest first. */
export function entriesOf({ notices }: Outbox, state: DeliveryState, destination?: string): Entry[] {
  return notices.flatMap((notice) =>
    notice.deliveries
      .filter((each) => each.state === state && (destination === undefined || each.destination === destination))
      .map((delivery) => ({ notice, delivery })),
  );
}

/** Never throws. A notice whose id could not be a header is not read. */
export function parseOutbox(value: unknown): Outbox {
  const json = asObject(value);
  return {
    ...json,
    notices: listOf(json.notices, parseNotice).filter(({ id }) => /^[\w-]{1,64}$/.test(id)),
    destinations: listOf(json.destinations, parseDestinationState),
  };
}

function parseNotice(json: JsonObject): Notice {
  const problems = listOf(json.problems, parseProblem);
  return {
    ...withStrings(json, "id", "time", "commit", "reason"),
    ...optionalStrings(json, "previousReason", "repository", "message", "lastGood"),
    rollout: countOf(json.rollout) ?? 0,
    problems: problems.length > 0 ? problems : undefined,
    omittedProblems: countOf(json.omittedProblems),
    changes: optional(json.changes, parseChanges),
    deliveries: listOf(json.deliveries, (delivery) => ({
      ...withStrings(delivery, "destination", "state"),
      ...optionalStrings(delivery, "time", "detail"),
      recovery: delivery.recovery === true || undefined,
    })),
  };
}

function parseDestinationState(json: JsonObject): DestinationState {
  return {
    ...withStrings(json, "name"),
    coalesced: countOf(json.coalesced),
    dropped: countOf(json.dropped),
    told: optional(json.told, (told) => ({
      ...withStrings(told, "commit", "reason", "time"),
      ...optionalStrings(told, "repository"),
      rollout: countOf(told.rollout) ?? 0,
      count: countOf(told.count) ?? 0,
      failing: Array.isArray(told.failing) ? asArray(told.failing).map(asString) : undefined,
    })),
  };
}

function optionalStrings<Field extends string>(json: JsonObject, ...fields: Field[]): Partial<Record<Field, string>> {
  return Object.fromEntries(fields.map((field) => [field, asString(json[field]) || undefined])) as Record<
    Field,
    string
  >;
}
