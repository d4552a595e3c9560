import { messageOf } from "../util/errors.ts";
import { asNumber, asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import { abridge } from "../util/text.ts";

/** A request that failed. `code` is the HTTP status, or 0 if no reply came. */
export class ApiError extends Error {
  override readonly name: string = "ApiError";
  readonly code: number;
  /** Kubernetes' reason (`Conflict`), or that of the first cause (`FieldManagerConflict`), or the system's (`ECONNRESET`). */
  readonly reason: string;
  /** How long the server asked us to wait, in milliseconds. */
  readonly retryAfter: number;

  constructor(code: number, reason: string, message: string, retryAfter = 0) {
    super(abridge(message, 600));
    this.code = code;
    this.reason = reason;
    this.retryAfter = retryAfter;
  }
}

/** The server serves no such kind. */
export class NotServedError extends ApiError {
  constructor(group: string, kind: string) {
    // Thousands may be made at once, and their stacks would be most of the cost.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(404, "NotServed", `the server has no kind ${group ? `${kind}.${group}` : kind}`);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** An error whose message the server wrote. It may name any object that the request covered. */
class StatusError extends ApiError {}

/**
 * The reason of a 429 that says that the server's watch cache for a kind is being filled. One object that cannot be
 * converted keeps it so, and the message then names that object, whichever namespace was asked for.
 */
export const WATCH_CACHE_DOWN = "WatchCacheDown";

/** The longest Retry-After that is honoured, in seconds. */
const LONGEST_RETRY_AFTER = 300;

/** The error that a `Status` object describes, whether it came as a reply or as a watch event. */
export function errorFromStatus(status: JsonObject, httpCode = 500, retryAfterHeader?: number): ApiError {
  const code = asNumber(status.code) ?? httpCode;
  const details = asObject(status.details);
  const cause = asString(asObjects(details.causes)[0]?.reason);
  const reason =
    cause === "FieldManagerConflict" || cause === "ResourceVersionTooLarge" ? cause : asString(status.reason);
  const seconds = retryAfterHeader ?? asNumber(details.retryAfterSeconds) ?? 0;
  const retryAfter = Math.min(seconds, LONGEST_RETRY_AFTER) * 1000;
  const message = asString(status.message);
  if (code === 401) {
    const advice = "log in again or renew the token";
    return new ApiError(code, reason, `the API server rejected the credentials; ${advice}`, retryAfter);
  }
  if (!message) return new ApiError(code, reason, `the API server answered HTTP ${code}`, retryAfter);
  const cacheDown = message.includes("storage is (re)initializing");
  return new StatusError(code, cacheDown ? WATCH_CACHE_DOWN : reason, message, retryAfter);
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, "BadReply", messageOf(error));
}

const MEANINGS: Readonly<Record<number, string>> = {
  403: "forbidden",
  404: "not found",
  405: "not supported",
  429: "too many requests",
  500: "internal error",
  503: "service unavailable",
  504: "timeout",
};

/**
 * What may be shown to someone who can read only one namespace. `wider` says what the request was for, if it was for
 * more than that namespace.
 */
export function messageForTenant(error: ApiError, wider: string | undefined): string {
  if (error.reason === WATCH_CACHE_DOWN) return "the API server's watch cache for this kind is not ready";
  if (wider === undefined || !(error instanceof StatusError)) return error.message;
  const meaning = MEANINGS[error.code];
  return `the API server answered HTTP ${error.code}${meaning ? ` (${meaning})` : ""} to a request for ${wider}`;
}

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof ApiError && codes.includes(error.code);
}

export function retryAfterOf(error: unknown): number {
  return error instanceof ApiError ? error.retryAfter : 0;
}

/** Whether a write was refused for its size: by the API server, by its etcd client, or by etcd. */
export function isTooLarge(error: unknown): boolean {
  return (
    hasCode(error, 413) ||
    (error instanceof ApiError && /request is too large|message larger than max/.test(error.message))
  );
}
