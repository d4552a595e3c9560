import { once, setMaxListeners } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer, type AddressInfo } from "node:net";
import { expect, test, vi } from "vitest";
import { HttpApi } from "./http-api.ts";

// Node prints a warning as plain text, among the log's JSON lines.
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
])("many requests on one signal are $fate with no warning of a leak", async ({ fate, scheme, start }, context) => {
  const server = start().listen(0, "127.0.0.1");
  await once(server, "listening");
  const cluster = { server: `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const api = new HttpApi({ name: "test", namespace: "", cluster, user: {} }, {});
  const warn = vi.spyOn(process, "emitWarning");
  context.onTestFinished(() => {
    warn.mockRestore();
    api.close();
    server.close();
  });

  const { signal } = new AbortController();
  // The default limit differs between versions of Node.
  setMaxListeners(10, signal);
  const results = await Promise.allSettled(Array.from({ length: 20 }, () => api.request({ path: "/", signal })));
  expect(results.filter(({ status }) => status === fate)).toHaveLength(20);
  expect(warn).not.toHaveBeenCalled();
});
