// The routes that give cluster data. They are internal, and only the page of the same build may rely on them.
import { Hono, type Context } from "hono";
import { streamSSE } from "hono/streaming";
import type { SyncScope } from "../../engine/sync-listing.ts";
import type { Keyed, SyncId, TreeNode } from "../protocol.ts";
import type { ClusterFeed } from "./cluster-feed.ts";
import type { ClusterReader } from "./cluster-reader.ts";
import { fleetScreen } from "./fleet-screen.ts";
import { readCrashLog, readDetails } from "./object-details.ts";
import { findNode, syncScreen, unknownContextScreen } from "./sync-screen.ts";
import { serialize, updatesOf, type Screen } from "./updates.ts";

const NOTICE = "This JSON is internal, and may change in any release. Use stabilizer status -o json.";

export function dataRoutes(feeds: readonly ClusterFeed[], scope: SyncScope): Hono {
  const fleet = fleetScreen(feeds, scope);
  const feedOf = ({ context }: SyncId): ClusterFeed | undefined => feeds.find((feed) => feed.context === context);

  async function aboutNode(c: Context, read: (reader: ClusterReader, node: TreeNode) => unknown): Promise<Response> {
    const id = syncIdOf(c);
    const feed = feedOf(id);
    const [report, reader] = [feed?.reportOf(id), feed?.reader];
    const node = report && reader && findNode(report, reader, c.req.query("object") ?? "");
    if (!node) return c.text("The sync has no such object.", 404);
    return c.body(serialize(await read(reader, node)), 200, { "Content-Type": "application/json" });
  }

  return new Hono()
    .use((c, next) => {
      c.header("X-Internal", NOTICE);
      return next();
    })
    .get("/ping", (c) => c.body(null, 204))
    .get("/fleet", (c) => stream(c, fleet))
    .get("/sync", (c) => {
      const id = syncIdOf(c);
      const feed = feedOf(id);
      return stream(c, feed ? syncScreen(feed, id, new Set(c.req.queries("open"))) : unknownContextScreen(id.context));
    })
    .get("/object", (c) => aboutNode(c, readDetails))
    .get("/log", (c) => aboutNode(c, readCrashLog));
}

function syncIdOf(c: Context): SyncId {
  const { context = "", kind = "", namespace = "", name = "" } = c.req.query();
  return { context, kind, namespace, name };
}

function stream<Parts extends object, Row extends Keyed>(c: Context, screen: Screen<Parts, Row>): Response {
  return streamSSE(c, async (events) => {
    const closed = new AbortController();
    events.onAbort(() => closed.abort());
    await events.write(`: ${NOTICE}\n\n`);
    for await (const update of updatesOf(screen, closed.signal)) await events.writeSSE({ data: serialize(update) });
  });
}
