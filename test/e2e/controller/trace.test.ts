// Six commits as Config Sync's own reconciler was recorded making them.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { conditionOf, configMap, deployment, namespace, ROOT_NAMESPACE } from "../../support/index.ts";
import { setHealth, sha, sharedPath, TOKEN } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario, STOCK_GROUP_MANAGER } from "./scenario.ts";

const plane = useControlPlane();

const EXPECTED = [
  ["Pending", "InProgress", "Succeeded"],
  ["Pending", "InProgress", "Failed"],
  ["Pending", "InProgress", "Succeeded"],
  ["Pending", "InProgress", "Blocked"],
  ["Pending", "Blocked"],
  ["Pending", "InProgress", "Succeeded", "InProgress"],
];

async function expectWholeSequence({ condition }: Scenario, commits: string[]) {
  await condition.history.catchUp();
  const seen = condition.transitions.filter(({ commit }) => commit);
  expect(seen.map(({ commit, status, reason }) => `${commits.indexOf(commit) + 1} ${status} ${reason}`)).toEqual(
    EXPECTED.flatMap((reasons, index) =>
      reasons.map((reason) => `${index + 1} ${reason === "InProgress" ? "True" : "False"} ${reason}`),
    ),
  );
}

test("the recorded steps give the whole sequence of conditions, and no other", async (context) => {
  const scenario = await Scenario.start(plane, context, { namespace: ROOT_NAMESPACE, name: "scripted" });
  const { reconciler, condition } = scenario;
  const shop = await plane.namespace("shop");
  const [web, settings, old] = [deployment(shop, "web"), configMap(shop, "settings"), configMap(shop, "old")];
  const bad = configMap(shop, "bad", { data: { "not a key!": "" } });
  async function rollOut(commit, objects) {
    await reconciler.startCommit(commit);
    await condition.until("Pending", { commit });
    await reconciler.resetInventory(objects);
    await reconciler.applyObjects();
    await condition.until("InProgress", { commit });
  }

  await rollOut(sha(1), [web, settings, old]);
  await setHealth(plane.api, web, "progressing");
  await reconciler.reportProgress();
  await setHealth(plane.api, web, "ready");
  await reconciler.finish();
  await condition.until("Succeeded");

  await rollOut(sha(2), [deployment(shop, "web", { image: "app:2" }), settings, old]);
  await setHealth(plane.api, web, "progressing");
  await reconciler.reportProgress();
  await reconciler.finish({ web: { reconcile: "Timeout" } });
  await setHealth(plane.api, web, "failed");
  expect((await condition.until("Failed")).message).toContain(`Deployment ${shop}/web`);
  expect(condition.history.latest.status.lastSyncedCommit).toBe(sha(2));

  await rollOut(sha(3), [web, settings]);
  await setHealth(plane.api, web, "ready");
  await reconciler.finish();
  await condition.until("Succeeded");

  await rollOut(sha(4), [web, settings, bad]);
  await setHealth(plane.api, web, "ready");
  await reconciler.finish();
  await condition.until("Blocked");
  for (let retry = 0; retry < 3; retry++) {
    await reconciler.begin(sha(4), [web, settings, bad]);
    await scenario.settle();
    await reconciler.finish();
  }

  await reconciler.startCommit(sha(5));
  await condition.until("Pending", { commit: sha(5) });
  await reconciler.failSource();
  await condition.until("Blocked", { commit: sha(5) });

  await rollOut(sha(6), [web, settings]);
  await setHealth(plane.api, web, "ready");
  await reconciler.finish();
  await condition.until("Succeeded");
  await setHealth(plane.api, web, "progressing");
  await condition.until("InProgress");

  await expectWholeSequence(scenario, [1, 2, 3, 4, 5, 6].map(sha));
});

test("so does the recording itself", async (context) => {
  const file = sharedPath("traces/stock-reconciler.jsonl");
  context.skip(!file, "../shared/traces is not there");
  const scenario = await Scenario.start(plane, context, { namespace: ROOT_NAMESPACE });
  const { reconciler, condition } = scenario;
  const { api } = plane;
  await api.create(namespace("shop"));
  const commits: string[] = [];
  const reach = (reason) => condition.until(reason, { commit: commits.at(-1) });

  // The recorded spec is left out: with no reconciler-manager there, its second generation was never observed.
  async function replaySync(object) {
    await reconciler.updateSyncStatus((status, sync) => {
      const ours = conditionOf(sync);
      Object.assign(status, object.status, { conditions: [object.status.conditions ?? [], ours ?? []].flat() });
    });
    const commit = conditionOf(object, "Syncing")?.commit;
    if (!commit || commits.includes(commit)) return;
    commits.push(commit);
    await reach("Pending");
  }

  async function replayObject({ apiVersion, kind, metadata, status, ...content }) {
    const { name, namespace, labels, annotations } = metadata;
    const object = { apiVersion, kind, metadata: { name, namespace, labels, annotations }, ...content };
    const present = await api.find(object);
    const sameToken = present?.metadata.annotations[TOKEN] === annotations[TOKEN];
    if (kind === "ConfigMap") return sameToken ? api.delete(object) : api.apply(object);
    if (present?.metadata.generation !== metadata.generation) {
      await api.apply(object, { manager: "reconciler" });
      if (kind === "Deployment") await reach("InProgress");
    } else if (kind === "Deployment") {
      await api.setStatus(object, status);
    } else {
      const judged = status.resourceStatuses.some((entry) => entry.status !== "Unknown");
      await api.setStatus(object, status, judged ? STOCK_GROUP_MANAGER : "reconciler");
    }
  }

  for (const line of readFileSync(file, "utf8").trim().split("\n")) {
    const { note, object } = JSON.parse(line);
    if (object) await (object.kind === "RootSync" ? replaySync(object) : replayObject(object));
    else if (/^commit [2-6]|no new commit/.test(note)) await reach(EXPECTED[commits.length - 1].slice(0, 3).at(-1));
  }
  await reach("InProgress");
  await expectWholeSequence(scenario, commits);
});
