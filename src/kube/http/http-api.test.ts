import { once, setMaxListeners } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer, type AddressInfo, type Server } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { HttpApi } from "./http-api.ts";

// Node prints a warning as plain text, among the log's JSON lines.
async function connectTo(server: Server, scheme: string) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cluster = { server: `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const api = new HttpApi({ name: "test", namespace: "", cluster, user: {} }, {});
  const warn = vi.spyOn(process, "emitWarning");
  onTestFinished(() => {
    warn.mockRestore();
    api.close();
    server.close();
  });
  return { api, warn };
}

test.for([
  {
    fate: "fulfilled",
    scheme: "http",
    start: () => createHttpServer((_, response) => response.end("{}")),
  },
  {
    fate: "rejected",
    scheme: "https",
    start: () => createServer((socket) => socket.resetAndDestroy()),
  },
])("many requests on one signal are $fate with no warning of a leak", async ({ fate, scheme, start }) => {
  const { api, warn } = await connectTo(start(), scheme);
  const { signal } = new AbortController();
  // The default limit differs between versions of Node.
  setMaxListeners(10, signal);
  const results = await Promise.allSettled(Array.from({ length: 20 }, () => api.request({ path: "/", signal })));
  expect(results.filter(({ status }) => status === fate)).toHaveLength(20);
  expect(warn).not.toHaveBeenCalled();
});

test("a read gets past many idle connections that were closed, with no warning of a leak", async () => {
  const used = new Set();
  const server = createHttpServer(({ socket }, response) => {
    if (used.has(socket)) return void socket.resetAndDestroy();
    used.add(socket);
    response.end("{}");
  });
  const { api, warn } = await connectTo(server, "http");
  await Promise.all(Array.from({ length: 20 }, () => api.request({ path: "/" })));
  expect(used.size).toBe(20);
  expect(await api.request({ path: "/" })).toEqual({});
  expect(warn).not.toHaveBeenCalled();
});
