import { expect, test } from "vitest";
import { entryOf, poll, resourceGroup, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "./scenario.ts";

const plane = useControlPlane();
const written = (group) => plane.api.waitFor(group, (now) => entryOf(now, "settings"));

/** The most passes that the log shows in flight at once. Fails if two were for one object. */
function mostInFlight(logs) {
  const running = new Set();
  let most = 0;
  for (const { msg, key } of logs) {
    if (msg === "pass finished") running.delete(key);
    if (msg !== "pass started") continue;
    expect(running).not.toContain(key);
    most = Math.max(most, running.add(key).size);
  }
  return most;
}

test.concurrent.for([1, 3])("--max-concurrent-reconciles %i bounds the passes", async (limit, context) => {
  const flags = ["--max-concurrent-reconciles", String(limit)];
  const scenario = await Scenario.start(plane, context, { flags, proxied: true });
  const { proxy, namespace, settings } = scenario;
  const groups = Array.from({ length: 8 }, (_, n) => resourceGroup(namespace, `package-${n}`, [settings]));
  const release = proxy.hold(({ method, url }) => method === "PATCH" && url.includes("/resourcegroups/"));
  // All eight are in the first list, so all are due at once.
  await scenario.restart(() => Promise.all(groups.map((group) => plane.api.create(group))));
  await proxy.until(() => proxy.held.length >= limit);
  await plane.audit.mark();
  expect(proxy.held).toHaveLength(limit);
  release();
  await Promise.all(groups.map(written));
  await scenario.stabilizer.idle();
  expect(mostInFlight(scenario.stabilizer.logs)).toBe(limit);
});

test.concurrent("after a start the condition is written first, then the group, and then the Event", async (context) => {
  const scenario = await Scenario.start(plane, context, { proxied: true });
  const { proxy, reconciler, settings, user } = scenario;
  await scenario.condition.until("Pending");
  let [since, release] = [0, () => {}];
  await scenario.restart(async () => {
    await reconciler.commit(sha(1), [settings]);
    since = await plane.audit.mark();
    release = proxy.hold(({ method, url }) => method === "PATCH" && url.includes("/reposyncs/"));
  });
  const writes = async () => (await plane.audit.writes({ user: user.name, since })).map(({ resource }) => resource);
  await proxy.until(() => proxy.held.length > 0);
  // The group has had its turn, and has let it pass.
  await scenario.stabilizer.waitForOutput(/"key":"ResourceGroup[^\n]*"skipped"/);
  release();
  await poll("the Event", async () => (await writes()).includes("events"));
  expect(await writes()).toEqual(["reposyncs", "resourcegroups", "events"]);
});

test.concurrent("a group whose write hangs delays no other", async (context) => {
  const scenario = await Scenario.start(plane, context, { proxied: true });
  const { proxy, namespace, settings } = scenario;
  const release = proxy.hold(({ url }) => url.includes("/resourcegroups/slow/status"));
  const slow = await plane.api.create(resourceGroup(namespace, "slow", [settings]));
  await proxy.until(() => proxy.held.length > 0);
  await scenario.succeed(sha(1));
  expect((await plane.api.get(slow)).status?.resourceStatuses).toBeUndefined();
  release();
  await written(slow);
});

test.concurrent("a refused write is retried until it is allowed", async (context) => {
  const user = plane.users.withNoRights();
  await plane.grant(user, [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list", "watch"] }]);
  const scenario = await Scenario.start(plane, context, { user });
  await scenario.reconciler.commit(sha(1), [scenario.settings]);
  await scenario.stabilizer.waitForOutput(/forbidden/i);
  await plane.grant(user, [{ apiGroups: ["*"], resources: ["*/status"], verbs: ["patch"] }]);
  await scenario.condition.until("Succeeded");
  expect((await scenario.writes({ resource: "reposyncs" })).map(({ code }) => code).join(" ")).toMatch(/^403.* 200$/);
});
