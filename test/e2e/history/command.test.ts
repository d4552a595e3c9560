// `stabilizer history`, and `clean --history`.
import { expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { bindRole, configMap, Reconciler, recordOf, runCli, sha } from "../../support/index.ts";
import { env, git, repository } from "../cli/repository.ts";
import { contexts, firstSync } from "../cli/scene.ts";
import { read } from "../ship/overlays.ts";
import { stage, useHistoryPlane } from "./scene.ts";

const plane = useHistoryPlane({ controllerManager: ["clusterrole-aggregation"] });

const short = (n: number) => sha(n).slice(0, 7);
const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);

test("it lists rollouts newest first, and shows one in full", async () => {
  const scene = await stage(plane);
  const web = `Deployment ${scene.namespace}/web`;
  await scene.play("Succeeded", "InProgress", "Failed");

  const { code, stdout, stderr } = await scene.cli(["history"]);
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout.split("\n").map((line) => line.trim().replace(/ +/g, " "))).toEqual([
    "test",
    `RepoSync ${scene.namespace}/repo-sync`,
    expect.stringMatching(`^last good ${short(1)}, started `),
    expect.stringMatching(`^failing since .* ago\\), commit ${short(3)}$`),
    "COMMIT OUTCOME STARTED TOOK CHANGES",
    expect.stringMatching(`^${short(3)} Failed \\S+ ago \\S+ 1 changed$`),
    `${web}: progress deadline exceeded`,
    expect.stringMatching(`^${short(2)} Superseded while InProgress \\S+ ago - `),
    expect.stringMatching(`^${short(1)} Succeeded \\S+ ago \\S+ 1 added$`),
    "",
  ]);

  const full = await scene.cli(["history", "repo-sync", "--commit", short(3)]);
  expect(full.stdout).toMatch(new RegExp(`commit +${sha(3)}, generation 1\n.*timeline .*Z Failed: 0/1 ready`, "s"));
  expect(full.stdout).toMatch(new RegExp(`changed +${web}: app=app:2 -> app:3\n +problems .*\n +${web}: progress`));
  expect(await scene.cli(["history", "--commit", short(9)])).toMatchObject({
    code: 4,
    stderr: `no rollout of ${short(9)} is recorded\n`,
  });
});

test("JSON and YAML have the documented shape", async () => {
  const scene = await stage(plane);
  const { namespace } = scene;
  await scene.play("Succeeded", "Failed");
  const web = { group: "apps", kind: "Deployment", namespace, name: "web" };

  const document = JSON.parse((await scene.cli(["history", "--commit", sha(2), "-o", "json"])).stdout);
  const rollout = {
    ...{ number: 2, commit: sha(2), generation: 1, startedAt: TIME, outcome: "Failed", reason: "Failed" },
    transitions: expect.arrayContaining([
      { time: TIME, reason: "Failed", message: expect.stringContaining("1 failed") },
    ]),
    worst: { reason: "Failed", time: TIME },
    problems: [{ ...web, message: "progress deadline exceeded", cause: null, failed: true, inherited: false }],
    changes: {
      changed: [{ ...web, images: [{ container: "app", before: "app:1", after: "app:2" }] }],
      ...{ added: [], pruned: [], unknown: [], comparedWith: sha(1) },
    },
  };
  const sync = { kind: "RepoSync", namespace, name: "repo-sync", lastGood: sha(1), rollouts: [rollout] };
  expect(document).toEqual({
    clusters: [{ context: "test", error: null, syncs: [{ ...sync, failingSince: { time: TIME, commit: sha(2) } }] }],
  });
  expect(parse((await scene.cli(["history", "--commit", sha(2), "-o", "yaml"])).stdout)).toEqual(document);
});

test("--last-good prints the hash alone, exits 4 without one, and does not choose among syncs", async () => {
  const scene = await stage(plane);
  await scene.play("Failed");
  expect(await scene.cli(["history", "--last-good"])).toMatchObject({ code: 4, stdout: "" });
  await scene.land(sha(2), "Succeeded");
  await scene.land(sha(3), "Blocked");
  await scene.recorded(sha(3), "Blocked");
  expect(await scene.cli(["history", "--last-good"])).toMatchObject({ code: 0, stdout: `${sha(2)}\n`, stderr: "" });

  const other = await Reconciler.create(scene.api, { namespace: scene.namespace, name: "other" });
  await other.commit(sha(7), [configMap(scene.namespace, "settings")]);
  await scene.api.waitFor(recordOf(other.sync), ({ lastGood }: any) => lastGood);
  expect(await scene.cli(["history", "--last-good"])).toMatchObject({
    ...{ code: 1, stdout: "" },
    stderr: expect.stringContaining("choose one by NAME"),
  });
  expect((await scene.cli(["history", "other", "--last-good"])).stdout).toBe(`${sha(7)}\n`);
});

test("--stats counts what is kept, and says how far back that goes", async () => {
  const scene = await stage(plane);
  const { rollouts } = await scene.play("Succeeded", "Failed", "Succeeded", "Failed");
  const { stats } = firstSync(await scene.cli(["history", "--stats", "--since", "30d", "-o", "json"]));
  expect(stats).toMatchObject({ since: rollouts[3].startedAt, rollouts: 4, failedShare: 0.5, recoveries: 1 });

  const { stdout } = await scene.cli(["history", "--stats"]);
  expect(stdout).toMatch(/as far back as the record goes\n +rollouts +4, 4 a day\n +failed +50% \(2 of 4\)\n/);
  expect(stdout).toContain(`Deployment ${scene.namespace}/web, in 2 rollouts`);
});

test("in a checkout it adds authors and subjects, and takes a revision", async () => {
  const scene = await stage(plane);
  const { origin, parent, commit } = repository();
  const hostile = commit("Clear the screen \u001b[2J");
  git(origin, "tag", "v2");
  await scene.land(parent, "Succeeded");
  await scene.land(sha("not in the checkout"), "Succeeded");
  await scene.land(hostile, "Failed");
  await scene.recorded(hostile, "Failed");

  const inCheckout = (...flags: string[]) => scene.cli(["history", ...flags], { cwd: origin, env });
  const { stdout } = await inCheckout();
  expect(stdout).toMatch(/test:? +Clear the screen .*test:? +parent\n$/s);
  expect(stdout).not.toContain("\u001b");
  const subjectOf = async (revision: string) =>
    firstSync(await inCheckout("--commit", revision, "-o", "json")).rollouts.map(({ subject }: any) => subject);
  expect(await subjectOf("HEAD~2")).toEqual(["parent"]);
  expect(await subjectOf("v2")).toEqual(["Clear the screen \u001b[2J"]);
});

test("text in a record stays text, on the screen and as an argument of git", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded", "Failed");
  await scene.stabilizer.stop();
  const hostile = "\u001b]0;owned\u0007\u009b2J\n::error::";
  const { metadata, apiVersion, kind, ...body } = await scene.api.get(scene.ref);
  // The reasons stay, so that each command has something to show.
  const edited = JSON.stringify(body, (key, value) =>
    typeof value === "string" && !["reason", "commit"].includes(key) ? value + hostile : value,
  );
  await scene.api.update(scene.ref, (record) =>
    Object.assign(record, JSON.parse(edited.replaceAll(sha(1), "--output=x"))),
  );

  const commands = [
    "history",
    "history -o wide",
    "history --stats",
    `history --commit ${sha(2)}`,
    "status",
    "wait repo-sync",
  ];
  for (const command of commands) {
    const { stdout, stderr } = await scene.cli(command.split(" "), { cwd: repository().origin, env });
    expect(stdout, command).toContain("owned");
    expect(stdout + stderr, command).not.toMatch(/[^\P{Cc}\n]|^\s*::/mu);
  }
  expect(await scene.cli(["history", "--last-good"])).toMatchObject({ code: 1, stdout: "" });
});

test("the role `view` is enough, and a missing right or a mistyped name is explained", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded");
  const user = plane.users.withNoRights();
  const asTenant = (...args: string[]) =>
    runCli(["history", "--kubeconfig", plane.kubeconfig({ user, namespace: scene.namespace }), ...args]);
  expect(await asTenant()).toMatchObject({ code: 1, stderr: expect.stringContaining("ask for the role view") });

  for (const role of parseAllDocuments(read("manifests/history/roles.yaml"))) await scene.api.apply(role.toJS());
  const view = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "view" } };
  await scene.api.waitFor(view, ({ rules }) => JSON.stringify(rules ?? []).includes("rollouthistories"));
  await bindRole(scene.api, { kind: "User", name: user.name }, "view", scene.namespace);
  expect(await asTenant("--last-good")).toMatchObject({ code: 0, stdout: `${sha(1)}\n` });

  expect(await scene.cli(["history", "repo-synk"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("repo-sync"),
  });
});

test("a context that is down costs its own entry, and not the others'", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded");
  await scene.stabilizer.stop();
  scene.proxy.goDown();
  const both = contexts(plane, { up: plane.server, down: scene.proxy.server });
  const { code, stdout } = await runCli(
    ["history", "-n", scene.namespace, "--contexts", "up,down", "-o", "json"],
    both,
  );
  expect(code).toBe(1);
  expect(JSON.parse(stdout).clusters).toMatchObject([
    { context: "up", error: null, syncs: [{ lastGood: sha(1) }] },
    { context: "down", error: expect.any(String), syncs: [] },
  ]);
});

test("clean keeps the record, unless it is given --history", async () => {
  const scene = await stage(plane);
  await scene.play("Succeeded");
  await scene.stabilizer.stop();
  for (const flags of [[], ["--history", "--dry-run"]]) {
    expect((await scene.cli(["clean", ...flags])).code).toBe(0);
    expect(await scene.api.find(scene.ref)).toBeDefined();
  }
  expect((await scene.cli(["clean", "--history"])).stdout).toContain(
    `RolloutHistory ${scene.namespace}/repo-sync: removed`,
  );
  expect(await scene.api.find(scene.ref)).toBeUndefined();
});
