import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { describe, test, type TestContext } from "vitest";
import { entryOf, poll, resource, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { DEPLOYMENTS, endingsOf, GROUPS, prepare, stage, type Scene } from "./support/scene.ts";

const plane = useControlPlane();
const READ = ["get", "list", "watch"];
const RIGHTS = {
  deployments: { apiGroups: ["apps"], resources: ["deployments"], verbs: READ },
  groups: { apiGroups: ["kpt.dev"], resources: ["resourcegroups"], verbs: READ },
  writes: { apiGroups: ["configsync.gke.io"], resources: ["reposyncs/status"], verbs: ["patch"] },
  syncs: { apiGroups: ["configsync.gke.io"], resources: ["reposyncs"], verbs: READ },
  groupWrites: { apiGroups: ["kpt.dev"], resources: ["resourcegroups/status"], verbs: ["patch"] },
  configMaps: { apiGroups: [""], resources: ["configmaps"], verbs: READ },
};

/** A scene whose user has a tenant's rights, and a way to take one of them away and give it back. */
async function tenant(context: TestContext) {
  const scene = await prepare(plane, context, { user: plane.users.withNoRights() });
  const { api, namespace, user } = scene;
  const apiGroup = "rbac.authorization.k8s.io";
  await plane.grant(user, [{ apiGroups: ["apiextensions.k8s.io"], resources: ["*"], verbs: READ }]);
  const role = resource(`${apiGroup}/v1`, "Role", namespace, "tenant", { rules: Object.values(RIGHTS) });
  const binding = {
    roleRef: { apiGroup, kind: "Role", name: "tenant" },
    subjects: [{ kind: "User", name: user.name }],
  };
  await api.create(role);
  await api.create(resource(`${apiGroup}/v1`, "RoleBinding", namespace, "tenant", binding));

  const rules = new Set(Object.values(RIGHTS));
  const allow = async (right: keyof typeof RIGHTS, allowed: boolean) => {
    const rule = RIGHTS[right];
    rules[allowed ? "add" : "delete"](rule);
    await api.patch(role, { rules: [...rules] });
    const [resource, subresource] = rule.resources[0]!.split("/");
    const resourceAttributes = { group: rule.apiGroups[0], resource, subresource, verb: rule.verbs[0], namespace };
    const review = { spec: { user: user.name, resourceAttributes } };
    await poll(`the right to ${right}`, async () => {
      const { status } = await api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review);
      return status.allowed === allowed;
    });
  };
  await allow("syncs", true);
  return { scene, allow };
}

async function startAndSucceed(scene: Scene) {
  await scene.start();
  await scene.succeed(1);
  await scene.settle();
}

describe.concurrent("permission", () => {
  test("for a kind is missing, and granted later", async (context) => {
    const { scene, allow } = await tenant(context);
    await allow("deployments", false);
    await scene.start();
    await scene.reconciler.commit(sha(1), [scene.web]);
    await scene.condition.until("Unobservable", { message: /web: cannot be watched: .*forbidden/ });
    await scene.watchIs("blind", DEPLOYMENTS);
    await scene.group.until((group) => entryOf(group, "web")?.conditions?.[0].reason === "Unobservable");
    await scene.othersCarryOn();
    context.expect(await endingsOf(scene, 1)).toEqual([]);

    await allow("deployments", true);
    await scene.condition.until("Succeeded");
    await scene.verify();
    context.expect(scene.logged(DEPLOYMENTS)).toEqual(["watch blind", "watch recovered"]);
  });

  // The server does not end a watch whose permission is withdrawn: only the next request is refused.
  test.for([
    { right: "deployments", kind: DEPLOYMENTS },
    { right: "groups", kind: GROUPS },
  ] as const)("for $right is withdrawn under an open watch, and granted again", async ({ right, kind }, context) => {
    const { scene, allow } = await tenant(context);
    await startAndSucceed(scene);
    await allow(right, false);
    // The reply to a write shows the group as well as a read does.
    if (right === "groups") await allow("groupWrites", false);
    await scene.reconciler.commit(sha(2), [scene.web]);
    await scene.condition.until("Unobservable", { commit: sha(2), message: /forbidden/ });
    await scene.watchIs("blind", kind);
    if (right === "deployments") await scene.othersCarryOn();
    context.expect(await endingsOf(scene, 2)).toEqual([]);

    await allow(right, true);
    await scene.condition.until("Succeeded", { commit: sha(2) });
    await scene.verify();
  });

  test("to write is withdrawn, and granted again", async (context) => {
    const { expect } = context;
    const { scene, allow } = await tenant(context);
    await startAndSucceed(scene);
    await allow("writes", false);
    const began = Date.now();
    await setHealth(scene.api, scene.web, "failed");
    const refusals = () => scene.proxy.seen({ verb: "write", resource: "reposyncs", name: "subject" }, began);
    await scene.proxy.until(() => refusals().length >= 5);
    expect(Date.now() - began).toBeGreaterThan(3500);
    expect(await scene.metric("stabilizer_writes_total", { outcome: "failed" })).toBeGreaterThan(0);

    await allow("writes", true);
    await scene.condition.until("Failed");
    await scene.verify();
    const lines = scene.logged(`RepoSync/${scene.namespace}/subject`);
    expect(lines).toEqual(["cannot write status; retrying", "status written again"]);
  });
});

describe.concurrent("credentials", () => {
  /** From now on, the token is refused. Two of the scene's tokens stand for one user's old and new. */
  const revoke = ({ proxy }: Scene, token: string) => proxy.on({ token }, (seen) => seen.refuse(401, "Unauthorized"));

  test("a token rotates, and no request fails for it", async (context) => {
    const [old, user] = [plane.users.withAllRights(), plane.users.withAllRights()];
    const tokenFile = plane.writeFile(`token-${old.name}`, old.token);
    const scene = await stage(plane, context, { user, credentials: { tokenFile } });
    writeFileSync(tokenFile, `${user.token}\n`);
    revoke(scene, old.token);
    await scene.succeed(2);
    await scene.verify();
    context.expect(scene.logged(`RepoSync/${scene.namespace}/subject`)).toEqual([]);
    context.expect(scene.stabilizer.stderr).not.toMatch(new RegExp(`${old.token}|${user.token}`));
  });

  test("a token is revoked, its file is gone for a while, and a new one comes", async (context) => {
    const [old, user] = [plane.users.withAllRights(), plane.users.withAllRights()];
    const tokenFile = plane.writeFile(`token-${old.name}`, old.token);
    const scene = await stage(plane, context, { user, credentials: { tokenFile } });
    revoke(scene, old.token);
    (await scene.proxy.watchOf("deployments")).cut();
    await scene.watchIs("broken", DEPLOYMENTS);
    rmSync(tokenFile);
    await setHealth(scene.api, scene.web, "failed");
    await scene.reconciler.startCommit(sha(2));
    await scene.stabilizer.waitForLog(({ error }) => /cannot get credentials.*ENOENT/.test(error));

    writeFileSync(tokenFile, user.token);
    await scene.succeed(2);
    await scene.verify();
  });

  test("an exec plugin fails once", async (context) => {
    const { expect } = context;
    const [old, user] = [plane.users.withAllRights(), plane.users.withAllRights()];
    const runs = plane.writeFile(`runs-${old.name}`, "");
    const plugin = plane.writeFile(
      `plugin-${old.name}.cjs`,
      `const fs = require("node:fs");
       const [runs, ...tokens] = process.argv.slice(2);
       const run = fs.readFileSync(runs, "utf8").length;
       fs.appendFileSync(runs, ".");
       if (run === 1) console.error("the identity provider is busy"), process.exit(1);
       console.log(JSON.stringify({ kind: "ExecCredential", status: { token: tokens[Math.min(run, 1)] } }));`,
    );
    const args = [plugin, runs, old.token, user.token];
    const exec = { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args };
    const scene = await stage(plane, context, { user, credentials: { exec } });
    revoke(scene, old.token);
    await scene.regressAndRecover();
    await scene.verify();
    expect(scene.stabilizer.stderr).toMatch(/exec plugin .* failed with exit code 1: the identity provider is busy/);
    await scene.stabilizer.waitForLog(({ output }) => output === "the identity provider is busy");
    expect(readFileSync(runs, "utf8")).toHaveLength(3);
  });
});
