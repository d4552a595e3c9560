// What `status` and `wait` take from the record.
import { expect, test } from "vitest";
import { setHealth, sha } from "../../support/index.ts";
import { env, repository } from "../cli/repository.ts";
import { firstSync, start } from "../cli/scene.ts";
import { RECORDS, stage, useHistoryPlane } from "./scene.ts";

const plane = useHistoryPlane();

const short = (n: number) => sha(n).slice(0, 7);

test("status and a failed wait show the last good commit, since when it fails, and what changed", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded", "Blocked", "Failed");
  for (const command of [["status"], ["status", "--live"], ["wait", "repo-sync", "--commit", sha(3)]]) {
    const { stdout } = await scene.cli(command);
    expect(stdout).toMatch(new RegExp(`last good:? +${short(1)}\n +failing:? +since \\d{4}.*commit ${short(2)}\n`));
    expect(stdout).toMatch(new RegExp(`changed:? +Deployment ${scene.namespace}/web: app=app:1 -> app:3\n`));
    expect(firstSync(await scene.cli([...command, "-o", "json"]))).toMatchObject({
      lastGood: sha(1),
      failingSince: { commit: sha(2) },
      changes: { changed: [{ name: "web" }] },
    });
  }
});

test("a sync that has Succeeded is its own last good commit, even while its record is behind", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded", "Failed");
  scene.proxy.hold({ resource: RECORDS });
  await scene.land(sha(3), "Succeeded");
  for (const command of [["status"], ["status", "repo-sync"], ["wait", "repo-sync"]]) {
    expect(firstSync(await scene.cli([...command, "-o", "json"])).lastGood).toBe(sha(3));
    expect((await scene.cli(command)).stdout).not.toMatch(/last good|failing/);
  }
});

test("status --poll follows the record", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded");
  const polling = start(["status", "--poll", "100ms", ...scene.where]);
  await polling.waitForOutput(/Succeeded/);
  await scene.land(sha(2), "Failed", [scene.web("app:2")]);
  await polling.waitForOutput(new RegExp(`last good +${short(1)}\n.*\n.*app:1 -> app:2`));
  polling.assertRunning();
});

test("wait --recorded answers for a replaced commit by its last reason", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded", "InProgress", "Blocked", "Failed");
  await setHealth(scene.api, scene.web(""), "ready");
  await scene.condition.until("Succeeded");
  await scene.land(sha(5), "Succeeded");
  await setHealth(scene.api, scene.web(""), "failed");
  await scene.condition.until("Failed");
  await scene.land(sha(6), "Succeeded");

  const wait = (n: number, ...flags: string[]) =>
    scene.cli(["wait", "repo-sync", "--commit", short(n), "--recorded", ...flags]);
  const codes = [];
  for (const n of [1, 2, 3, 4, 5, 6]) codes.push((await wait(n)).code);
  expect(codes).toEqual([0, 5, 3, 0, 2, 0]);
  expect((await wait(5)).stdout).toMatch(
    /^Failed: .* as recorded\n.*Succeeded, then Failed.*progress deadline exceeded/s,
  );
  expect(firstSync(await wait(5, "-o", "json"))).toMatchObject({
    exitCode: 2,
    recorded: { commit: sha(5), reason: "Failed" },
  });
  expect((await wait(7, "--timeout", "2s")).code).toBe(4);
});

test("wait --recorded takes no answer from a record that is behind", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded");
  const release = scene.proxy.hold({ resource: RECORDS });
  await setHealth(scene.api, scene.web(""), "failed");
  await scene.condition.until("Failed");
  await scene.land(sha(2), "Succeeded");

  const waiting = start(["wait", "repo-sync", "--commit", sha(1), "--recorded", ...scene.where]);
  await waiting.waitForOutput(/history is behind/);
  release();
  expect((await waiting.waitForExit()).code).toBe(2);
});

test("without --recorded, wait mentions the record and goes on, and a rollback ends it", async () => {
  const scene = await stage(plane);
  await scene.play("Failed", "Succeeded");
  const waiting = start(["wait", "repo-sync", "--commit", sha(1), ...scene.where]);
  await waiting.waitForOutput(new RegExp(`the history has ${short(1)} as Failed.* --recorded`));
  await scene.land(sha(1), "Succeeded");
  expect((await waiting.waitForExit()).code).toBe(0);
});

test("--or-later says when the verdict is a descendant's, and the commit itself had failed", async () => {
  const scene = await stage(plane);
  const { origin, parent, ours, commit } = repository();
  const later = commit("later");
  await scene.land(parent, "Succeeded");
  await scene.land(ours, "Failed");
  await scene.land(later, "Succeeded");

  const wait = (awaited: string) =>
    scene.cli(["wait", "repo-sync", "--commit", awaited, "--or-later"], { cwd: origin, env });
  const said = `this verdict is that of a later commit, ${later.slice(0, 7)}; ${ours.slice(0, 7)} itself had failed`;
  expect(await wait(ours)).toMatchObject({ code: 0, stdout: expect.stringContaining(said) });
  expect(await wait(parent)).toMatchObject({ code: 0, stdout: expect.not.stringContaining("had failed") });
});
