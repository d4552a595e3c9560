import { constants } from "node:http2";
import { describe, test } from "vitest";
import {
  configMap,
  PATIENCE,
  poll,
  PROTOCOLS,
  Reconciler,
  setHealth,
  sha,
  type Exchange,
  type Protocol,
} from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { eventsOf } from "../ship/observing.ts";
import { DEPLOYMENTS, endingsOf, GROUPS, isNotable, stage, SYNCS } from "./support/scene.ts";

const plane = useControlPlane();
const WHOLE_OUTAGE = ["watch broken", "watch blind", "watch recovered"];
const SYNC_WRITE = { verb: "write", resource: "reposyncs", name: "subject" } as const;

function overEitherProtocol(protocol: Protocol) {
  test("an outage costs less than a request a second per watch, and a line per change of state", async (context) => {
    const { expect } = context;
    const scene = await stage(plane, context, { protocol });
    const { api, namespace, proxy, stabilizer } = scene;
    // Each of these will want to say that it cannot see, and must not try by itself.
    await Promise.all(
      Array.from({ length: 20 }, async (_, n) => {
        const other = await Reconciler.create(api, { namespace, name: `other-${n}` });
        await other.commit(sha(1), [configMap(namespace, `other-${n}`)]);
      }),
    );
    const announces = ({ resource, body }: Exchange) => resource === "events" && body.includes('"reason":"Succeeded"');
    await proxy.until(() => proxy.seen(announces).length === 21);
    // A reply that the proxy has sent may not have been read yet. The outage would cut it, and its Event would be
    // logged as dropped. So this goes by the controller's own count.
    await poll("the controller to have the reply to every Event", async () => {
      const answered = await scene.metric("stabilizer_api_requests_total", { method: "POST" });
      return answered === proxy.seen({ resource: "events" }).length;
    });
    await stabilizer.idle();
    // Not those that are open, since one may be between two requests.
    const watches = new Set(proxy.seen({ verb: "watch" }).map((w) => w.resource + w.query.get("fieldSelector"))).size;
    const requests = () => scene.metric("stabilizer_api_requests_total");
    const [began, before, lines] = [Date.now(), await requests(), stabilizer.logs.length];
    const restore = proxy.goDown();
    await setHealth(api, scene.web, "failed");
    for (const kind of [DEPLOYMENTS, SYNCS, GROUPS]) await scene.watchIs("blind", kind);
    const [blindAt, connections, whenBlind] = [Date.now(), proxy.connections.length, await requests()];
    await proxy.until(() => proxy.connections.length > connections && Date.now() > blindAt + 15_000);
    const [after, now] = [await requests(), Date.now()];
    const rate = (count: number, from: number) => count / watches / ((now - from) / 1000);
    const [overall, blind] = [rate(after - before, began), rate(after - whenBlind, blindAt)];
    const logged = stabilizer.logs.slice(lines).filter(isNotable);
    await context.annotate(
      `${watches} watches, ${Math.round((now - began) / 1000)} s: ${overall.toFixed(2)} requests/s per watch, ` +
        `${blind.toFixed(2)} once blind; ${logged.length} log lines`,
    );
    expect(Math.max(overall, blind)).toBeLessThan(1);
    // Each watch breaks and goes blind, and writes of syncs and of groups begin to fail. So may those of history.
    const ofHistory = logged.filter(({ msg }) => msg === "cannot write history");
    expect(ofHistory.length, JSON.stringify(ofHistory)).toBeLessThanOrEqual(1);
    expect(logged.length - ofHistory.length, JSON.stringify(logged)).toBeLessThanOrEqual(2 * watches + 2);

    restore();
    await scene.condition.until("Failed");
    await scene.verify();
    for (const kind of [DEPLOYMENTS, SYNCS, GROUPS]) expect(scene.logged(kind)).toEqual(WHOLE_OUTAGE);
  });

  test("a connection goes silent without closing", async (context) => {
    const scene = await stage(plane, context, { protocol });
    // Over HTTP/1.1 a watch is renewed often, and one that is between two connections is spared.
    await scene.proxy.until(() => ["deployments", "reposyncs"].every((kind) => scene.proxy.openWatches(kind).length));
    scene.proxy.silence();
    await scene.reconciler.commit(sha(2), [scene.web], { ready: false });
    await scene.condition.until("InProgress", { commit: sha(2) });
    // Over HTTP/1.1 each watch notices by itself, and a read can bring the commit before this one does.
    await scene.stabilizer.waitForLog(({ watch, msg }) => watch === SYNCS && msg === "watch recovered");
    await scene.verify();
    context.expect(await endingsOf(scene, 2)).toEqual([]);
    context.expect(scene.logged(SYNCS)).toEqual(["watch broken", "watch recovered"]);
    await scene.regressAndRecover();
  });

  test("a load balancer answers for one kind with an error page", async (context) => {
    const { expect } = context;
    const scene = await stage(plane, context, { protocol });
    const watch = await scene.proxy.watchOf("deployments");
    const began = Date.now();
    const mend = scene.proxy.on({ resource: "deployments" }, (seen) => seen.answer(502, "<h1>Bad Gateway</h1>"));
    watch.cut();
    await scene.watchIs("broken", DEPLOYMENTS);
    await scene.othersCarryOn();
    await scene.condition.until("Unobservable", { message: /Deployment \S+\/web: cannot be watched: .*502/ });
    await scene.watchIs("blind", DEPLOYMENTS);
    const seconds = (Date.now() - began) / 1000;
    expect(seconds).toBeGreaterThan(29);
    expect(scene.proxy.seen({ resource: "deployments" }, began).length).toBeLessThan(seconds);

    mend();
    await scene.condition.until("Succeeded");
    await scene.verify();
    expect(scene.logged(DEPLOYMENTS)).toEqual(WHOLE_OUTAGE);
  });

  test("a write commits, and its reply is lost", async (context) => {
    const scene = await stage(plane, context, { protocol });
    const since = await plane.audit.mark();
    scene.proxy.on({ verb: "write", name: "subject" }, (write) => write.commit().then(() => write.cut()));
    await scene.regressAndRecover();
    await scene.verify();
    const accepted = (await scene.writes("reposyncs", since)).filter(({ code }) => code === 200);
    context.expect(accepted).toHaveLength(2);
  });

  test("a write whose reply is lost is still announced and counted, once", async (context) => {
    const scene = await stage(plane, context, { protocol });
    scene.proxy.on({ verb: "write", name: "subject" }, (write) => write.commit().then(() => write.cut()));
    await scene.regressAndRecover();
    const reasons = await poll("the Event of the recovery", async () => {
      const all = (await eventsOf(plane, scene.namespace, 1, "subject")).map(({ reason }) => reason);
      const sinceSucceeded = all.slice(all.indexOf("Succeeded") + 1);
      return sinceSucceeded.at(-1) === "Succeeded" && sinceSucceeded;
    });
    context.expect(reasons).toEqual(["Failed", "Succeeded"]);
    context.expect(await scene.metric("stabilizer_regressions_total", { sync_name: "subject" })).toBe(1);
  });
}

// First, since it is the longest.
test.concurrent("a watch is stuck in a proxy that answers pings", async (context) => {
  const scene = await stage(plane, context);
  const watch = await scene.proxy.watchOf("deployments");
  scene.proxy.hold((seen) => seen === watch);
  await setHealth(scene.api, scene.web, "failed");
  await scene.othersCarryOn();
  await scene.condition.until("Failed", { timeout: 90_000 + PATIENCE });
  await scene.verify();
  context.expect(watch.ended).toBe(true);
});

test.concurrent("an idle HTTP/1.1 connection is closed just as it is used again", async (context) => {
  const scene = await stage(plane, context, { protocol: "HTTP/1.1" });
  await scene.regressAndRecover();
  const watch = await scene.proxy.watchOf("deployments");
  scene.proxy.on({ verb: "watch", resource: "deployments" }, (next) => next.cut(), 1);
  watch.end();
  await scene.regressAndRecover();
  await scene.verify();
  context.expect(scene.logged(DEPLOYMENTS)).toEqual([]);
});

for (const protocol of PROTOCOLS) describe.concurrent(`over ${protocol}`, () => overEitherProtocol(protocol));

describe.concurrent("HTTP/2", () => {
  test("a watch is asked for and never answered, on a connection that answers pings", async (context) => {
    const scene = await stage(plane, context);
    const watch = await scene.proxy.watchOf("deployments");
    const trapped = scene.proxy.trap({ verb: "watch", resource: "deployments" });
    watch.end();
    await trapped;
    await scene.regressAndRecover();
    await scene.verify();
    context.expect(scene.logged(DEPLOYMENTS).at(0)).toBe("watch broken");
  });

  test("GOAWAY moves the watches without a word, and lets a write finish", async (context) => {
    const { expect } = context;
    const scene = await stage(plane, context);
    const watch = await scene.proxy.watchOf("deployments");
    const trapped = scene.proxy.trap(SYNC_WRITE);
    await setHealth(scene.api, scene.web, "failed");
    const write = await trapped;
    const began = Date.now();
    scene.proxy.goAway();
    await scene.proxy.until(() => watch.ended && scene.proxy.openWatches("deployments").length);
    expect(write.ended).toBe(false);
    await write.forward();

    await scene.condition.until("Failed");
    expect(scene.proxy.seen({ verb: "list", resource: "deployments" }, began)).toEqual([]);
    await scene.succeed(2);
    await scene.verify();
    expect([DEPLOYMENTS, SYNCS, GROUPS].flatMap(scene.logged)).toEqual([]);
  });

  test("GOAWAY comes with an error code", async (context) => {
    const scene = await stage(plane, context);
    await scene.proxy.watchOf("deployments");
    scene.proxy.goAway(constants.NGHTTP2_ENHANCE_YOUR_CALM);
    await scene.regressAndRecover();
    await scene.verify();
    context.expect(scene.proxy.connections.length).toBeGreaterThan(1);
  });

  test("a write that was given up reaches the server after a later commit", async (context) => {
    const scene = await stage(plane, context);
    const trapped = scene.proxy.trap(SYNC_WRITE);
    await setHealth(scene.api, scene.web, "failed");
    const write = await trapped;
    write.cut();
    await scene.succeed(2);
    context.expect(await write.commit()).toBe(409);
    await scene.verify();
    context.expect(scene.condition.latest).toMatchObject({ reason: "Succeeded", commit: sha(2) });
  });
});
