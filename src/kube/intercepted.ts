import type { Api } from "./api.ts";

/** Wraps an `Api`, replacing the given methods. */
export function intercepted(api: Api, calls: Partial<Pick<Api, "request" | "stream">>): Api {
  return {
    server: api.server,
    clock: api.clock,
    get detectsSilence() {
      return api.detectsSilence;
    },
    request: (request) => api.request(request),
    stream: (request, handler) => api.stream(request, handler),
    close: () => api.close(),
    ...calls,
  };
}
