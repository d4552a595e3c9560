import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, UserError } from "../../util/errors.ts";
import type { Log } from "../../util/log.ts";

export interface Address {
  /** Empty for every interface. */
  readonly host: string;
  readonly port: number;
}

export interface Endpoints {
  readonly metrics: { readonly contentType: string; render(): Promise<string> };
  readonly ready: () => boolean;
  readonly log: Log;
}

type Reply = readonly [status: number, body: string, headers?: Record<string, string>];

/** Serves /metrics, /healthz and /readyz for as long as the process lives. Gives the address that it got. */
export async function serve({ host, port }: Address, endpoints: Endpoints): Promise<string> {
  const server = createServer({ headersTimeout: 10_000, requestTimeout: 10_000 }, (request, response) => {
    void answer(request, endpoints).then(([status, body, headers]) =>
      response.writeHead(status, { "content-type": "text/plain; charset=utf-8", ...headers }).end(body),
    );
  });
  try {
    await once(server.listen(port, host || undefined), "listening");
  } catch (error) {
    throw new UserError(`cannot serve metrics: ${messageOf(error)}; choose another --metrics-address`);
  }
  server.on("error", (error) => endpoints.log.warn({ error: error.message }, "cannot accept a connection"));
  const bound = server.address() as AddressInfo;
  return `${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

async function answer({ method, url = "" }: IncomingMessage, { metrics, ready, log }: Endpoints): Promise<Reply> {
  if (method !== "GET" && method !== "HEAD") return [405, "only GET is served\n", { allow: "GET, HEAD" }];
  switch (url.split("?", 1)[0]) {
    case "/healthz":
      return [200, "ok\n"];
    case "/readyz":
      return ready() ? [200, "ok\n"] : [503, "the first lists are not in\n"];
    case "/metrics":
      try {
        return [200, await metrics.render(), { "content-type": metrics.contentType }];
      } catch (error) {
        log.error({ error: messageOf(error) }, "cannot collect metrics");
        return [500, "cannot collect metrics\n"];
      }
    default:
      return [404, "try /metrics, /healthz or /readyz\n"];
  }
}
