// Without the CRD or the right. The tests follow one another, since the second installs the CRD.
import { expect, test } from "vitest";
import { historyCrd, installCrd, sha, type Stabilizer } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { firstSync } from "../cli/scene.ts";
import { gapsIn, outline, prepare, RECORDS } from "./scene.ts";

const plane = useControlPlane();

const aboutHistory = ({ logs }: Stabilizer) => logs.filter(({ level, msg }) => level > 20 && msg.includes("history"));

test("without the CRD, the commands work as before, and `history` says how to install it", async () => {
  const scene = await prepare(plane);
  await scene.run();
  await scene.land(sha(1), "Failed");

  expect(firstSync(await scene.cli(["status", "-o", "json"]))).toMatchObject({ lastGood: null });
  expect(await scene.cli(["wait", "repo-sync", "--commit", sha(1)])).toMatchObject({
    code: 2,
    stderr: expect.not.stringContaining("history"),
  });
  expect(await scene.cli(["history"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error: the CRD \S+ is not installed; .* kubectl apply -k manifests\/history\n$/),
  });
  const recorded = await scene.cli(["wait", "repo-sync", "--commit", sha(0), "--recorded", "--timeout", "3s"]);
  expect(recorded).toMatchObject({ code: 4, stderr: expect.stringContaining("history is not installed") });
  expect((await scene.cli(["clean", "--history", "--dry-run"])).code).toBe(0);
});

test("one log line says that the CRD is missing, and history begins once it is there", async () => {
  const scene = await prepare(plane);
  const stabilizer = await scene.run();
  for (const n of [1, 2, 3]) await scene.land(sha(n), "Succeeded");
  await stabilizer.waitForLog("doing without history");
  expect(aboutHistory(stabilizer)).toMatchObject([{ error: expect.stringContaining("manifests/history") }]);

  await installCrd(plane.api, historyCrd());
  await scene.land(sha(4), "Succeeded");
  const record = await scene.recorded(sha(4), "Succeeded");
  expect(outline(record)[0]).toBe("4 Succeeded");
  expect(gapsIn(record).length).toBeLessThanOrEqual(1);
  await stabilizer.waitForLog("keeping history");
  expect(aboutHistory(stabilizer)).toHaveLength(2);
});

test("one log line says that the right is missing, and history begins once it is given", async () => {
  await installCrd(plane.api, historyCrd());
  const user = plane.users.withNoRights();
  const apiGroups = ["", "apps", "configsync.gke.io", "kpt.dev", "apiextensions.k8s.io"];
  await plane.grant(user, [{ apiGroups, resources: ["*"], verbs: ["*"] }]);
  const scene = await prepare(plane, user);
  const stabilizer = await scene.run();
  for (const n of [1, 2, 3]) await scene.land(sha(n), "Succeeded");
  await stabilizer.waitForLog("doing without history");
  expect(aboutHistory(stabilizer)).toMatchObject([{ error: expect.stringMatching(/forbidden/) }]);
  expect(await scene.api.find(scene.ref)).toBeUndefined();

  const rule = { apiGroups: ["config-sync-stabilizer.io"], resources: [RECORDS], verbs: ["get", "create", "update"] };
  await plane.grant(user, [rule], scene.namespace);
  await scene.land(sha(4), "Failed");
  expect(outline(await scene.recorded(sha(4), "Failed"))[0]).toBe("4 Failed");
});
