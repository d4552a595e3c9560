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
    super(404, "NotServed", `the server has no kind ${group ? `${kind}.${group}` : kind}`);
  }
}

/** The longest Retry-After that is honoured, in seconds. */
const LONGEST_RETRY_AFTER = 300;

/** The error that a `Status` object describes, whether it came as a reply or as a watch event. */
export function errorFromStatus(status: JsonObject, httpCode = 500, retryAfterHeader?: number): ApiError {
  const code = asNumber(status.code) ?? httpCode;
  const details = asObject(status.details);
  const cause = asString(asObjects(details.causes)[0]?.reason);
  const reason =
    cause === "FieldManagerConflict" || cause === "ResourceVersionTooLarge" ? cause : asString(status.reason);
  const message =
    code === 401
      ? "the API server rejected the credentials; log in again or renew the token"
      : asString(status.message) || `the API server answered HTTP ${code}`;
  const seconds = retryAfterHeader ?? asNumber(details.retryAfterSeconds) ?? 0;
  return new ApiError(code, reason, message, Math.min(seconds, LONGEST_RETRY_AFTER) * 1000);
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
