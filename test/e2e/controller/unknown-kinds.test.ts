// Config Sync's error 1021. Each test waits out the real minute.
import { describe, expect, test } from "vitest";
import { crd, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "./scenario.ts";

const plane = useControlPlane();

/** Applies an operator, and leaves out the objects of its kind. Returns the time from which nothing is in progress. */
async function applyWithout({ reconciler, condition, web }: Scenario, group: string) {
  const errorMessage = `KNV1021: No CustomResourceDefinition is defined for the type "Widget.${group}" in the cluster.`;
  await reconciler.startCommit(sha(1));
  await reconciler.updateSyncStatus(({ source }) => (source.errors = [{ code: "1021", errorMessage }]));
  await reconciler.resetInventory([web]);
  await reconciler.applyObjects();
  await reconciler.finishInventory();
  await reconciler.finishSync();
  await condition.until("InProgress", { message: new RegExp(`does not serve Widget.${group} yet`) });
  const readyAt = Date.now();
  await setHealth(plane.api, web, "ready");
  return readyAt;
}

describe.concurrent("an unknown kind", () => {
  test("blocks once nothing has been in progress for a minute", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const readyAt = await applyWithout(scenario, "absent.example.com");
    const { message } = await scenario.condition.until("Blocked", { timeout: 180_000 });
    expect(Date.now() - readyAt).toBeGreaterThanOrEqual(60_000);
    expect(message).toContain("the cluster does not serve Widget.absent.example.com (KNV1021)");
  });

  test("does not block if the operator has brought it, however late the reconciler retries", async (context) => {
    const scenario = await Scenario.start(plane, context, { settings: { deadline: "85s" } });
    await plane.api.create(crd("brought.example.com", "Widget"));
    await applyWithout(scenario, "brought.example.com");
    await scenario.condition.until("TimedOut", { timeout: 180_000 });
    await scenario.succeed(sha(1), [scenario.web]);
    expect(await scenario.condition.reasons()).not.toContain("Blocked");
  });
});
