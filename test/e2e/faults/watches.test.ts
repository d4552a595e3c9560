import { describe, test } from "vitest";
import { configMap, deployment, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { failure, type Exchange } from "../../support/exchange.ts";
import { DEPLOYMENTS, endingsOf, prepare, stage, type Scene } from "./support/scene.ts";

const plane = useControlPlane();
const KINDS = ["deployments", "resourcegroups", "reposyncs"];
const EXPIRED = `${JSON.stringify({ type: "ERROR", object: failure(410, "Expired") })}\n`;

/** Ends a kind's watch, and keeps its successor from the server, so that what happens next is missed. */
async function interrupt({ proxy }: Scene, resource: string): Promise<Exchange> {
  const watch = await proxy.watchOf(resource);
  const next = proxy.trap({ verb: "watch", resource });
  watch.end();
  return next;
}

/** The times between one request and the next. */
const gaps = (requests: Exchange[]) => requests.slice(1).map(({ at }, index) => at - requests[index]!.at);

describe.concurrent("a watch is 10 s late", () => {
  test.for(KINDS)("%s: the last commit's health does not vouch for the next", async (resource, context) => {
    const scene = await stage(plane, context);
    (await scene.proxy.watchOf(resource)).lag = 10_000;
    const added = deployment(scene.namespace, "added");
    // The reply to a write would bring the group up to date.
    const release = scene.proxy.hold({ verb: "write", resource: "resourcegroups", name: "subject" });
    await scene.reconciler.begin(sha(2), [scene.web, added]);
    await setHealth(scene.api, scene.web, "ready");
    await scene.reconciler.finish({ added: { reconcile: "Timeout" } });
    await scene.othersCarryOn();
    await scene.condition.until("InProgress", { commit: sha(2), message: /^1\/2 ready.*\/added/ });
    context.expect(await endingsOf(scene, 2)).toEqual([]);
    release();
    await setHealth(scene.api, added, "ready");
    await scene.condition.until("Succeeded", { commit: sha(2) });
    await scene.verify();
  });

  test.for(KINDS)("%s: the last commit's failure does not condemn the next", async (resource, context) => {
    const scene = await stage(plane, context);
    await setHealth(scene.api, scene.web, "failed");
    await scene.condition.until("Failed");
    (await scene.proxy.watchOf(resource)).lag = 10_000;
    const added = deployment(scene.namespace, "added");
    await scene.succeed(2, [scene.web, added]);
    // This comes after every late event, none of which may take the ending back.
    await setHealth(scene.api, added, "failed");
    await scene.condition.until("Failed", { commit: sha(2), message: /\/added/ });
    const reasons = await scene.condition.reasons(sha(2));
    context.expect(reasons.slice(reasons.indexOf("Succeeded"))).toEqual(["Succeeded", "Failed"]);
    context.expect(await endingsOf(scene, 2)).toEqual(["Succeeded", "Failed"]);
    await scene.verify();
  });
});

describe.concurrent("an expired version", () => {
  const forms: Record<string, (watch: Exchange) => void> = {
    "a status": (watch) => watch.refuse(410, "Gone"),
    "an event": (watch) => watch.answer(200, EXPIRED),
  };

  test.for(Object.keys(forms))("as %s: a new list finds the deletion that was missed", async (form, context) => {
    const scene = await stage(plane, context);
    const watch = await interrupt(scene, "deployments");
    await scene.api.delete(scene.web);
    forms[form]!(watch);
    await scene.condition.until("Failed", { message: /web: not found/ });
    await scene.succeed(2);
    await scene.verify();
  });

  test.for(KINDS)("of %s: with nothing changed, nothing is written or logged", async (resource, context) => {
    const scene = await stage(plane, context);
    const watch = await scene.proxy.watchOf(resource);
    const [since, began] = [await plane.audit.mark(), Date.now()];
    const lines = scene.stabilizer.logs.length;
    watch.end(EXPIRED);
    await scene.stabilizer.waitForLog(({ watch, msg }) => watch && msg === "watch broken", lines);
    await scene.stabilizer.waitForLog(({ watch, msg }) => watch && msg === "watch live", lines);
    await scene.verify();
    context.expect(scene.proxy.seen({ verb: "list", resource }, began)).not.toEqual([]);
    context.expect(await scene.writes("reposyncs", since)).toEqual([]);
    context.expect(await scene.writes("resourcegroups", since)).toEqual([]);
    context.expect(scene.logged(DEPLOYMENTS)).toEqual([]);
  });

  test("in a continue token: the list starts over, and no object is taken for missing", async (context) => {
    const scene = await prepare(plane, context);
    const objects = Array.from({ length: 510 }, (_, n) => configMap(scene.namespace, `page-${n}`));
    await scene.reconciler.commit(sha(1), objects);
    const continued = (seen: Exchange) => seen.query.has("continue");
    scene.proxy.on(continued, (page) => page.refuse(410, "Expired"), 1);
    await scene.start();
    await scene.condition.until("Succeeded", { message: /^510\/510 ready/ });
    context.expect(scene.proxy.seen(continued).at(0)?.code).toBe(410);
    context.expect(await endingsOf(scene, 1)).toEqual(["Succeeded"]);
    await scene.verify();
  });
});

describe.concurrent("429 with Retry-After is obeyed", () => {
  const throttle = (seen: Exchange) => seen.refuse(429, "TooManyRequests", { "retry-after": "3" });

  test.for([
    { what: "a watch", match: { verb: "watch", resource: "deployments" } },
    { what: "a read of an object", match: { verb: "list", resource: "deployments" } },
    { what: "a write", match: { verb: "write", resource: "reposyncs", name: "subject" } },
  ] as const)("by $what", async ({ match }, context) => {
    const scene = await stage(plane, context);
    // With the group's part done and seen, the end of the apply calls for one read and one write.
    await scene.reconciler.begin(sha(2), [scene.web]);
    await scene.condition.until("InProgress", { commit: sha(2) });
    await setHealth(scene.api, scene.web, "ready");
    await scene.reconciler.finishInventory();
    await scene.settle();
    const watch = await scene.proxy.watchOf("deployments");
    const began = Date.now();
    scene.proxy.on(match, throttle, 2);
    if (match.verb === "watch") {
      watch.end();
      await scene.watchIs("broken", DEPLOYMENTS);
    }
    await scene.reconciler.finishSync();
    await scene.condition.until("Succeeded", { commit: sha(2) });
    const requests = scene.proxy.seen(match, began).slice(0, 3);
    context.expect(requests.map(({ code }) => code).slice(0, 2)).toEqual([429, 429]);
    context.expect(Math.min(...gaps(requests))).toBeGreaterThan(2900);
    context.expect(await scene.metric("stabilizer_api_requests_total", { code: "429" })).toBe(2);
    await scene.verify();
  });

  test("by discovery", async (context) => {
    const scene = await prepare(plane, context);
    await scene.start();
    const discovery = { verb: "get", resource: "" } as const;
    const began = Date.now();
    scene.proxy.on(discovery, throttle, 2);
    await scene.succeed(1);
    const requests = scene.proxy.seen(discovery, began).slice(0, 3);
    context.expect(requests.map(({ code }) => code)).toEqual([429, 429, 200]);
    context.expect(Math.min(...gaps(requests))).toBeGreaterThan(2900);
    context.expect(await endingsOf(scene, 1)).toEqual(["Succeeded"]);
    await scene.verify();
  });
});

describe.concurrent("a server that talks nonsense", () => {
  test.for([
    { what: "a line that is not JSON", text: "<html>\n" },
    { what: "an event that is cut short", text: '{"type":"MODIFIED","object":{"metadata":{"na' },
    { what: "an event with no object", text: '{"type":"DELETED"}\n[]\nnull\n' },
  ])("$what", async ({ text }, context) => {
    const scene = await stage(plane, context);
    for (const resource of KINDS) (await scene.proxy.watchOf(resource)).end(text);
    await scene.regressAndRecover();
    await scene.verify();
    context.expect(await endingsOf(scene, 1)).toEqual(["Succeeded", "Failed", "Succeeded"]);
  });

  test("a reply that is JSON but no list does not make every object missing", async (context) => {
    const scene = await stage(plane, context);
    const [match, began] = [{ verb: "list", resource: "deployments" } as const, Date.now()];
    scene.proxy.on(match, (list) => list.answer(200, '{"status":"ok"}'), 2);
    await scene.succeed(2);
    context.expect(scene.proxy.seen(match, began).length).toBeGreaterThan(2);
    await scene.verify();
    context.expect(await endingsOf(scene, 2)).toEqual(["Succeeded"]);
  });

  test("a reply that is JSON but no discovery document does not make a kind's objects missing", async (context) => {
    const scene = await prepare(plane, context);
    await scene.reconciler.commit(sha(1), [scene.web]);
    const discovery = (seen: Exchange) => seen.url === "/apis";
    scene.proxy.on(discovery, (seen) => seen.answer(200, '{"status":"ok"}'), 3);
    await scene.start();
    await scene.condition.until("Succeeded");
    await scene.verify();
    context.expect(await endingsOf(scene, 1)).toEqual(["Succeeded"]);
  });

  test("the same event, again and again, is not asked for in a tight loop", async (context) => {
    const scene = await stage(plane, context);
    const event = `${JSON.stringify({ type: "ADDED", object: await scene.api.get(scene.web) })}\n`;
    const watch = await scene.proxy.watchOf("deployments");
    const [match, began] = [{ verb: "watch", resource: "deployments" } as const, Date.now()];
    scene.proxy.on(match, (next) => next.answer(200, event), 3);
    watch.end();
    await scene.regressAndRecover();
    context.expect(gaps(scene.proxy.seen(match, began)).at(2)).toBeGreaterThan(700);
    await scene.verify();
  });
});
