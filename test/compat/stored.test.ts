// Each test puts back what a release left in a cluster, and shows by what this build does that it reads it right.
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { conditionOf, entryOf, namespace, Reconciler, startStabilizer } from "../support/index.ts";
import type { KubeObject, User } from "../support/index.ts";
import { useControlPlane } from "../support/vitest.ts";
import { outputOf } from "./build.ts";
import { CRD_SETS, database, extendCrds, prepareCluster, setPhase, SHOP } from "./cluster.ts";
import { RECORDINGS } from "./recordings.ts";
import { FIRST, placeOf, SECOND } from "./scenes.ts";
import { makeCall } from "./stored/inventory.ts";
import { restore, snapshot, withTimesHoursApart } from "./stored/snapshot.ts";

const ACCOUNT = "config-sync-stabilizer";
const NO_DEADLINE_IN_SIGHT = "1000h";

/** A deadline that has passed if it began at the time which `part` finds in the trailer, and not if it began later. */
function deadlineJustPassed(sync: KubeObject, part: RegExp): string {
  const start = Date.parse(part.exec(conditionOf(sync)!.message)![1]!);
  return `${Math.round((Date.now() - start) / 60_000) - 30}m`;
}

describe.for(RECORDINGS)("what $version stored", (recording) => {
  const plane = useControlPlane({ crds: "own" });
  let account: User;

  // The controller has no rights but those of the release's roles.
  beforeAll(async () => {
    await prepareCluster(plane);
    await plane.api.create(namespace(ACCOUNT));
    for (const role of parseAllDocuments(recording.text("roles.yaml"))) await plane.api.create(role.toJS());
    account = await plane.serviceAccount(ACCOUNT, ACCOUNT);
  });

  async function startController(deadline = NO_DEADLINE_IN_SIGHT) {
    const kubeconfig = plane.kubeconfig({ user: account });
    const controller = await startStabilizer(["--kubeconfig", kubeconfig, "--deadline", deadline]);
    onTestFinished(async () => void (await controller.stop("SIGKILL")));
    return controller;
  }

  describe.for(CRD_SETS)("on %s CRDs", (crds) => {
    const folder = `${crds}-crds`;
    const names = recording.list(`${folder}/statuses`).map((file) => file.replace(".yaml", ""));
    beforeAll(() => (crds === "extended" ? extendCrds(plane) : undefined));

    async function restoreSample(name: string): Promise<{ objects: KubeObject[]; report?: object }> {
      const sample = withTimesHoursApart(recording.text(`${folder}/statuses/${name}.yaml`));
      await restore(plane, sample.objects);
      return sample;
    }

    const restoreAll = () => Promise.all(names.map(restoreSample));

    /** The sync as it was stored, a reconciler to carry on with, and a record of the condition from here on. */
    async function restoreSync(name: string) {
      const { objects } = await restoreSample(name);
      const reconciler = new Reconciler(plane.api, placeOf(name));
      const condition = await reconciler.record();
      onTestFinished(() => condition.stop());
      return { sync: objects[0]!, reconciler, condition };
    }

    /** Starts a controller, and waits until it has served a new sync and has nothing left to do. */
    async function startAndSettle(deadline?: string) {
      const witness = await Reconciler.create(plane.api, { namespace: await plane.namespace("witness") });
      const controller = await startController(deadline);
      await plane.api.waitFor(witness.sync, conditionOf);
      await controller.idle();
      await plane.api.delete(witness.sync);
      return controller;
    }

    // Misread, each sample calls for another reason or another group status, and so for a write.
    test("a controller that starts on the conditions and group statuses writes nothing", async () => {
      const stored = (await restoreAll()).flatMap(({ objects }) => objects);
      const since = await plane.audit.mark();
      await startAndSettle();
      const writes = await plane.audit.writes({ user: account.name, since });
      expect(writes.filter((write) => !write.namespace?.startsWith("witness")).map(({ uri }) => uri)).toEqual([]);
      expect(await Promise.all(stored.map((object) => snapshot(plane.api, object)))).toEqual(stored);
    });

    test("status gives the same verdicts, and the same cause for each object", async () => {
      const reports = (await restoreAll()).flatMap(({ report }) => report ?? []);
      const printed = await outputOf(["status", "-o", "json", "--kubeconfig", plane.kubeconfig()]);
      const syncs: any[] = JSON.parse(printed).clusters[0].syncs;
      expect(reports).not.toHaveLength(0);
      expect(reports.map(({ name }: any) => syncs.find((sync) => sync.name === name))).toMatchObject(reports);
    });

    test("generation: a Succeeded does not pass for the result of a spec that changed during the upgrade", async () => {
      const { reconciler, condition } = await restoreSync("root-sync");
      await reconciler.changeSpec({ git: { dir: "prod" } });
      await startAndSettle();
      expect(await condition.reasons(FIRST)).toEqual(["Succeeded", "Pending"]);
    });

    test("same commit: Pending holds until the new spec has been applied", async () => {
      const { reconciler, condition } = await restoreSync("same-commit");
      await startAndSettle();
      expect(await condition.reasons()).toEqual(["Pending"]);
      await reconciler.commit(FIRST, [database("same-commit")]);
      await condition.until("Succeeded");
    });

    test.for([
      ["since", /, since (\S+),/],
      ["spec-since", /, spec \w+ since (\S+)\]/],
    ] as const)("%s: the deadline runs on from the stored time", async ([name, part]) => {
      const { sync, condition } = await restoreSync(name);
      await startAndSettle(deadlineJustPassed(sync, part));
      expect(await condition.reasons()).toEqual(["InProgress", "TimedOut"]);
    });

    test("spec: the deadline runs on for an object that a commit during the upgrade left unchanged", async () => {
      const { sync, reconciler, condition } = await restoreSync("since");
      await reconciler.commit(SECOND, [database("since")]);
      await startAndSettle(deadlineJustPassed(sync, /, since (\S+),/));
      expect(await condition.reasons(SECOND)).toEqual(["TimedOut"]);
    });

    test("sidecar: a standalone controller leaves the condition alone, and a sidecar takes it up", async () => {
      const { condition } = await restoreSync("sidecar");
      await startAndSettle();
      expect(await condition.reasons()).toEqual(["InProgress"]);
      const env = { SYNC_NAME: "sidecar", SCOPE: SHOP };
      const sidecar = await startStabilizer(["--kubeconfig", plane.kubeconfig()], { env });
      onTestFinished(async () => void (await sidecar.stop("SIGKILL")));
      await condition.until("Succeeded");
    });

    test("the grace annotation hides a short InProgress", async () => {
      const { reconciler, condition } = await restoreSync("grace");
      const controller = await startAndSettle();
      await setPhase(plane.api, database("grace"), "Pending");
      await plane.api.waitFor(reconciler.group, (group) => entryOf(group, "grace").status === "InProgress");
      await controller.idle();
      await setPhase(plane.api, database("grace"), "Failed");
      await condition.until("Failed");
      expect(await condition.reasons()).toEqual(["Succeeded", "Failed"]);
    });

    test("clean knows the conditions and group statuses for its own", async () => {
      const stored = (await restoreAll()).flatMap(({ objects }) => objects);
      await outputOf(["clean", "--kubeconfig", plane.kubeconfig()]);
      const cleaned = await Promise.all(stored.map((object) => plane.api.get(object)));
      const isOurs = (object: KubeObject) =>
        conditionOf(object, object.kind === "ResourceGroup" ? "Stalled" : "Stabilizing");
      expect(stored.filter(isOurs)).not.toHaveLength(0);
      expect(cleaned.filter(isOurs).map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([]);
    });

    test("the client finds its inventory up to date, and carries on from it as the release did", async () => {
      const { call, group, later } = recording.read(`${folder}/inventory.yaml`);
      await restore(plane, [group]);
      onTestFinished(() => plane.api.delete(group));
      const user = plane.users.withAllRights();
      await makeCall(plane, call, user);
      expect(await plane.audit.writes({ user: user.name })).toEqual([]);

      for (const { call, result } of later) {
        const actual = await makeCall(plane, call, user);
        expect(actual).toMatchObject(result);
        // A later client may add keys of its own, but must still drop those that the release's calls set.
        for (const field of ["labels", "annotations"] as const) {
          const dropped = Object.keys(group.metadata[field]).filter((key) => !(key in result[field]));
          expect(dropped.filter((key) => key in actual[field])).toEqual([]);
        }
      }
    });
  });
});
