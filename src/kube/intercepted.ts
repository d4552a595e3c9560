import type { Api } from "./api.ts";

/** The same server, with some calls taken over. */
export function intercepted(api: Api, calls: Partial<Pick<Api, "request" | "stream">>): Api {
  return {
    server: api.server,
    get detectsSilence() {
      return api.detectsSilence;
    },
    request: (request) => api.request(request),
    stream: (request, handler) => api.stream(request, handler),
    close: () => api.close(),
    ...calls,
  };
}
