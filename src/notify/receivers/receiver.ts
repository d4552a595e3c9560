// What every kind of destination has in common.
import type { SyncReference } from "../../stabilizing/status.ts";
import type { HttpReply, HttpRequest } from "../delivery/network.ts";
import type { RateLimit } from "../delivery/rate-limiter.ts";
import type { SecretFile } from "../destination.ts";
import type { Entry } from "../outbox.ts";

/** A stored delivery, with its sync. That comes from the watch, so no record can speak for another sync. */
export interface Notification extends Entry {
  readonly sync: Pick<SyncReference, "kind" | "namespace" | "name">;
}

/** The notifications of one request. Only a chat's digest has more than one. */
export type Batch = readonly [Notification, ...Notification[]];

/** What one attempt may do. */
export interface Attempt {
  readonly now: number;
  readSecret(file: SecretFile): Promise<string>;
  request(request: HttpRequest): Promise<HttpReply>;
}

export interface Outcome {
  /** After `failed` there is another attempt. */
  readonly result: "delivered" | "refused" | "failed";
  /** The reply that decided it, or our own words if there was none. */
  readonly answer: HttpReply | string;
  /** How long the receiver has asked us to send nothing. */
  readonly pause?: number;
}

export interface Receiver {
  readonly limits: readonly RateLimit[];
  /** How many requests may be in flight, for different syncs. */
  readonly concurrency: number;
  /** For a chat: how many of these, from the first, fit in one digest. */
  digestSize?(notifications: readonly Notification[]): number;
  send(batch: Batch, attempt: Attempt): Promise<Outcome>;
  /** For a git host: tries the address and the credentials, and changes nothing. */
  checkLogin?(attempt: Attempt): Promise<Outcome>;
}

export function postJson(url: string, body: object, headers: HttpRequest["headers"] = {}): HttpRequest {
  const type = { "content-type": "application/json; charset=utf-8" };
  return { method: "POST", url, headers: { ...type, ...headers }, body: JSON.stringify(body) };
}

/** 401 is among them because a token that has expired is soon replaced, and nothing should be lost meanwhile. */
const PASSING_REFUSALS = [401, 407, 408, 425, 429];

/** The usual meaning of a status. A redirect is a refusal, since it is not followed. */
export function outcomeOf(answer: HttpReply, now: number): Outcome {
  const { status, headers } = answer;
  if (status >= 200 && status < 300) return { result: "delivered", answer };
  if (status < 500 && !PASSING_REFUSALS.includes(status)) return { result: "refused", answer };
  return { result: "failed", answer, pause: retryAfterOf(headers["retry-after"], now) };
}

/** The header gives seconds, or a date. */
export function retryAfterOf(header: string | undefined, now: number): number | undefined {
  const pause = /^\d+(\.\d+)?$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - now;
  return Number.isNaN(pause) ? undefined : pause;
}
