// Logins that take a person's time, against a real API server.
import { rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect, InventoryClient } from "../../../src/index.ts";
import {
  ApiProxy,
  BINARY,
  poll,
  Reconciler,
  runCli,
  setHealth,
  sha,
  startStabilizer,
  temporaryFolder,
} from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { proxyTo, scene } from "../cli/scene.ts";
import { plugin, type Behaviour } from "./plugin.ts";
import { isolated, Terminal } from "./terminal.ts";

const plane = useControlPlane();
const token = () => plane.users.stabilizer.token;
const withPlugin = (behaviour: Behaviour, options = {}) => {
  const { exec, runs } = plugin(behaviour);
  return { runs, kubeconfig: plane.kubeconfig({ credentials: { exec }, ...options }) };
};

async function syncedNamespace() {
  const namespace = await plane.namespace();
  await (await Reconciler.create(plane.api, { namespace })).commit(sha(1), []);
  return namespace;
}

describe.concurrent("a login that takes longer than --timeout", () => {
  test.for([["status"], ["wait", "repo-sync"]])("does not count against %s", async (command, { expect }) => {
    const { kubeconfig, runs } = withPlugin({ statuses: [{ token: token() }], lasts: 21_000 });
    const flags = ["--kubeconfig", kubeconfig, "-n", await syncedNamespace(), "--timeout", "20s"];
    const result = await runCli([...command, ...flags], { env: isolated() });
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("Succeeded") });
    expect(runs()).toHaveLength(1);
  });

  test("nor against the time that wait gives a server to come up", async ({ expect }) => {
    const proxy = await ApiProxy.start(plane);
    proxy.on({ verb: "list" }, (seen) => seen.refuse(503, "ServiceUnavailable"), 1);
    const { kubeconfig } = withPlugin({ statuses: [{ token: token() }], lasts: 16_000 }, { server: proxy.server });
    const result = await runCli(["wait", "repo-sync", "--kubeconfig", kubeconfig, "-n", await syncedNamespace()], {
      env: isolated(),
    });
    proxy.stop();
    expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining("injected ServiceUnavailable") });
  });
});

test("a rejected token is replaced once, and the requests are repeated", async () => {
  const { kubeconfig, runs } = withPlugin({ statuses: [{ token: "revoked" }, { token: token() }] });
  expect(await runCli(["status", "--kubeconfig", kubeconfig, "-n", await syncedNamespace()])).toMatchObject({
    code: 0,
  });
  expect(runs()).toHaveLength(2);
});

test("the server reads as-user-extra", async () => {
  const user = plane.users.withNoRights();
  await plane.grant(user, [{ apiGroups: [""], resources: ["users"], verbs: ["impersonate"] }]);
  const credentials = { token: user.token, as: "bob", "as-user-extra": { "example.com/team": ["zoë"] } };
  const api = await connect({ kubeconfig: plane.kubeconfig({ credentials }) });
  onTestFinished(() => api.close());
  const client = new InventoryClient(api, { namespace: "default", name: "unused" });
  await expect(client.apply({ commit: "c1", objects: [] })).rejects.toThrow(
    /"zoë" is forbidden.*userextras\/example.com\/team/,
  );
});

test("the library logs in with a kubeconfig that client-node has written", async () => {
  const { kubeconfig, runs } = withPlugin({ statuses: [{ token: token() }] });
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  const api = await connect({ kubeconfig: plane.writeFile("exported", config.exportConfig()) });
  onTestFinished(() => api.close());
  const client = new InventoryClient(api, { namespace: await plane.namespace(), name: "inventory" });
  expect(await client.apply({ commit: "c1", objects: [] })).toMatchObject({ metadata: { name: "inventory" } });
  expect(runs()).toHaveLength(1);
});

test("the controller stops on SIGTERM while a plugin hangs", async () => {
  const gate = join(temporaryFolder(), "gate");
  writeFileSync(gate, "");
  const { kubeconfig, runs } = withPlugin({ statuses: [{ token: token(), lifetime: 2000 }], gate });
  const namespace = await syncedNamespace();
  const flags = ["--namespace", namespace, "--leader-elect", "--leader-elect-namespace", namespace];
  const controller = await startStabilizer(["--kubeconfig", kubeconfig, ...flags]);
  onTestFinished(() => void controller.stop("SIGKILL"));
  rmSync(gate);
  const before = runs().length;
  await poll("the next run of the plugin", () => runs().length > before);
  expect(await controller.stop()).toMatchObject({ code: 0 });
});

describe.runIf(process.platform === "linux")("on a terminal", () => {
  function onTerminal(args: string[], ...kubeconfigs: string[]) {
    const env = { ...isolated(), KUBECONFIG: kubeconfigs.join(delimiter) };
    const terminal = new Terminal([process.execPath, BINARY, ...args], env);
    onTestFinished(() => void terminal.stop());
    return terminal;
  }

  test("two contexts take turns to prompt", async () => {
    const logins = ["a", "b"].map((context) =>
      withPlugin({ prompt: `Code for ${context}: `, lasts: 1500, done: "Logged in" }, { context }),
    );
    const args = ["status", "--contexts", "a,b", "-n", await syncedNamespace(), "--timeout", "80s"];
    const terminal = onTerminal(args, ...logins.map(({ kubeconfig }) => kubeconfig));
    await terminal.waitForOutput(/Code for a: /);
    terminal.type(token());
    await terminal.waitForOutput(/Code for b: /);
    terminal.type(token());
    const { code, stdout } = await terminal.waitForExit();
    expect(stdout).toContain(`Code for a: ${token()}\r\nLogged in\r\nCode for b: ${token()}\r\n`);
    expect(code).toBe(0);
  });

  test("two contexts with one plugin share a login", async () => {
    const { exec, runs } = plugin({ prompt: "Code: " });
    const files = ["a", "b"].map((context) => plane.kubeconfig({ context, credentials: { exec } }));
    const terminal = onTerminal(
      ["status", "--contexts", "all", "-n", await syncedNamespace(), "--timeout", "80s"],
      ...files,
    );
    await terminal.waitForOutput(/Code: /);
    terminal.type(token());
    expect(await terminal.waitForExit()).toMatchObject({ code: 0 });
    expect(runs()).toHaveLength(1);
  });

  test("wait does not ask again after a failed login", async () => {
    const { kubeconfig, runs } = withPlugin({ prompt: "Code: " });
    const terminal = onTerminal(["wait", "repo-sync"], kubeconfig);
    await terminal.waitForOutput(/Code: /);
    terminal.type("");
    expect(await terminal.waitForExit()).toMatchObject({ code: 1, stdout: expect.stringContaining("exit code 1") });
    expect(runs()).toHaveLength(1);
  });

  test.for([
    ["status", "--poll"],
    ["wait", "repo-sync"],
  ])("%s %s draws nothing over a prompt, and goes on afterwards", async (command) => {
    const { reconciler, web, namespace } = await scene(plane, "live");
    await reconciler.commit(sha(1), [web], { ready: false });
    const proxy = await proxyTo(plane);
    // A frame is due at least once a second, so several fall within the login.
    const { kubeconfig } = withPlugin(
      { say: "Logging in", prompt: "Code: ", lasts: 3000, done: "Logged in" },
      { server: proxy.server },
    );
    const terminal = onTerminal([...command, "-n", namespace], kubeconfig);
    await terminal.waitForOutput(/Code: /);
    terminal.type(token());
    await terminal.waitForOutput(/1\/2 ready/);

    proxy.on({ token: token() }, (seen) => seen.refuse(401, "Unauthorized"));
    (await proxy.watchOf("deployments")).end();
    await terminal.waitForOutput(/Code: [^]*Code: /);
    const renewed = plane.users.withAllRights().token;
    terminal.type(renewed);
    await setHealth(plane.api, web, "ready");
    await terminal.waitForOutput(/1\/1 ready/);
    expect(terminal.stdout).toContain(`Logging in\r\nCode: ${renewed}\r\nLogged in\r\n`);
  });
});
