import { test } from "vitest";
import { configSyncCrds, installCrd, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { DEPLOYMENTS, endingsOf, GROUPS, stage, SYNCS } from "./support/scene.ts";

// These take the whole control plane away, and so run one at a time.
const plane = useControlPlane();

test("the API server restarts under a commit that has Succeeded", async (context) => {
  const scene = await stage(plane, context, { protocol: "direct" });
  await plane.stopApiServer();
  await scene.watchIs("broken", DEPLOYMENTS);
  await scene.watchIs("broken", SYNCS);
  await plane.startApiServer();

  await scene.verify();
  // A slow start may outlast the 30 s for which a broken watch is borne.
  await scene.condition.until("Succeeded");
  context.expect(await scene.condition.reasons(sha(1))).not.toContain("Failed");
  await scene.regressAndRecover();
});

test("the API server restarts in the middle of a rollout", async (context) => {
  const scene = await stage(plane, context, { protocol: "direct" });
  await scene.reconciler.begin(sha(2), [scene.web]);
  await scene.condition.until("InProgress", { commit: sha(2) });
  await plane.restartApiServer();

  await scene.reconciler.finish({ web: { reconcile: "Timeout" } });
  await scene.verify();
  context.expect(await endingsOf(scene, 2)).toEqual([]);
  await setHealth(scene.api, scene.web, "ready");
  await scene.condition.until("Succeeded", { commit: sha(2) });
});

test("etcd restarts while a write is on its way", async (context) => {
  const scene = await stage(plane, context);
  const trapped = scene.proxy.trap({ verb: "write", resource: "reposyncs", name: "subject" });
  await setHealth(scene.api, scene.web, "failed");
  const write = await trapped;
  await plane.stopEtcd();
  void write.forward().catch(() => {});
  await scene.stabilizer.waitForLog("cannot write status; retrying");
  context.expect(await scene.metric("stabilizer_writes_total", { outcome: "failed" })).toBeGreaterThan(0);
  await plane.startEtcd();

  await scene.condition.until("Failed");
  await scene.succeed(2);
  await scene.verify();
  context.expect(await endingsOf(scene, 2)).toEqual(["Succeeded"]);
});

test("the CRD of the groups is deleted, and created again", async (context) => {
  const scene = await stage(plane, context);
  const definition = configSyncCrds("own").find(({ metadata }) => metadata.name === GROUPS)!;
  await scene.api.delete(definition);
  await scene.condition.until("Pending");
  await scene.watchIs("broken", GROUPS);

  await installCrd(scene.api, definition);
  await scene.succeed(2);
  await scene.settle();
  await scene.verify();
  context.expect(await endingsOf(scene, 2)).toEqual(["Succeeded"]);
});
