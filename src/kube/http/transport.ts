import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import type { Credentials } from "../config/credentials.ts";

export const CONNECT_TIMEOUT = 10_000;

/** A request, in the form that both the HTTP/1.1 and the HTTP/2 transport accept. */
export interface Outgoing {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly body: string | undefined;
  readonly credentials: Credentials;
  /** Whether the response is streamed until the server ends it, as a watch's is. */
  readonly streaming: boolean;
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

export function portOf(server: URL): number {
  return Number(server.port || (server.protocol === "https:" ? 443 : 80));
}

/** Rejects as soon as the signal aborts. The work is not stopped. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason as Error);
    signal.addEventListener("abort", () => reject(signal.reason as Error));
    work.then(resolve, reject);
  });
}
