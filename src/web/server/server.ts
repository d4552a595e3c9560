import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { UserError } from "../../util/errors.ts";
import { LOOPBACK, noStore, ownOriginOnly, readOnly, strictHeaders, tokenOnly } from "./guards.ts";

/** The JSON of `PageFiles`, which the build puts here. */
declare const STABILIZER_PAGE: string;

/** By the path that each is served at. */
type PageFiles = Record<string, { readonly type: string; readonly text: string }>;

const LISTEN_ERRORS: Readonly<Record<string, string>> = {
  EADDRINUSE: "is in use",
  EACCES: "needs privileges",
};

/**
 * Serves the page on loopback, and gives its URL. Port 0 is any free one. `dataRoutes` is called once the port is ours,
 * so that no cluster is read by a command that then fails.
 */
export async function servePage(wantedPort: number, dataRoutes: () => Hono): Promise<string> {
  const server = createServer();
  await once(server.listen(wantedPort, LOOPBACK), "listening").catch((error: NodeJS.ErrnoException) => {
    const problem = LISTEN_ERRORS[error.code ?? ""];
    throw problem ? new UserError(`port ${wantedPort} ${problem}; choose another, or leave --port out`) : error;
  });
  const { port } = server.address() as AddressInfo;
  const token = randomBytes(24).toString("hex");

  const app = new Hono().use(strictHeaders, noStore, ownOriginOnly(port), readOnly);
  // These hold no cluster data. Without the token, the page says how to get it.
  for (const [path, { type, text }] of Object.entries(JSON.parse(STABILIZER_PAGE) as PageFiles)) {
    app.get(path, (c) => c.body(text, 200, { "Content-Type": `${type}; charset=utf-8` }));
  }
  app.use("/internal/*", tokenOnly(token)).route("/internal", dataRoutes());
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  server.on("request", (request, response) => void listener(request, response));
  return `http://${LOOPBACK}:${port}/?token=${token}`;
}
