// A stand-in for the kubelet's log endpoint, on loopback. The real API server reaches it through a Node of its own.
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import type { ControlPlane } from "../../support/index.ts";

/** What a container has written. A function answers the request itself. */
export type Log = string | ((response: ServerResponse) => void);

/** Serves the logs of the Pods on the node `name`. With no `previous` log, the container was never restarted. */
export async function startLogServer(plane: ControlPlane, name: string) {
  const logs: { current: Log; previous?: Log } = { current: "" };
  const requests: URL[] = [];
  const server = createServer(plane.tls, (request, response) => {
    const url = new URL(request.url!, "https://127.0.0.1");
    requests.push(url);
    const log = url.searchParams.get("previous") === "true" ? logs.previous : logs.current;
    if (log === undefined) return void response.writeHead(400).end("previous terminated container not found");
    if (typeof log === "function") return log(response);
    const [tailLines, limitBytes] = ["tailLines", "limitBytes"].map((key) => Number(url.searchParams.get(key)));
    const tail = log
      .split(/(?<=\n)/)
      .slice(-tailLines!)
      .join("");
    response.end(Buffer.from(tail).subarray(0, limitBytes || undefined));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const status = {
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: (server.address() as AddressInfo).port } },
  };
  await plane.api.create({ apiVersion: "v1", kind: "Node", metadata: { name }, status });
  return { logs, requests };
}
