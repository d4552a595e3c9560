// Servers that the API server itself calls: on loopback, at a port that stays ours while they play dead.
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { Duplex } from "node:stream";
import { json } from "node:stream/consumers";
import type { TestContext } from "vitest";
import { conditionOf, poll, resource, type ControlPlane } from "../../../support/index.ts";
import { failure } from "../../../support/exchange.ts";
import { listen } from "../../../support/proxy.ts";

type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

const reply = (response: ServerResponse, code: number, body: object) =>
  response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(body));

async function startBackend(plane: ControlPlane, { onTestFinished }: TestContext, handler: Handler) {
  let alive = true;
  // `closeAllConnections` would spare those that are still in their TLS handshake.
  const sockets: Duplex[] = [];
  const server = createServer(plane.tls, handler).on("connection", (socket) =>
    alive ? sockets.push(socket) : socket.destroy(),
  );
  const port = await listen(server);
  const die = () => {
    alive = false;
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  onTestFinished(() => {
    server.close();
    die();
  });
  return { port, die, revive: () => void (alive = true) };
}

/** A conversion webhook that changes nothing but the version. It fails on an object with the `refused` name, and names it. */
export async function conversionWebhook(plane: ControlPlane, context: TestContext, refused?: string) {
  const backend = await startBackend(plane, context, async (incoming, response) => {
    const { request, ...review } = (await json(incoming).catch(() => ({}))) as any;
    const convertedObjects = request?.objects.map((o: object) => ({ ...o, apiVersion: request.desiredAPIVersion }));
    const bad = convertedObjects?.find((o: any) => o.metadata.name === refused)?.metadata;
    const result = bad
      ? { status: "Failure", message: `cannot convert ${bad.namespace}/${bad.name}` }
      : { status: "Success" };
    reply(response, 200, {
      ...review,
      response: { uid: request?.uid, result, convertedObjects },
    });
  });
  const clientConfig = { url: `https://127.0.0.1:${backend.port}/`, caBundle: btoa(plane.ca) };
  const conversion = { strategy: "Webhook", webhook: { conversionReviewVersions: ["v1"], clientConfig } };
  return { ...backend, conversion };
}

/** An aggregated API with one Gauge, which never changes. Like the metrics API, it may be unable to watch. */
export async function aggregatedApi(plane: ControlPlane, context: TestContext, namespace: string, watches = true) {
  const group = `${namespace}.aggregated.example`;
  const apiVersion = `${group}/v1`;
  const metadata = { uid: "1", resourceVersion: "1" };
  const object = resource(apiVersion, "Gauge", namespace, "pressure", { metadata });
  const verbs = watches ? ["get", "list", "watch"] : ["get", "list"];
  const resources = [{ name: "gauges", singularName: "gauge", kind: "Gauge", namespaced: true, verbs }];
  const backend = await startBackend(plane, context, ({ url = "" }, response) => {
    if (url === `/apis/${apiVersion}`) {
      return reply(response, 200, { kind: "APIResourceList", apiVersion: "v1", groupVersion: apiVersion, resources });
    }
    if (!url.includes("/gauges")) return reply(response, 404, failure(404, "NotFound"));
    if (!url.includes("watch=true")) {
      return reply(response, 200, { apiVersion, kind: "GaugeList", metadata, items: [object] });
    }
    if (!watches) return reply(response, 405, failure(405, "MethodNotAllowed"));
    return response.writeHead(200, { "content-type": "application/json" }).flushHeaders();
  });

  const spec = { type: "ExternalName", externalName: "127.0.0.1" };
  await plane.api.create(resource("v1", "Service", namespace, "gauges", { spec }));
  const service = { namespace, name: "gauges", port: backend.port };
  const registration = resource("apiregistration.k8s.io/v1", "APIService", undefined, `v1.${group}`, {
    spec: { group, version: "v1", service, insecureSkipTLSVerify: true, groupPriorityMinimum: 1, versionPriority: 1 },
  });
  await plane.api.create(registration);
  context.onTestFinished(() => plane.api.delete(registration));
  await plane.api.waitFor(registration, (now) => conditionOf(now, "Available")?.status === "True");
  await poll("the aggregated API to answer", () => plane.api.collection(object).catch(() => false));
  return { ...backend, object };
}
