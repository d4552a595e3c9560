// `notify test`, and what `run --notify` needs in order to start.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { conditionOf, historyCrd, installCrd, Reconciler, runCli, sha } from "../../support/index.ts";
import { startStabilizer, temporaryFolder } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { start } from "../cli/scene.ts";
import { SERVING } from "../ship/observing.ts";
import { Receiver } from "./receiver.ts";
import { endingsAt, notifyFolder } from "./scene.ts";
import { CHATS, gitLab } from "./services.ts";

const plane = useControlPlane();

async function everyKind() {
  const files = notifyFolder();
  const hook = await files.webhook();
  const [lab, chat] = [
    await Receiver.start(gitLab("glpat-Xy7Zq2", "acme/shop", new Map())),
    await Receiver.start(CHATS.slack),
  ];
  const tokenFile = files.write("token", "glpat-Xy7Zq2");
  const file = files.configure(
    { name: "marks", type: "gitlab", url: lab.url, tokenFile, repositories: ["https://git.example/acme/"] },
    { name: "shop-channel", type: "slack", urlFile: files.write("url", `${chat.url}/services/Qw8Er7Ty6`) },
    hook.destination,
  );
  const send = (...args: string[]) => runCli(["notify", "test", "--notify", file, ...args]);
  return { ...files, file, hook, lab, chat, send };
}

test("it prints each answer, and exits 1 if any is no", async () => {
  const { send, hook, chat } = await everyKind();
  chat.intercept = () => ({ status: 404, body: "no_service\u001b[31m" });
  expect(await send()).toMatchObject({
    code: 1,
    stdout: [
      "marks (gitlab): logged in: 200 OK; to mark a commit, give --repository and --commit",
      "shop-channel (slack): refused: 404 Not Found: no_service\\u001b[31m",
      "audit (webhook): delivered: 204 No Content\n",
    ].join("\n"),
  });
  expect(await send("audit")).toMatchObject({ code: 0, stdout: "audit (webhook): delivered: 204 No Content\n" });
  expect([hook.receiver.taken.length, chat.requests.length]).toEqual([2, 1]);
  expect((await send("adit")).stderr).toBe(
    'error: no destination is called "adit"; choose from marks, shop-channel, audit\n',
  );
});

test("--dry-run prints the requests without secrets, and sends none", async () => {
  const { send, hook, lab, chat } = await everyKind();
  const commit = "a".repeat(40);
  const { code, stdout } = await send("--dry-run", "--repository", "git@git.example:acme/shop.git", "--commit", commit);
  expect(code).toBe(0);
  expect(stdout.match(/^POST .*/gm)).toEqual([
    `POST ${lab.url}/api/v4/projects/acme%2Fshop/statuses/${commit}`,
    expect.stringMatching(/^POST \(the address in the urlFile/),
    `POST ${hook.destination.url}`,
  ]);
  expect(stdout).toContain('"state": "failed"');
  expect(stdout).not.toMatch(/Xy7Zq2|Qw8Er7|whsec_|v1,/);
  expect([...lab.requests, ...chat.requests, ...hook.receiver.requests]).toEqual([]);
});

test("run refuses a bad file, a missing secret, and a cluster with no history, where a sidecar goes on", async () => {
  const { file, write, hook } = await everyKind();
  const run = async (path: string, user = plane.users.stabilizer) => {
    const { code, stderr } = await runCli(["run", "--kubeconfig", plane.kubeconfig({ user }), "--notify", path]);
    return `${code} ${stderr}`;
  };
  expect(await run(write("bad.yaml", "cluster: a\ndestination: []"))).toMatch(
    /^1 error: .*bad.yaml:2: .* no "destination"/,
  );
  const pasted = "cluster: a\ndestinations:\n- name: a\n  type: slack\n  urlFile: https://hooks.example/Qw8Er7";
  expect(await run(write("pasted.yaml", pasted))).toMatch(
    /pasted.yaml:5: cannot read the urlFile: there is no such file; check the path\n$/,
  );
  expect(await run(file)).toMatch(
    /^1 error: --notify .* CRD is not installed; run kubectl apply -k manifests\/history\n$/,
  );
  expect(await run(file, plane.users.withNoRights())).toMatch(/^1 error: --notify .* grant get, create and update/);

  const namespace = await plane.namespace();
  const reconciler = await Reconciler.create(plane.api, { namespace });
  const sync = ["--sync-name", "repo-sync", "--sync-namespace", namespace];
  const sidecar = start(["run", "--kubeconfig", plane.kubeconfig(), ...sync, "--notify", file]);
  expect(await sidecar.waitForLog("cannot notify without history")).toMatchObject({ level: 50 });
  await reconciler.commit(sha(1), []);
  await plane.api.waitFor(reconciler.sync, (object) => conditionOf(object)?.reason === "Succeeded");
  await installCrd(plane.api, historyCrd());
  await hook.receiver.until(() => endingsAt(hook.receiver).length === 1);
});

test("none of it is loaded without the flag", async () => {
  await installCrd(plane.api, historyCrd());
  const { file } = await everyKind();
  const loadsIt = async (...flags: string[]) => {
    const coverage = temporaryFolder();
    const env = { NODE_V8_COVERAGE: coverage };
    const stabilizer = await startStabilizer(
      ["--kubeconfig", plane.kubeconfig(), "--namespace=default", SERVING, ...flags],
      { env },
    );
    await stabilizer.stop();
    const scripts = readdirSync(coverage).flatMap(
      (name) => JSON.parse(readFileSync(join(coverage, name), "utf8")).result,
    );
    const code = scripts.map(({ url }) => (url.startsWith("file:") ? readFileSync(new URL(url), "utf8") : "")).join();
    return ["webhook-signature", "whsec_", "RS256", "coalesced"].filter((word) => code.includes(word));
  };
  expect(await loadsIt()).toEqual([]);
  expect(await loadsIt("--notify", file)).toHaveLength(4);
});
