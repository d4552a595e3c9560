// Where older versions of Config Sync write differently. stock.test.ts runs beside the real ones.
import { describe, expect, test } from "vitest";
import { configMap, entryOf, inventoryRef, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "./scenario.ts";

const plane = useControlPlane();

describe.concurrent("a reconciler of 1.20 or earlier", () => {
  test.for(["never", "auto"])("has each change of members judged, with --group-status %s", async (mode, context) => {
    const scenario = await Scenario.start(plane, context, { version: "1.20", flags: [`--group-status=${mode}`] });
    const { reconciler, web, settings } = scenario;
    const inventories = [[], [web], [web, settings], [settings, web], [web], []];
    for (const [n, objects] of inventories.entries()) {
      await scenario.succeed(sha(n), objects);
      if (mode === "never" || n === 0) continue;
      await plane.api.waitFor(
        reconciler.group,
        (group) => group.status.observedGeneration === group.metadata.generation,
      );
    }
  });

  test("gets no ending and no write between the spec that drops a pruned object and its status", async (context) => {
    const scenario = await Scenario.start(plane, context, { version: "1.20" });
    const { reconciler, condition, web, namespace } = scenario;
    await scenario.succeed(sha(1), [web, configMap(namespace, "old")]);
    await reconciler.begin(sha(2), [web]);
    await setHealth(plane.api, web, "ready");
    await reconciler.pruneObjects();
    await plane.api.patch(reconciler.group, { spec: { resources: [inventoryRef(web)] } });
    await scenario.settle();
    const since = await plane.audit.mark();
    // The sync's watch may be ahead of the group's.
    await reconciler.finishSync();
    await scenario.settle();
    expect(await scenario.writes({ since, resource: "resourcegroups" })).toEqual([]);
    expect(await condition.reasons(sha(2))).not.toContain("Succeeded");

    const entry = { ...inventoryRef(web), status: "Unknown", strategy: "Apply", actuation: "Succeeded" };
    await plane.api.setStatus(
      reconciler.group,
      () => ({ observedGeneration: 1, resourceStatuses: [entry] }),
      "reconciler",
    );
    await condition.until("Succeeded", { commit: sha(2) });
  });
});

describe.concurrent("--group-status auto", () => {
  test.for(["resource-group", "manager"])(
    "leaves a group to the controller that writes as %s",
    async (manager, context) => {
      const scenario = await Scenario.start(plane, context, { version: "1.20" });
      const { reconciler, condition, web } = scenario;
      await scenario.succeed(sha(1));
      await plane.api.waitFor(reconciler.group, (group) => entryOf(group, "web").status === "Current");
      // It begins each pass with this write.
      const start = ({ status }) => Object.assign(status.conditions[0], { status: "True", reason: "StartReconciling" });
      await plane.api.update(reconciler.group, start, { manager, subresource: "status" });
      const since = await plane.audit.mark();

      await scenario.succeed(sha(2), [web]);
      await setHealth(plane.api, web, "failed");
      await condition.until("Failed");
      await scenario.settle();
      expect(await scenario.writes({ since, resource: "resourcegroups" })).toEqual([]);
    },
  );
});
