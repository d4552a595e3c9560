// Commit statuses on a real Gitea, read back from its API.
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { optionalProgram, runCli, setHealth, sha } from "../../support/index.ts";
import { useHistoryPlane } from "../history/scene.ts";
import { startGitea } from "./gitea.ts";
import { notifyFolder, notifyScene } from "./scene.ts";

const plane = useHistoryPlane();
let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  const program = await optionalProgram("gitea");
  if (program) gitea = await startGitea(program);
});
beforeEach(({ skip }) => skip(!gitea));
afterAll(() => gitea?.stop());

const marks = (tokenFile: string) => ({
  ...{ name: "marks", type: "gitea", url: gitea.site, tokenFile },
  repositories: [`${gitea.site}/acme/`],
});

test("a good, a bad, a superseded and a reverted commit each end with the right mark", async () => {
  const scene = await notifyScene(plane, "git@127.0.0.1:ACME/shop.git");
  await scene.notifying([marks(scene.write("token", `${gitea.token}\n`))]);
  const [good, bad, superseded, fix] = [
    await gitea.commit(),
    await gitea.commit(),
    await gitea.commit(),
    await gitea.commit(),
  ];
  const web = scene.web("app:1");
  const rollOut = async (commit: string, objects = [scene.web(`app:${commit}`)]) => {
    await scene.land(commit, "InProgress", objects);
    await scene.settled(commit, "InProgress");
    expect((await gitea.combined(commit)).state).toBe("pending");
  };
  const becomes = async (commit: string, health: "ready" | "failed") => {
    await setHealth(scene.api, web, health);
    await scene.settled(commit, health === "ready" ? "Succeeded" : "Failed");
  };

  await rollOut(good);
  await becomes(good, "ready");
  await rollOut(superseded);
  await rollOut(bad);
  await becomes(bad, "failed");
  // The branch is reset to the good commit.
  await rollOut(good);
  await becomes(good, "ready");
  await rollOut(fix);
  for (const health of ["ready", "failed", "ready"] as const) await becomes(fix, health);

  expect(await Promise.all([good, superseded, bad, fix].map(gitea.states))).toEqual([
    ["pending", "success", "pending", "success"],
    ["pending", "error"],
    ["pending", "failure"],
    ["pending", "success", "failure", "success"],
  ]);
  const context = `stabilizer/prod-eu/${scene.namespace}/repo-sync`;
  const shown = (state: string, description: RegExp) => ({
    state,
    statuses: [{ context, description: expect.stringMatching(description) }],
  });
  expect(await Promise.all([good, superseded, bad, fix].map(gitea.combined))).toMatchObject([
    shown("success", /^Succeeded: 1\/1 ready/),
    shown("failure", new RegExp(`^Superseded by ${bad.slice(0, 7)}`)),
    shown("failure", /^Failed: Deployment .*\/web: .*deadline/i),
    shown("success", /^Succeeded/),
  ]);
});

test("a commit that it does not have is refused, and does not hold up the next", async () => {
  const scene = await notifyScene(plane, `${gitea.site}/acme/shop`);
  await scene.notifying([marks(scene.write("token", gitea.token))]);
  const next = await gitea.commit();
  await scene.land(sha(1), "Blocked");
  await scene.land(next, "Succeeded");
  const deliveries = await scene.settled(next, "Succeeded");
  expect(deliveries).toContainEqual(
    expect.objectContaining({ reason: "Blocked", state: "refused", detail: "404 Not Found" }),
  );
  expect((await gitea.combined(next)).state).toBe("success");
});

test("notify test checks the token, and marks the commit that it is given", async () => {
  const { write, configure } = notifyFolder();
  const send = (token: string, ...flags: string[]) =>
    runCli(["notify", "test", "--notify", configure(marks(write("token", token))), ...flags]);
  expect(await send(gitea.token)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^marks \(gitea\): logged in: 200/),
  });
  expect(await send("wrong-token")).toMatchObject({ code: 1, stdout: expect.stringContaining("401 Unauthorized") });

  const commit = await gitea.commit();
  const marked = await send(gitea.token, "--repository", `${gitea.site}/acme/shop`, "--commit", commit);
  expect(marked).toMatchObject({ code: 0, stdout: "marks (gitea): delivered: 201 Created\n" });
  expect((await gitea.combined(commit)).statuses).toMatchObject([{ context: "stabilizer/prod-eu/sample/notify-test" }]);
});
