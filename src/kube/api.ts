import type { JsonObject } from "../util/json.ts";
import type { ServerClock } from "./server-clock.ts";

export interface ApiRequest {
  /** @default "GET" */
  readonly method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly path: string;
  /** Parameters that are undefined or empty are left out. */
  readonly query?: Readonly<Record<string, string | undefined>>;
  /** Sent as JSON. */
  readonly body?: unknown;
  /** @default "application/json" */
  readonly contentType?: string;
  /** @default "application/json" */
  readonly accept?: string;
  /**
   * For `stream`, if the reply is plain text such as a log: how many bytes of it to read. Empty lines, and a last one
   * with no newline, are then passed on too.
   */
  readonly textLimit?: number;
  /**
   * For `request`, if the reply is a list: may be given each item as it arrives, so that the reply is never in memory
   * as a whole. The items that it is given are left out of the result.
   */
  readonly onItem?: (item: JsonObject) => void;
  /**
   * For a list with `onItem`, or a watch: may be shown the metadata of a large object while the rest is on its way. If it
   * says no, the item or the event is left out.
   */
  readonly wants?: (object: JsonObject) => boolean;
  /** Timeout for the whole response, in milliseconds. @default 60_000 */
  readonly timeout?: number;
  /** Whether the time that an exec plugin takes counts against the timeout of a read. */
  readonly timeoutIncludesLogin?: boolean;
  readonly signal?: AbortSignal;
}

export interface LineHandler {
  /** The server has accepted the request. */
  opened(): void;
  line(text: string): void;
}

/** A client for one API server that works with raw JSON. Both methods reject with an `ApiError`. */
export interface Api {
  readonly server: string;
  /** Whether a dead connection is detected even when it is idle, as it is by HTTP/2 pings. */
  readonly detectsSilence: boolean;
  readonly clock: ServerClock;
  request(request: ApiRequest): Promise<JsonObject>;
  /** Reads the reply line by line, and resolves when the server ends it. */
  stream(request: ApiRequest, handler: LineHandler): Promise<void>;
  close(): void;
}
