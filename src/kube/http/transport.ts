import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import type { Credentials } from "../config/credentials.ts";

/** One request, as both versions of HTTP take it. */
export interface Outgoing {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly body: string | undefined;
  readonly credentials: Credentials;
  /** Whether the reply goes on for as long as the server likes, as a watch's does. */
  readonly endless: boolean;
  /** Aborting it ends the request, and fails the reply's body. */
  readonly signal: AbortSignal;
}

export interface Incoming {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
}

export interface Transport {
  send(request: Outgoing): Promise<Incoming>;
  close(): void;
}

/** The host without the brackets that a URL puts around an IPv6 address. */
export function hostOf(server: URL): string {
  return server.hostname.replace(/^\[|\]$/g, "");
}
