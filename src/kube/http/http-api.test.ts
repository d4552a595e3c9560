import { once, setMaxListeners } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test, vi } from "vitest";
import { HttpApi } from "./http-api.ts";

test("many requests may share a signal, with no warning from Node among the log's JSON lines", async (context) => {
  const server = createServer((_, response) => response.end("{}")).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cluster = { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const api = new HttpApi({ name: "test", namespace: "", cluster, user: {} }, {});
  const warn = vi.spyOn(process, "emitWarning");
  context.onTestFinished(() => {
    warn.mockRestore();
    api.close();
    server.close();
  });

  // The default limit differs between versions of Node.
  const { signal } = new AbortController();
  setMaxListeners(10, signal);
  await Promise.all(Array.from({ length: 20 }, () => api.request({ path: "/", signal })));
  expect(warn).not.toHaveBeenCalled();
});
