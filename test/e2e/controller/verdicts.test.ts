// Verdicts that need more than the object itself: memory, another object, a schema, a clock or a rule file.
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { claim, crd, entryOf, installCrd, job, pod, Reconciler, resource, setHealth } from "../../support/index.ts";
import { sha, temporaryFolder } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "./scenario.ts";

const plane = useControlPlane();
const widget = (namespace, name = "one", spec = {}) => resource("example.com/v1", "Widget", namespace, name, { spec });
beforeAll(() => installCrd(plane.api, crd("example.com", "Widget")));

describe.concurrent("a custom resource", () => {
  test("whose schema promises a status is InProgress for 30 s without one, and then assumed", async (context) => {
    const { reconciler, condition, namespace } = await Scenario.start(plane, context);
    const start = Date.now();
    await reconciler.commit(sha(1), [widget(namespace)]);
    await condition.until("InProgress");
    expect((await condition.until("Succeeded")).message).toMatch(/1 .*assumed/);
    expect(Date.now() - start).toBeGreaterThan(29_000);
  });

  test("with no observedGeneration is not judged by the status of its old spec", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, namespace } = scenario;
    const report = (message) =>
      plane.api.setStatus(widget(namespace), { conditions: [{ type: "Ready", status: "True", message }] }, "operator");
    await reconciler.commit(sha(1), [widget(namespace, "one", { size: 1 })]);
    await report("size 1");
    await condition.until("Succeeded");
    await scenario.settle();
    await reconciler.commit(sha(2), [widget(namespace, "one", { size: 2 })]);
    await condition.until("InProgress", { commit: sha(2) });
    expect(await condition.reasons(sha(2))).not.toContain("Succeeded");
    await report("size 2");
    await condition.until("Succeeded", { commit: sha(2) });
  });
});

describe.concurrent("a Job", () => {
  test("that completed and was removed by its TTL is no failure, after a restart too", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, namespace } = scenario;
    const migration = job(namespace, "migration", { spec: { ttlSecondsAfterFinished: 60 } });
    await reconciler.commit(sha(1), [migration], { ready: false });
    await condition.until("InProgress");
    await setHealth(plane.api, migration, "ready");
    await condition.until("Succeeded");
    await plane.api.delete(migration);
    await plane.api.waitFor(reconciler.group, (now) => entryOf(now, "migration").status === "Current");
    await scenario.settle();
    const entry = entryOf(await plane.api.get(reconciler.group), "migration");
    expect(entry).toMatchObject({ status: "Current", reconcile: "Succeeded" });

    const since = await plane.audit.mark();
    await scenario.restart();
    await scenario.settle();
    expect(await scenario.writes({ since })).toEqual([]);
    expect((await condition.reasons()).slice(-2)).toEqual(["InProgress", "Succeeded"]);
  });

  test("that is deleted before it completes has failed", async (context) => {
    const { reconciler, condition, namespace } = await Scenario.start(plane, context);
    const migration = job(namespace, "migration", { spec: { ttlSecondsAfterFinished: 60 } });
    await reconciler.commit(sha(1), [migration], { ready: false });
    await condition.until("InProgress");
    await plane.api.delete(migration);
    expect((await condition.until("Failed")).message).toContain("/migration");
  });

  test("that is running counts as Current with --kstatus-only", async (context) => {
    const { reconciler, condition, namespace } = await Scenario.start(plane, context, { flags: ["--kstatus-only"] });
    await reconciler.commit(sha(1), [job(namespace, "migration")], { ready: false });
    expect((await condition.until("Succeeded")).commit).toBe(sha(1));
  });
});

describe.concurrent("an unbound claim", () => {
  test.for([
    ["WaitForFirstConsumer", "Succeeded"],
    ["Immediate", "InProgress"],
  ])("of a class that binds %s is %s", async ([volumeBindingMode, reason], context) => {
    const scenario = await Scenario.start(plane, context);
    const { reconciler, condition, namespace } = scenario;
    const fields = { provisioner: "example.com/disks", volumeBindingMode };
    await plane.api.create(resource("storage.k8s.io/v1", "StorageClass", undefined, namespace, fields));
    await reconciler.commit(sha(1), [claim(namespace, "data", { spec: { storageClassName: namespace } })]);
    await condition.until(reason);
    await scenario.settle();
    expect(condition.latest.reason).toBe(reason);
  });
});

describe.concurrent("a sync", () => {
  test("in its own inventory does not wait on itself", async (context) => {
    const scenario = await Scenario.start(plane, context);
    for (const commit of [sha(1), sha(2)])
      await scenario.succeed(commit, [scenario.reconciler.sync, scenario.settings]);
    await scenario.settle();
    const since = await plane.audit.mark();
    await scenario.settle();
    expect(await scenario.writes({ since })).toEqual([]);
    expect(scenario.condition.latest.reason).toBe("Succeeded");
  });

  test("in another's inventory fails it when it has errors", async (context) => {
    const scenario = await Scenario.start(plane, context);
    const child = await Reconciler.create(plane.api, { namespace: scenario.namespace, name: "child" });
    await child.commit(sha("child"), []);
    await scenario.succeed(sha(1), [child.sync]);
    await child.startCommit(sha("broken"));
    await child.failSource();
    expect((await scenario.condition.until("Failed")).message).toContain(`RepoSync ${scenario.namespace}/child`);
  });
});

test.concurrent("Pods are not read for a healthy workload", async (context) => {
  const scenario = await Scenario.start(plane, context);
  await plane.api.create(pod(scenario.namespace, "web"));
  await scenario.restart(() => scenario.reconciler.commit(sha(1), [scenario.web]));
  await scenario.condition.until("Succeeded");
  await scenario.stabilizer.idle();
  expect(await plane.audit.requests({ user: scenario.user.name, resource: "pods" })).toEqual([]);
});

describe.concurrent("rules", () => {
  const rule = (current) => JSON.stringify([{ apiVersion: "example.com/v1", kind: "Widget", current }]);

  /** A file that changes as the kubelet changes a mounted ConfigMap: by swapping a link to its folder. */
  function mountedFile(first: string) {
    const folder = temporaryFolder();
    let version = 0;
    const write = (content: string) => {
      mkdirSync(join(folder, `..${++version}`));
      writeFileSync(join(folder, `..${version}`, "rules.yaml"), content);
      symlinkSync(`..${version}`, join(folder, "..next"));
      renameSync(join(folder, "..next"), join(folder, "..data"));
    };
    write(first);
    symlinkSync("..data/rules.yaml", join(folder, "rules.yaml"));
    return { path: join(folder, "rules.yaml"), write };
  }

  test("are reloaded when the file changes, and kept when the new ones are bad", async (context) => {
    const file = mountedFile(rule("status.colour == 'green'"));
    const { reconciler, condition, stabilizer, namespace } = await Scenario.start(plane, context, {
      flags: ["--rules", file.path],
    });
    await reconciler.begin(sha(1), [widget(namespace)]);
    await plane.api.setStatus(widget(namespace), { colour: "blue" });
    await reconciler.finish();
    await condition.until("InProgress");
    file.write(rule("status.colour == 'blue'"));
    await condition.until("Succeeded");

    const since = stabilizer.logs.length;
    file.write(rule("status.colour =="));
    await stabilizer.waitForLog(
      (line) => JSON.stringify(line).includes("rules.yaml") && /warn|error|[45]0/.test(line.level),
      since,
    );
    await plane.api.setStatus(widget(namespace), { colour: "green" });
    expect((await condition.until("InProgress")).message).toContain("/one");
  });

  test("that fail on one object make it Unknown, and no other", async (context) => {
    const flags = ["--rules", mountedFile(rule("10 / status.size > 1")).path];
    const { reconciler, condition, namespace } = await Scenario.start(plane, context, { flags });
    const [good, bad] = [widget(namespace, "good"), widget(namespace, "bad")];
    await reconciler.begin(sha(1), [good, bad]);
    await plane.api.setStatus(good, { size: 2 });
    await plane.api.setStatus(bad, { size: 0 });
    await reconciler.finish();
    await condition.until("Unobservable", { message: /Widget \S+\/bad/ });
    const group = await plane.api.waitFor(reconciler.group, (now) => entryOf(now, "good").status === "Current");
    expect(entryOf(group, "bad").status).toBe("Unknown");
  });
});
