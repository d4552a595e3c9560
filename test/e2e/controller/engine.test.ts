// The engine's streams, on a real API server and with no controller.
import { expect, onTestFinished, test } from "vitest";
import { Engine } from "../../../src/engine/engine.ts";
import { SyncInformers } from "../../../src/engine/sync-informers.ts";
import { UNRESTRICTED } from "../../../src/inventory/access.ts";
import { openApi } from "../../../src/kube/connect.ts";
import { silent } from "../../../src/util/log.ts";
import { deployment, Reconciler, setHealth, sha, Signal } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";

const plane = useControlPlane();

/** An engine that evaluates every sync of a new namespace, and a record of what it emits. */
async function startEngine(previous = (_session): any => undefined) {
  const namespace = await plane.namespace();
  const user = plane.users.withAllRights();
  const api = await openApi({ kubeconfig: plane.kubeconfig({ user }) });
  const seen = { statuses: [] as any[], transitions: [] as any[], closed: [] as any[], errors: [] as any[] };
  const log = { ...silent, error: (fields) => seen.errors.push(fields) };
  const timing = { deadline: 0, soak: 0, grace: 0, failAfter: 0 };
  const options = { log, timing, access: UNRESTRICTED, statusOptions: {}, confined: false, causeDelay: 1000 };
  const engine = new Engine(api, new SyncInformers(api, { namespace, log }), options);
  onTestFinished(() => {
    engine.stop();
    api.close();
  });

  const emitted = new Signal();
  const record = (list, ...values) => {
    list.push(...values);
    emitted.notify();
  };
  engine.syncChanges$.subscribe(({ open, closed }) => {
    for (const session of open)
      if (!engine.inventoryOf(session)) engine.startEvaluating(session, () => previous(session));
    record(seen.closed, ...closed);
  });
  engine.statuses$.subscribe(
    ({ status }) => status && record(seen.statuses, { ...status, problems: status.problems() }),
  );
  engine.transitions$.subscribe(({ before, after }) =>
    record(
      seen.transitions,
      [before, after].map((sync) => sync.stabilizing?.reason),
    ),
  );
  await engine.informers.start();
  await engine.start();
  const until = (check: () => any) => emitted.until(check, () => `${check}`);
  const statusWith = (reason: string) => until(() => seen.statuses.find((status) => status.reason === reason));
  return { engine, namespace, user, seen, until, statusWith };
}

test("statuses$ follows an object's health as typed data, and the engine writes nothing", async () => {
  const { namespace, user, statusWith } = await startEngine();
  const web = deployment(namespace, "web");
  await (await Reconciler.create(plane.api, { namespace })).commit(sha(1), [web]);
  expect(await statusWith("Succeeded")).toMatchObject({
    sync: { kind: "RepoSync", namespace, name: "repo-sync" },
    rollout: { commit: sha(1) },
    counts: { ready: 1 },
    problems: [],
  });
  await setHealth(plane.api, web, "failed");
  expect((await statusWith("Failed")).problems).toMatchObject([
    { object: { group: "apps", kind: "Deployment", namespace, name: "web" }, phase: "failed", status: "Failed" },
  ]);
  expect(await plane.audit.writes({ user: user.name })).toEqual([]);
});

test("transitions$ has each change of the stored condition, and no other change of the sync", async () => {
  const { namespace, seen, until } = await startEngine();
  const { sync } = await Reconciler.create(plane.api, { namespace });
  const store = (...reasons: string[]) => {
    const conditions = reasons.map((reason) => ({ type: "Stabilizing", status: "False", reason }));
    return plane.api.patch(sync, { status: { conditions } }, { subresource: "status" });
  };
  await store("Pending");
  await plane.api.patch(sync, { metadata: { labels: { unrelated: "change" } } });
  await store("Failed");
  await store();
  await until(() => seen.transitions.length >= 3);
  expect(seen.transitions).toEqual([
    [undefined, "Pending"],
    ["Pending", "Failed"],
    ["Failed", undefined],
  ]);
});

test("a deleted sync's session is closed, and its objects are no longer watched", async () => {
  const { engine, namespace, seen, until, statusWith } = await startEngine();
  const reconciler = await Reconciler.create(plane.api, { namespace });
  await reconciler.commit(sha(1), [deployment(namespace, "web")]);
  const { sync } = await statusWith("Succeeded");
  const watched = () => [...engine.inventories.objects.watches()].map(({ kind }) => kind);
  expect(watched()).toEqual(["Deployment.apps"]);
  await plane.api.delete(reconciler.sync);
  await until(() => seen.closed.length > 0);
  expect([seen.closed.map(({ reference }) => reference), engine.sessions(), watched()]).toEqual([[sync], [], []]);
});

test("an evaluation that throws makes its sync Unobservable until it works again, and no other", async () => {
  let faulty = true;
  const { namespace, seen, until, statusWith } = await startEngine(({ reference }) => {
    if (reference.name === "faulty" && faulty) throw new Error("a fault");
  });
  await (await Reconciler.create(plane.api, { namespace, name: "faulty" })).commit(sha(1), []);
  await (await Reconciler.create(plane.api, { namespace })).commit(sha(1), []);
  expect((await statusWith("Succeeded")).sync.name).toBe("repo-sync");
  expect(await until(() => seen.errors[0])).toMatchObject({ name: "faulty", error: "a fault" });
  expect(await statusWith("Unobservable")).toMatchObject({
    sync: { name: "faulty" },
    note: "the sync cannot be evaluated: a fault",
  });
  faulty = false;
  await until(() => seen.statuses.find(({ sync, reason }) => sync.name === "faulty" && reason === "Succeeded"));
  expect(seen.errors).toHaveLength(1);
});
