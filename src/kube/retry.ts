// A command has nobody to repeat a read for it, as the controller's queues and watches do. So it retries in place.
import { Backoff } from "../util/backoff.ts";
import { sleep } from "../util/timers.ts";
import type { Api, ApiRequest } from "./api.ts";
import { ApiError } from "./errors.ts";
import { intercepted } from "./intercepted.ts";

/** As many as kubectl makes. */
const RETRIES = 10;

export interface RetryingApi extends Api {
  /** The server's last request to slow down, if it has made one. */
  throttled(): ApiError | undefined;
  /** Repeats a read for as long as it is throttled, or until `close`. For a caller with a time limit of its own. */
  persist<T>(read: () => Promise<T>): Promise<T>;
}

/** Whether the server asked for the request to be sent again later. */
export function isThrottling(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.code === 429 || (error.code >= 500 && error.retryAfter > 0));
}

/** Wraps an `Api` so that a read waits out a 429. */
export function retryingReads(api: Api): RetryingApi {
  const closed = new AbortController();
  let throttled: ApiError | undefined;

  async function retrying<T>(retries: number, send: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const backoff = new Backoff();
    for (; ; retries--) {
      try {
        return await send();
      } catch (error) {
        if (!isThrottling(error)) throw error;
        throttled = error;
        if (retries === 0) throw error;
        const ended = AbortSignal.any(signal ? [closed.signal, signal] : [closed.signal]);
        await sleep(error.retryAfter || backoff.next(), ended);
        if (ended.aborted) throw error;
      }
    }
  }

  const wrapped = intercepted(api, {
    request: (request) => retrying(retriesFor(request), () => api.request(request), request.signal),
    stream: (request, handler) => retrying(retriesFor(request), () => api.stream(request, handler), request.signal),
  });
  return Object.assign(wrapped, {
    throttled: () => throttled,
    persist: <T>(read: () => Promise<T>) => retrying(Infinity, read),
    close: () => {
      closed.abort();
      api.close();
    },
  });
}

/** A write must be decided again by its caller, and the cache of a watch must know that the watch is down. */
function retriesFor({ method = "GET", query }: ApiRequest): number {
  return method === "GET" && !query?.watch ? RETRIES : 0;
}
